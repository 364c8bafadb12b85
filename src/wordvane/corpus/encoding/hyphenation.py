"""Rejoining the words that hard wrapping has broken at a hyphen.

"impro-/vement" is one word, and "well-/known" keeps its hyphen. The rest of the corpus tells which.
"""

from collections import Counter
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvane.corpus.encoding.chunks import ChunkEncoder, Replacements
from wordvane.corpus.encoding.wrapping import FLAGS, HYPHEN, LETTER_FIRST, SOFT_HYPHEN, WRAPPED
from wordvane.system.mapped import picked, release, slices

# A hyphen before one of these is suspended, as in "pre- and post-war".
_CONJUNCTIONS = ("and", "or", "und", "oder", "bzw", "sowie", "och", "og", "eller")


class _Break(NamedTuple):
    head: str
    tail: str
    soft: bool

    def spellings(self) -> tuple[str, str, str, str]:
        """In lower case: solid, hyphenated, and the two halves."""
        head, tail = self.head.lower(), self.tail.lower()
        return head + tail, f"{head}-{tail}", head, tail


def rejoined_words(encoder: ChunkEncoder, shapes: NDArray[np.uint8]) -> Replacements:
    """For each broken word, the whole in place of its head, and nothing in place of its tail."""
    tails, soft = _find_breaks(shapes, encoder.bounds.view())
    if not len(tails):
        return Replacements(tails, [])
    breaks = list(map(_Break, encoder.words_at(tails - 1), encoder.words_at(tails), soft.tolist()))
    times = Counter(breaks)
    evidence = _Evidence(encoder, times)
    wholes = {each: evidence.whole(each) for each in times}
    joined = np.array([bool(wholes[each]) for each in breaks])
    places = np.column_stack([tails[joined] - 1, tails[joined]]).ravel()
    words = [word for each in breaks if wholes[each] for word in (wholes[each], "")]
    return Replacements(places, words)


class _Evidence:
    """How the rest of the corpus spells the broken words, and words like them."""

    def __init__(self, encoder: ChunkEncoder, breaks: Counter[_Break]) -> None:
        self._counts = encoder.count_words({*chain.from_iterable(map(_Break.spellings, breaks))})
        self._prefixes = encoder.count_words({each.head.lower() for each in breaks}, _prefix)
        for each, times in breaks.items():
            for half in each.spellings()[2:]:  # which is no evidence for itself
                self._counts[half] -= times
        # Some books hyphenate to fill their lines, and others break only where a word has a hyphen.
        leads = {each: np.sign(self._solid_lead(each)) for each in breaks}
        self._hyphenates = sum(leads.values()) >= 0
        self._solid_compounds = sum(leads[each] for each in filter(self._is_compound, breaks)) > 0

    def whole(self, broken: _Break) -> str:
        """The word that was broken, or '' if these are two."""
        if broken.soft or self._solid_lead(broken) > 0:
            solid = True
        elif self._counts[broken.spellings()[1]]:
            solid = False
        elif broken.tail in _CONJUNCTIONS:
            return ""
        elif self._is_compound(broken):
            solid = self._solid_compounds and not self._prefixes[broken.head.lower()]
        else:
            solid = self._hyphenates
        return broken.head + ("" if solid else "-") + broken.tail

    def _solid_lead(self, broken: _Break) -> int:
        solid, hyphenated, _, _ = broken.spellings()
        return self._counts[solid] - self._counts[hyphenated]

    def _is_compound(self, broken: _Break) -> bool:
        """Whether both halves are words elsewhere."""
        return all(self._counts[half] > 0 for half in broken.spellings()[2:])


def _prefix(word: str) -> str:
    """The "well" of "well-made"; '' if there is no hyphen."""
    return word.partition("-")[0].lower() if "-" in word else ""


def _find_breaks(
    shapes: NDArray[np.uint8], bounds: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """The position of each broken word's tail among the tokens, and whether its hyphen is soft."""
    found = [np.empty(0, np.int64)]
    for some in slices(len(shapes) - 1):
        flags, following = shapes[some, FLAGS], shapes[1:][some, FLAGS]
        broken = (flags & WRAPPED > 0) & (flags & HYPHEN > 0) & (following & LETTER_FIRST > 0)
        found.append(some.start + np.flatnonzero(broken))
        release(shapes[some])
    lines = np.concatenate(found)
    starts, tails, stops = (picked(bounds, lines + offset) for offset in range(3))
    # Both lines need a word, and no token may be the tail of one break and the head of the next.
    sound = (starts < tails) & (tails < stops) & (np.diff(tails, prepend=-1) > 1)
    return tails[sound], shapes[lines[sound], FLAGS] & SOFT_HYPHEN > 0
