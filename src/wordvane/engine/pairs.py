"""Skip-gram's (input, output) pairs: sorted into buckets by their blocks."""

from typing import NamedTuple

import numpy as np

from wordvane.engine.simd import row
from wordvane.engine.tile import BATCH
from wordvane.engine.windows import Text, Windows, position_slot, read_chunk
from wordvane.jit import helper, inlined

SLICE = 2048  # the most pairs that are taken from a bucket at once


class Buckets(NamedTuple):
    """A round's pairs. A bucket is its parts in every shard, in order, which is the text's order.

    Bucket (output block * blocks + input block) * tables + table has in shard s the part
    pairs[s, starts[s, bucket]:starts[s, bucket + 1]].
    """

    pairs: np.ndarray  # input row | output row << 32
    starts: np.ndarray
    block_of: np.ndarray
    blocks: int
    tables: int


class Slice(NamedTuple):
    """Part of a bucket, each pair with the number of pairs that it stands for."""

    packed: np.ndarray
    pairs: np.ndarray  # the same memory, as (input row, output row)
    weight: np.ndarray


def make_slice() -> Slice:
    packed = np.zeros(SLICE + 4 * BATCH, np.int64)
    return Slice(packed, packed.view(np.uint32).reshape(-1, 2), np.ones(len(packed), np.float32))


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
        base, center = block[t] * buckets.blocks, np.int64(rows[t])
        for at in range(low, high):
            context = at + (at >= t)
            bucket, output = base + block[context], center
            if tables > 1:
                table = position_slot(t - context, window)
                bucket, output = bucket * tables + table, center * tables + table
            to = cursor[bucket + 1]
            cursor[bucket + 1] = to + 1
            if place:
                pairs[to] = output << 32 | np.int64(rows[context])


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
        row(blocks, t)[0] = row(buckets.block_of, row(windows.rows, t)[0])[0]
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
    packed, count = row(into.packed, 0), 0
    for shard in range(len(buckets.starts)):
        pairs, starts = row(buckets.pairs, shard), row(buckets.starts, shard)
        begin, size = starts[bucket], starts[bucket + 1] - starts[bucket]
        for at in range(begin + max(skip, 0), begin + min(stop, size)):
            packed[count] = pairs[at]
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
