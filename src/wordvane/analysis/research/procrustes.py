"""Aligning one set of vectors to another by orthogonal Procrustes."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import repeat

import numpy as np

from wordvane.analysis.research.lists import check_vectors, known_rows
from wordvane.errors import InputError, SettingError
from wordvane.system.parallel import one_blas_thread, parallel_map, spans
from wordvane.vectors import Vectors
from wordvane.vectors.keys import Key
from wordvane.vectors.quantized import Matrix

_ROWS_AT_ONCE = 1 << 11


def align(vectors: Vectors, reference: Vectors, anchors: Iterable[Key] | None = None) -> Vectors:
    """`vectors`, rotated by the orthogonal map that brings them closest to `reference`.

    The map is fitted to the directions of the `anchors`, by default all words that the two share.
    Lengths and cosines within `vectors` stay as they were, and a word's vector can now be compared
    with its vector in `reference`.

    >>> first = Vectors(["a", "b", "c"], [[1, 0], [0, 1], [1, 1]])
    >>> rotated = Vectors(["b", "a", "d"], [[-1, 0], [0, 1], [-2, 2]])
    >>> align(rotated, first)["d"].round(4).tolist()
    [2.0, 2.0]
    """
    check_vectors(vectors, reference)
    if vectors.dim != reference.dim:
        raise SettingError(
            f"Vectors of {vectors.dim} and of {reference.dim} dimensions cannot be aligned; "
            "train both with the same --dim."
        )
    if anchors is None:
        ours, theirs = shared_rows(vectors, reference)
    else:
        words = [vectors.words[row] for row in known_rows(vectors, anchors, "anchors")[0]]
        known_rows(reference, words, "anchors")  # which names those that it lacks
        rows = [(vectors.get_index(w), reference.get_index(w)) for w in words if w in reference]
        ours, theirs = np.array(rows).T
    # With fewer, some directions would be rotated arbitrarily.
    sizes = (int(np.count_nonzero(side.norms)) for side in (vectors, reference))
    if len(ours) < (needed := min(vectors.dim, *sizes)):
        raise InputError(
            f"Aligning needs {needed} words that both sets of vectors have, and there are "
            f"{len(ours)}; give more anchors, or train with a lower --dim."
        )
    return rotated_to(vectors, reference, ours, theirs)


def rows_of(words: Iterable[Key], vectors: Vectors) -> np.ndarray:
    """The row of each exact key, or -1."""
    return np.fromiter(map(vectors.lookup.rows.get, words, repeat(-1)), np.int64)


def shared_rows(vectors: Vectors, reference: Vectors) -> tuple[np.ndarray, np.ndarray]:
    """Of the words that have a vector in both."""
    theirs = rows_of(vectors.words, reference)
    shared = (theirs >= 0) & (vectors.norms > 0)
    return np.flatnonzero(shared), theirs[shared]


def directions(vectors: Vectors, rows: np.ndarray) -> np.ndarray:
    """Unit vectors in float32; a zero vector stays zero."""
    norms, chosen = vectors.norms[rows], np.asarray(vectors.matrix).take(rows, axis=0)
    chosen /= np.where(norms > 0, norms, 1).astype(np.float32)[:, None]
    return chosen


def rotation(products: np.ndarray) -> np.ndarray:
    """The orthogonal R that minimises |source R - target|, from source.T @ target."""
    left, _, right = np.linalg.svd(products)
    return left @ right


def rotated_to(
    vectors: Vectors,
    reference: Vectors,
    ours: np.ndarray,
    theirs: np.ndarray,
    threads: int | None = None,
) -> Vectors:
    """Fitted so that the rows `ours` come closest to the reference's rows `theirs`."""

    def product(span: slice) -> np.ndarray:
        return directions(vectors, ours[span]).T @ directions(reference, theirs[span])

    def rotated(matrix: Matrix) -> np.ndarray:
        out, parts = np.empty(matrix.shape, np.float32), spans(len(matrix), _ROWS_AT_ONCE)
        list(
            parallel_map(
                lambda span: np.matmul(matrix[span], orthogonal, out=out[span]), parts, threads
            )
        )
        return out

    for side in (vectors, reference):
        side.check_numbers()
    ngrams = vectors.subwords
    with one_blas_thread:  # and fixed spans, so that no bit depends on the cores
        products = parallel_map(product, spans(len(ours), _ROWS_AT_ONCE), threads)
        orthogonal = rotation(sum(products, np.zeros((vectors.dim, vectors.dim)))).astype(
            np.float32
        )
        return Vectors(
            vectors.words,
            rotated(vectors.matrix),
            counts=vectors.counts,
            tokenizer=vectors.tokenizer,
            subwords=ngrams and replace(ngrams, table=rotated(ngrams.table)),
        )
