"""PV-DBOW: each document's vector predicts its words, with negative sampling.

It runs on a square as skip-gram does, with groups of documents for the input blocks. The pairs
never change, so they are sorted into cells once, and shuffled there to interleave the documents.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wordvane.engine import negative
from wordvane.engine.examples.blocks import Blocks, make_blocks
from wordvane.engine.job import Job
from wordvane.engine.negative import (
    Input,
    Output,
    advance_noise,
    attract,
    batch_size,
    repel_all,
)
from wordvane.engine.runtime.rng import below, derive_key, fill_uniform, mix
from wordvane.engine.runtime.simd import Pointer, aligned, read_only, row
from wordvane.engine.runtime.tasks import even_cuts, for_each
from wordvane.engine.runtime.thread_pool import claim, finish, follow, hand_on, run_team, stopped
from wordvane.engine.schedule import take_mean_loss
from wordvane.engine.tile import BATCH, NOISE
from wordvane.system.jit import inlined, kernel

_MIN_CELL = 8192  # pairs: enough to repay bringing a cell's rows into the cache
_MIN_GROUP = 16  # documents
_SLICE = 1024  # pairs that are subsampled at once
_RATE_TIMES_CROWDING = 0.002  # the most for a document, which may be in a batch many times
_MEASURED_PAIRS = 50_000  # for an epoch's loss, or up to twice as many
_REACH = 0.5


@dataclass(frozen=True, eq=False)
class ParagraphJob(Job):
    """`bounds` are those of documents, and no window is used."""

    @cached_property
    def blocks(self) -> Blocks:
        row_of, block_of, first = make_blocks(self.traffic)
        most = min((len(self.ids) / _MIN_CELL) ** 0.5, (len(self.bounds) - 1) / _MIN_GROUP)
        merged = max(1, (len(first) - 1) >> max(0, int(most).bit_length() - 1))
        return Blocks(row_of, block_of // merged, first[::merged].copy())


class Cells(NamedTuple):
    """Group g's pairs with block b are those from starts[g, b] up to starts[g, b + 1]."""

    pairs: np.ndarray  # (document's row, word's row)
    starts: np.ndarray
    keep: np.ndarray  # by word's row: its chance in 2^32 of being kept


class Net(NamedTuple):
    inputs: Input
    output: Output
    tally: np.ndarray  # by epoch and block


class Plan(NamedTuple):
    key: int
    epochs: int
    lr: float
    unmeasured: int  # the loss is taken on one batch in unmeasured + 1, a power of two


class Desk(NamedTuple):
    """One thread's working memory."""

    seat: tuple[int, int]
    targets: np.ndarray
    sharers: np.ndarray
    ones: np.ndarray
    scratch: negative.Scratch


class Learned(NamedTuple):
    documents: np.ndarray
    outputs: np.ndarray
    losses: list[float]


def train(job: ParagraphJob, threads: int, watch: Callable[[float], object]) -> Learned:
    """`watch` is told the share of the work that is done."""
    side, lengths = len(job.blocks.first) - 1, np.diff(job.bounds)
    # Documents often come sorted by their kind, and a group must be a fair sample.
    order = np.random.default_rng(derive_key(job.seed, "groups")).permutation(len(lengths))
    totals = np.append(0, lengths[order].cumsum())
    cuts = even_cuts(totals, side)
    cells = _make_cells(job, order, cuts, totals, threads)

    crowding = lengths[order] / np.maximum(np.diff(totals[cuts]), 1).repeat(np.diff(cuts))
    pace = np.minimum(1, _RATE_TIMES_CROWDING / np.maximum(crowding, 1e-9) / job.lr)
    inputs = Input.of(aligned(len(order), job.width), pace.astype(np.float32))
    reach = np.where(lengths[order] > 0, _REACH / job.dim**0.5, 0)
    fill_uniform(inputs.table, job.dim, reach, derive_key(job.seed, "start"))
    output = negative.make_output(job, np.full(side, 1 / side))
    net = Net(inputs, output, np.zeros((job.epochs * side, 8)))
    unmeasured = (1 << max(0, int(len(job.ids) / _MEASURED_PAIRS).bit_length() - 1)) - 1
    plan = Plan(derive_key(job.seed, "epochs"), job.epochs, job.lr, unmeasured)
    members = min(threads, side)

    def work(board: np.ndarray, member: int) -> None:
        targets, sharers = np.zeros((2, _SLICE + 3 * BATCH, 2), np.uint32)
        ones = np.ones(BATCH, np.float32)
        desk = Desk((member, members), targets, sharers, ones, negative.make_scratch())
        _run(board, cells, net, plan, desk)

    run_team(work, members, lambda finished: watch(finished / (job.epochs * side * side)))
    losses = [take_mean_loss(tally) for tally in net.tally.reshape(job.epochs, side, -1)]
    return Learned(
        inputs.table[np.argsort(order), : job.dim],
        output.table[job.blocks.row_of, : job.dim],
        [loss for loss in losses if loss is not None],
    )


