"""Losses whose examples each score a list of rows from all over the output table.

A chunk scores against the frozen table, sums its gradients for each row, and posts the sums to a
ledger, which the rows' owners settle. Such a loss only says which rows to `select`, and how to
`weigh` their scores.
"""

from typing import Any, NamedTuple

import numpy as np

from wordvane.engine.hidden import Layer, join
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
from wordvane.engine.losses.base import OUTPUT_STEP, Turn
from wordvane.engine.rowmath import add_row, clear_row, dot_rows, prefetch_row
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
)
from wordvane.engine.windows import position_slot
from wordvane.jit import inlined, method

_SHARING = 16  # positions whose rules get the same key, and so draw the same rows
BIAS_PACE = 0.1  # a bias starts nearly right, and a shared draw would jolt it at the full rate
_AHEAD = 12  # entries between a row's prefetch and its use
_CENTER = int(Hidden.CENTER)

_select, _weigh = method("select"), method("weigh")


class Scratch(NamedTuple):
    targets: np.ndarray
    groups: np.ndarray  # of targets that are scored together: position, targets, end in `rows`
    rows: np.ndarray  # all that the chunk lists, in order
    spare: np.ndarray  # for the rule: a number for each of them
    entry_of: np.ndarray  # and the entry of each
    recent: np.ndarray  # row -> its entry, if the entry there agrees
    entries: Entries  # the distinct rows, in the order of first use
    scores: np.ndarray


class Listed(NamedTuple):
    """`rule` is a named tuple with two methods.

    `select(targets, count, key, rows, spare)` lists rows for some targets, and gives how many.
    `weigh(count, listed, rows, scores, spare, measured)` turns their scores into minus the
    gradients, and gives the loss if it is `measured`.
    """

    rule: Any
    table: np.ndarray
    bias: np.ndarray
    ledger: Ledger
    steps: np.ndarray  # what the ledger's entries add to rows of the table
    bias_steps: np.ndarray

    def score(self, layer: Layer, begin: int, end: int, turn: Turn, scratch: Scratch) -> None:
        groups, distinct = _list_rows(self, layer, begin, end, turn, scratch)
        places, sizes = row(scratch.entries.places, 0), row(scratch.entries.gains, 0)
        width, rate, scores = self.table.shape[1], np.float32(turn.rate), row(scratch.scores, 0)
        for t in range(begin, end):
            clear_row(row(layer.error, t), width)
        first = readied = used = 0
        for group in range(groups):
            t, count, stop = (
                scratch.groups[group, 0],
                scratch.groups[group, 1],
                scratch.groups[group, 2],
            )
            join(layer, t, t + 1)
            listed, hidden = stop - first, row(layer.hidden, t)
            rows, entry_of = row(scratch.rows, first), row(scratch.entry_of, first)
            for i in range(listed):
                used = max(used, entry_of[i])
            while readied < min(used + _AHEAD, distinct):
                prefetch_row(row(self.table, places[2 * readied]), width)
                clear_row(row(self.steps, places[2 * readied + 1]), width)
                readied += 1
            dot_rows(hidden, self.table, rows, listed, scores)
            for i in range(listed):
                scores[i] += row(self.bias, rows[i])[0]
            measured = (turn.key + t) & turn.unmeasured == 0
            spare = row(scratch.spare, first)
            loss = _weigh(self.rule, count, listed, rows, scores, spare, measured)
            if measured:
                turn.tally[0] += loss
                turn.tally[1] += count
            for i in range(listed):
                gain, step = scores[i] * rate, places[2 * entry_of[i] + 1]
                scores[i] = gain
                sizes[entry_of[i]] += abs(gain)
                row(self.bias_steps, step)[0] += gain
                add_row(row(self.steps, step), gain, hidden, width)
            store(scores, listed, splat(0.0))
            _add_rows(row(layer.error, t), self.table, rows, listed, scores)
            first = stop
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
def _list_rows(
    loss: Listed, layer: Layer, begin: int, end: int, turn: Turn, scratch: Scratch
) -> tuple[int, int]:
    """List a chunk's rows first, so that they can be fetched ahead. Counts groups and entries."""
    words, targets = row(layer.windows.rows, 0), row(scratch.targets, 0)
    left, right = row(layer.windows.left, 0), row(layer.windows.right, 0)
    rows, groups, listed = row(scratch.rows, 0), 0, 0
    for t in range(begin, end):
        low, high = t - left[t], t + right[t]
        count = high - low
        if layer.kind == _CENTER:
            for i in range(count):
                targets[i] = words[low + i + (low + i >= t)]
        else:
            targets[0], count = words[t], min(count, 1)
        together = max(count, 1) if layer.tables == 1 else 1
        for first in range(0, count, together):
            key = turn.key + (t // _SHARING << 32) + (first << 20)
            to = shift(rows, listed), row(scratch.spare, listed)
            stop = listed + _select(loss.rule, shift(targets, first), together, key, to[0], to[1])
            if layer.tables > 1:
                table = position_slot(low + first + (low + first >= t) - t, layer.window)
                for i in range(listed, stop):
                    rows[i] = rows[i] * layer.tables + table
            group = row(scratch.groups, groups)
            group[0], group[1], group[2] = t, together, stop
            groups, listed = groups + 1, stop
    places, recent = row(scratch.entries.places, 0), row(scratch.recent, 0)
    distinct, first_step = 0, turn.task * loss.ledger.room
    for i in range(listed):
        at = np.int64(recent[rows[i]])
        known = (at < distinct) & (places[2 * at] == rows[i])
        at = distinct + (at - distinct) * known
        recent[rows[i]] = row(scratch.entry_of, i)[0] = at
        enter(scratch.entries, at, rows[i], first_step + at, 0.0)
        row(loss.bias_steps, first_step + at)[0] = 0
        distinct += 1 - known
    return groups, distinct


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
    """The rule lists each target, and `shared` more rows for all of them."""

    errors = "apart"

    def __init__(self, job: Job, rule: Any, shared: int) -> None:
        blocks = job.blocks
        self._rule, self._block_of = rule, blocks.block_of.repeat(job.tables)
        self.outputs, self.row_of = aligned(len(self._block_of), job.hidden_width), blocks.row_of
        self.blocks = len(blocks.first) - 1
        self._bias = aligned(len(self.outputs))
        self.extras = {"bias": self._bias}
        self._targets = job.most_contexts if job.hidden == Hidden.CENTER else 1
        self._groups = self._targets if job.by_position else 1
        self._listed = self._targets + self._groups * shared
        self._entries = (1 + shared) * self._groups
        rows = 1 + min(self._entries, 40) / 5  # a guess at the error and the steps
        self.bytes_for_a_position = 4 * job.hidden_width * rows + self._listed

    def make(self, chunks: int, room: int) -> Listed:
        self._positions, room = room, min(room * self._entries, len(self.outputs))
        ledger = make_ledger(chunks, room, self._block_of)
        self._room = chunks * room
        steps = aligned(self._room, self.outputs.shape[1])
        return Listed(self._rule, self.outputs, self._bias, ledger, steps, aligned(self._room))

    def scratch(self) -> Scratch:
        listed = self._positions * self._listed + 32
        return Scratch(
            targets=np.zeros(self._targets + 16, np.int64),
            groups=np.zeros((self._positions * self._groups, 3), np.int64),
            rows=np.zeros(listed, np.uint32),
            spare=np.zeros(listed, np.float32),
            entry_of=np.zeros(listed, np.int32),
            recent=aligned(len(self.outputs), dtype=np.int32),
            entries=make_entries(self._room),
            scores=aligned(self._listed + 32),
        )
