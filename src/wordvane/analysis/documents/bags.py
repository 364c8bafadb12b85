"""A document as a sparse row with a column for each word: the baselines that need no training."""

from dataclasses import dataclass
from itertools import repeat
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from wordvane.analysis.documents.tokenized import Documents, Encoded
from wordvane.models.texts import choose_vocabulary, renumber
from wordvane.models.topics.bags import bags, weigh, word_weights
from wordvane.vectors.keys import Key


def idf(ids: np.ndarray, bounds: np.ndarray, words: int) -> np.ndarray:
    """log((documents + 1) / those that hold the word). A word in none counts as being in one."""
    with np.errstate(divide="ignore"):
        weights = word_weights(bags(ids, bounds, words), "tf-idf")
    return np.minimum(weights, np.log(max(len(bounds), 2)))


def as_tf_idf(counts: csr_array, weights: np.ndarray) -> None:
    """In place, log(1 + count) times the word's weight, in rows of length 1."""
    weigh(counts, weights, "log-entropy")  # which takes that logarithm


@dataclass(frozen=True, eq=False)
class Bags:
    columns: dict[Key, int]  # commonest word first
    weighting: str  # "count", "tf-idf" or "presence"
    weights: np.ndarray | None

    @classmethod
    def fit(
        cls, documents: Documents, weighting: str, min_count: int = 1, max_words: int | None = None
    ) -> Self:
        chosen = choose_vocabulary(documents.tokens, documents.tokenizer, min_count, max_words)
        weights = None
        if weighting == "tf-idf":
            ids, bounds = renumber(documents.ids, documents.bounds, chosen.new_ids)
            weights = idf(ids, bounds, len(chosen.words))
        return cls({word: i for i, word in enumerate(chosen.words)}, weighting, weights)

    def encode(self, documents: Documents, threads: int) -> Encoded:
        columns = np.fromiter(map(self.columns.get, documents.words, repeat(-1)), np.int32)
        ids, bounds = renumber(documents.ids, documents.bounds, columns)
        matrix = bags(ids, bounds, len(self.columns))
        if self.weights is not None:
            as_tf_idf(matrix, self.weights)
        elif self.weighting == "presence":
            matrix.data[:] = 1
        return Encoded(matrix, np.diff(bounds))
