"""fastText's supervised models, from .bin and .ftz files, with fastText's own answers."""

from dataclasses import dataclass
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from wordvane.analysis.documents.classifiers.calibration import to_probabilities
from wordvane.analysis.documents.reading import LABEL_PREFIX
from wordvane.analysis.documents.tokenized import Documents
from wordvane.errors import InputError, OutputError
from wordvane.models.texts import renumber
from wordvane.text.ngrams import ngram_buckets

_HIERARCHICAL, _SOFTMAX = 1, 3  # the two other losses have a sigmoid for each label
_END_OF_LINE = b"</s>"
_WORD_NGRAM_FACTOR = np.uint64(116049371)
_EPSILON = 1e-5  # which fastText adds to a probability before it takes the logarithm


class Header(NamedTuple):
    version: int
    dim: int
    word_ngrams: int
    loss: int
    model: int
    buckets: int
    min_n: int
    max_n: int
    entries: int
    words: int
    labels: int
    kept_buckets: int  # -1 if none was pruned


@dataclass(frozen=True, eq=False)
class FastTextModel:
    """The output layer, applied to the mean of the rows of a text's words and n-grams."""

    header: Header
    word_rows: dict[bytes, int]
    bucket_rows: np.ndarray | None  # of a pruned model: buckets, ascending, and under each its row
    inputs: np.ndarray
    outputs: np.ndarray
    tree: list[tuple[int, int]]  # of the hierarchical softmax: each inner node's two children
    method = "fastText"
    thresholds = None

    @property
    def settings(self) -> dict[str, Any]:
        names = ("dim", "word_ngrams", "buckets", "min_n", "max_n")
        return {name: getattr(self.header, name) for name in names}

    def stored(self, precision: str) -> Any:
        raise OutputError("A fastText model is not saved again; copy the file that it came from.")

    def probabilities(self, documents: Documents) -> tuple[np.ndarray, np.ndarray]:
        """Also each document's number of tokens, since fastText answers for unknown words too."""
        words = [str(word).encode(errors="surrogatepass") for word in documents.words]
        is_label = [word.startswith(LABEL_PREFIX.encode()) for word in words]
        new_ids = np.where(is_label, -1, np.arange(len(words)))
        ids, bounds = renumber(documents.ids, documents.bounds, new_ids)
        lengths = np.diff(bounds)
        ids, bounds = np.insert(ids, bounds[1:], len(words)), bounds + np.arange(len(bounds))
        words.append(_END_OF_LINE)

        by_word = self._word_sums(words)
        occurrences = (np.ones(len(ids), np.float32), ids, bounds)
        sums = csr_array(occurrences, shape=(len(lengths), len(words))) @ by_word
        if self.header.buckets and self.header.word_ngrams > 1:
            sums += self._word_ngram_sums(words, ids, bounds)
        hidden = sums[:, :-1] / np.maximum(sums[:, -1:], 1)
        return self._output(np.einsum("ij,kj->ik", hidden, self.outputs).astype(float)), lengths

    def _word_sums(self, words: list[bytes]) -> np.ndarray:
        header = self.header
        own = np.fromiter(map(self.word_rows.get, words, repeat(-1)), np.int64)
        sums = self._sums(own, np.arange(len(words) + 1))
        if header.buckets and header.max_n >= max(header.min_n, 1):
            spelled = [b"" if word == _END_OF_LINE else word for word in words]
            buckets, bounds = ngram_buckets(spelled, header.min_n, header.max_n, header.buckets)
            has_ngrams = np.array(list(map(bool, spelled)))[:, None]
            sums += has_ngrams * self._sums(self._rows_of(buckets), bounds)
        return sums

    def _word_ngram_sums(self, words: list[bytes], ids: np.ndarray, bounds: np.ndarray) -> Any:
        # fastText keeps a word's hash as an int32, and so widens it with its sign.
        hashes = np.array(list(map(_fnv, words)), np.uint32).view(np.int32).astype(np.uint64)[ids]
        left = bounds[1:].repeat(np.diff(bounds)) - np.arange(len(ids))  # up to the text's end
        sums, state = np.float32(0), hashes
        for n in range(2, min(self.header.word_ngrams, left.max(initial=0)) + 1):
            state = state * _WORD_NGRAM_FACTOR + np.roll(hashes, 1 - n)
            rows = self._rows_of((state % np.uint64(self.header.buckets)).astype(np.int64))
            sums = sums + self._sums(np.where(left >= n, rows, -1), bounds)
        return sums

    def _rows_of(self, buckets: np.ndarray) -> np.ndarray:
        """-1 for a bucket that was pruned."""
        if self.bucket_rows is None:
            return self.header.words + buckets.astype(np.int64)
        kept, rows = self.bucket_rows
        places = kept.searchsorted(buckets)
        return np.where(kept[places] == buckets, self.header.words + rows[places], -1)

    def _sums(self, rows: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        """The sum of each run of rows, and in a last column their number. Row -1 is skipped."""
        used, columns = np.unique(rows[rows >= 0], return_inverse=True)
        bounds = bounds - np.flatnonzero(rows < 0).searchsorted(bounds)
        parts = np.ones(len(columns), np.float32), columns, bounds
        table = np.hstack([self.inputs[used], np.ones((len(used), 1), np.float32)])
        if not np.isfinite(table).all():  # the table may be too large to check on loading
            raise InputError("This fastText model holds NaN or infinity; copy it again.")
        return csr_array(parts, shape=(len(bounds) - 1, len(used))) @ table

    def _output(self, scores: np.ndarray) -> np.ndarray:
        if self.header.loss == _SOFTMAX:
            return to_probabilities(scores, multilabel=False) + _EPSILON
        if self.header.loss != _HIERARCHICAL:  # fastText's table has 32 steps to a unit, up to 8
            stepped = to_probabilities(np.floor((scores + 8) * 32) / 32 - 8, multilabel=True)
            last_wins_a_tie = 1e-14 * np.arange(self.header.labels)
            return np.where(np.abs(scores) > 8, scores > 0, stepped) + _EPSILON + last_wins_a_tie
        labels, to_right = self.header.labels, to_probabilities(scores.T.copy(), multilabel=True)
        reached = np.ones((2 * labels - 1, len(scores)))
        for node, (left, right) in reversed(list(enumerate(self.tree))):
            reached[left] = reached[labels + node] * (1 - to_right[node] + _EPSILON)
            reached[right] = reached[labels + node] * (to_right[node] + _EPSILON)
        return reached[:labels].T


def _fnv(word: bytes) -> int:
    """FNV-1a, with each byte widened with its sign."""
    state = 2166136261
    for byte in memoryview(word).cast("b"):
        state = (state ^ byte) * 16777619 & 0xFFFFFFFF
    return state
