"""What a user may say to `Auto`."""

from dataclasses import dataclass, replace
from typing import Self

from wordvane.models.settings import Settings

MAX_BLENDED_DIM = 1000


@dataclass(frozen=True, kw_only=True)
class Auto(Settings):
    """The best vectors that we know how to get, by a recipe chosen from the corpus."""

    name, takes = "auto", frozenset({"held_out", "callback", "checkpoint", "start"})

    epochs: int | None = None
    """Passes over the corpus. Default: more for a smaller corpus."""
    subwords: bool = False
    """Also learn character n-grams, so that unseen words get a vector."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._whole("dim", 1, MAX_BLENDED_DIM)
        self._whole("epochs", 1, 1_000_000)

    def for_corpus(self, tokens: int) -> Self:
        """These settings, with every open value filled in."""
        usual = round(min(max(10 * (17e6 / tokens) ** (1 / 3), 3), 50))
        return replace(self, epochs=self.epochs or usual)
