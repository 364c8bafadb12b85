"""Skip-gram's (input, output) pairs: sorted into buckets by their blocks."""

from typing import NamedTuple

import numpy as np

from wordvane.engine.examples.job import Job
from wordvane.engine.examples.windows import ChunkedText, Windows, position_slot, read_chunk
from wordvane.engine.runtime.counting_sort import clear_counts, counts_to_cursors, next_place
from wordvane.engine.runtime.simd import row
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
    first, blocks = job.vocab.blocks.first, len(job.vocab.blocks.first) - 1
    return Buckets(
        pairs=np.empty((shards, room), np.uint32 if np.diff(first).max() <= 2**16 else np.int64),
        starts=np.empty((shards, blocks * blocks * job.tables + 1), np.int32),
        first=first,
        block_of=job.vocab.blocks.block_of,
        blocks=blocks,
        tables=job.tables,
    )


def make_slice(padding: int) -> Slice:
    room = SLICE + padding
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
    """One pass of the counting sort, which will count every pair or `place` it.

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
            to = next_place(cursor, bucket)
            if place:
                pairs[to] = center | np.int64(rows[context])


@helper
def sort_shard(
    text: ChunkedText,
    chunks: tuple[int, int],
    windows: Windows,
    blocks: np.ndarray,
    buckets: Buckets,
    shard: int,
) -> None:
    """Read an epoch's chunks from chunks[0] up to chunks[1], and sort their pairs into a shard."""
    end = 0
    for index in range(chunks[0], chunks[1]):
        end = read_chunk(text, index, windows, end)
    for t in range(end):
        word = row(windows.rows, t)
        row(blocks, t)[0] = block = row(buckets.block_of, word[0])[0]
        word[0] -= row(buckets.first, block)[0]
    starts, size = row(buckets.starts, shard), buckets.starts.shape[1]
    clear_counts(starts, size)
    _visit(windows, blocks, end, text.window, buckets, shard, False)
    counts_to_cursors(starts, size, 0)
    _visit(windows, blocks, end, text.window, buckets, shard, True)


@inlined
def bucket_size(buckets: Buckets, bucket: int) -> int:
    size = 0
    for shard in range(len(buckets.starts)):
        size += row(buckets.starts, shard)[bucket + 1] - row(buckets.starts, shard)[bucket]
    return size


@helper
def copy_pairs(buckets: Buckets, bucket: int, skip: int, stop: int, into: Slice) -> int:
    """Copy the pairs skip..stop of a bucket, and return their number."""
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
def merge_inputs(taken: Slice, count: int, groups: np.ndarray, most: int) -> int:
    """Keep one pair for each group with the same input, weighted by its size. Returns how many.

    groups[row] is how many of that input's pairs wait for a group, and how many make one.
    Those left waiting join the next slice's, so every pair is in exactly one group.
    """
    pairs, weight, kept = row(taken.pairs, 0), row(taken.weight, 0), 0
    for i in range(count):
        word = pairs[2 * i]
        state = row(groups, word)
        waiting = state[0] + 1
        full = int(waiting >= min(state[1], most))
        state[0] = waiting & full - 1
        pairs[2 * kept], weight[kept] = word, waiting
        kept += full
    return kept
