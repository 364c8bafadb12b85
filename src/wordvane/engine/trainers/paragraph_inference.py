"""A new document's PV-DBOW vector, against output vectors that are held still.

Each starts from zero and draws the same noise, so its vector depends on no other document.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wordvane.engine.examples.blocks import make_alias
from wordvane.engine.examples.vocabulary import keep_probs, noise_probs
from wordvane.engine.runtime.activations import sigmoid
from wordvane.engine.runtime.rng import derive_key, draw
from wordvane.engine.runtime.rows import add_rows, dot_rows, prefetch_row
from wordvane.engine.runtime.simd import (
    LANES,
    Pointer,
    aligned_zeros,
    load,
    padded,
    read_only,
    row,
    store,
)
from wordvane.engine.runtime.tasks import even_cuts, for_each
from wordvane.engine.runtime.thread_pool import stopped
from wordvane.engine.sgd.learning_rate import LinearDecay, inference_passes, lr_at
from wordvane.system.jit import inlined, kernel

# A step takes this many tokens, and as many noise words, weighted to stand for all of theirs.
TOKENS = 8
_ROWS = 2 * TOKENS
_TASK_STEPS = 500_000  # tokens times epochs


class FrozenOutputs(NamedTuple):
    table: np.ndarray
    alias: np.ndarray
    keep: np.ndarray  # a token counts for its probability of surviving subsampling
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
) -> FrozenOutputs:
    table = aligned_zeros(len(outputs), padded(outputs.shape[1]))
    table[:, : outputs.shape[1]] = outputs
    alias = make_alias(noise_probs(counts, exponent), np.array([0, len(counts)]))
    keep = keep_probs(counts, sample).astype(np.float32)
    passes = inference_passes(lr, negative)
    key = derive_key(seed, "infer")
    return FrozenOutputs(table, alias, keep, negative, epochs * passes, lr / passes, key)


def infer(
    frozen: FrozenOutputs,
    ids: np.ndarray,
    bounds: np.ndarray,
    threads: int,
    watch: Callable[[float], object],
) -> np.ndarray:
    """A padded row for each document. `watch` is told the share of the work that is done."""
    vectors = aligned_zeros(len(bounds) - 1, frozen.table.shape[1])
    ids, bounds = read_only(np.asarray(ids, np.int32)), read_only(np.asarray(bounds, np.int64))
    cuts = np.unique(even_cuts(bounds, 1 + len(ids) * frozen.epochs // _TASK_STEPS))

    def work(counters: np.ndarray, task: int) -> None:
        first, end = cuts[task : task + 2]
        scratch = np.zeros(_ROWS, np.int64), aligned_zeros(3, _ROWS)
        _infer(counters, frozen, ids, bounds[first : end + 1], *scratch, vectors[first:end])

    for_each(work, len(cuts) - 1, threads, lambda done: watch(done / max(len(cuts) - 1, 1)))
    return vectors


@kernel
def _infer(
    counters: np.ndarray,
    frozen: FrozenOutputs,
    ids: np.ndarray,
    bounds: np.ndarray,
    chosen: np.ndarray,
    numbers: np.ndarray,
    vectors: np.ndarray,
) -> None:
    table, rows, keep = frozen.table, row(chosen, 0), row(frozen.keep, 0)
    labels, weights, coefs = row(numbers, 0), row(numbers, 1), row(numbers, 2)
    for i in range(TOKENS):
        labels[i] = 1
    for document in range(len(vectors)):
        tokens, length = row(ids, bounds[document]), bounds[document + 1] - bounds[document]
        total, at = length * frozen.epochs, 0
        decay = LinearDecay(frozen.lr, frozen.lr / total)
        for done in range(0, total, TOKENS):
            if stopped(counters):
                return
            lr, total_weight = np.float32(lr_at(decay, done)), np.float32(0)
            for i in range(TOKENS):
                rows[i] = tokens[at]
                rows[TOKENS + i] = draw(frozen.alias, 0, len(table), frozen.key + done + i)
                prefetch_row(row(table, rows[TOKENS + i]), table.shape[1])
                weights[i] = lr * keep[rows[i]] if done + i < total else 0
                total_weight += weights[i]
                at = at + 1 if at + 1 < length else 0
            for i in range(TOKENS, _ROWS):
                weights[i] = total_weight * np.float32(frozen.negative / TOKENS)
            _step(row(vectors, document), table, rows, labels, weights, coefs)


@inlined
def _step(
    vector: Pointer,
    table: np.ndarray,
    rows: Pointer,
    labels: Pointer,
    weights: Pointer,
    coefs: Pointer,
) -> None:
    """vector += Σ weight · (label - σ(vector · y)) · y, over the rows y."""
    dot_rows(vector, table, rows, _ROWS, coefs)
    for i in range(0, _ROWS, LANES):
        store(coefs, i, (load(labels, i) - sigmoid(load(coefs, i))) * load(weights, i))
    add_rows(vector, coefs, table, rows, _ROWS)
