"""Linear item-to-item models, factorized: score(j | i) = queries[i] · items[j].

Work is cut into blocks of a fixed size, so the threads change no bit. The caller holds BLAS to one.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import linalg
from scipy.sparse import csr_array, diags_array

from wordvane.models.items.settings import HEAD
from wordvane.models.training.data import TrainingData
from wordvane.system.parallel import parallel_map, spans

_PENALTY, _PENALTY_PER_COUNT = 30, 0.5  # an item's ridge penalty grows with its count
_DIAGONAL = 0.3  # given items are never recommended, so it is free; this one loses least to a rank
_TAIL_WEIGHT = 0.5  # a rare item's counts partly repeat what the basket's common items say
_MOST_BACKWARD = 0.5
_ITERATIONS = 3
_BLOCK = 512

Factors = tuple[np.ndarray, np.ndarray]


def basket_matrix(text: TrainingData) -> csr_array:
    """A row for each basket, with a 1 for each item in it."""
    shape = len(text.bounds) - 1, len(text.words)
    baskets = csr_array(
        (np.ones(len(text.ids), np.float32), text.ids, text.bounds), shape, copy=True
    )
    baskets.sum_duplicates()
    baskets.data[:] = 1
    return baskets


def bigram_counts(text: TrainingData) -> csr_array:
    """How often each item (the row) is followed by each other one."""
    first, second = text.ids[:-1], text.ids[1:]
    counted = first != second
    counted[text.bounds[1:-1] - 1] = False
    pairs = np.ones(counted.sum(), np.float32), (first[counted], second[counted])
    return csr_array(pairs, (len(text.words),) * 2)


def ease(gram: np.ndarray) -> np.ndarray:
    """B = I − P / diag(P), with P the inverse of XᵀX + Λ: ridge regression with a zero diagonal."""
    weights = linalg.inv(gram, check_finite=False)
    weights /= -weights.diagonal()
    np.fill_diagonal(weights, 0)
    return weights


def basket_factors(text: TrainingData, rank: int, seed: int, threads: int) -> Factors:
    """EASE on the first `HEAD` items. The rest are folded in by their counts with those."""
    baskets = basket_matrix(text)
    lengths = np.diff(baskets.indptr)
    weights = lengths**-0.5  # a pair says less in a larger basket
    weights *= lengths.sum() / (weights @ lengths)
    by_item = (baskets.T @ diags_array(weights, dtype=np.float32)).tocsr()
    counts = by_item.sum(axis=1)
    penalties = _PENALTY + _PENALTY_PER_COUNT * counts
    head, tail, common = by_item[:HEAD], by_item[HEAD:], baskets[:, :HEAD]

    gram = _by_rows(lambda rows: (rows @ common).toarray(), head, threads)
    np.fill_diagonal(gram, (counts + penalties)[:HEAD])
    model = ease(gram)
    np.fill_diagonal(model, _DIAGONAL)
    queries, items = _factorized(model, gram, rank, seed, threads)
    if not tail.shape[0]:
        return queries, items

    # A rare item's vector is its ridge regression on the baskets' query vectors.
    regression = queries @ linalg.pinvh(queries.T @ _product(gram, queries, threads))
    both = np.hstack([items, regression])
    rare_queries, rare_items = np.hsplit(
        _by_rows(lambda rows: rows @ common @ both, tail, threads), 2
    )
    rare_queries *= _TAIL_WEIGHT / (counts + penalties)[HEAD:, None]
    return np.vstack([queries, rare_queries]), np.vstack([items, rare_items])


def session_factors(text: TrainingData, rank: int, seed: int, threads: int) -> Factors:
    """Shrunken transition probabilities. A step also counts backward, as far as steps recur so."""
    steps = bigram_counts(text)
    repeated = steps.data @ (steps.data - 1.0)
    backward = min(steps.multiply(steps.T).sum() / max(repeated, 1), _MOST_BACKWARD)
    steps = steps + np.float32(backward) * steps.T
    totals = steps.sum(axis=1) + np.float32(_PENALTY)
    model = diags_array(1 / totals) @ steps
    return _factorized(model, diags_array(totals).tocsr(), rank, seed, threads)


def _factorized(model: Any, gram: Any, rank: int, seed: int, threads: int) -> Factors:
    """Reduced-rank regression: B ≈ (BV) Vᵀ, where V spans the top eigenvectors of BᵀGB."""
    size = model.shape[0]
    items = np.random.default_rng(seed).standard_normal((size, rank), np.float32)
    transposed = model.T if isinstance(model, np.ndarray) else model.T.tocsr()
    for _ in range(_ITERATIONS):
        for matrix in (model, gram, transposed):
            items = _product(matrix, items, threads)
        items = linalg.qr(items, mode="economic", overwrite_a=True, check_finite=False)[0]
    return _product(model, items, threads), np.ascontiguousarray(items)


def _product(matrix: Any, dense: np.ndarray, threads: int) -> np.ndarray:
    dense = np.ascontiguousarray(dense)
    return _by_rows(lambda rows: rows @ dense, matrix, threads)


def _by_rows(work: Callable[[Any], np.ndarray], matrix: Any, threads: int) -> np.ndarray:
    blocks = spans(matrix.shape[0], _BLOCK)
    return np.concatenate(list(parallel_map(lambda rows: work(matrix[rows]), blocks, threads)))
