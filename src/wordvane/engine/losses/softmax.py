"""Softmax with weights and a bias: -log(exp(s_target) / (exp(s_target) + Σ exp(s_candidate))).

The candidates are every other word, which is exact, or `negative` words drawn from the noise
distribution q. Then each score loses log(negative · q). A draw of the target counts like any other:
leaving it out would bias the chances of common words.

Candidates come from all over the table. So a chunk scores against the frozen table, a tile at a
time, sums its gradients for each row, and posts the sums to a ledger, which the owners settle.
"""

import math
from typing import NamedTuple

import numpy as np

from wordvane.engine.examples.blocks import make_alias
from wordvane.engine.examples.windows import position_slot
from wordvane.engine.hidden import Layer, join
from wordvane.engine.job import Hidden, Job
from wordvane.engine.losses.base import OUTPUT_STEP, Errors, Turn
from wordvane.engine.runtime.activations import exponential
from wordvane.engine.runtime.rng import draw, mix
from wordvane.engine.runtime.rows import add_row, claim_row, clear_row, dot_rows, prefetch_row
from wordvane.engine.runtime.simd import (
    LANES,
    aligned,
    load,
    placed,
    prefetch,
    row,
    shift,
    splat,
    store,
)
from wordvane.engine.sgd.sparse_gradients import (
    Entries,
    Ledger,
    collect,
    damp,
    enter,
    make_entries,
    make_ledger,
    post,
    settle,
)
from wordvane.engine.tile import BATCH, CELLS, NOISE, score_tile, step_tile
from wordvane.system.jit import helper, inlined

BIAS_PACE = 0.1  # a bias starts nearly right, and a shared draw would jolt it at the full rate
_CENTER = int(Hidden.CENTER)


class Scratch(NamedTuple):
    members: np.ndarray  # of the tile: a position, and where its targets end in `rows`
    rows: np.ndarray  # the candidates, filled up to whole draws, and then the targets
    steps: np.ndarray  # for each of those: its row in the loss's `steps`
    offsets: np.ndarray  # and its bias less its correction
    odds: np.ndarray  # and for a target, exp(score)
    cells: np.ndarray  # for each draw: a tile's exp(score), and later its gains
    sums: np.ndarray  # a tile's worth: over all draws
    factors: np.ndarray  # a tile's worth
    ones: np.ndarray
    recent: np.ndarray  # row -> its entry, if the entry there agrees
    entries: Entries  # the chunk's distinct rows, in the order of first use


class Softmax(NamedTuple):
    drawn: int  # 0 for all words
    candidates: int
    alias: np.ndarray
    correction: np.ndarray  # by word row
    table: np.ndarray
    bias: np.ndarray
    ledger: Ledger
    steps: np.ndarray  # what the ledger's entries add to rows of the table
    bias_steps: np.ndarray

    def score(self, layer: Layer, begin: int, end: int, turn: Turn, scratch: Scratch) -> None:
        distinct, filled = 0, len(scratch.cells) * NOISE
        for first in range(begin, end, BATCH):
            last = min(first + BATCH, end)
            for t in range(first, last):
                join(layer, t, t + 1)
                claim_row(row(layer.error, t + BATCH), self.table.shape[1])
                clear_row(row(layer.error, t), self.table.shape[1])
            for table in range(layer.tables):
                count = _list_targets(layer, first, last, table, filled, scratch)
                if count:
                    key = mix(turn.key + (first << 32) + (table << 20))
                    listed = scratch.members[count - 1, 1]
                    _list_candidates(self, key, filled, scratch)
                    distinct = _open(self, listed, (layer.tables, table), distinct, turn, scratch)
                    _score_candidates(self, layer, count, scratch)
                    _step_on_targets(self, layer, count, turn, scratch)
                    _step_on_candidates(self, layer, count, turn, scratch)
        post(self.ledger, turn.task, scratch.entries, distinct)

    def learn(self, layer: Layer, ledger: Ledger, turn: Turn, scratch: Scratch) -> None:
        entries = scratch.entries
        count = collect(self.ledger, turn.task, turn.chunks, entries)
        damp(self.ledger, entries, count, OUTPUT_STEP)
        settle(entries, count, self.table, self.steps)
        for i in range(count):
            place = row(entries.places, i)
            row(self.bias, place[0])[0] += BIAS_PACE * entries.gains[i] * self.bias_steps[place[1]]

    def close(self, layer: Layer, turn: Turn) -> None:
        pass


