"""From a user's data to token ids, with the bounds of sentences and documents."""

from typing import TYPE_CHECKING, Any

__all__ = ["Corpus"]

if TYPE_CHECKING:
    from wordvane.corpus.corpus import Corpus


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command can list the reading options without Numba.
    if name != "Corpus":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from wordvane.corpus.corpus import Corpus

    return Corpus
