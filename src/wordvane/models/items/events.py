"""Whether a corpus holds events, and whether those are baskets or sessions."""

from typing import TYPE_CHECKING, Literal

import numpy as np

if TYPE_CHECKING:
    from wordvane.corpus import Corpus

_EVENTS_TESTED = 2_000_000
_CLEARLY_MORE = 1.25


def is_events(corpus: "Corpus") -> bool:
    """Whether the corpus was read from a table of events or from files of baskets."""
    settings = corpus.settings()
    return "group_by" in settings or settings.get("read_as") == "baskets"


def is_in_time_order(corpus: "Corpus") -> bool:
    """False also if nearly every group has a single time, which makes its unit the basket."""
    return "order_by" in corpus.settings() and corpus.unit != "basket"


def kind_of_events(
    corpus: "Corpus", bounded: "Corpus"
) -> tuple[Literal["baskets", "sessions"], str]:
    """The kind, and the reason for it. `bounded` is the corpus with its outsize groups cut.

    The data alone cannot tell: in an invoice sorted by product code, each item predicts the next
    very well. So the order must also be one in time, or be asked for by holding out the last item.
    """
    if not is_in_time_order(corpus) and not corpus.settings().get("hold_out_last"):
        return "baskets", "no column of times orders their items"
    if not _order_predicts(bounded):
        return "baskets", "an item says no more about the next than about any other"
    return "sessions", "an item predicts the next"


def _order_predicts(corpus: "Corpus") -> bool:
    """Whether pairs of an item and the next recur more than those of any two items of a group."""
    groups = np.searchsorted(corpus.sentence_bounds, _EVENTS_TESTED)
    bounds = corpus.sentence_bounds[: groups + 1]
    ids, lengths = corpus.ids[: bounds[-1]].astype(np.int64), np.diff(bounds)
    starts, sizes = bounds[:-1].repeat(lengths), lengths.repeat(lengths)
    places = np.arange(len(ids)) - starts
    random = np.random.default_rng(0)
    steps = random.integers(1, np.maximum(sizes, 2))
    others = starts + (places + steps) % sizes
    followed = np.flatnonzero(places + 1 < sizes)
    drawn = random.permutation(np.flatnonzero(sizes > 1))[: len(followed)]
    in_order = _collisions(ids[followed], ids[followed + 1])
    at_random = _collisions(ids[drawn], ids[others[drawn]])
    return bool(in_order > _CLEARLY_MORE * at_random + 3 * np.sqrt(in_order))


def _collisions(first: np.ndarray, second: np.ndarray) -> int:
    """In how many ways two equal pairs of different items can be chosen."""
    _, counts = np.unique((first << 32 | second)[first != second], return_counts=True)
    return int(counts @ (counts - 1)) // 2
