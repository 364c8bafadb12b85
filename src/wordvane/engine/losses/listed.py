"""Losses whose examples each score a list of rows from all over the output table.

A chunk scores against the frozen table and posts its gradients to a ledger, which the rows' owners
settle. Such a loss only says which rows to `select`, and how to `weigh` their scores.
"""

import os
from typing import Any, NamedTuple

import numpy as np

from wordvane.engine.blocks import Blocks
from wordvane.engine.hidden import Layer
from wordvane.engine.job import Hidden, Job
from wordvane.engine.ledger import (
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
from wordvane.engine.losses.base import Turn
from wordvane.engine.rowmath import clear_row
from wordvane.engine.simd import (
    Pointer,
    aligned,
    fma,
    load,
    onward,
    row,
    shift,
    splat,
    store,
    store_sums,
)
from wordvane.engine.windows import position_slot
from wordvane.jit import inlined, method

# An output row's gains in a round count in full until their sizes sum to this.
_OUTPUT_STEP = float(os.environ.get("XO", 0.5))
_CENTER = int(Hidden.CENTER)

_select, _weigh = method("select"), method("weigh")


class Scratch(NamedTuple):
    targets: np.ndarray
    rows: np.ndarray
    scores: np.ndarray
    spare: np.ndarray  # for the rule: a number for each row
    entries: Entries


class Listed(NamedTuple):
    """`rule` is a named tuple with two methods.

    `select(targets, count, key, rows, spare)` lists rows for some targets, and gives how many.
    `weigh(count, listed, rows, scores, spare, measured)` turns their scores into minus the
    gradients, and gives the loss if it is `measured`.
    """

    rule: Any
    table: np.ndarray
    bias: np.ndarray  # empty if there is none
    ledger: Ledger

    def score(self, layer: Layer, begin: int, end: int, turn: Turn, scratch: Scratch) -> None:
        words = row(layer.windows.rows, 0)
        left, right = row(layer.windows.left, 0), row(layer.windows.right, 0)
        targets, rows = row(scratch.targets, 0), row(scratch.rows, 0)
        scores, spare = row(scratch.scores, 0), row(scratch.spare, 0)
        width, rate, entered = self.table.shape[1], np.float32(turn.rate), 0
        for t in range(begin, end):
            clear_row(row(layer.error, t), width)
            low, count = t - left[t], np.int64(left[t]) + np.int64(right[t])
            for i in range(count):
                targets[i] = words[low + i + (low + i >= t)]
            if layer.kind != _CENTER:
                targets[0], count = words[t], min(count, 1)
            together = max(count, 1) if layer.tables == 1 else 1
            for first in range(0, count, together):
                table = 0
                if layer.tables > 1:
                    table = position_slot(low + first + (low + first >= t) - t, layer.window)
                key = turn.key + (t << 32) + (first << 20)
                listed = _select(self.rule, shift(targets, first), together, key, rows, spare)
                for i in range(listed):
                    rows[i] = rows[i] * layer.tables + table
                for i in range(listed, listed + 3):
                    rows[i] = rows[0]
                _dot_rows(row(layer.hidden, t), self.table, rows, listed, scores)
                for i in range(listed if len(self.bias) else 0):
                    scores[i] += row(self.bias, rows[i])[0]
                measured = (turn.key + t) & turn.unmeasured == 0
                loss = _weigh(self.rule, together, listed, rows, scores, spare, measured)
                if measured:
                    turn.tally[0] += loss
                    turn.tally[1] += together
                for i in range(listed):
                    scores[i] *= rate
                    enter(scratch.entries, entered + i, rows[i], t, scores[i])
                for i in range(listed, listed + 3):
                    scores[i] = 0
                _add_rows(row(layer.error, t), self.table, rows, listed, scores)
                entered += listed
        post(self.ledger, turn.task, scratch.entries, entered)

    def learn(self, layer: Layer, ledger: Ledger, turn: Turn, scratch: Scratch) -> None:
        entries = scratch.entries
        count = collect(self.ledger, turn.task, turn.chunks, entries)
        damp(self.ledger, entries, count, _OUTPUT_STEP)
        settle(entries, count, self.table, layer.hidden)
        for i in range(count if len(self.bias) else 0):
            self.bias[entries.places[i, 0]] += entries.gains[i]


@inlined
def _dot_rows(hidden: Pointer, table: np.ndarray, rows: Pointer, count: int, to: Pointer) -> None:
    for i in range(0, count, 4):
        y0, y1 = row(table, rows[i]), row(table, rows[i + 1])
        y2, y3 = row(table, rows[i + 2]), row(table, rows[i + 3])
        s0 = s1 = s2 = s3 = splat(0.0)
        j = 0
        while j < table.shape[1]:
            h = load(hidden, j)
            s0, s1 = fma(h, load(y0, j), s0), fma(h, load(y1, j), s1)
            s2, s3 = fma(h, load(y2, j), s2), fma(h, load(y3, j), s3)
            j = onward(j)
        store_sums(to, i, (s0, s1, s2, s3))


@inlined
def _add_rows(to: Pointer, table: np.ndarray, rows: Pointer, count: int, gains: Pointer) -> None:
    for i in range(0, count, 4):
        y0, y1 = row(table, rows[i]), row(table, rows[i + 1])
        y2, y3 = row(table, rows[i + 2]), row(table, rows[i + 3])
        g0, g1, g2, g3 = (
            splat(gains[i]),
            splat(gains[i + 1]),
            splat(gains[i + 2]),
            splat(gains[i + 3]),
        )
        j = 0
        while j < table.shape[1]:
            total = fma(g1, load(y1, j), fma(g0, load(y0, j), load(to, j)))
            store(to, j, fma(g3, load(y3, j), fma(g2, load(y2, j), total)))
            j = onward(j)


class ListedMaker:
    """`rows` gives, for a number of targets that are scored together, the most rows listed."""

    errors_in_place = False

    def __init__(
        self, job: Job, rule: Any, blocks: Blocks, per_target: int, shared: int, biased: bool
    ) -> None:
        self._rule, self._block_of = rule, blocks.block_of.repeat(job.tables)
        self.outputs, self.row_of = aligned(len(self._block_of), job.hidden_width), blocks.row_of
        self.blocks = len(blocks.first) - 1
        self._bias = np.zeros(len(self.outputs) * biased, np.float32)
        self.extras = {"bias": self._bias} if biased else {}
        targets = job.most_contexts if job.hidden == Hidden.CENTER else 1
        self._most = targets * per_target + shared * (targets if job.by_position else 1)
        self._targets = job.most_contexts
        self.bytes_for_a_position = 4.0 * job.hidden_width + 3 * self._most

    def make(self, chunks: int, chunk: int) -> Listed:
        self._entries = chunks * chunk * self._most
        ledger = make_ledger(chunks, chunk * self._most, self._block_of)
        return Listed(self._rule, self.outputs, self._bias, ledger)

    def scratch(self) -> Scratch:
        room = self._most + 32
        return Scratch(
            np.zeros(self._targets + 16, np.int64),
            np.zeros(room, np.int64),
            aligned(room),
            aligned(room),
            make_entries(self._entries),
        )
