"""Skip-gram with negative sampling, on the square of blocks.

A round sorts its pairs into buckets by output and input block. At step s, output block b meets
input block b ^ s ^ mask. The buckets of a step share no row, so their order does not matter; nor
does it change the result to run a small square of them as one task, whose rows stay in cache.

Noise for a bucket's output block meets the inputs of another bucket of the same input block,
chosen at random. So the noise that a word meets does not depend on where its targets fall.
"""

from typing import NamedTuple

import numpy as np

from wordvane.engine import negative
from wordvane.engine.examples.pairs import (
    SLICE,
    Buckets,
    Slice,
    bucket_size,
    make_buckets,
    make_slice,
    share,
    sort_shard,
    take,
)
from wordvane.engine.examples.windows import Text, Windows, make_text, make_windows, round_span
from wordvane.engine.job import Job
from wordvane.engine.negative import (
    Input,
    Output,
    advance_noise,
    attract,
    batch_size,
    repel_all,
)
from wordvane.engine.runtime.rng import mix
from wordvane.engine.runtime.simd import Pointer, row
from wordvane.engine.runtime.thread_pool import (
    choose,
    claim,
    finish,
    follow,
    hand_on,
    ready,
    stopped,
)
from wordvane.engine.schedule import Schedule, Span
from wordvane.engine.tile import NOISE
from wordvane.system.jit import inlined, kernel

# A round's pairs: enough to use a row several times while it is in cache.
_MAX_ROUND, _MIN_ROUND, _PAIRS_FOR_A_WORD = 4_000_000, 10_000, 60
_MAX_SIDE = 4  # of the square of buckets in one task

# Pairs with the same input that meet the same noise need one score and one step between them.
# That makes the input's gradient noisier, which only a common word can afford: one that is seen
# n times an epoch forms groups of sqrt(n / _SHARING_COUNT).
_SHARING_COUNT, _MAX_SHARING = 100, 6
_NOISE_STEP = 0.25  # the most for a group's size times the rate
# A word seen more often takes smaller steps, by the square root, which averages that noise out.
_FULL_PACE_COUNT = 1000
_RATE_TIMES_CROWDING = 0.002  # the most for an input, which may be in a batch many times


class Net(NamedTuple):
    inputs: Input
    output: Output
    sharing: np.ndarray
    tally: np.ndarray


class Desk(NamedTuple):
    """One thread's working memory."""

    windows: Windows
    blocks: np.ndarray
    targets: Slice
    sharers: Slice
    scratch: negative.Scratch


class Part(NamedTuple):
    """What a team does of each round: it may sort the pairs, and it takes the `size` output blocks
    from `block` on through the `size` steps from `step` on."""

    sort: bool
    block: int
    step: int
    size: int


