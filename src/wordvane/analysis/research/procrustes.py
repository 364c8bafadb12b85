"""Turning one set of vectors to face the same way as another."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from wordvane.analysis.research.lists import check_vectors, known_words
from wordvane.errors import InputError, SettingError
from wordvane.vectors import Vectors
from wordvane.vectors.keys import Key
from wordvane.vectors.parallel import one_blas_thread, spans
from wordvane.vectors.search import unit

_ROWS_AT_ONCE = 1 << 14


def align(vectors: Vectors, reference: Vectors, anchors: Iterable[Key] | None = None) -> Vectors:
    """`vectors`, turned by the orthogonal map that brings them closest to `reference`.

    The map is fitted to the directions of the `anchors`, by default all words that the two share.
    Lengths and cosines within `vectors` stay as they were, and a word's vector can now be compared
    with its vector in `reference`.

    >>> first = Vectors(["a", "b", "c"], [[1, 0], [0, 1], [1, 1]])
    >>> turned = Vectors(["b", "a", "d"], [[-1, 0], [0, 1], [-2, 2]])
    >>> align(turned, first)["d"].round(4).tolist()
    [2.0, 2.0]
    """
    check_vectors(vectors, reference)
    if vectors.dim != reference.dim:
        raise SettingError(
            f"Vectors of {vectors.dim} and of {reference.dim} dimensions cannot be aligned; "
            "train both with the same --dim."
        )
    if anchors is None:
        shared = shared_words(vectors, reference)
    else:
        shared = known_words(reference, known_words(vectors, anchors, "anchors")[0], "anchors")[0]
    # With fewer, some directions would be turned arbitrarily.
    if len(shared) < (needed := min(vectors.dim, len(vectors), len(reference))):
        raise InputError(
            f"Aligning needs {needed} words that both sets of vectors have, and there are "
            f"{len(shared)}; give more anchors, or train with a lower --dim."
        )
    return turned_to(vectors, reference, shared)


def shared_words(vectors: Vectors, reference: Vectors) -> list[Key]:
    theirs = set(reference.words)
    return [word for word in vectors.words if word in theirs]


def rotation(products: np.ndarray) -> np.ndarray:
    """The orthogonal R that minimises |source R - target|, from source.T @ target."""
    left, _, right = np.linalg.svd(products)
    return left @ right


def turned_to(vectors: Vectors, reference: Vectors, anchors: list[Key]) -> Vectors:
    ours, theirs = (np.array([*map(side.get_index, anchors)]) for side in (vectors, reference))
    products, ngrams = np.zeros((vectors.dim, vectors.dim)), vectors.subwords
    with one_blas_thread:
        for span in spans(len(anchors), _ROWS_AT_ONCE):
            products += unit(vectors.matrix[ours[span]]).T @ unit(reference.matrix[theirs[span]])
        turn = rotation(products).astype(np.float32)
        return Vectors(
            vectors.words,
            vectors.matrix @ turn,
            counts=vectors.counts,
            tokenizer=vectors.tokenizer,
            subwords=ngrams and replace(ngrams, table=ngrams.table @ turn),
        )
