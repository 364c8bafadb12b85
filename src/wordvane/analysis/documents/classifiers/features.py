"""A document as tf-idf of its words, its word bigrams and its character n-grams.

Saved classifiers depend on every hash and weight here. A change needs a new version of their file.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array

from wordvane.models.texts import Tokens
from wordvane.models.topics.bags import bags
from wordvane.text.ngrams import ngram_buckets
from wordvane.text.spelling import folded

KINDS = ("words", "bigrams", "characters")

_HASHES = 2**31 - 1
_BIGRAM_FACTOR = 116049371
_LONGEST_NGRAM = 5


class Counts(NamedTuple):
    hashes: np.ndarray  # of each column, ascending
    matrix: csr_array  # a row for each document

    def frequencies(self) -> np.ndarray:
        """The number of documents that hold each n-gram."""
        return np.bincount(self.matrix.indices, minlength=len(self.hashes))


class Vocabulary(NamedTuple):
    """The n-grams of one kind that a model knows."""

    hashes: np.ndarray  # ascending
    idf: np.ndarray  # with a last one for all other n-grams

    def take(self, chosen: np.ndarray) -> "Vocabulary":
        return Vocabulary(self.hashes[chosen], self.idf[np.append(chosen, True)])

    def tf_idf(self, counts: Counts) -> csr_array:
        """(1 + ln count) · idf, in rows of length 1.

        Unknown n-grams count towards the length, so that an unfamiliar text gets weak scores.
        """
        matrix, size = counts.matrix, len(self.hashes)
        places = self.hashes.searchsorted(counts.hashes).astype(np.int32)
        places[self.hashes.take(places, mode="clip") != counts.hashes] = size
        columns, lengths = places[matrix.indices], np.diff(matrix.indptr)
        values = (1 + np.log(matrix.data, dtype=np.float32)) * self.idf[columns]
        squares = np.add.reduceat(values**2, matrix.indptr[:-1][lengths > 0])
        values /= np.sqrt(squares).clip(1e-6).repeat(lengths[lengths > 0])
        known = columns < size
        bounds = matrix.indptr - np.flatnonzero(~known).searchsorted(matrix.indptr)
        parts = values[known], columns[known], bounds.astype(matrix.indptr.dtype)
        return csr_array(parts, shape=(len(lengths), size))


def choose_vocabularies(
    counts: Mapping[str, Counts], most: int, closed: bool
) -> dict[str, Vocabulary]:
    """Of each kind the n-grams that the most documents hold, up to an equal share of `most`.

    A `closed` vocabulary gives all others no weight.
    """
    chosen = {}
    for kind, found in counts.items():
        documents, frequencies = found.matrix.shape[0], found.frequencies()
        # Most n-grams occur once, and only a small training set has a use for those.
        kept = frequencies >= (1 if kind == "words" or documents < 1000 else 2)
        kept[np.argsort(-frequencies, kind="stable")[most // len(counts) :]] = False
        idf = 1 + np.log((documents + 1) / (np.append(frequencies, 1) + 1))
        idf[-1] *= not closed
        if kept.any():
            chosen[kind] = Vocabulary(found.hashes, idf.astype(np.float32)).take(kept)
    return chosen


def count_ngrams(tokens: Tokens, kinds: Iterable[str]) -> dict[str, Counts]:
    """Letter case makes no difference. Character n-grams lie within a word."""
    spellings = [folded(str(word)) for word in tokens.words]
    hashes = [crc32(spelling.encode(errors="surrogatepass")) for spelling in spellings]
    words = np.array(hashes, np.int64)[tokens.ids] % _HASHES
    counters = {
        "words": lambda: _count(words, tokens.bounds),
        "bigrams": lambda: _count(_bigram_hashes(words, tokens.bounds), tokens.bounds),
        "characters": lambda: _count_characters(spellings, tokens.ids, tokens.bounds),
    }
    return {kind: counters[kind]() for kind in kinds}


def _bigram_hashes(words: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """A document's first word follows a word whose hash is 0."""
    previous = np.append(0, words)
    previous[bounds] = 0
    return (previous[:-1] * _BIGRAM_FACTOR + words) % _HASHES


def _count_characters(spellings: list[str], ids: np.ndarray, bounds: np.ndarray) -> Counts:
    hashes, by_token = _count(*ngram_buckets(spellings, 1, _LONGEST_NGRAM, _HASHES))
    matrix = bags(ids, bounds, len(spellings)).astype(np.float32) @ by_token.astype(np.float32)
    matrix.sort_indices()  # so that no sum depends on the other documents
    return Counts(hashes, matrix)


def _count(hashes: np.ndarray, bounds: np.ndarray) -> Counts:
    distinct, columns = np.unique(hashes, return_inverse=True)
    return Counts(distinct.astype(np.int32), bags(columns, bounds, len(distinct)))
