"""Numbering more distinct keys than memory holds, or keys that were read on several machines.

The text is taken in segments, each of which numbers its keys afresh. A finished segment's keys and
counts are filed by a hash. They are merged a few hashes at a time, so every count is exact.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numba import uint64
from numpy.typing import NDArray

from wordvane.corpus.encoding.ids import NAMELESS, count_ids, translate
from wordvane.corpus.encoding.interner import PADDING, Interner, Key, Keys, too_many_keys
from wordvane.system.jit import kernel
from wordvane.system.mapped import Growing, Spilling, pieces, release

# A segment of text ends at so many distinct chunks or words, or bytes of them. Its last pieces
# add more, but not so many that a table outgrows 2^22 keys.
MOST_KEYS, MOST_BYTES = 3_200_000, 1 << 26

NAMED, UNNAMED, DROPPED = range(3)  # what becomes of a key

_HASH_BITS = 11
_KEYS_AT_ONCE, _BYTES_AT_ONCE = 1 << 20, 1 << 25


class Filed(NamedTuple):
    """The keys of all segments, one after another. Within a segment they are in order of hash."""

    data: NDArray[np.uint8]  # each key is followed by a line feed
    sizes: NDArray[np.uint32]  # with that
    numbers: NDArray[np.int32]  # in its segment
    counts: NDArray[np.int64]
    stops: NDArray[np.int64]  # by segment: where its tokens end
    key_cuts: NDArray[np.int64]  # by segment and hash: where its keys begin, and then their end
    byte_cuts: NDArray[np.int64]  # the same, in `data`


class Group(NamedTuple):
    """The distinct keys with a range of hashes."""

    keys: Keys
    counts: NDArray[np.int64]
    ranks: NDArray[np.int64]  # which ascend in the order of first occurrence
    members: NDArray[np.int32]  # for each filed key, an index into `keys`
    shares: NDArray[np.int64]  # how many of the members each segment has


class Segment(NamedTuple):
    """A stretch of the tokens, as indices into its own keys."""

    keys: Keys
    ids: NDArray[np.int32]
    start: int  # among all the tokens


class Segments:
    """`spell` turns keys into words."""

    def __init__(self, spell: Callable[[Keys], list] = Keys.strings) -> None:
        self.spell = spell
        kinds = (np.uint8, np.uint32, np.int32, np.int64, np.int64, np.int64, np.int64)
        self._arrays = [Spilling(kind) for kind in kinds]
        self.stop = 0  # of the sealed tokens

    def __bool__(self) -> bool:
        return len(self._arrays[4]) > 0

    def filed(self) -> Filed:
        *arrays, key_cuts, byte_cuts = (array.view() for array in self._arrays)
        cuts = (array.reshape(-1, (1 << _HASH_BITS) + 1) for array in (key_cuts, byte_cuts))
        return Filed(*arrays, *cuts)

    def sealed(self, ids: NDArray[np.int32]) -> Iterator[Segment]:
        """Each segment of `ids`, as it was when it was sealed."""
        filed, start = self.filed(), 0
        for cuts, byte_cuts, stop in zip(filed.key_cuts, filed.byte_cuts, filed.stops, strict=True):
            data = _gathered(filed.data, byte_cuts[:1], byte_cuts[-1:])
            sizes = _gathered(filed.sizes, cuts[:1], cuts[-1:])
            numbers = _gathered(filed.numbers, cuts[:1], cuts[-1:])
            keys = Keys(data, np.append(0, sizes.cumsum(dtype=np.int64)))
            yield Segment(keys.select(np.argsort(numbers)), ids[start:stop], start)
            start = int(stop)

    def lower_capital_i(self) -> None:
        """In every key. Keys that become equal have one hash, so the merge unites them."""
        for data in pieces(self.filed().data):
            data[data == ord("I")] = ord("i")

    def seal(self, keys: Keys, ids: NDArray[np.int32]) -> None:
        """End a segment. `ids` are all so far, of which its own are indices into `keys`, or -1."""
        hashes = np.empty(keys.size, np.uint16)
        _hash(keys, hashes)
        order = np.argsort(hashes, kind="stable")
        cuts = np.searchsorted(hashes[order], np.arange((1 << _HASH_BITS) + 1))
        counts = count_ids(ids[self.stop :], keys.size)[order]
        data, offsets = keys.select(order)
        stops = np.array([len(ids) - self.stop])
        arrays = data[: offsets[-1]], np.diff(offsets), order, counts, stops
        self.extend(Filed._make([*arrays, cuts[None], offsets[cuts][None]]))

    def extend(self, more: Filed) -> None:
        """Add the segments of a text that follows the last one."""
        stops, size, count = more.stops + self.stop, *map(len, self._arrays[:2])
        more = more._replace(
            stops=stops, key_cuts=more.key_cuts + count, byte_cuts=more.byte_cuts + size
        )
        for at, array in enumerate(self._arrays):
            array.extend(more[at])
        self.stop = int(stops[-1])

    def groups(self) -> Iterator[Group]:
        """Each key is in one of them."""
        filed, first = self.filed(), 0
        load = filed.key_cuts.sum(0) / _KEYS_AT_ONCE + filed.byte_cuts.sum(0) / _BYTES_AT_ONCE
        while first < 1 << _HASH_BITS:
            end = max(first + 1, int(np.searchsorted(load, load[first] + 1, "right")) - 1)
            if (filed.key_cuts[:, end] > filed.key_cuts[:, first]).any():
                yield _group(filed, first, end)
            first = end

    def merge(
        self, ids: NDArray[np.int32], classify: Callable[[Group], NDArray]
    ) -> tuple[Keys, int]:
        """Make `ids` indices into the `NAMED` keys, which are in the order of first occurrence.

        Returns those, and the number of `UNNAMED` keys, each of which has its own id from
        `NAMELESS` up. The tokens of `DROPPED` keys become -1.
        """
        kept, ranks, shares = [], Growing(np.int64), []
        outcomes, nameless = Spilling(np.int32), 0
        for group in self.groups():
            actions = classify(group)
            named, unnamed = np.flatnonzero(actions == NAMED), np.flatnonzero(actions == UNNAMED)
            if len(ranks) + len(named) + nameless + len(unnamed) > NAMELESS:
                raise too_many_keys()
            new_ids = np.full(len(actions), -1, np.int32)
            new_ids[named] = len(ranks) + np.arange(len(named))
            new_ids[unnamed] = NAMELESS + nameless + np.arange(len(unnamed))
            nameless += len(unnamed)
            kept.append(group.keys.select(named))
            ranks.extend(group.ranks[named])
            outcomes.extend(new_ids[group.members])
            shares.append(group.shares)
        order = np.argsort(ranks.view())
        final = np.empty(len(order), np.int32)
        final[order] = np.arange(len(order))
        filed, start = self.filed(), 0
        sizes = np.array(shares, np.int64).reshape(-1, len(filed.stops))
        ends, every = sizes.cumsum().reshape(sizes.shape), outcomes.view()
        for segment, stop in enumerate(filed.stops):
            own = _gathered(every, ends[:, segment] - sizes[:, segment], ends[:, segment])
            translate(own, final)
            new_ids, cuts = np.empty_like(own), filed.key_cuts[segment]
            new_ids[_gathered(filed.numbers, cuts[:1], cuts[-1:])] = own
            translate(ids[start:stop], new_ids)
            start = stop
        return Keys.joined(kept).select(order), nameless


class Encoded(NamedTuple):
    """What an encoder made of a text, to be sent to another machine."""

    ids: NDArray[np.int32]
    bounds: NDArray[np.int64]
    filed: Filed


class Encoder(ABC):
    """Turns lines into ids. It must `seal` a segment when it knows too many words."""

    def __init__(self, segments: Segments) -> None:
        self.ids = Spilling(np.int32, tokens=True)
        self.bounds = Spilling(np.int64, 0)  # of lines
        self._segments = segments

    def seal(self) -> None:
        self._segments.seal(self._take_keys(), self.ids.view())

    def finish(self) -> tuple[list[Key], Segments | None]:
        """The word of each id, or else the segments."""
        if not self._segments:
            return self._take_words(), None
        self.seal()
        return [], self._segments

    def export(self) -> Encoded:
        self.seal()
        return Encoded(self.ids.view(), self.bounds.view(), self._segments.filed())

    def absorb(self, encoded: Encoded) -> None:
        """Go on with what another encoder exported."""
        self.seal()
        for some in pieces(encoded.bounds[1:]):
            self.bounds.extend(some + len(self.ids))
        self.ids.extend(encoded.ids)
        self._segments.extend(encoded.filed)

    @abstractmethod
    def _take_keys(self) -> Keys:
        """Finish all that was added, give the key of each id, and start to number afresh."""

    def _take_words(self) -> list[Key]:
        return self._segments.spell(self._take_keys())


def _group(filed: Filed, first: int, end: int) -> Group:
    starts, stops = filed.key_cuts[:, first], filed.key_cuts[:, end]
    sizes, numbers, counts = (_gathered(array, starts, stops) for array in filed[1:4])
    data = _gathered(filed.data, filed.byte_cuts[:, first], filed.byte_cuts[:, end])
    edges = np.empty(2 * len(sizes), np.uint32)
    edges[1::2] = sizes.cumsum() - 1
    edges[::2] = edges[1::2] + 1 - sizes
    table = Interner(len(sizes))
    members = table.number(np.append(data, np.frombuffer(PADDING, np.uint8)), edges)
    totals = np.zeros(table.count, np.int64)
    np.add.at(totals, members, counts)
    earliest = np.flatnonzero(np.diff(np.maximum.accumulate(members), prepend=-1))
    ranks = filed.key_cuts[:, 0].repeat(stops - starts)[earliest] + numbers[earliest]
    return Group(table.keys(), totals, ranks, members, stops - starts)


def _gathered(values: NDArray, starts: NDArray[np.int64], stops: NDArray[np.int64]) -> NDArray:
    result = Growing(values.dtype)
    for start, stop in zip(starts, stops, strict=True):
        result.extend(values[start:stop])
        release(values[start:stop])
    return result.view()


@kernel
def _hash(keys: Keys, hashes: NDArray[np.uint16]) -> None:
    """Unlike the interner's, or a group's keys would crowd one part of its table.

    It takes I for i, as `Segments.lower_capital_i` needs.
    """
    for number in range(len(hashes)):
        value = uint64(0)
        for at in range(keys.offsets[number], keys.offsets[number + 1]):
            byte = keys.data[uint64(at)]
            value = (value ^ uint64(105 if byte == 73 else byte)) * uint64(0xD6E8FEB86659FD93)
        hashes[number] = value >> uint64(64 - _HASH_BITS)
