"""Sorting events by group and then by time, with only a bucket of them in memory at once."""

from itertools import pairwise

import numpy as np
from numba import uint64
from numpy.typing import NDArray

from wordvane.corpus.encoding.ids import count_ids
from wordvane.system.jit import kernel
from wordvane.system.mapped import Spilling, release, slices

_RUN_EVENTS, _BUCKET_EVENTS = 1 << 20, 1 << 18
_BUCKET_GROUPS = 1 << 16  # NumPy's stable sort is a radix sort for keys of up to 16 bits
_SHORT_GROUP = 128  # up to here, sorting by insertion beats a call to NumPy


def grouped(
    items: NDArray[np.int32], groups: NDArray[np.int32], count: int, times: NDArray | None
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """The items of each of `count` groups, and their bounds. Ties keep their order.

    A bucket is a range of groups. Each run of the arrays is sorted by bucket, in place, and then
    each bucket is gathered from all runs and sorted.
    """
    bounds = np.concatenate([[0], np.cumsum(count_ids(groups, count))])
    steps = bounds[:-1] // _BUCKET_EVENTS + np.arange(count) // _BUCKET_GROUPS
    _, firsts, bucket_of = np.unique(steps, return_index=True, return_inverse=True)
    bucket_of = bucket_of.astype(np.min_scalar_type(len(firsts)))
    arrays = [groups, items] if times is None else [groups, items, times]
    runs = []
    for run in slices(len(items), _RUN_EVENTS):
        buckets = bucket_of[groups[run]]
        order = np.argsort(buckets, kind="stable")
        for values in arrays:
            values[run] = values[run].take(order)
            release(values[run])
        runs.append(np.cumsum([run.start, *np.bincount(buckets, minlength=len(firsts))]))

    ids = Spilling(np.int32, tokens=True)
    for bucket, (first, stop) in enumerate(pairwise([*firsts, count])):
        spans = [slice(edges[bucket], edges[bucket + 1]) for edges in runs]
        order = np.argsort((_gathered(groups, spans) - first).astype(np.uint16), kind="stable")
        sorted_items = _gathered(items, spans).take(order)
        if times is not None:
            edges = bounds[first : stop + 1] - bounds[first]
            _sort_groups(sorted_items, _gathered(times, spans).take(order), edges)
        ids.extend(sorted_items)
    return ids.view(), bounds


def tied_share(groups: NDArray[np.int32], times: NDArray, sizes: NDArray[np.int64]) -> float:
    """Of the groups with several events, the share in which all have the same time."""
    any_time, varied = np.empty(len(sizes), times.dtype), np.zeros(len(sizes), bool)
    for run in slices(len(groups), _RUN_EVENTS):
        any_time[groups[run]] = times[run]
        release(groups[run], times[run])
    for run in slices(len(groups), _RUN_EVENTS):
        varied[groups[run][times[run] != any_time[groups[run]]]] = True
        release(groups[run], times[run])
    return float(np.mean(~varied[sizes > 1])) if (sizes > 1).any() else 0.0


def _gathered(values: NDArray, spans: list[slice]) -> NDArray:
    parts = []
    for span in spans:
        parts.append(values[span].copy())
        release(values[span])
    return np.concatenate(parts)


def _sort_groups(ids: NDArray[np.int32], times: NDArray, bounds: NDArray[np.int64]) -> None:
    _sort_short_groups(ids, times, bounds)
    for group in np.flatnonzero(np.diff(bounds) > _SHORT_GROUP):
        span = slice(bounds[group], bounds[group + 1])
        ids[span] = ids[span][np.argsort(times[span], kind="stable")]


@kernel
def _sort_short_groups(ids: NDArray[np.int32], times: NDArray, bounds: NDArray[np.int64]) -> None:
    one = uint64(1)
    for group in range(len(bounds) - 1):
        first, stop = bounds[group], bounds[group + 1]
        if stop - first <= _SHORT_GROUP:
            for i in range(first + 1, stop):
                at = uint64(i)
                item, time = ids[at], times[at]
                while at > uint64(first) and times[at - one] > time:
                    ids[at], times[at] = ids[at - one], times[at - one]
                    at -= one
                ids[at], times[at] = item, time
