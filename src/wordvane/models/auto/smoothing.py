"""A word's vector, moved toward what its relatives and their affix rules say that it should be.

"walked" is estimated as "walk" plus the mean offset of the rule -ed. Spelling only proposes a
pair. It counts as far as the contexts confirm both the rule and the pair, so "king" is not drawn
to "kin", as it would be by character n-grams.
"""

import numpy as np
from scipy.sparse import csr_array

from wordvane.models.auto.affixes import Pairs
from wordvane.models.auto.blend import unit_rows
from wordvane.system.parallel import spans

_STRENGTH = 0.7  # of all of a word's relatives together, against its own vector
# Averaging draws a word's forms together. Longer offsets keep them apart, and parallel.
_OFFSET_SCALE = 3.5
_TYPICAL_COUNT = 100
_STEPS = 3
_PAIRS_AT_ONCE = 8192


def smooth(matrix: np.ndarray, counts: np.ndarray, pairs: Pairs) -> np.ndarray:
    """A word with no confirmed relative keeps its direction."""
    units = unit_rows(matrix)
    trust = _trust(units, counts, pairs)
    first, second, rule = (numbers[trust > 0] for numbers in pairs)
    trust, words = trust[trust > 0], len(units)
    if not len(trust):
        return units
    # Each pair is an edge in both directions.
    source, target = np.r_[first, second], np.r_[second, first]
    rule, trust, sign = np.r_[rule, rule], np.r_[trust, trust], np.repeat([1, -1], len(first))
    support = np.bincount(rule, trust)[rule] / 2 + 3  # which shrinks a rare rule's offset
    rules = rule.max() + 1
    offsets = _sparse(sign * trust / support, rule, target, (rules, words)) @ units

    precision = (counts / _TYPICAL_COUNT) ** 0.2
    degree = np.maximum(np.bincount(target, trust, words), 1)
    weight = _STRENGTH * trust * precision[source] / (degree * precision)[target]
    relatives = _sparse(weight, target, source, (words, words))
    fixed = units + _sparse(_OFFSET_SCALE * sign * weight, target, rule, (words, rules)) @ offsets
    total = (1 + np.bincount(target, weight, words)).astype(np.float32)[:, None]
    for _ in range(_STEPS):  # Jacobi's iteration
        units = (fixed + relatives @ units) / total
    return units


def _trust(units: np.ndarray, counts: np.ndarray, pairs: Pairs) -> np.ndarray:
    """From 0 to 1 for each pair, by its own cosine and by the mean cosine of its rule's pairs."""
    first, second, rule = pairs
    cosines = np.empty(len(rule))
    for some in spans(len(rule), _PAIRS_AT_ONCE):
        cosines[some] = np.einsum("ij,ij->i", units[first[some]], units[second[some]])
    usual = (np.bincount(rule, cosines) / (np.bincount(rule) + 5))[rule]
    # Strangers such as "war" and "ward" have a cosine of up to 0.1. Two common words have sure
    # vectors, and must also come nearer to their rule's cosine: "new" and "news" do not.
    rarer = np.minimum(counts[first], counts[second])
    expected = 0.4 * usual * rarer / (rarer + _TYPICAL_COUNT)
    in_pair = np.interp(cosines - expected, [0.1, 0.3], [0, 1])
    in_rule = np.interp(usual, [0.1, 0.2], [0, 1])
    return in_pair * in_rule


def _sparse(
    values: np.ndarray, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]
) -> csr_array:
    return csr_array((values.astype(np.float32), (rows, columns)), shape=shape)
