"""Counting and renumbering arrays of token ids, of any length."""

import numpy as np
from numba import uint32, uint64
from numpy.typing import NDArray

from wordvane.system.jit import kernel
from wordvane.system.mapped import pieces, release, slices

# Ids from here up are of words too rare to matter, whose spellings were let go.
NAMELESS = 1 << 30


def count_ids(ids: NDArray[np.int32], size: int) -> NDArray[np.int64]:
    """How often each id from 0 up to `size` occurs."""
    counts = np.zeros(size + 1, np.int64)
    for some in pieces(ids):
        _count(some, counts)
    return counts[:size]


def renumber(
    ids: NDArray[np.int32],
    bounds: NDArray[np.int64],
    new_ids: NDArray[np.int32],
    keep_nameless: bool = False,
) -> NDArray[np.int32]:
    """Change `ids` and `bounds` in place, and give the ids that are left; see `Draft.renumber`."""
    mapping = np.concatenate([[-1], new_ids, [-1]], dtype=np.int32)
    reached = 0, 0
    for part in slices(len(ids)):
        kept, bound = reached
        reached = _renumber(ids, mapping, keep_nameless, bounds, (part.start, part.stop), reached)
        release(ids[part], ids[kept : reached[0] + 1], bounds[bound : reached[1] + 1])
    return ids[: reached[0]]


def translate(ids: NDArray[np.int32], new_ids: NDArray[np.int32]) -> None:
    """Replace each id in place, unless it is -1 or nameless."""
    for some in pieces(ids):
        _translate(some, new_ids)


@kernel
def _translate(ids: NDArray[np.int32], new_ids: NDArray[np.int32]) -> None:
    for i in range(len(ids)):
        if 0 <= ids[i] < NAMELESS:
            ids[i] = new_ids[uint64(ids[i])]


@kernel
def _count(ids: NDArray[np.int32], counts: NDArray[np.int64]) -> None:
    others = uint32(len(counts) - 1)
    for i in range(len(ids)):
        counts[min(uint32(ids[i]), others)] += 1


@kernel
def _renumber(
    ids: NDArray[np.int32],
    mapping: NDArray[np.int32],
    keep_nameless: bool,
    bounds: NDArray[np.int64],
    span: tuple[int, int],
    reached: tuple[int, int],
) -> tuple[int, int]:
    """`reached` counts the tokens kept and the bounds moved."""
    (start, stop), (kept, bound) = span, reached
    nameless = uint32(len(mapping) - 1)
    while bound < len(bounds):
        end = min(bounds[bound], stop)
        for i in range(start, end):
            old = ids[uint64(i)]
            new = mapping[min(uint32(old + 1), nameless)]
            new = old if keep_nameless and old >= NAMELESS else new
            ids[uint64(kept)] = new
            kept += new >= 0
        if bounds[bound] > stop:
            break
        start = end
        bounds[bound] = kept
        bound += 1
    return kept, bound