def _make_cells(
    job: Job, order: np.ndarray, cuts: np.ndarray, totals: np.ndarray, threads: int
) -> Cells:
    side, blocks = len(cuts) - 1, job.blocks
    keep = (blocks.by_row(job.keep) * (2**32 - 1)).astype(np.uint32)
    cells = Cells(
        np.empty((len(job.ids), 2), np.uint32), np.zeros((side, side + 1), np.int64), keep
    )
    words = np.stack([blocks.row_of, blocks.block_of[blocks.row_of]], axis=1)
    text = read_only(job.ids), read_only(job.bounds), order, words

    def sort(_: np.ndarray, group: int) -> None:
        span = cuts[group], cuts[group + 1], totals[cuts[group]]
        _sort_group(*text, span, cells.pairs, cells.starts[group], derive_key(job.seed, "order"))

    for_each(sort, side, threads)
    return cells


@kernel
def _sort_group(
    ids: np.ndarray,
    bounds: np.ndarray,
    order: np.ndarray,
    words: np.ndarray,
    span: tuple[int, int, int],
    pairs: np.ndarray,
    starts: np.ndarray,
    key: int,
) -> None:
    """`span` is the group's first row, its end, and its first pair. `words` has rows and blocks."""
    first, end, total = span
    for at in range(first, end):
        for token in range(bounds[order[at]], bounds[order[at] + 1]):
            starts[row(words, ids[token])[1] + 1] += 1
    for block in range(len(starts)):
        starts[block], total = total, total + starts[block]
    for at in range(first, end):
        for token in range(bounds[order[at]], bounds[order[at] + 1]):
            word = row(words, ids[token])
            last = starts[word[1] + 1]
            starts[word[1] + 1] = last + 1
            row(pairs, last)[0], row(pairs, last)[1] = at, word[0]
    for block in range(len(starts) - 1):
        begin = starts[block]
        for last in range(begin + 1, starts[block + 1]):
            one = row(pairs, last)
            other = row(pairs, begin + below(mix(key + last), last - begin + 1))
            one[0], one[1], other[0], other[1] = other[0], other[1], one[0], one[1]


@kernel
def _run(board: np.ndarray, cells: Cells, net: Net, plan: Plan, desk: Desk) -> None:
    side = len(cells.starts)
    while True:
        step = claim(board) // side
        epoch = step // side
        if epoch >= plan.epochs:
            return
        offset = _offset(plan, step, side)
        block = follow(board, step, offset ^ _offset(plan, max(step - 1, 0), side), side, desk.seat)
        if block < 0:
            return
        key = mix(plan.key + epoch)
        starts = row(cells.starts, block ^ offset)
        # Noise meets the documents of another cell, so it does not follow their own words.
        other = block ^ key >> 32 & side - 1
        own_size, other_size = starts[block + 1] - starts[block], starts[other + 1] - starts[other]
        slices = -(-max(own_size, other_size) // _SLICE)
        for part in range(slices):
            if stopped(board):
                return
            share = part, slices
            targets = _take(cells, starts[block], own_size, share, key, row(desk.targets, 0))
            sharers = _take(cells, starts[other], other_size, share, key, row(desk.sharers, 0))
            rate = plan.lr * (1 - (step + (part + 0.5) / slices) / (plan.epochs * side))
            place = block, mix(mix(key + step * side + block) + part)
            tally = row(net.tally, epoch * side + block)
            _train_slice(net, place, (targets, sharers), rate, plan.unmeasured, tally, desk)
        hand_on(board, block)
        finish(board)


@inlined
def _offset(plan: Plan, step: int, side: int) -> int:
    """At this step, word block b meets document block b ^ offset."""
    return (step ^ mix(plan.key + step // side)) & side - 1


@inlined
def _take(
    cells: Cells, first: int, size: int, share: tuple[int, int], key: int, to: Pointer
) -> int:
    """Copy the pairs that survive subsampling in one of a cell's slices, and give their number."""
    (part, slices), count = share, 0
    for at in range(first + size * part // slices, first + size * (part + 1) // slices):
        pair = row(cells.pairs, at)
        to[2 * count], to[2 * count + 1] = pair[0], pair[1]
        count += (mix(key + at) & 0xFFFFFFFF) <= row(cells.keep, pair[1])[0]
    return count


@inlined
def _train_slice(
    net: Net,
    place: tuple[int, int],
    counts: tuple[int, int],
    rate: float,
    unmeasured: int,
    tally: Pointer,
    desk: Desk,
) -> None:
    (block, key), (targets, sharers) = place, counts
    inputs, output = net.inputs, net.output
    ones, gain = row(desk.ones, 0), row(desk.scratch.gain, 0)
    advance_noise(output, block, 0, key - NOISE, row(desk.scratch.noise, 0))
    batches = -(-max(targets, sharers) // batch_size(rate))
    for turn in range(batches):
        measured = (key + turn) & unmeasured == 0
        at, end = targets * turn // batches, targets * (turn + 1) // batches
        batch = row(desk.targets, at), ones, end - at
        attract(inputs, output, batch, np.float32(rate), gain, tally, measured)
        at, end = sharers * turn // batches, sharers * (turn + 1) // batches
        batch = row(desk.sharers, at), ones, end - at
        where = block, 0, key + turn * NOISE * output.draws
        repel_all(inputs, output, batch, where, rate, desk.scratch, tally, measured)
