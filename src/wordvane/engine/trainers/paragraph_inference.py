"""A new document's PV-DBOW vector, against output vectors that are held still.

Each starts from zero and draws the same noise, so its vector depends on no other document.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wordvane.engine.examples.blocks import make_alias
from wordvane.engine.examples.frequencies import keep_chances, noise_chances
from wordvane.engine.runtime.activations import sigmoid
from wordvane.engine.runtime.rng import derive_key, draw
from wordvane.engine.runtime.rows import prefetch_row
from wordvane.engine.runtime.simd import (
    LANES,
    Pointer,
    aligned,
    fma,
    load,
    onward,
    padded,
    read_only,
    row,
    splat,
    store,
    store_sums,
)
from wordvane.engine.runtime.tasks import even_cuts, for_each
from wordvane.engine.runtime.thread_pool import stopped
from wordvane.system.jit import inlined, kernel

# A step takes this many tokens, and as many noise words, weighted to stand for all of theirs.
TOKENS = 8
_ROWS = 2 * TOKENS
_MOST_RATE, _USUAL_NEGATIVE = 0.025, 5
_TASK_STEPS = 500_000  # tokens times epochs


class Frozen(NamedTuple):
    table: np.ndarray
    alias: np.ndarray
    keep: np.ndarray  # a token counts for its chance of surviving subsampling
    negative: int
    epochs: int
    lr: float
    key: int


def freeze(
    outputs: np.ndarray,
    counts: np.ndarray,
    sample: float,
    exponent: float,
    *,
    negative: int,
    epochs: int,
    lr: float,
    seed: int,
) -> Frozen:
    table = aligned(len(outputs), padded(outputs.shape[1]))
    table[:, : outputs.shape[1]] = outputs
    alias = make_alias(noise_chances(counts, exponent), np.array([0, len(counts)]))
    keep = keep_chances(counts, sample).astype(np.float32)
    # Larger steps would overshoot, so the same way is gone in more passes.
    passes = math.ceil(lr / _MOST_RATE * max(1, negative / _USUAL_NEGATIVE))
    key = derive_key(seed, "infer")
    return Frozen(table, alias, keep, negative, epochs * passes, lr / passes, key)


def infer(
    frozen: Frozen,
    ids: np.ndarray,
    bounds: np.ndarray,
    threads: int,
    watch: Callable[[float], object],
) -> np.ndarray:
    """A padded row for each document. `watch` is told the share of the work that is done."""
    vectors = aligned(len(bounds) - 1, frozen.table.shape[1])
    ids, bounds = read_only(np.asarray(ids, np.int32)), read_only(np.asarray(bounds, np.int64))
    cuts = np.unique(even_cuts(bounds, 1 + len(ids) * frozen.epochs // _TASK_STEPS))

    def work(board: np.ndarray, task: int) -> None:
        first, end = cuts[task : task + 2]
        scratch = np.zeros(_ROWS, np.int64), aligned(3, _ROWS)
        _infer(board, frozen, ids, bounds[first : end + 1], *scratch, vectors[first:end])

    for_each(work, len(cuts) - 1, threads, lambda done: watch(done / max(len(cuts) - 1, 1)))
    return vectors


@kernel
def _infer(
    board: np.ndarray,
    frozen: Frozen,
    ids: np.ndarray,
    bounds: np.ndarray,
    chosen: np.ndarray,
    numbers: np.ndarray,
    vectors: np.ndarray,
) -> None:
    table, rows, keep = frozen.table, row(chosen, 0), row(frozen.keep, 0)
    labels, weights, gain = row(numbers, 0), row(numbers, 1), row(numbers, 2)
    for i in range(TOKENS):
        labels[i] = 1
    for document in range(len(vectors)):
        tokens, length = row(ids, bounds[document]), bounds[document + 1] - bounds[document]
        total, at = length * frozen.epochs, 0
        for done in range(0, total, TOKENS):
            if stopped(board):
                return
            rate, mass = np.float32(frozen.lr * (1 - done / total)), np.float32(0)
            for i in range(TOKENS):
                rows[i] = tokens[at]
                rows[TOKENS + i] = draw(frozen.alias, 0, len(table), frozen.key + done + i)
                prefetch_row(row(table, rows[TOKENS + i]), table.shape[1])
                weights[i] = rate * keep[rows[i]] if done + i < total else 0
                mass += weights[i]
                at = at + 1 if at + 1 < length else 0
            for i in range(TOKENS, _ROWS):
                weights[i] = mass * np.float32(frozen.negative / TOKENS)
            _step(row(vectors, document), table, rows, labels, weights, gain)


@inlined
def _step(
    vector: Pointer,
    table: np.ndarray,
    rows: Pointer,
    labels: Pointer,
    weights: Pointer,
    gain: Pointer,
) -> None:
    """vector += Σ weight · (label - σ(vector · y)) · y, over the rows y."""
    width = table.shape[1]
    for i in range(0, _ROWS, 4):
        y0, y1 = row(table, rows[i]), row(table, rows[i + 1])
        y2, y3 = row(table, rows[i + 2]), row(table, rows[i + 3])
        s0 = s1 = s2 = s3 = splat(0.0)
        j = 0
        while j < width:
            h = load(vector, j)
            s0, s1 = fma(h, load(y0, j), s0), fma(h, load(y1, j), s1)
            s2, s3 = fma(h, load(y2, j), s2), fma(h, load(y3, j), s3)
            j = onward(j)
        store_sums(gain, i, (s0, s1, s2, s3))
    for i in range(0, _ROWS, LANES):
        store(gain, i, (load(labels, i) - sigmoid(load(gain, i))) * load(weights, i))
    for i in range(0, _ROWS, 4):
        y0, y1 = row(table, rows[i]), row(table, rows[i + 1])
        y2, y3 = row(table, rows[i + 2]), row(table, rows[i + 3])
        g0, g1, g2, g3 = splat(gain[i]), splat(gain[i + 1]), splat(gain[i + 2]), splat(gain[i + 3])
        j = 0
        while j < width:
            h = fma(g1, load(y1, j), fma(g0, load(y0, j), load(vector, j)))
            store(vector, j, fma(g3, load(y3, j), fma(g2, load(y2, j), h)))
            j = onward(j)
