"""Randomness as a hash of (key, position): there is no generator state to share or to save."""

import hashlib

import numpy as np

from wordvane.engine.runtime.simd import prefetch, row
from wordvane.system.jit import helper, inlined, kernel

GOLDEN = -0x61C8864680B583EB  # 2^64 / φ, as a signed integer


def derive_key(*parts: object) -> int:
    """An independent key for each seed, epoch and purpose."""
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:7])


@inlined
def mix(counter: int) -> int:
    """SplitMix64's output function: a counter in, 64 random bits out (as a signed integer)."""
    z = np.uint64(counter * GOLDEN)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(z ^ (z >> np.uint64(31)))  # type: ignore[return-value]


@inlined
def below(bits: int, size: int) -> int:
    """A number in [0, size) from the upper half of `bits`; the lower half is still unused."""
    return (((bits >> 32) & 0xFFFFFFFF) * size) >> 32


@helper
def shuffled(index: int, size: int, key: int) -> int:
    """Where `index` goes in the permutation of [0, size) that `key` names."""
    half = 1
    while 1 << 2 * half < size:
        half += 1
    mask = (1 << half) - 1
    while True:  # a Feistel network on the next power of four, until it lands in range
        high, low = index >> half, index & mask
        for step in range(4):
            high, low = low, high ^ (mix(key + 4 * low + step) & mask)
        index = high << half | low
        if index < size:
            return index


@inlined
def draw(alias: np.ndarray, first: int, size: int, counter: int) -> int:
    """One of the rows [first, first + size), by the table that `fill_alias` made for them.

    Counting up from a random start steps round the table by the golden ratio. Each draw has the
    right distribution, and a run of them covers it more evenly than independent draws would.
    """
    bits = counter * GOLDEN
    own = first + below(bits, size)
    entry = row(alias, own)
    other = np.int64(entry[1])
    return other + (own - other) * ((bits & 0xFFFFFFFF) < entry[0])


@inlined
def prefetch_draw(alias: np.ndarray, first: int, size: int, counter: int) -> None:
    prefetch(row(alias, first + below(counter * GOLDEN, size)), 0)


@kernel
def fill_alias(alias: np.ndarray, mass: np.ndarray, first: int, end: int) -> None:
    """Walker's alias table for rows [first, end), whose `mass` has mean 1 and is used up.

    A row holds its probability of being kept, times 2^32, and the row that is drawn otherwise.
    """
    for at in range(first, end):
        alias[at, 0], alias[at, 1] = 0, at
    large = first
    for scanned in range(first, end):
        small = scanned
        # A large row that falls short behind the scan is filled up at once.
        while small <= scanned and mass[small] < 1:
            while large < end and mass[large] < 1:
                large += 1
            if large == end:
                return
            alias[small, 0], alias[small, 1] = int(mass[small] * 2.0**32), large
            mass[large] -= 1 - mass[small]
            small = large


@kernel
def fill_uniform(table: np.ndarray, dim: int, bound: np.ndarray, key: int) -> None:
    """Give the first `dim` columns of each row values between -bound[row] and bound[row]."""
    for at in range(len(table)):
        values, scale = row(table, at), np.float32(bound[at] / 2.0**23)
        for j in range(dim):
            values[j] = np.float32(mix(key + at * dim + j) >> 40) * scale
