"""Candidate affix rules, such as -y → -ies, from the vocabulary alone (Soricut and Och 2015)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_LONGEST_AFFIX = 6
_LEAST_PAIRS = 15  # of a rule
_MOST_WORDS = 300_000  # the commonest; this and the next bound the time and memory
_MOST_FORMS = 48  # of a stem


class Pairs(NamedTuple):
    """For each pair: two words' numbers, and that of the rule that turns one into the other."""

    first: np.ndarray
    second: np.ndarray
    rule: np.ndarray


def affix_pairs(words: Sequence[str]) -> Pairs:
    """The pairs that differ by a suffix or by a prefix. `words` has the commonest first.

    >>> verbs = [f"{a}{b}k" for a in "bcdf" for b in "aeio"]
    >>> pairs = affix_pairs([*verbs, *(verb + "ed" for verb in verbs)])
    >>> pairs.first[:2].tolist(), pairs.second[:2].tolist(), set(pairs.rule.tolist())
    ([0, 1], [16, 17], {0})
    """
    words = words[:_MOST_WORDS]
    suffixed = _suffix_pairs(words, shortest_stem=3)
    prefixed = _suffix_pairs([word[::-1] for word in words], shortest_stem=4)
    prefixed = prefixed._replace(rule=prefixed.rule + suffixed.rule.max(initial=-1) + 1)
    return Pairs(*map(np.concatenate, zip(suffixed, prefixed, strict=True)))


def _suffix_pairs(words: Sequence[str], shortest_stem: int) -> Pairs:
    (stem, suffix, word), suffixes = _splits(words, shortest_stem)
    one, other = _pairs_in_runs(stem)
    # Two suffixes that start alike are the same pair as those of a longer stem.
    initials = np.array([ord(text[0]) if text else 0 for text in suffixes], np.int32)
    distinct = initials[suffix[one]] != initials[suffix[other]]
    one, other = one[distinct], other[distinct]
    rules = suffix[one].astype(np.int64) * len(suffixes) + suffix[other]
    _, rule, support = np.unique(rules, return_inverse=True, return_counts=True)
    common = support[rule] >= _LEAST_PAIRS
    rule = np.unique(rule[common], return_inverse=True)[1]
    return Pairs(word[one[common]], word[other[common]], rule)


def _splits(words: Sequence[str], shortest_stem: int) -> tuple[np.ndarray, list[str]]:
    """Rows of stems', suffixes' and words' numbers, sorted by the first two; and the suffixes."""
    stems: dict[str, int] = {}
    suffixes: dict[str, int] = {}
    splits: list[int] = []
    for number, word in enumerate(words):
        if any(map(str.isdigit, word)):
            continue
        for cut in range(max(shortest_stem, len(word) - _LONGEST_AFFIX), len(word) + 1):
            stem = stems.setdefault(word[:cut], len(stems))
            splits += stem, suffixes.setdefault(word[cut:], len(suffixes)), number
    table = np.array(splits, np.int32).reshape(-1, 3).T
    table = table[:, np.bincount(table[0])[table[0]] > 1]
    table = table[:, np.bincount(table[1])[table[1]] >= _LEAST_PAIRS]
    table = table[:, np.argsort(table[0], kind="stable")]
    rank = np.arange(table.shape[1]) - np.searchsorted(table[0], table[0])
    table = table[:, rank < _MOST_FORMS]
    return table[:, np.lexsort((table[1], table[0]))], list(suffixes)


def _pairs_in_runs(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All positions i < j at which sorted keys are equal."""
    gaps = range(1, _MOST_FORMS)
    earlier = [np.flatnonzero(keys[:-gap] == keys[gap:]).astype(np.int32) for gap in gaps]
    later = [places + gap for places, gap in zip(earlier, gaps, strict=True)]
    return np.concatenate(earlier), np.concatenate(later)
