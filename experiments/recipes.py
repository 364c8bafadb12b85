"""What to train. Equal recipes are one run, whichever experiments ask for them."""

from dataclasses import dataclass
from typing import Any, Literal

import wordvane
from wordvane.models import Settings

ARCHITECTURES: dict[str, type[Settings]] = {"skip-gram": wordvane.SkipGram, "CBOW": wordvane.CBOW}


@dataclass(frozen=True)
class Recipe:
    """A model, and the text that it learns from.

    Attributes:
        max_words: Keep only this many of the whole text's commonest words.
        stride: With `max_words`, take one sentence in so many.
        watch: Keep the vectors after every so many epochs.
    """

    settings: Settings
    text: Literal["corpus", "articles"] = "corpus"
    max_words: int | None = None
    stride: int = 1
    watch: int | None = None
    held_out: bool = False


def usual(model: type[Settings], **changes: Any) -> Settings:
    """Settings that are the same for every architecture, and owe nothing to the defaults."""
    shared: dict[str, Any] = {"dim": 100, "window": 5, "sample": 1e-3, "epochs": 3, "lr": 0.025}
    if changes.get("loss") != "hierarchical":
        shared |= {"negative": 5, "noise_exponent": 0.75}
    return model(**shared | changes)
