"""Softmax with weights and a bias: -log(exp(s_target) / (exp(s_target) + Σ exp(s_candidate))).

The candidates are every other word, which is exact, or `negative` words drawn from the noise
distribution q. Then each score loses log(negative · q). A draw of the target counts like any other:
leaving it out would bias the probabilities of common words.

Candidates come from all over the table. So a chunk scores against the frozen table, a tile at a
time, and sums its gradients for each row. The threads that own those rows then apply the sums.
"""

import math
from collections.abc import Mapping
from typing import ClassVar, NamedTuple

import numpy as np

from wordvane.engine.examples.blocks import make_alias
from wordvane.engine.examples.job import Hidden
from wordvane.engine.examples.windows import position_slot
from wordvane.engine.losses.base import Errors, Loss, OutputLayer
from wordvane.engine.losses.hidden_layer import HiddenLayer, concatenate
from wordvane.engine.losses.tile import BATCH, NOISE, TILE_SIZE, score_tile, step_tile
from wordvane.engine.runtime.activations import exponential
from wordvane.engine.runtime.rng import draw, mix
from wordvane.engine.runtime.rows import (
    add_row,
    clear_row,
    dot_rows,
    prefetch_row,
    prefetch_row_to_write,
)
from wordvane.engine.runtime.simd import (
    LANES,
    aligned_copy,
    aligned_zeros,
    load,
    prefetch,
    row,
    shift,
    splat,
    store,
)
from wordvane.engine.sgd.learning_rate import BIAS_LR_SCALE, OUTPUT_LIMIT
from wordvane.engine.sgd.loss_sums import EXAMPLES, LOSS
from wordvane.engine.sgd.minibatch import Task
from wordvane.engine.sgd.sparse_gradients import (
    Entries,
    SparseGradients,
    add_entries,
    apply_gradients,
    clip_gradients,
    gather_block,
    make_entries,
    make_gradients,
    set_entry,
)
from wordvane.system.jit import helper, inlined

_CENTER = int(Hidden.CENTER)


