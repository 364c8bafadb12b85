"""The results of scoring, and how they read as text, JSON and tables."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from wordvane.analysis.intervals import Interval
from wordvane.results.result import Result
from wordvane.results.table_file import Columns
from wordvane.results.text_table import aligned


class _TestResult(Result):
    """What a score and a comparison share. The interval is of the last of the `_figures`."""

    name: str
    kind: str
    interval: Interval | None
    coverage: float
    answered: int
    total: int
    sections: tuple["_TestResult", ...]
    settings: dict[str, Any]

    @abstractmethod
    def _figures(self) -> dict[str, float | None]: ...

    def _text(self, figure: str, value: float | None) -> str:
        sign = "+" if figure == "difference" else ""
        style = ".1%" if self.kind == "analogy" else ".3f"
        return "-" if value is None else f"{value:{sign}{style}}"

    def _interval_text(self) -> str:
        *_, figure = self._figures()
        return " to ".join(self._text(figure, end) for end in self.interval or [None])

    def _text_rows(self, indent: str = "") -> Iterator[list[str]]:
        figures = [self._text(figure, value) for figure, value in self._figures().items()]
        counts = [f"{self.coverage:.1%}", f"{self.answered:,} of {self.total:,}"]
        yield [indent + self.name, *figures, self._interval_text(), *counts]
        for section in self.sections:
            yield from section._text_rows("  ")

    def _records(self) -> Iterator[dict[str, Any]]:
        for part in (self, *self.sections):
            low, high = part.interval or (None, None)
            yield {
                "test": self.name,
                "section": None if part is self else part.name,
                "kind": part.kind,
                **part._figures(),
                "low": low,
                "high": high,
                "coverage": part.coverage,
                "answered": part.answered,
                "total": part.total,
            }

    def headline(self) -> str:
        *_, (figure, value) = self._figures().items()
        return (
            f"{self.name}, {figure} {self._text(figure, value)} "
            f"(95% interval {self._interval_text()}), coverage {self.coverage:.1%}"
        )

    def columns(self) -> Columns:
        """A row for the whole test, whose `section` is empty, and one for each section."""
        return ScoreTable([self]).columns()

    def to_dict(self) -> dict[str, Any]:
        facts = vars(self) | {"sections": [section.to_dict() for section in self.sections]}
        if not self.settings:  # a section leaves them to its test
            del facts["settings"]
        return facts

    def __str__(self) -> str:
        return str(ScoreTable([self]))


@dataclass(frozen=True, repr=False)
class Score(_TestResult):
    """Accuracy from 0 to 1 ("analogy") or Spearman's rho ("similarity").

    It is taken over the questions `answered`, those whose words all have vectors, which are the
    share `coverage` of the `total`. With too few of them, `score` and `interval` are None.
    `sections` has an analogy set's sections, then its "semantic" and "syntactic" totals.
    """

    name: str
    kind: str
    score: float | None
    interval: Interval | None
    coverage: float
    answered: int
    total: int
    correct: int | None = None
    sections: tuple["Score", ...] = ()
    settings: dict[str, Any] = field(default_factory=dict, compare=False)

    def _figures(self) -> dict[str, float | None]:
        return {"score": self.score}


@dataclass(frozen=True, repr=False)
class Comparison(_TestResult):
    """Two models' scores on the questions that both can answer, and the first less the second."""

    name: str
    kind: str
    first: float | None
    second: float | None
    difference: float | None
    interval: Interval | None
    coverage: float
    answered: int
    total: int
    sections: tuple["Comparison", ...] = ()
    settings: dict[str, Any] = field(default_factory=dict, compare=False)

    def _figures(self) -> dict[str, float | None]:
        return {"first": self.first, "second": self.second, "difference": self.difference}


@dataclass(frozen=True, repr=False)
class ScoreTable(Result):
    """The scores, or else the comparisons, on several tests. `models` names the two compared."""

    results: Sequence[_TestResult]
    models: Sequence[str] = ()

    def headline(self) -> str:
        return "; ".join(result.headline() for result in self.results)

    def columns(self) -> Columns:
        records = [record for result in self.results for record in result._records()]
        return {name: [record[name] for record in records] for name in records[0]}

    def to_dict(self) -> list[dict[str, Any]]:
        return [result.to_dict() for result in self.results]

    def __str__(self) -> str:
        figures = [*self.models, *list(self.results[0]._figures())[len(self.models) :]]
        rows = [row for result in self.results for row in result._text_rows()]
        header = ["test", *figures, "95% interval", "coverage", "answered"]
        return "\n".join(aligned([header, *rows]))
