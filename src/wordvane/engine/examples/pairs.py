"""Skip-gram's (input, output) pairs: sorted into buckets by their blocks."""

from typing import NamedTuple

import numpy as np

from wordvane.engine.examples.windows import Text, Windows, position_slot, read_chunk
from wordvane.engine.job import Job
from wordvane.engine.runtime.simd import row
from wordvane.engine.tile import BATCH
from wordvane.system.jit import helper, inlined

SLICE = 2048  # the most pairs that are taken from a bucket at once


class Buckets(NamedTuple):
    """A round's pairs. A bucket is its parts in every shard, in order, which is the text's order.

    Bucket (output block * blocks + input block) * tables + table has in shard s the part
    pairs[s, starts[s, bucket]:starts[s, bucket + 1]].
    """

    pairs: np.ndarray  # the input's place in its block, and in the upper half the output's
    starts: np.ndarray
    first: np.ndarray  # block -> its first row
    block_of: np.ndarray
    blocks: int
    tables: int


class Slice(NamedTuple):
    """Part of a bucket, each pair with the number of pairs that it stands for."""

    pairs: np.ndarray  # (input row, output row)
    weight: np.ndarray


def make_buckets(job: Job, shards: int, room: int) -> Buckets:
    first, blocks = job.blocks.first, len(job.blocks.first) - 1
    return Buckets(
        pairs=np.empty((shards, room), np.uint32 if np.diff(first).max() <= 2**16 else np.int64),
        starts=np.empty((shards, blocks * blocks * job.tables + 1), np.int32),
        first=first,
        block_of=job.blocks.block_of,
        blocks=blocks,
        tables=job.tables,
    )


def make_slice() -> Slice:
    room = SLICE + 4 * BATCH
    return Slice(np.zeros((room, 2), np.uint32), np.ones(room, np.float32))


@inlined
def _visit(
    windows: Windows,
    blocks: np.ndarray,
    end: int,
    window: int,
    buckets: Buckets,
    shard: int,
    place: bool,
) -> None:
    """Count or place every pair, moving the cursors in starts[shard, 1:].

    As in word2vec, the window's words are the inputs and its center is the output. The pairs are
    the same in expectation, but an input's occurrences then count more equally.
    """
    rows, left, right = row(windows.rows, 0), row(windows.left, 0), row(windows.right, 0)
    block, pairs, tables = row(blocks, 0), row(buckets.pairs, shard), buckets.tables
    cursor = row(buckets.starts, shard)
    for t in range(end):
        low, high = t - left[t], t + right[t]
        base, center = block[t] * buckets.blocks, np.int64(rows[t]) << 4 * buckets.pairs.itemsize
        for at in range(low, high):
            context = at + (at >= t)
            bucket = base + block[context]
            if tables > 1:
                bucket = bucket * tables + position_slot(t - context, window)
            to = cursor[bucket + 1]
            cursor[bucket + 1] = to + 1
            if place:
                pairs[to] = center | np.int64(rows[context])


@helper
def sort_shard(
    text: Text,
    turns: tuple[int, int],
    windows: Windows,
    blocks: np.ndarray,
    buckets: Buckets,
    shard: int,
) -> None:
    """Read the chunks of turns[0]..turns[1], and sort their pairs into a shard."""
    end = 0
    for turn in range(turns[0], turns[1]):
        end = read_chunk(text, turn, windows, end)
    for t in range(end):
        word = row(windows.rows, t)
        row(blocks, t)[0] = block = row(buckets.block_of, word[0])[0]
        word[0] -= row(buckets.first, block)[0]
    starts, total = row(buckets.starts, shard), 0
    for bucket in range(buckets.starts.shape[1]):
        starts[bucket] = 0
    _visit(windows, blocks, end, text.window, buckets, shard, False)
    for bucket in range(buckets.starts.shape[1]):
        starts[bucket], total = total, total + starts[bucket]
    _visit(windows, blocks, end, text.window, buckets, shard, True)


@inlined
def bucket_size(buckets: Buckets, bucket: int) -> int:
    size = 0
    for shard in range(len(buckets.starts)):
        size += row(buckets.starts, shard)[bucket + 1] - row(buckets.starts, shard)[bucket]
    return size


@helper
def take(buckets: Buckets, bucket: int, skip: int, stop: int, into: Slice) -> int:
    """Copy the pairs skip..stop of a bucket, and give their number."""
    cell, table = divmod(bucket, buckets.tables)
    outputs, inputs = buckets.first[cell // buckets.blocks], buckets.first[cell % buckets.blocks]
    to, count, half = row(into.pairs, 0), 0, 4 * buckets.pairs.itemsize
    for shard in range(len(buckets.starts)):
        pairs, starts = row(buckets.pairs, shard), row(buckets.starts, shard)
        begin, size = starts[bucket], starts[bucket + 1] - starts[bucket]
        for at in range(begin + max(skip, 0), begin + min(stop, size)):
            to[2 * count] = inputs + (pairs[at] & (1 << half) - 1)
            to[2 * count + 1] = (outputs + (pairs[at] >> half)) * buckets.tables + table
            count += 1
        skip, stop = skip - size, stop - size
    return count


@helper
def share(taken: Slice, count: int, sharing: np.ndarray, most: int) -> int:
    """Keep one pair for each group with the same input, weighted by its size. Gives their number.

    sharing[row] is how many of that input's pairs wait for a group, and how many make one.
    Those left waiting join the next slice's, so every pair is in exactly one group.
    """
    pairs, weight, kept = row(taken.pairs, 0), row(taken.weight, 0), 0
    for i in range(count):
        word = pairs[2 * i]
        state = row(sharing, word)
        waiting = state[0] + 1
        full = int(waiting >= min(state[1], most))
        state[0] = waiting & full - 1
        pairs[2 * kept], weight[kept] = word, waiting
        kept += full
    return kept
