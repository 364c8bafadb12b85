"""A hash table that numbers strings of bytes in the order in which they first occur.

It serves chunks of text, words, the keys of events and candidate phrases alike.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import uint64
from numpy.typing import NDArray

from wordvane.corpus.encoding.intrinsics import load8, prefetch
from wordvane.errors import InputError
from wordvane.system.jit import inlined, kernel

Key = str | int  # a word or an item, as a caller sees it

# Kernels read many bytes at a time, so a buffer of keys needs this much after its last one.
PADDING = bytes(64)

_MAX_KEYS = 2**30
_FIRST_ROOM = 1 << 15  # at most; a short text's table then never grows
_BATCH = 64
_SHORT = np.uint64(11)
_ODD = np.uint64(0x9E3779B97F4A7C15)


class _Store(NamedTuple):
    # A slot is two numbers: a key's first eight bytes, then its tag above its id. A short key's
    # tag is its last three bytes and its length, so it is matched without a look at the arena.
    # A longer key's tag is a hash.
    slots: NDArray[np.uint64]
    arena: NDArray[np.uint8]  # the keys, each followed by a line feed
    offsets: NDArray[np.int64]


class Keys(NamedTuple):
    """Strings of bytes. Key i, and then a line feed, is data[offsets[i] : offsets[i + 1]]."""

    data: NDArray[np.uint8]
    offsets: NDArray[np.int64]

    @classmethod
    def of(cls, keys: Sequence[bytes]) -> "Keys":
        data = np.frombuffer(bytearray(b"\n").join([*keys, b""]), np.uint8)
        return cls(data, _offsets(np.fromiter(map(len, keys), np.int64, len(keys)) + 1))

    @classmethod
    def joined(cls, several: Sequence["Keys"]) -> "Keys":
        several = [cls.of([]), *several]
        data = np.concatenate([keys.data[: keys.offsets[-1]] for keys in several])
        return cls(data, _offsets(np.concatenate([np.diff(keys.offsets) for keys in several])))

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def key(self, number: int) -> bytes:
        return self.data[self.offsets[number] : self.offsets[number + 1] - 1].tobytes()

    def strings(self) -> list[str]:
        """The keys, which are UTF-8."""
        keys = str(self.data[: self.offsets[-1]].data, "utf-8", "surrogatepass").split("\n")
        if len(keys) == self.size + 1:
            keys.pop()
            return keys
        return [self.key(number).decode(errors="surrogatepass") for number in range(self.size)]

    def characters(self) -> NDArray[np.int64]:
        """How many each of those has."""
        later = np.flatnonzero(self.data[: self.offsets[-1]].view(np.int8) < -64)
        return np.diff(self.offsets - np.searchsorted(later, self.offsets)) - 1

    def end_numbers(self, ids: NDArray[np.intp], kind: type) -> tuple[NDArray, NDArray]:
        """The first and the last number of keys that are arrays of `kind`."""
        size = np.dtype(kind).itemsize
        anywhere: NDArray = np.ndarray(max(0, len(self.data) - size), kind, self.data, strides=1)
        return anywhere[self.offsets[ids]], anywhere[self.offsets[ids + 1] - 1 - size]

    def select(self, ids: NDArray[np.intp]) -> "Keys":
        offsets = _offsets(np.diff(self.offsets)[ids])
        chosen = Keys(np.empty(offsets[-1], np.uint8), offsets)
        _select(self, ids, chosen)
        return chosen


class Interner:
    """
    >>> table = Interner()
    >>> data = np.frombuffer(b"to be to" + PADDING, np.uint8)
    >>> table.number(data, np.array([0, 2, 3, 5, 6, 8], np.uint32)).tolist()
    [0, 1, 0]
    >>> table.keys().strings()
    ['to', 'be']
    """

    def __init__(self, expected: int = 0) -> None:
        """Knowing how many keys are `expected` spares the table's growing."""
        self._clear(expected)

    def _clear(self, expected: int) -> None:
        self.count = 0
        room = 1 << max(10, (expected - 1).bit_length())
        arena = np.empty(8 * room, np.uint8)
        self._store = _Store(np.zeros(4 * room, np.uint64), arena, np.zeros(room + 1, np.int64))

    def number(
        self, data: NDArray[np.uint8], edges: NDArray[np.uint32], add: bool = True
    ) -> NDArray[np.int32]:
        """The id of each key `data[edges[2 * i] : edges[2 * i + 1]]`, none of them empty.

        Without `add`, that of an unknown key is -1.
        """
        ids = np.empty(len(edges) // 2, np.int32)
        if not self.count and len(self._store.offsets) <= min(len(ids), _FIRST_ROOM):
            self._clear(min(len(ids), _FIRST_ROOM))
        scratch = np.empty(3 * _BATCH, np.uint64)
        done = 0
        while True:
            done, self.count = _number(
                self._store, self.count, data, edges, done, ids, scratch, add
            )
            if done == len(ids):
                return ids
            self._grow(int(edges[2 * done + 1] - edges[2 * done]))

    def keys(self) -> Keys:
        return Keys(self._store.arena, self._store.offsets[: self.count + 1])

    def take(self) -> Keys:
        """Give the keys, and start to number afresh."""
        keys = self.keys()
        self._clear(self.count)
        return keys

    def lines(self, first: int = 0) -> bytes:
        """The keys from id `first` on, each followed by a line feed."""
        _, arena, offsets = self._store
        return arena[offsets[first] : offsets[self.count]].tobytes()

    def _grow(self, key_size: int) -> None:
        slots, arena, offsets = self._store
        used = int(offsets[self.count])
        if used + key_size + 1 + len(PADDING) > len(arena):
            arena = np.empty(2 * (used + key_size) + (1 << 16), np.uint8)
            arena[:used] = self._store.arena[:used]
        if self.count == len(offsets) - 1:
            if self.count == _MAX_KEYS:
                raise too_many_keys()
            offsets = np.concatenate([offsets, np.zeros(self.count, np.int64)])
            slots = np.zeros(2 * len(slots), np.uint64)
            for start in range(0, len(self._store.slots), 1 << 23):
                _move(self._store.slots[start : start + (1 << 23)], slots)
        self._store = _Store(slots, arena, offsets)


def too_many_keys() -> InputError:
    return InputError(f"A corpus can have at most {_MAX_KEYS:,} distinct tokens.")


def _offsets(sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


@inlined
def _mix(value: int) -> int:
    value = (value ^ (value >> uint64(32))) * _ODD
    return (value ^ (value >> uint64(29))) * _ODD


@inlined
def _home(slots: NDArray[np.uint64], head: int, tag: int) -> int:
    """Scaled from the hash's top bits, so that a larger table keeps the keys' order."""
    hashed = _mix(head + tag * _ODD) >> uint64(32)
    return (hashed * (uint64(len(slots)) >> uint64(1)) >> uint64(32)) * uint64(2)


@inlined
def _same(store: _Store, number: int, data: NDArray[np.uint8], start: int, size: int) -> bool:
    """Compare all but the first eight bytes of a long key."""
    kept = uint64(store.offsets[number])
    if uint64(store.offsets[number + uint64(1)]) != kept + size + uint64(1):
        return False
    at = size - uint64(8)
    while load8(store.arena, kept + at) == load8(data, start + at):
        if at <= uint64(8):
            return True
        at -= uint64(8)
    return False


@kernel
def _number(
    store: _Store,
    count: int,
    data: NDArray[np.uint8],
    edges: NDArray[np.uint32],
    done: int,
    ids: NDArray[np.int32],
    scratch: NDArray[np.uint64],
    add: bool,
) -> tuple[int, int]:
    """Number keys from `done` on, until room runs out. Returns how far it got, and the count."""
    slots, arena, offsets = store
    one, eight, half = uint64(1), uint64(8), uint64(32)
    for first in range(done, len(ids), _BATCH):
        batch = min(_BATCH, len(ids) - first)
        # Hash a batch before probing, so that its cache misses overlap.
        for i in range(batch):
            start = uint64(edges[uint64(2 * (first + i))])
            size = edges[uint64(2 * (first + i) + 1)] - start
            unused = (eight - min(size, eight)) * eight
            head = load8(data, start) << unused
            at = max(size, eight) - eight
            # Short keys take no branch here, since their lengths cannot be predicted.
            tag = (load8(data, start + at) >> uint64(40) << eight) * uint64(size > eight) | size
            if size > _SHORT:
                while at > eight:
                    tag = _mix(tag ^ load8(data, start + at))
                    at -= eight
                tag = _mix(tag ^ load8(data, start + at)) >> half | uint64(16)
            slot = _home(slots, head, tag)
            prefetch(slots, slot)
            scratch[uint64(i)] = head
            scratch[uint64(i + _BATCH)] = tag
            scratch[uint64(i + 2 * _BATCH)] = slot
        for i in range(batch):
            head, tag = scratch[uint64(i)], scratch[uint64(i + _BATCH)]
            slot = scratch[uint64(i + 2 * _BATCH)]
            start = uint64(edges[uint64(2 * (first + i))])
            size = edges[uint64(2 * (first + i) + 1)] - start
            while True:
                entry = slots[slot + one]
                number = entry & uint64(0xFFFFFFFF)
                if slots[slot] == head and entry >> half == tag:
                    if size <= _SHORT or _same(store, number, data, start, size):
                        break
                elif entry == uint64(0):
                    if not add:
                        number = uint64(0xFFFFFFFF)
                        break
                    used = uint64(offsets[count])
                    if count + 1 == len(offsets) or used + size + eight >= uint64(len(arena)):
                        return first + i, count
                    for byte in range(size):
                        arena[used + uint64(byte)] = data[start + uint64(byte)]
                    arena[used + size] = 10
                    number = uint64(count)
                    count += 1
                    offsets[count] = used + size + one
                    slots[slot], slots[slot + one] = head, tag << half | number
                    break
                slot = (slot + uint64(2)) & uint64(len(slots) - 1)
            ids[uint64(first + i)] = number
    return len(ids), count


@kernel
def _select(keys: Keys, ids: NDArray[np.intp], chosen: Keys) -> None:
    for i in range(len(ids)):
        shift = keys.offsets[ids[i]] - chosen.offsets[i]
        for at in range(chosen.offsets[i], chosen.offsets[i + 1]):
            chosen.data[uint64(at)] = keys.data[uint64(at + shift)]


@kernel
def _move(old: NDArray[np.uint64], slots: NDArray[np.uint64]) -> None:
    for i in range(0, len(old), 2):
        if old[i + 1]:
            slot = _home(slots, old[i], old[i + 1] >> uint64(32))
            while slots[slot + uint64(1)]:
                slot = (slot + uint64(2)) & uint64(len(slots) - 1)
            slots[slot], slots[slot + uint64(1)] = old[i], old[i + 1]
