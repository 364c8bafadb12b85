"""Vectors for character n-grams, from which words never seen get vectors of their own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wordvane.errors import SettingError
from wordvane.system.parallel import parallel_map, spans
from wordvane.text.ngrams import ngram_buckets
from wordvane.vectors.quantized import Matrix, indexable

MAX_N = 1000


@dataclass(frozen=True, eq=False)
class Subwords:
    """A table with one row for each bucket of hashed n-grams of `min_n` to `max_n` characters.

    >>> subwords = Subwords(np.ones((100, 2), np.float32), 3, 6)
    >>> subwords.compose(["unheard"]).tolist()
    [[1.0, 1.0]]
    """

    table: Matrix
    min_n: int = 3
    max_n: int = 6

    def __post_init__(self) -> None:
        if self.table.ndim != 2 or not self.table.size or self.table.dtype != np.float32:
            raise SettingError("The n-gram table must be a float32 matrix with a row or more.")
        if not 1 <= self.min_n <= self.max_n <= MAX_N:
            raise SettingError(
                f"N-grams need 1 <= min_n <= max_n <= {MAX_N}, not {self.min_n} and {self.max_n}."
            )

    def covers(self, word: str) -> bool:
        """Whether the word is long enough to have an n-gram."""
        return bool(word) and len(word) + 2 >= self.min_n

    def compose(self, words: Sequence[str | bytes], own: np.ndarray | None = None) -> np.ndarray:
        """The mean of each word's n-gram rows, and of its row in `own` if that is given.

        Rows are added in fastText's order, so the result has fastText's bits.
        """
        table = indexable(self.table)
        result = np.zeros((len(words), table.shape[1]), np.float32)

        def fill(span: slice) -> None:
            ids, offsets = ngram_buckets(words[span], self.min_n, self.max_n, len(table))
            counts = np.diff(offsets)
            for count in np.unique(counts).tolist():
                alike = np.flatnonzero(counts == count)
                for part in spans(len(alike), 2**18 // ((count + 1) * table.shape[1])):
                    rows = alike[part]
                    pieces = table[ids[offsets[rows, None] + np.arange(count)]]
                    if own is not None:
                        pieces = np.concatenate([own[span][rows, None], pieces], axis=1)
                    with np.errstate(all="ignore"):  # the caller refuses what is not finite
                        share = np.float32(1 / max(pieces.shape[1], 1))
                        result[span][rows] = pieces.sum(axis=1) * share

        list(parallel_map(fill, spans(len(words), 8192)))
        return result

    def describe(self) -> str:
        return f"{self.min_n} to {self.max_n} characters, in {len(self.table):,} buckets"