@inlined
def _list_targets(
    layer: Layer, first: int, last: int, table: int, at: int, scratch: Scratch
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
def _list_candidates(loss: Softmax, key: int, filled: int, scratch: Scratch) -> None:
    rows, words = row(scratch.rows, 0), len(loss.correction)
    for i in range(filled):
        at = min(i, loss.candidates - 1)
        rows[i] = draw(loss.alias, 0, words, key + at) if loss.drawn else at


@inlined
def _open(
    loss: Softmax, listed: int, tables: tuple[int, int], distinct: int, turn: Turn, scratch: Scratch
) -> int:
    """Turn listed words into rows of table tables[1] of tables[0], each with a row for steps."""
    rows, recent, width = row(scratch.rows, 0), row(scratch.recent, 0), loss.table.shape[1]
    places, first_step = row(scratch.entries.places, 0), turn.task * loss.ledger.room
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
            enter(scratch.entries, at, rows[i], first_step + at, 0.0)
            claim_row(row(loss.steps, first_step + at + BATCH), width)
            clear_row(row(loss.steps, first_step + at), width)
            row(loss.bias_steps, first_step + at)[0] = 0
        row(scratch.steps, i)[0] = first_step + at
    return distinct


@helper
def _score_candidates(loss: Softmax, layer: Layer, count: int, scratch: Scratch) -> None:
    members, sums, factors = row(scratch.members, 0), row(scratch.sums, 0), row(scratch.factors, 0)
    clear_row(sums, CELLS)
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
        for j in range(0, CELLS, LANES):
            store(cells, j, exponential(load(cells, j) + load(factors, j)))
        for filler in range(loss.candidates - k * NOISE, NOISE):
            for i in range(BATCH):
                cells[i * NOISE + filler] = 0
        add_row(sums, 1.0, cells, CELLS)


@helper
def _step_on_targets(loss: Softmax, layer: Layer, count: int, turn: Turn, scratch: Scratch) -> None:
    """Also leaves in `factors` what turns the candidates' exp(score) into their gains."""
    rows, odds, steps = row(scratch.rows, 0), row(scratch.odds, 0), row(scratch.steps, 0)
    rate, width, filled = np.float32(turn.rate), loss.table.shape[1], len(scratch.cells) * NOISE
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
            if (turn.key + t) & turn.unmeasured == 0:
                turn.tally[0] -= math.log(np.float64(odds[j]) * share)
                turn.tally[1] += 1
            gain, shares = rate * (np.float32(1) - own * share), shares + share
            add_row(row(layer.error, t), gain, row(loss.table, rows[j]), width)
            add_row(row(loss.steps, steps[j]), gain, row(layer.hidden, t), width)
            _note(loss, steps[j], gain, turn, scratch)
        store(row(scratch.factors, 0), i * NOISE, splat(-rate * shares))
        at = stop


@helper
def _step_on_candidates(
    loss: Softmax, layer: Layer, count: int, turn: Turn, scratch: Scratch
) -> None:
    members, sums, factors = row(scratch.members, 0), row(scratch.sums, 0), row(scratch.factors, 0)
    for k in range(len(scratch.cells)):
        cells, steps, total = row(scratch.cells, k), row(scratch.steps, k * NOISE), splat(0.0)
        for j in range(0, CELLS, LANES):
            store(cells, j, load(cells, j) * load(factors, j))
        sides = layer.hidden, loss.table, row(scratch.rows, k * NOISE)
        step_tile(
            members, count, sides, (layer.error, loss.steps, steps), cells, row(scratch.ones, 0)
        )
        for i in range(count):
            total = total + load(cells, i * NOISE)
        store(sums, 0, total)
        for i in range(NOISE):
            _note(loss, steps[i], sums[i], turn, scratch)


@inlined
def _note(loss: Softmax, step: int, gain: float, turn: Turn, scratch: Scratch) -> None:
    """Count a gain toward its row's bias and its row's damping."""
    row(loss.bias_steps, step)[0] += gain
    row(scratch.entries.gains, step - turn.task * loss.ledger.room)[0] += abs(gain)


class SoftmaxMaker:
    most_positions, errors, numbers = 6144, Errors.APART, np.float32

    def __init__(self, job: Job) -> None:
        self._job, blocks = job, job.blocks
        self._drawn = job.negative if job.loss == "sampled-softmax" else 0
        self._candidates = self._drawn or len(job.counts)
        self.outputs = aligned(len(job.counts) * job.tables, job.hidden_width)
        self.row_of, self.blocks = blocks.row_of, len(blocks.first) - 1
        # The bias starts at the best guess without a context.
        shares = blocks.by_row(np.maximum(job.traffic, 0.5) / job.traffic.sum())
        self.extras = {"bias": placed(np.log(shares).repeat(job.tables), np.float32)}
        # Its error, and the steps for its target and for its part of the candidates.
        rows = 1 + job.tables * (1 + min(self._candidates, 100) / BATCH)
        self.bytes_for_a_position = 4 * job.hidden_width * rows

    def make(self, chunks: int, room: int) -> Softmax:
        job, words = self._job, len(self._job.counts)
        room = min(room + -(-room // BATCH) * self._candidates, words) * job.tables
        self._room, noise = chunks * room, job.blocks.by_row(job.noise)
        expected = np.maximum(self._drawn * noise, 1e-30) if self._drawn else np.ones(words)
        return Softmax(
            drawn=self._drawn,
            candidates=self._candidates,
            alias=make_alias(noise, np.array([0, words])),
            correction=np.log(expected).astype(np.float32),
            table=self.outputs,
            bias=self.extras["bias"],
            ledger=make_ledger(chunks, room, job.blocks.block_of.repeat(job.tables)),
            steps=aligned(self._room, job.hidden_width),
            bias_steps=aligned(self._room),
        )

    def scratch(self) -> Scratch:
        draws = -(-self._candidates // NOISE)
        listed = draws * NOISE + BATCH * self._job.most_contexts + 2 * LANES
        return Scratch(
            members=np.zeros((2 * BATCH + 2, 2), np.int64),
            rows=np.zeros(listed, np.int64),
            steps=np.zeros(listed, np.int64),
            offsets=aligned(listed),
            odds=aligned(listed),
            cells=aligned(draws, CELLS + LANES),
            sums=aligned(CELLS),
            factors=aligned(CELLS + LANES),
            ones=np.ones(BATCH + NOISE, np.float32),
            recent=aligned(len(self.outputs), dtype=np.int32),
            entries=make_entries(self._room),
        )
