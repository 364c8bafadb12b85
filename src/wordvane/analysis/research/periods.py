"""Following words through the periods of a corpus."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from wordvane.analysis.research import linear
from wordvane.analysis.research.context_vectors import WIDTH
from wordvane.analysis.research.groups import of_column
from wordvane.analysis.research.linear import Measure
from wordvane.analysis.research.retraining import RunOptions
from wordvane.analysis.research.uses import Method, Uses, best, find_all, too_rare
from wordvane.common.arguments import DEFAULT_SEED, whole_number
from wordvane.common.messages import counted, shown, some
from wordvane.errors import WordvaneWarning
from wordvane.models import Settings
from wordvane.results.result import Result, by_columns
from wordvane.results.table_file import Columns
from wordvane.results.text_table import tabbed
from wordvane.system.parallel import one_blas_thread
from wordvane.vectors import Vectors
from wordvane.vectors.arguments import listed
from wordvane.vectors.keys import Key


@dataclass(frozen=True)
class Point:
    """A word in one period. Where it is too rare there is a gap: only the counts are filled in.

    Attributes:
        units: How many units of resampling hold its occurrences.
        distance: The debiased squared distance from its first period that is no gap.
        similarities: For each anchor, the mean cosine of the occurrences with it.
    """

    word: str
    period: str
    occurrences: int
    units: int
    distance: Measure | None = None
    similarities: dict[str, Measure] = field(default_factory=dict)
    nearest: list[Key] = field(default_factory=list)


@dataclass(frozen=True, repr=False)
class Trajectory(Result):
    """A point, and a row of the table, for each word and period.

    Attributes:
        settings: Of the model that was trained; None if vectors were given.
    """

    points: list[Point]
    anchors: list[str]
    by: str
    sample_by: str | None
    width: int
    settings: Settings | None
    seed: int

    @property
    def words(self) -> list[str]:
        return list(dict.fromkeys(point.word for point in self.points))

    def headline(self) -> str:
        return f"{some(self.words)} in {counted(len(self.points) // len(self.words), 'period')}"

    def summary(self) -> str:
        return (
            f"The 95% intervals take each {self.sample_by or 'document'} as one unit. "
            f"A period without {too_rare(self.sample_by)} is a gap."
        )

    def columns(self) -> Columns:
        rows = []
        for point in self.points:
            row = {
                name: getattr(point, name) for name in ("word", "period", "occurrences", "units")
            }
            names = ["distance", *(f"similarity_{anchor}" for anchor in self.anchors)]
            for name, one in zip(names, self._measures(point), strict=True):
                row |= linear.cells(name, one)
            rows.append(row | {"nearest": ", ".join(map(str, point.nearest))})
        return by_columns(rows)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        rows: list[list[Any]] = [["word", "period", "count", "distance", *self.anchors, "nearest"]]
        for point in self.points:
            figures = [str(one or "-") for one in self._measures(point)]
            nearest = ", ".join(map(str, point.nearest)) or "(too rare)"
            rows.append([point.word, point.period, point.occurrences, *figures, nearest])
        return tabbed(rows)

    def _measures(self, point: Point) -> list[Measure | None]:
        return [point.distance, *map(point.similarities.get, self.anchors)]


def trajectory(
    corpus: Any,
    words: Key | Iterable[Key],
    *,
    by: str,
    groups: Iterable[object] | None = None,
    anchors: Key | Iterable[Key] = (),
    sample_by: str | None = None,
    vectors: Vectors | None = None,
    settings: Settings | None = None,
    width: int = WIDTH,
    neighbors: int = 5,
    seed: int = DEFAULT_SEED,
    threads: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Trajectory:
    """For each word and period: its nearest words, and how far it has moved, with intervals.

    Args:
        corpus: A source to read with `options`, or a `Corpus` made with `min_count=1`.
        words: Each may be a run of words, or a pattern such as "immigra*".
        by: The column whose values are the periods. "year/20" makes periods of 20.
        groups: Which of its values or ranges to follow, in order, as in ["..1899", "1900.."].
        anchors: Words to measure the similarity to.
        sample_by: A column, such as the author, whose documents are resampled together.
        vectors: Pretrained vectors. Default: a model of the corpus is trained with `settings`.
        width: How many words on each side are an occurrence's context.
    """
    method = Method.checked(vectors, settings, width, seed)
    neighbors, run = (
        whole_number("neighbors", neighbors),
        RunOptions.checked(threads, None, progress),
    )
    parts = of_column([corpus], by, groups, run, options)
    units, targets, points = parts.units(sample_by), find_all(parts, words), []
    with one_blas_thread:
        space, settings = method.space(parts, run)
        directions = {str(anchor): space.direction(anchor) for anchor in listed(anchors)}
        for found in targets:
            mine = list(
                _points(Uses(found, space, parts, units), parts.names, directions, neighbors)
            )
            if not any(point.nearest for point in mine):
                message = f"In no period has {shown(found.name)} {too_rare(sample_by)}."
                warnings.warn(f"{message} Make the periods longer.", WordvaneWarning, stacklevel=2)
            points += mine
    return Trajectory(points, list(directions), by, sample_by, method.width, settings, method.seed)


def _points(
    uses: Uses, periods: list[str], anchors: dict[str, np.ndarray], neighbors: int
) -> Iterator[Point]:
    first = None
    for number, period in enumerate(periods):
        counts = uses.found.name, period, *uses.sizes(number)
        if not uses.suffice(number):
            yield Point(*counts)
            continue
        mean, distance = linear.mean(uses.in_group(number)), Measure(0.0, (0.0, 0.0))
        if first is None:
            first = mean
        else:
            distance = linear.combined([mean, first], [1, -1]).squared_norm()
        words, cosines = uses.cosines(mean.value)
        similarities = {anchor: mean.along(direction) for anchor, direction in anchors.items()}
        yield Point(*counts, distance, similarities, best(words, cosines, neighbors))
