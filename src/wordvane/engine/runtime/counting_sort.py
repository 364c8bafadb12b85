"""A stable counting sort, in steps, so that a kernel can make its items twice and store them once.

`starts` has one place more than there are keys. Call `clear_counts`, then `next_place` for each
item's key, then `counts_to_cursors`, and `next_place` again, which now says where each item goes.
In the end the items with key k are those from starts[k] up to starts[k + 1].
"""

from wordvane.engine.runtime.simd import Pointer
from wordvane.system.jit import inlined


@inlined
def clear_counts(starts: Pointer, size: int) -> None:
    for key in range(size):
        starts[key] = 0


@inlined
def next_place(starts: Pointer, key: int) -> int:
    place = starts[key + 1]
    starts[key + 1] = place + 1
    return place


@inlined
def counts_to_cursors(starts: Pointer, size: int, first_place: int) -> None:
    total = first_place
    for key in range(size):
        starts[key], total = total, total + starts[key]
