"""The Word Embedding Association Test of Caliskan, Bryson and Narayanan (2017)."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import combinations, islice
from typing import Any

import numpy as np

from wordvane.analysis.research.lists import check_vectors, known_rows
from wordvane.common.arguments import DEFAULT_SEED, checked_seed, whole_number
from wordvane.common.messages import some
from wordvane.errors import InputError, SettingError
from wordvane.results.result import Result, by_columns
from wordvane.results.table_file import Columns
from wordvane.results.text_table import tabbed
from wordvane.system.parallel import spans
from wordvane.vectors import Vectors
from wordvane.vectors.keys import Key
from wordvane.vectors.search import unit

_SPLITS_AT_ONCE = 1 << 14
_TIE = 1e-12  # sums of the same numbers in another order differ by less


@dataclass(frozen=True, repr=False)
class Weat(Result):
    """Whether the words of X lean towards A, rather than B, more than those of Y do.

    The table has a row for each target word, and repeats the test's figures in each.

    Attributes:
        effect_size: X's mean lean less Y's, over the standard deviation of all leans.
        statistic: The sum of X's leans less the sum of Y's.
        p_value: The share of the splits of X and Y's words with a statistic at least as large.
        two_sided_p_value: The share with a difference of means at least as far from 0.
        exact: Whether all splits were tried, rather than `permutations` random ones.
        leans: For "x" and "y", each word's mean cosine with A less its mean cosine with B.
        missing: For "x", "y", "a" and "b", the words that were left out for lack of a vector.
    """

    effect_size: float
    statistic: float
    p_value: float
    two_sided_p_value: float
    exact: bool
    permutations: int
    leans: dict[str, dict[Key, float]]
    missing: dict[str, list[Key]]
    seed: int

    def headline(self) -> str:
        return f"effect size {self.effect_size:.2f}, one-sided p = {self.p_value:.2g}"

    def columns(self) -> Columns:
        figures = ("effect_size", "statistic", "p_value", "two_sided_p_value")
        test = {name: getattr(self, name) for name in figures}
        return by_columns(
            {"set": name, "word": word, "lean": lean, **test}
            for name, leans in self.leans.items()
            for word, lean in leans.items()
        )

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        rows = [
            ["effect size", f"{self.effect_size:.3f}"],
            ["statistic", f"{self.statistic:.4f}"],
            ["p, one-sided", f"{self.p_value:.3g}"],
            ["p, two-sided", f"{self.two_sided_p_value:.3g}"],
            ["splits", f"{'all' if self.exact else 'random'}, {self.permutations:,}"],
        ]
        for name, words in self.missing.items():
            if words:
                rows.append([f"missing from {name}", ", ".join(map(str, words))])
        return tabbed(rows)


def weat(
    vectors: Vectors,
    x: Iterable[Key],
    y: Iterable[Key],
    a: Iterable[Key],
    b: Iterable[Key],
    *,
    permutations: int = 200_000,
    seed: int = DEFAULT_SEED,
) -> Weat:
    """Test whether targets `x` and `y` differ in their association with attributes `a` and `b`.

    The p-value is exact if the targets can be split in no more than `permutations` ways.

    >>> words = ["rose", "lily", "wasp", "flea", "nice", "nasty"]
    >>> vectors = Vectors(words, [[1, 0], [1, 0], [0, 1], [0, 1], [1, 0], [0, 1]])
    >>> result = weat(vectors, ["rose", "lily"], ["wasp", "flea"], ["nice"], ["nasty"])
    >>> result.effect_size, round(result.p_value, 3)
    (2.0, 0.167)
    """
    check_vectors(vectors)
    permutations = whole_number("permutations", permutations, 1, 10**8)
    seed = checked_seed(seed)
    rows, missing = {}, {}
    for name, given in zip("xyab", (x, y, a, b), strict=True):
        rows[name], missing[name] = known_rows(vectors, given, f"words of {name.upper()}")
    words = {name: [vectors.words[row] for row in mine] for name, mine in rows.items()}
    for one, other in ("xy", "ab"):
        if both := sorted(set(words[one]) & set(words[other]), key=str):
            raise SettingError(
                f"{one.upper()} and {other.upper()} both hold {some(both)}; keep each in one."
            )
    units = {name: unit(vectors.matrix[mine]) for name, mine in rows.items()}
    towards = units["a"].mean(axis=0) - units["b"].mean(axis=0)
    xs, ys = ((units[name] * towards).sum(axis=1) for name in "xy")
    leans = np.concatenate([xs, ys])
    if leans.std() < _TIE:
        raise InputError("All target words lean alike, so there is no effect to measure.")

    # A split's statistic, and its difference of means, both rise with the sum of X's side.
    centred, splits = leans - leans.mean(), math.comb(len(leans), len(xs))
    observed, exact = centred[: len(xs)].sum(), splits <= permutations
    if exact:
        sums = _every_split(centred, len(xs))
    else:
        sums = _random_splits(centred, len(xs), permutations, np.random.default_rng(seed))
    as_large = as_far = int(not exact)  # the real split counts too, or p could be 0
    for part in sums:
        as_large += int(np.count_nonzero(part >= observed - _TIE))
        as_far += int(np.count_nonzero(abs(part) >= abs(observed) - _TIE))
    tried = splits if exact else permutations + 1
    return Weat(
        effect_size=float((xs.mean() - ys.mean()) / leans.std()),
        statistic=float(xs.sum() - ys.sum()),
        p_value=as_large / tried,
        two_sided_p_value=as_far / tried,
        exact=exact,
        permutations=min(splits, permutations),
        leans={
            name: dict(zip(words[name], side.tolist(), strict=True))
            for name, side in (("x", xs), ("y", ys))
        },
        missing=missing,
        seed=seed,
    )


def _every_split(centred: np.ndarray, size: int) -> Iterator[np.ndarray]:
    if 2 * size > len(centred):  # the other side is quicker to list, and its sum is the opposite
        centred, size = -centred, len(centred) - size
    sides = map(sum, combinations(centred.tolist(), size))
    while len(sums := np.fromiter(islice(sides, _SPLITS_AT_ONCE), np.float64)):
        yield sums


def _random_splits(
    centred: np.ndarray, size: int, count: int, random: np.random.Generator
) -> Iterator[np.ndarray]:
    """Each number in turn joins X with probability (places left) / (numbers left)."""
    for span in spans(count, _SPLITS_AT_ONCE):
        sums = np.zeros(span.stop - span.start)
        places = np.full(len(sums), size, np.int32)
        for left, number in zip(range(len(centred), 0, -1), centred, strict=True):
            joins = random.integers(left, size=len(sums), dtype=np.int32) < places
            places -= joins
            sums += joins * number
        yield sums
