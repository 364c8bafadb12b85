"""Documents as bags of words, and LSA's weights for them."""

from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from wordvane.errors import TrainingError

if TYPE_CHECKING:
    from wordvane.corpus import Corpus


def training_bounds(corpus: "Corpus") -> np.ndarray:
    """The bounds of the documents that are not empty, if there is something to learn from them."""
    bounds = np.unique(corpus.document_bounds).astype(np.int64)
    if len(bounds) < 3:
        raise TrainingError(
            "The corpus is one document, but this model learns from how documents differ; "
            "give several, or set --document to line or paragraph."
        )
    if len(bounds) > len(corpus.ids):
        raise TrainingError(
            "No document has two words, so there is nothing to learn from; "
            "check the tokenizer and --min-count, or widen --document."
        )
    return bounds


def without(
    ids: np.ndarray, bounds: np.ndarray, dropped: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The ids and bounds of the tokens that a mask does not mark."""
    return ids[~dropped], bounds - np.searchsorted(np.flatnonzero(dropped), bounds)


def bags(ids: np.ndarray, bounds: np.ndarray, words: int) -> csr_array:
    """A row for each document, with each word's count as float64."""
    firsts = np.arange(len(bounds), dtype=np.int64) * words
    cells = firsts[:-1].repeat(bounds[1:] - bounds[:-1])
    cells += ids
    cells.sort()
    new = np.ones(len(cells) + 1, bool)
    np.not_equal(cells[1:], cells[:-1], out=new[1:-1])
    places, kind = new.nonzero()[0], np.int32 if len(ids) < 2**31 else np.int64
    cells, counts = cells[places[:-1]], np.subtract(places[1:], places[:-1], dtype=np.float64)
    parts = counts, (cells % words).astype(kind), cells.searchsorted(firsts).astype(kind)
    return csr_array(parts, shape=(len(bounds) - 1, words))


def word_weights(counts: csr_array, weighting: str) -> np.ndarray:
    """Each word's global weight. One document more is assumed, so that no weight is zero."""
    documents, words = counts.shape[0] + 1, counts.shape[1]
    if weighting == "tf-idf":
        return np.log(documents / np.bincount(counts.indices, minlength=words))
    shares = counts.data / np.bincount(counts.indices, counts.data, words)[counts.indices]
    return 1 + np.bincount(counts.indices, shares * np.log(shares), words) / np.log(documents)


def weigh(counts: csr_array, weights: np.ndarray, weighting: str) -> None:
    """Turn counts into weights, in place, and give each document the length 1."""
    if weighting == "log-entropy":
        np.log1p(counts.data, out=counts.data)
    counts.data *= weights[counts.indices]
    sizes = counts.indptr[1:] - counts.indptr[:-1]
    squares = np.add.reduceat(counts.data**2, counts.indptr[:-1][sizes > 0])
    counts.data /= np.sqrt(squares).repeat(sizes[sizes > 0])
