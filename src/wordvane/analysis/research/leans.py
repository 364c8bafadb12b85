"""Associations by group: how the uses of words lean along a direction, in each part of a corpus."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from wordvane.analysis.research import linear
from wordvane.analysis.research.axis import known_pairs
from wordvane.analysis.research.context_vectors import WIDTH, ContextVectors
from wordvane.analysis.research.groups import Groups, of_column
from wordvane.analysis.research.linear import Coefficient, Measure
from wordvane.analysis.research.lists import check_vectors, known_rows
from wordvane.analysis.research.occurrences import find
from wordvane.analysis.research.retraining import RunOptions
from wordvane.analysis.research.uses import Method, Uses, too_rare
from wordvane.common.arguments import DEFAULT_SEED
from wordvane.common.messages import counted, shortened, some
from wordvane.errors import InputError, SettingError, UnknownWordError, WordvaneWarning
from wordvane.results.result import Result, by_columns
from wordvane.results.table_file import Columns
from wordvane.results.text_table import tabbed
from wordvane.system.parallel import one_blas_thread
from wordvane.vectors import Vectors
from wordvane.vectors.arguments import listed
from wordvane.vectors.keys import Key, Keys
from wordvane.vectors.search import unit

Words = Iterable[Key] | None
Means = list[Coefficient | None]  # for each group; None where a word is too rare


@dataclass(frozen=True)
class Lean:
    """A word in one group; or the mean of the words, named "(mean)", or "(x - y)" for two sets.

    Attributes:
        score: None where the word is too rare.
        difference: The score less that in the first group.
    """

    word: str
    group: str
    score: Measure | None
    difference: Measure | None


@dataclass(frozen=True, repr=False)
class Bias(Result):
    """A lean, and a row of the table, for each word and group.

    Attributes:
        negative, positive: The words at the two ends of the direction.
    """

    leans: list[Lean]
    negative: list[Key]
    positive: list[Key]
    by: str
    sample_by: str | None
    width: int

    def headline(self) -> str:
        return f"{counted(len({lean.word for lean in self.leans}), 'lean')} by {shortened(self.by)}"

    def summary(self) -> str:
        return (
            f"Negative is towards {self.negative[0]}, and positive towards {self.positive[0]}. "
            f"The 95% intervals take each {self.sample_by or 'document'} as one unit, and "
            f"differences are from {self.leans[0].group}."
        )

    def columns(self) -> Columns:
        rows = []
        for lean in self.leans:
            row: dict[str, Any] = {"word": lean.word, "group": lean.group}
            for name, one in (("score", lean.score), ("difference", lean.difference)):
                row |= linear.cells(name, one)
            rows.append(row)
        return by_columns(rows)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        rows = ([x.word, x.group, x.score or "(too rare)", x.difference or "-"] for x in self.leans)
        return tabbed([["word", "group", "score", "difference"], *rows])


def bias(
    vectors: Vectors,
    corpus: Any,
    words: Words = None,
    *,
    by: str,
    groups: Iterable[object] | None = None,
    axis: Iterable[tuple[Key, Key]] | None = None,
    x: Words = None,
    y: Words = None,
    a: Words = None,
    b: Words = None,
    sample_by: str | None = None,
    width: int = WIDTH,
    threads: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Bias:
    """Measure an association in each group of a corpus, and how it differs from the first's.

    Give `words` and an `axis` of pairs, as for `project`: a score is the occurrences' mean cosine
    with the axis. Or give `x`, `y`, `a` and `b`, as for `weat`: a score is their mean cosine with
    A less that with B. The axis and the attributes are the same for all groups, from `vectors`.
    The other arguments are those of `trajectory`.
    """
    check_vectors(vectors)
    method = Method.checked(vectors, None, width, DEFAULT_SEED)
    given = [part is not None for part in (words, axis, x, y, a, b)]
    if given not in ([True] * 2 + [False] * 4, [False] * 2 + [True] * 4):
        raise SettingError("Give either words and an axis, or all of x, y, a and b.")
    if axis is None:
        ends = [
            known_rows(vectors, side or (), f"words of {n}")[0] for n, side in (("B", b), ("A", a))
        ]
    else:
        ends = list(map(list, zip(*known_pairs(vectors, axis)[0], strict=True)))
    negative, positive = ([vectors.words[row] for row in rows] for rows in ends)
    run = RunOptions.checked(threads, None, progress)
    parts = of_column([corpus], by, groups, run, options)
    units = parts.units(sample_by)
    with one_blas_thread:
        space = method.space(parts, run)[0]
        low, high = (np.mean([*map(space.direction, end)], axis=0) for end in (negative, positive))
        if np.allclose(low, high):
            raise InputError("The two ends cancel out; put different words at each.")
        direction = high - low if axis is None else unit(high - low)
        sides = [x, y] if axis is None else [words]
        sets = [_means(listed(side), space, parts, units, sample_by) for side in sides]
        means = {word: mine for found in sets for word, mine in found.items()}
        if len(means) < sum(map(len, sets)):
            raise SettingError("X and Y hold the same word; keep each in one.")
        if len(means) > 1:
            means["(x - y)" if axis is None else "(mean)"] = _overall(sets, len(parts.names))
        leans = [one for item in means.items() for one in _leans(*item, parts.names, direction)]
    return Bias(leans, negative, positive, by, sample_by, method.width)


def _means(
    words: list[Key], space: ContextVectors, parts: Groups, units: np.ndarray, sample_by: str | None
) -> dict[str, Means]:
    keys, numbers = Keys(parts.text.words, parts.text.tokenizer), range(len(parts.names))
    if not words:
        raise SettingError("A list of words to measure is empty.")
    means: dict[str, Means] = {}
    for word in words:
        try:
            uses = Uses(find(parts.text, word, keys), space, parts, units)
        except UnknownWordError:
            means[str(word)] = [None for _ in numbers]
            continue
        means[uses.found.name] = [
            linear.mean(uses.in_group(i)) if uses.suffice(i) else None for i in numbers
        ]
    rare = [word for word, mine in means.items() if not all(mine)]
    if not any(map(any, means.values())):
        raise InputError(f"No word of {some(words)} has {too_rare(sample_by)} in a group.")
    if rare:
        message = f"In some group, {some(rare)} lack {too_rare(sample_by)}, and so join no mean."
        warnings.warn(message, WordvaneWarning, stacklevel=3)
    return means


def _overall(sets: list[dict[str, Means]], groups: int) -> Means:
    """The first set's mean, less the second's. All groups must average the same words."""
    terms, weights = [], []
    for sign, means in zip((1, -1), sets, strict=False):
        whole = [[mean for mean in mine if mean] for mine in means.values() if all(mine)]
        if not whole:
            return [None] * groups
        terms += whole
        weights += [sign / len(whole)] * len(whole)
    return [linear.combined(column, weights) for column in zip(*terms, strict=True)]


def _leans(word: str, means: Means, groups: list[str], direction: np.ndarray) -> Iterator[Lean]:
    first = means[0]
    for group, mean in zip(groups, means, strict=True):
        difference = None
        if first and mean and mean is not first:
            difference = linear.combined([mean, first], [1, -1]).along(direction)
        yield Lean(word, group, mean.along(direction) if mean else None, difference)
