"""The tokens that a run trains on: the corpus, less a held-out sample and lone words."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from wordvane.errors import SettingError, TrainingError
from wordvane.models.results import warn_left_out
from wordvane.vectors.keys import Key

if TYPE_CHECKING:
    from wordvane.corpus import Corpus

_HELD_OUT_PASSAGES, _PASSAGE_TOKENS, _MOST_HELD_OUT = 100, 30, 0.1


@dataclass(frozen=True, eq=False)
class Material:
    words: list[Key]
    counts: np.ndarray
    ids: np.ndarray
    bounds: np.ndarray

    @classmethod
    def of(cls, corpus: "Corpus") -> Self:
        return cls(corpus.words, corpus.counts, corpus.ids, corpus.sentence_bounds)

    def split(self) -> tuple[Self, Self]:
        """The text to train on, and evenly spaced passages that depend on the corpus alone."""
        tokens = len(self.ids)
        passages = min(_HELD_OUT_PASSAGES, int(tokens * _MOST_HELD_OUT / _PASSAGE_TOKENS))
        if not passages:
            raise SettingError(f"{tokens} tokens are too few to hold any out; leave out held_out.")
        firsts = (2 * np.arange(passages) + 1) * tokens // (2 * passages)
        held = np.zeros(tokens, bool)
        held[firsts[:, None] + np.arange(_PASSAGE_TOKENS)] = True
        cut = replace(self, bounds=np.union1d(self.bounds, np.r_[firsts, firsts + _PASSAGE_TOKENS]))
        return cut._only(~held), cut._only(held)

    def trainable(self) -> list[Key]:
        """The words that are ever beside another. The rest would keep their random start."""
        alone = self.ids[self.bounds[:-1][np.diff(self.bounds) == 1]]
        met = self.counts > np.bincount(alone, minlength=len(self.words))
        if met.sum() < 2:
            raise TrainingError(
                "No sentence has two different words, so there is nothing to learn from; "
                "check the tokenizer and --min-count, or widen --unit."
            )
        if met.all():
            return self.words
        warn_left_out(self.words, met, "they are never beside another word in training")
        return [self.words[i] for i in np.flatnonzero(met)]

    def with_words(self, words: list[Key]) -> Self:
        """The same text, numbered by `words`; tokens that are not among them are dropped."""
        if words is self.words:
            return self
        number = {word: i for i, word in enumerate(words)}
        ids = np.array([number.get(word, -1) for word in self.words], np.int32)[self.ids]
        return replace(self, words=words, ids=ids)._only(ids >= 0)

    def _only(self, kept: np.ndarray) -> Self:
        ids = self.ids[kept]
        bounds = np.unique(self.bounds - np.searchsorted(np.flatnonzero(~kept), self.bounds))
        counts = np.bincount(ids, minlength=len(self.words))
        return replace(self, counts=counts, ids=ids, bounds=bounds)
