"""From a user's data to token ids, with the bounds of sentences and documents."""

from typing import TYPE_CHECKING

from wordvane.common.lazy import lazy_names

__all__ = ["Corpus"]

if TYPE_CHECKING:
    from wordvane.corpus.corpus import Corpus

# Imported on first use, so that the command can list the reading options without Numba.
__getattr__ = lazy_names(__name__, {"Corpus": "corpus"})