class Workshop:
    """The working memory of a team that trains `size` blocks at a time."""

    def __init__(self, job: Job, text: Text, members: int, size: int) -> None:
        shards = min(text.most_chunks(), max(8, 2 * members))
        chunks = -(-text.most_chunks() // shards)
        self._side = 1 << max(0, min(_MAX_SIDE, size // (4 * members)).bit_length() - 1)
        self.tasks = shards + (size // self._side) ** 2
        self._buckets = make_buckets(job, shards, chunks * text.chunk * job.most_contexts)
        self._desks = [_make_desk(chunks * text.room()) for _ in range(members)]

    def work(
        self, board: np.ndarray, seat: tuple[int, int], text: Text, span: Span, part: Part, net: Net
    ) -> None:
        _run(board, seat, text, span, part, self._side, self._buckets, net, self._desks[seat[0]])

    def rest_on(self, input_row: int, output_row: int) -> None:
        """A batch reads rows just past its end, left from earlier slices. Make those these."""
        for desk in self._desks:
            desk.targets.pairs[:] = desk.sharers.pairs[:] = input_row, output_row


class Square(Schedule):
    def __init__(self, job: Job, threads: int, most_positions: float = np.inf) -> None:
        blocks, text = len(job.blocks.first) - 1, square_text(job, most_positions)
        super().__init__(job, text, blocks, job.traffic.sum() * job.mean_contexts)
        self.members = min(threads, blocks)
        self._working = Workshop(job, self.text, self.members, blocks)
        self.tasks, self._whole = self._working.tasks, Part(True, 0, 0, blocks)
        self._output = negative.make_output(job, np.full(blocks, 1 / blocks))
        self.outputs, self.output_row_of = self._output.table, job.blocks.row_of
        self.extras = {"sharing": _make_sharing(job)}
        self.pace[:] = _make_pace(job)

    def _work(self, board: np.ndarray, member: int, text: Text, span: Span) -> None:
        net = Net(
            Input.of(self.inputs, self.pace), self._output, self.extras["sharing"], self.tally
        )
        self._working.work(board, (member, self.members), text, span, self._whole, net)


def square_text(job: Job, most_positions: float = np.inf) -> Text:
    largest = _MAX_ROUND * max(1, (len(job.blocks.first) - 1) // 32) ** 2
    pairs = min(max(len(job.counts) * _PAIRS_FOR_A_WORD, _MIN_ROUND), largest)
    return make_text(job, min(pairs / job.mean_contexts, most_positions))


def _make_sharing(job: Job) -> np.ndarray:
    most = min(_MAX_SHARING, max(1, len(job.counts) // 50))  # few words repeat in a batch anyway
    sizes = np.clip(np.sqrt(job.blocks.by_row(job.traffic) / _SHARING_COUNT), 1, most)
    return np.stack([np.zeros_like(sizes), sizes], axis=1).astype(np.uint8)


def _make_pace(job: Job) -> np.ndarray:
    traffic = np.maximum(job.blocks.by_row(job.traffic), _FULL_PACE_COUNT)
    crowding = np.maximum(job.blocks.crowding(job.traffic), 1e-9)
    return np.minimum(np.sqrt(_FULL_PACE_COUNT / traffic), _RATE_TIMES_CROWDING / crowding / job.lr)


def _make_desk(positions: int) -> Desk:
    blocks = np.empty(positions, np.uint8)
    return Desk(
        make_windows(positions), blocks, make_slice(), make_slice(), negative.make_scratch()
    )


@kernel
def round_key(epoch_key: int, index: int) -> int:
    """Its lowest bits are the round's mask."""
    return mix(mix(epoch_key) + index)


@kernel
def _run(
    board: np.ndarray,
    seat: tuple[int, int],
    text: Text,
    span: Span,
    part: Part,
    side: int,
    buckets: Buckets,
    net: Net,
    desk: Desk,
) -> None:
    shards, blocks = len(buckets.starts) if part.sort else 0, buckets.blocks
    across = part.size // side
    while True:
        ticket = claim(board)
        index, task = divmod(ticket, shards + across * across)
        phase, followed = (task - shards) // across, index * across
        index += span.first
        # Sorting and training wait for all of each other, since there is one set of buckets.
        earlier = ticket - task + shards * (task >= shards)
        if index >= span.end or not ready(board, earlier):
            return
        if task < shards:
            chosen = choose(board, earlier, shards, seat)
            first, turns = round_span(len(text.sentence_at), text.rounds, index)
            mine = first + turns * chosen // shards, first + turns * (chosen + 1) // shards
            sort_shard(text, mine, desk.windows, desk.blocks, buckets, chosen)
        else:
            chosen = follow(board, followed + phase, phase ^ max(phase - 1, 0), across, seat)
            if chosen < 0:
                return
            key = round_key(text.key, index)
            mask, stray = key & blocks - 1, key >> 32 & blocks - 1
            for cell in range(side * side * buckets.tables):
                table, step = cell % buckets.tables, cell // buckets.tables // side
                step += part.step + phase * side
                out = part.block + chosen * side + cell // buckets.tables % side
                rate = span.rate - span.fall * (index + (step + 0.5) / blocks)
                own = (out * blocks + (out ^ step ^ mask)) * buckets.tables + table
                other = ((out ^ stray) * blocks + (out ^ step ^ mask)) * buckets.tables + table
                place = out, table, mix(key + own)
                _train_bucket(board, buckets, own, other, net, place, rate, span.unmeasured, desk)
            hand_on(board, chosen)
        finish(board)


@inlined
def _train_bucket(
    board: np.ndarray,
    buckets: Buckets,
    own: int,
    other: int,
    net: Net,
    place: tuple[int, int, int],
    rate: float,
    unmeasured: int,
    desk: Desk,
) -> None:
    """Train on the pairs of bucket `own`, and on noise for the inputs of bucket `other`."""
    block, table, counter = place
    size, other_size = bucket_size(buckets, own), bucket_size(buckets, other)
    slices = -(-max(size, other_size) // SLICE)
    for part in range(slices):
        if stopped(board):
            return
        targets = take(
            buckets, own, size * part // slices, size * (part + 1) // slices, desk.targets
        )
        skip, stop = other_size * part // slices, other_size * (part + 1) // slices
        met = take(buckets, other, skip, stop, desk.sharers)
        sharers = share(desk.sharers, met, net.sharing, int(min(_NOISE_STEP / rate, 255)))
        counts = targets, sharers, batch_size(rate * max(met, 1) / max(sharers, 1))
        _train_lists(net, (block, table, mix(counter + part)), counts, rate, unmeasured, desk)


@inlined
def _train_lists(
    net: Net,
    place: tuple[int, int, int],
    counts: tuple[int, int, int],
    rate: float,
    unmeasured: int,
    desk: Desk,
) -> None:
    """Take batches from the two slices by turns, so that both end together."""
    targets, sharers, together = counts
    block, table, key = place
    inputs, output, tally = net.inputs, net.output, row(net.tally, block)
    advance_noise(output, block, table, key - NOISE, row(desk.scratch.noise, 0))
    pulled = pushed = draws = 0
    stride = batch_size(rate)
    while pulled < targets or pushed < sharers:
        if pushed >= sharers or (pulled < targets and pulled * sharers <= pushed * targets):
            batch = _batch(desk.targets, pulled, min(stride, targets - pulled))
            measured = (key + pulled // stride) & unmeasured == 0
            gain = row(desk.scratch.gain, 0)
            attract(inputs, output, batch, np.float32(rate), gain, tally, measured)
            pulled += stride
        else:
            batch = _batch(desk.sharers, pushed, min(together, sharers - pushed))
            measured = (key + draws) & unmeasured == 0
            where = block, table, key + draws * NOISE * output.draws
            repel_all(inputs, output, batch, where, rate, desk.scratch, tally, measured)
            pushed, draws = pushed + together, draws + 1


@inlined
def _batch(taken: Slice, at: int, count: int) -> tuple[Pointer, Pointer, int]:
    return row(taken.pairs, at), row(taken.weight, at), count
