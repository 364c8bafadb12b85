"""The settings of the model for baskets and sessions."""

from dataclasses import dataclass
from typing import Literal

from wordvane.models.settings import Settings

HEAD = 8000  # the most items in a dense square matrix


@dataclass(frozen=True, kw_only=True)
class Recommender(Settings):
    """Completes a basket (by EASE, Steck 2019) or predicts a session's next item."""

    name = "recommender"

    events: Literal["baskets", "sessions"] | None = None
    """Ignore the items' order, or predict the next one. Default: told from the corpus."""
    rank: int | None = None
    """Numbers in each query and item vector of the linear model, or 0 to recommend by word2vec.
    Default: up to 1,536, or 0 for a very large catalogue."""
    epochs: int | None = None
    """Passes of word2vec over the corpus. Default: more for fewer events, or rarer items."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._whole("rank", 0, HEAD)
        self._whole("epochs", 1, 1_000_000)
