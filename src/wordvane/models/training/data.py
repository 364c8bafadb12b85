"""The tokens that a run trains on: the corpus, less a held-out sample and lone words."""

import warnings
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from wordvane.common.messages import some
from wordvane.corpus.encoding.draft import copied, without_empty
from wordvane.corpus.encoding.ids import count_ids, renumber
from wordvane.errors import SettingError, TrainingError, WordvaneWarning
from wordvane.system.mapped import Spilling, joined, nearby, picked, pieces
from wordvane.vectors.keys import Key

if TYPE_CHECKING:
    from wordvane.corpus import Corpus

_HELD_OUT_PASSAGES, _PASSAGE_TOKENS, _MOST_HELD_OUT = 100, 30, 0.1


@dataclass(frozen=True, eq=False)
class TrainingData:
    words: list[Key]
    counts: np.ndarray
    ids: np.ndarray
    bounds: np.ndarray

    @classmethod
    def of(cls, corpus: "Corpus") -> Self:
        return cls(corpus.words, corpus.counts, corpus.ids, corpus.sentence_bounds)

    def holding_out(self, wanted: bool) -> tuple[Self, Self | None]:
        return self.split() if wanted else (self, None)

    def split(self) -> tuple[Self, Self]:
        """The text to train on, and evenly spaced passages that depend on the corpus alone."""
        tokens = len(self.ids)
        passages = min(_HELD_OUT_PASSAGES, int(tokens * _MOST_HELD_OUT / _PASSAGE_TOKENS))
        if not passages:
            raise SettingError(f"{tokens} tokens are too few to hold any out; leave out held_out.")
        firsts = (2 * np.arange(passages) + 1) * tokens // (2 * passages)
        places = (firsts[:, None] + np.arange(_PASSAGE_TOKENS)).ravel()
        held, held_bounds = picked(self.ids, places), [np.array([len(places)])]
        ids, bounds = copied(self.ids), Spilling(np.int64)
        for part in nearby(ids, places):
            ids[part] = -1
        for part in pieces(self.bounds, overlap=1):
            cuts = firsts[(part[0] <= firsts) & (firsts < part[-1])]
            part = np.insert(part[:-1], np.searchsorted(part, cuts), cuts)
            bounds.extend(part)
            held_bounds.append(np.unique(np.searchsorted(places, part)))
        bounds.extend(self.bounds[-1:])
        same = np.arange(len(self.words), dtype=np.int32)
        return (
            self._renumbered(ids, bounds.view(), same),
            self._renumbered(held, np.sort(np.concatenate(held_bounds)), same),
        )

    def trainable(self) -> list[Key]:
        """The words that are ever beside another. The rest would keep their random start."""
        alone = np.zeros(len(self.words), np.int64)
        for bounds in pieces(self.bounds, overlap=1):
            for places in nearby(self.ids, bounds[:-1][np.diff(bounds) == 1]):
                np.add.at(alone, self.ids[places], 1)
        met = self.counts > alone
        if met.sum() < 2:
            raise TrainingError(
                "No sentence has two different words, so there is nothing to learn from; "
                "check the tokenizer and --min-count, widen --unit, or for a table of events "
                "give --group-by."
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
        new_ids = np.array([number.get(word, -1) for word in self.words], np.int32)
        ids, bounds = copied(self.ids), joined([self.bounds], np.int64)
        return replace(self, words=words)._renumbered(ids, bounds, new_ids)

    def _renumbered(self, ids: np.ndarray, bounds: np.ndarray, new_ids: np.ndarray) -> Self:
        """Uses up `ids` and `bounds`. A token goes if its id or its new id is -1."""
        ids = renumber(ids, bounds, new_ids)
        counts = count_ids(ids, len(self.words))
        return replace(self, counts=counts, ids=ids, bounds=without_empty(bounds))


def warn_left_out(words: list[Key], kept: np.ndarray, reason: str) -> None:
    if lost := [words[i] for i in np.flatnonzero(~kept)]:
        warnings.warn(f"Left out, since {reason}: {some(lost)}.", WordvaneWarning, stacklevel=2)
