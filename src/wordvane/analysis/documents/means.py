"""A document as the mean of its words' vectors, plain or weighted."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from wordvane.analysis.documents.tokenized import Documents, Encoded
from wordvane.models.texts import renumber
from wordvane.system.parallel import one_blas_thread
from wordvane.vectors import Vectors

WEIGHTINGS = ("mean", "tf-idf", "sif")
SIF_SMOOTHING = 1e-3


@dataclass(frozen=True, eq=False)
class Means:
    """Σ weight · vector, over Σ weight; for SIF (Arora et al. 2017), over the number of words."""

    vectors: Vectors
    weighting: str = "mean"
    # One for each row, and a last one for words that are built from n-grams.
    weights: np.ndarray | None = None
    common: np.ndarray | None = None  # the direction that SIF takes out

    @classmethod
    def fit(
        cls,
        vectors: Vectors,
        documents: Documents,
        weighting: str,
        threads: int,
        smoothing: float = SIF_SMOOTHING,
    ) -> Self:
        if weighting == "mean":
            return cls(vectors)
        if weighting == "tf-idf":
            from wordvane.analysis.documents.bags import idf

            ids, bounds = renumber(documents.ids, documents.bounds, documents.rows_in(vectors))
            return cls(vectors, weighting, idf(ids, bounds, len(vectors) + 1).astype(np.float32))
        if (counts := vectors.counts) is None or not counts.any():
            rows = documents.rows_in(vectors)[documents.ids]
            counts = np.bincount(rows[rows >= 0], minlength=len(vectors))
        shares = np.append(counts / max(counts.sum(), 1), 0)
        means = cls(vectors, weighting, (smoothing / (smoothing + shares)).astype(np.float32))
        return replace(means, common=_common_direction(means.encode(documents, threads).matrix))

    def encode(self, documents: Documents, threads: int) -> Encoded:
        from wordvane.analysis.documents.mean_kernel import weighted_means

        vectors = self.vectors
        vectors.check_numbers()
        table, rows = vectors.matrix, documents.rows_in(vectors)
        weights = np.ones(len(rows), np.float32) if self.weights is None else self.weights[rows]
        if vectors.subwords:
            table, rows = _with_built_words(vectors, documents, rows)
        matrix, known = weighted_means(
            table, rows, weights, documents.ids, documents.bounds, threads, self.weighting == "sif"
        )
        if self.common is not None:  # without BLAS, whose rounding would depend on the batch
            matrix -= np.einsum("ij,j->i", matrix, self.common)[:, None] * self.common
        return Encoded(matrix, known)

    def arrays(self) -> dict[str, np.ndarray]:
        parts = {"weights": self.weights, "common": self.common}
        return {name: array for name, array in parts.items() if array is not None}

    def settings(self) -> dict[str, Any]:
        return {}


def _with_built_words(
    vectors: Vectors, documents: Documents, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A table of just these words, with vectors from n-grams for those that have no row."""
    subwords: Any = vectors.subwords
    words, tokenizer = documents.words, vectors.tokenizer
    unseen = {i: w for i in np.flatnonzero(rows < 0).tolist() if isinstance(w := words[i], str)}
    if tokenizer and tokenizer.rule != "custom" and tokenizer != documents.tokenizer:
        unseen = {i: tokenizer.query(word) or "" for i, word in unseen.items()}  # as in vectors[w]
    built = {i: word for i, word in unseen.items() if subwords.covers(word)}
    if not built:
        return vectors.matrix, rows
    if vectors.origin:
        vectors.origin.verify("subwords")
    seen = np.flatnonzero(rows >= 0)
    table = np.vstack([vectors.matrix[rows[seen]], subwords.compose([*built.values()])])
    places = np.full(len(words), -1, np.int32)
    places[np.append(seen, [*built])] = np.arange(len(table))
    return table, places


def only_for(documents: Documents, vectors: Vectors) -> Vectors:
    """The vectors of the documents' words, and no others."""
    numbers = np.arange(len(documents.words) + 1)
    singly = replace(documents, ids=numbers[:-1], bounds=numbers, names=documents.words)
    matrix, known = Means(vectors).encode(singly, 1)
    if not known.any():
        return vectors
    rows = documents.rows_in(vectors)[known > 0]
    counts = None if vectors.counts is None else np.append(vectors.counts, 0)[rows]
    words = singly.named(known > 0)
    return Vectors(words, matrix[known > 0], counts=counts, tokenizer=vectors.tokenizer)


def _common_direction(matrix: np.ndarray) -> np.ndarray | None:
    """The first singular vector, unless taking it out would leave nothing."""
    exact = matrix.astype(np.float64)
    with one_blas_thread:
        values, directions = np.linalg.eigh(exact.T @ exact)
    if values[:-1].sum() <= 1e-10 * values[-1]:
        return None
    return directions[:, -1].astype(np.float32)