class Softmax(Loss):
    max_words: ClassVar[float] = 5000
    targets_center = False
    max_batch_size, errors = 6144, Errors.APART

    def __init__(self, layer: OutputLayer) -> None:
        super().__init__(layer)
        vocab = layer.vocab
        self._candidates = layer.negative or len(vocab)
        self.outputs = aligned_zeros(len(vocab) * layer.tables, layer.width)
        # The bias starts at the best guess without a context.
        shares = vocab.blocks.by_row(np.maximum(vocab.traffic, 0.5) / vocab.traffic.sum())
        self._bias = aligned_copy(np.log(shares).repeat(layer.tables), np.float32)
        # Its error, and the steps for its target and for its part of the candidates.
        rows = 1 + layer.tables * (1 + min(self._candidates, 100) / BATCH)
        self.bytes_for_a_position = 4 * layer.width * rows

    def _distinct_rows(self, positions: int) -> int:
        """The most output rows that a chunk can touch."""
        words = positions + -(-positions // BATCH) * self._candidates
        return min(words, len(self.layer.vocab)) * self.layer.tables

    def kernels(self, chunks: int, room: int) -> "SoftmaxKernels":
        vocab, drawn, rows = self.layer.vocab, self.layer.negative, self._distinct_rows(room)
        noise = vocab.blocks.by_row(vocab.noise_probs)
        expected = np.maximum(drawn * noise, 1e-30) if drawn else np.ones(len(vocab))
        return SoftmaxKernels(
            drawn=drawn,
            candidates=self._candidates,
            alias=make_alias(noise, np.array([0, len(vocab)])),
            correction=np.log(expected).astype(np.float32),
            table=self.outputs,
            bias=self._bias,
            gradients=make_gradients(chunks, rows, vocab.blocks.block_of.repeat(self.layer.tables)),
            steps=aligned_zeros(chunks * rows, self.layer.width),
            bias_steps=aligned_zeros(chunks * rows),
        )

    def scratch(self, chunks: int, room: int) -> "SoftmaxScratch":
        draws = -(-self._candidates // NOISE)
        listed = draws * NOISE + BATCH * self.layer.most_contexts + 2 * LANES
        return SoftmaxScratch(
            members=np.zeros((2 * BATCH + 2, 2), np.int64),
            rows=np.zeros(listed, np.int64),
            steps=np.zeros(listed, np.int64),
            offsets=aligned_zeros(listed),
            odds=aligned_zeros(listed),
            cells=aligned_zeros(draws, TILE_SIZE + LANES),
            sums=aligned_zeros(TILE_SIZE),
            factors=aligned_zeros(TILE_SIZE + LANES),
            ones=np.ones(BATCH + NOISE, np.float32),
            recent=aligned_zeros(len(self.outputs), dtype=np.int32),
            entries=make_entries(chunks * self._distinct_rows(room)),
        )

    def state(self) -> dict[str, np.ndarray]:
        return {"outputs": self.outputs, "bias": self._bias}

    def saved_arrays(self) -> dict[str, np.ndarray]:
        return {"bias": self._bias.reshape(len(self.row_of), -1)[self.row_of]}

    def start_from(self, arrays: Mapping[str, np.ndarray]) -> None:
        bias = arrays["bias"]
        self._bias.reshape(len(self.row_of), -1)[self.row_of[: len(bias)]] = bias

    @classmethod
    def logits(cls, scores: np.ndarray, arrays: Mapping[str, np.ndarray], table: int) -> np.ndarray:
        scores += arrays["bias"][:, table]
        return scores


class SampledSoftmax(Softmax):
    max_words = math.inf
    default_negative = 20  # a softmax over fewer learns poorly


class SoftmaxScratch(NamedTuple):
    members: np.ndarray  # of the tile: a position, and where its targets end in `rows`
    rows: np.ndarray  # the candidates, filled up to whole draws, and then the targets
    steps: np.ndarray  # for each of those: its row in the loss's `steps`
    offsets: np.ndarray  # and its bias less its correction
    odds: np.ndarray  # and for a target, exp(score)
    cells: np.ndarray  # for each draw: a tile's exp(score), and later its coefficients
    sums: np.ndarray  # a tile's worth: over all draws
    factors: np.ndarray  # a tile's worth
    ones: np.ndarray
    recent: np.ndarray  # row -> its entry, if the entry there agrees
    entries: Entries  # the chunk's distinct rows, in the order of first use


class SoftmaxKernels(NamedTuple):
    drawn: int  # 0 for all words
    candidates: int
    alias: np.ndarray
    correction: np.ndarray  # by word row
    table: np.ndarray
    bias: np.ndarray
    gradients: SparseGradients
    steps: np.ndarray  # what the gradients' entries add to rows of the table
    bias_steps: np.ndarray

    def score(
        self, layer: HiddenLayer, begin: int, end: int, task: Task, scratch: SoftmaxScratch
    ) -> None:
        distinct, filled = 0, len(scratch.cells) * NOISE
        for first in range(begin, end, BATCH):
            last = min(first + BATCH, end)
            for t in range(first, last):
                concatenate(layer, t, t + 1)
                prefetch_row_to_write(row(layer.error, t + BATCH), self.table.shape[1])
                clear_row(row(layer.error, t), self.table.shape[1])
            for table in range(layer.tables):
                count = _list_targets(layer, first, last, table, filled, scratch)
                if count:
                    key = mix(task.key + (first << 32) + (table << 20))
                    listed = scratch.members[count - 1, 1]
                    _list_candidates(self, key, filled, scratch)
                    distinct = _find_step_rows(
                        self, listed, (layer.tables, table), distinct, task, scratch
                    )
                    _score_candidates(self, layer, count, scratch)
                    _step_on_targets(self, layer, count, task, scratch)
                    _step_on_candidates(self, layer, count, task, scratch)
        add_entries(self.gradients, task.number, scratch.entries, distinct)

    def learn(
        self, layer: HiddenLayer, targets: SparseGradients, task: Task, scratch: SoftmaxScratch
    ) -> None:
        entries = scratch.entries
        count = gather_block(self.gradients, task.number, task.chunks, entries)
        clip_gradients(self.gradients, entries, count, OUTPUT_LIMIT)
        apply_gradients(entries, count, self.table, self.steps)
        for i in range(count):
            place = row(entries.places, i)
            row(self.bias, place[0])[0] += (
                BIAS_LR_SCALE * entries.weights[i] * self.bias_steps[place[1]]
            )

    def close(self, layer: HiddenLayer, task: Task) -> None:
        pass


@inlined
def _list_targets(
    layer: HiddenLayer, first: int, last: int, table: int, at: int, scratch: SoftmaxScratch
) -> int:
    """List from `at` on the words that positions predict with a table. Counts those positions."""
    words, rows, count = row(layer.windows.rows, 0), row(scratch.rows, 0), 0
    for t in range(first, last):
        low, high, before = t - layer.windows.left[t], t + layer.windows.right[t], at
        if layer.kind != _CENTER:
            rows[at], at = words[t], at + (low < high)
        else:
            for near in range(low, high):
                context = near + (near >= t)
                rows[at] = words[context]
                at += (layer.tables == 1) | (position_slot(context - t, layer.window) == table)
        member = row(scratch.members, count)
        member[0], member[1] = t, at
        count += at > before
    return count


@inlined
def _list_candidates(loss: SoftmaxKernels, key: int, filled: int, scratch: SoftmaxScratch) -> None:
    rows, words = row(scratch.rows, 0), len(loss.correction)
    for i in range(filled):
        at = min(i, loss.candidates - 1)
        rows[i] = draw(loss.alias, 0, words, key + at) if loss.drawn else at


@inlined
def _find_step_rows(
    loss: SoftmaxKernels,
    listed: int,
    tables: tuple[int, int],
    distinct: int,
    task: Task,
    scratch: SoftmaxScratch,
) -> int:
    """Map listed words to rows of table tables[1] of tables[0], each with a row for steps."""
    rows, recent, width = row(scratch.rows, 0), row(scratch.recent, 0), loss.table.shape[1]
    places, first_step = row(scratch.entries.places, 0), task.number * loss.gradients.room
    for i in range(listed):
        word = rows[i]
        rows[i] = word * tables[0] + tables[1]
        row(scratch.offsets, i)[0] = row(loss.bias, rows[i])[0] - row(loss.correction, word)[0]
        prefetch(recent, rows[i])
    for i in range(listed):
        at = int(recent[rows[i]])
        if at >= distinct or places[2 * at] != rows[i]:
            recent[rows[i]] = at = distinct
            distinct += 1
            prefetch_row(row(loss.table, rows[i]), width)
            set_entry(scratch.entries, at, rows[i], first_step + at, 0.0)
            prefetch_row_to_write(row(loss.steps, first_step + at + BATCH), width)
            clear_row(row(loss.steps, first_step + at), width)
            row(loss.bias_steps, first_step + at)[0] = 0
        row(scratch.steps, i)[0] = first_step + at
    return distinct


@helper
def _score_candidates(
    loss: SoftmaxKernels, layer: HiddenLayer, count: int, scratch: SoftmaxScratch
) -> None:
    members, sums, factors = row(scratch.members, 0), row(scratch.sums, 0), row(scratch.factors, 0)
    clear_row(sums, TILE_SIZE)
    for k in range(len(scratch.cells)):
        cells, offsets = row(scratch.cells, k), load(row(scratch.offsets, 0), k * NOISE)
        for i in range(BATCH):
            store(factors, i * NOISE, offsets)
        score_tile(
            members,
            count,
            (layer.hidden, loss.table, row(scratch.rows, k * NOISE)),
            cells,
            layer.hidden,
            False,
        )
        for j in range(0, TILE_SIZE, LANES):
            store(cells, j, exponential(load(cells, j) + load(factors, j)))
        for filler in range(loss.candidates - k * NOISE, NOISE):
            for i in range(BATCH):
                cells[i * NOISE + filler] = 0
        add_row(sums, 1.0, cells, TILE_SIZE)


@helper
def _step_on_targets(
    loss: SoftmaxKernels, layer: HiddenLayer, count: int, task: Task, scratch: SoftmaxScratch
) -> None:
    """With c = lr · (1 - p(target)): the error gets c · u, and the target's step c · h.

    Also leaves in `factors` what turns the candidates' exp(score) into their coefficients.
    """
    rows, odds, steps = row(scratch.rows, 0), row(scratch.odds, 0), row(scratch.steps, 0)
    lr, width, filled = np.float32(task.lr), loss.table.shape[1], len(scratch.cells) * NOISE
    at = filled
    for i in range(count):
        t, stop = scratch.members[i, 0], scratch.members[i, 1]
        dot_rows(row(layer.hidden, t), loss.table, shift(rows, at), stop - at, shift(odds, at))
        at = stop
    for j in range(filled, at, LANES):
        store(odds, j, exponential(load(odds, j) + load(row(scratch.offsets, 0), j)))
    at = filled
    for i in range(count):
        t, stop, sums = scratch.members[i, 0], scratch.members[i, 1], row(scratch.sums, i * NOISE)
        others, shares = sums[0] + sums[1] + sums[2] + sums[3] + sums[4], np.float32(0)
        for j in range(at, stop):
            own = odds[j] if loss.drawn else np.float32(0)  # all words include the target
            share = np.float32(1) / (own + others)
            if (task.key + t) & task.loss_mask == 0:
                task.loss_sums[LOSS] -= math.log(np.float64(odds[j]) * share)
                task.loss_sums[EXAMPLES] += 1
            coef, shares = lr * (np.float32(1) - own * share), shares + share
            add_row(row(layer.error, t), coef, row(loss.table, rows[j]), width)
            add_row(row(loss.steps, steps[j]), coef, row(layer.hidden, t), width)
            _count_step(loss, steps[j], coef, task, scratch)
        store(row(scratch.factors, 0), i * NOISE, splat(-lr * shares))
        at = stop


@helper
def _step_on_candidates(
    loss: SoftmaxKernels, layer: HiddenLayer, count: int, task: Task, scratch: SoftmaxScratch
) -> None:
    members, sums, factors = row(scratch.members, 0), row(scratch.sums, 0), row(scratch.factors, 0)
    for k in range(len(scratch.cells)):
        cells, steps, total = row(scratch.cells, k), row(scratch.steps, k * NOISE), splat(0.0)
        for j in range(0, TILE_SIZE, LANES):
            store(cells, j, load(cells, j) * load(factors, j))
        sides = layer.hidden, loss.table, row(scratch.rows, k * NOISE)
        step_tile(
            members, count, sides, (layer.error, loss.steps, steps), cells, row(scratch.ones, 0)
        )
        for i in range(count):
            total = total + load(cells, i * NOISE)
        store(sums, 0, total)
        for i in range(NOISE):
            _count_step(loss, steps[i], sums[i], task, scratch)


@inlined
def _count_step(
    loss: SoftmaxKernels, step: int, coef: float, task: Task, scratch: SoftmaxScratch
) -> None:
    """Add a coefficient to its row's bias gradient, and to the total that the row is clipped by."""
    row(loss.bias_steps, step)[0] += coef
    row(scratch.entries.weights, step - task.number * loss.gradients.room)[0] += abs(coef)
