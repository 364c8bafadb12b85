"""After a warm start, pool what the old model knew with what the new text taught.

Training on a new text alone forgets the old one. So each row ends as the mean of its old and its
trained value, weighted by the occurrences behind each: `(m * old + n * trained) / (m + n)`.
"""

import numpy as np

from wordvane.models.model import Model
from wordvane.models.word2vec.model import Word2VecModel
from wordvane.models.word2vec.network import Learned
from wordvane.models.word2vec.settings import Word2Vec
from wordvane.system.mapped import slices
from wordvane.text.ngrams import ngram_buckets
from wordvane.vectors import Vectors
from wordvane.vectors.keys import Key

_LAST_COUNT = 100  # assumed for the last word of vectors that have no counts
_ROWS_AT_ONCE = 4096


def pool(
    learned: Learned, words: list[Key], settings: Word2Vec, start: Model | Vectors, weight: float
) -> None:
    """Change `learned` in place. An old occurrence counts `weight` times as much as a new one."""
    old = start.vectors if isinstance(start, Model) else start
    arrays, old_counts = learned.arrays, weight * _counts_behind(old)
    new_counts = arrays["trained_counts"]
    model = start if isinstance(start, Word2VecModel) else None
    _mix(learned.inputs, model.input_vectors if model else old.matrix, new_counts, old_counts)
    if model and model.shares_outputs_with(settings):
        for name in arrays.keys() & {"output", "bias"}:
            _mix(arrays[name], model.arrays[name], new_counts, old_counts)
        earlier = np.rint(weight * model.arrays["trained_counts"]).astype(np.int64)
        arrays["trained_counts"] = new_counts + np.pad(earlier, (0, len(words) - len(old)))
    if learned.subwords and old.subwords:
        table, sizes = old.subwords.table, (old.subwords.min_n, old.subwords.max_n)
        buckets, offsets = ngram_buckets(words, *sizes, len(table))  # type: ignore[arg-type]
        ngrams = np.diff(offsets)
        new = np.bincount(buckets, new_counts.repeat(ngrams), len(table))
        old_counts = np.pad(old_counts, (0, len(words) - len(old)))
        known = np.bincount(buckets, old_counts.repeat(ngrams), len(table))
        _mix(np.asarray(learned.subwords.table), np.asarray(table), new, known)


def _counts_behind(vectors: Vectors) -> np.ndarray:
    """A count that is not known follows Zipf's law, since vector files list common words first."""
    by_rank = _LAST_COUNT * len(vectors) / np.arange(1, len(vectors) + 1)
    if vectors.counts is None or not vectors.counts.all():
        return by_rank
    return vectors.counts


def _mix(
    trained: np.ndarray, old: np.ndarray, new_counts: np.ndarray, old_counts: np.ndarray
) -> None:
    """The rows of `old` are the first of `trained`."""
    new_counts = new_counts[: len(old)]
    shares = np.divide(
        new_counts, new_counts + old_counts, out=np.zeros(len(old)), where=new_counts > 0
    )
    shares = shares.astype(np.float32).reshape(-1, *[1] * (old.ndim - 1))
    trained = trained[: len(old)]
    for rows in slices(len(old), _ROWS_AT_ONCE):
        trained[rows] = old[rows] + shares[rows] * (trained[rows] - old[rows])
