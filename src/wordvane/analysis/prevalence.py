"""Documents' scores, averaged over the groups that a column or their folders give."""

import re
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from wordvane.analysis.documents.labels import Label, find_labels, number_labels
from wordvane.analysis.documents.tokenized import Documents
from wordvane.analysis.research.metadata import read_column
from wordvane.errors import InputError, SettingError
from wordvane.results.result import with_interval


class Prevalence(NamedTuple):
    """A group's mean over its documents, with a 95% confidence interval from three units up."""

    group: Label
    documents: int
    mean: float
    interval: tuple[float, float] | None

    def cells(self) -> dict[str, Any]:
        estimate = with_interval("mean", self.mean, self.interval)
        return {"group": self.group, "documents": self.documents} | estimate


class Grouping(NamedTuple):
    """`group` has each document's number among `names` or -1, and `unit` that of its author."""

    names: list[Label]
    group: np.ndarray
    unit: np.ndarray

    def means(self, scores: np.ndarray, most: float = np.inf) -> list[Prevalence]:
        """Of scores from 0 to `most`, or NaN. The standard errors are clustered by unit."""
        scored = np.flatnonzero(~np.isnan(scores) & (self.group >= 0))
        scored = scored[np.argsort(self.group[scored], kind="stable")]
        numbers, firsts = np.unique(self.group[scored], return_index=True)
        found = []
        for number, members in zip(numbers, np.split(scored, firsts[1:]), strict=False):
            mean, interval = float(scores[members].mean()), None
            unit = np.unique(self.unit[members], return_inverse=True)[1]
            residuals = np.bincount(unit, scores[members] - mean)
            if (units := len(residuals)) > 2:
                error = np.sqrt(np.square(residuals).sum() * units / (units - 1)) / len(members)
                half = float(stdtrit(units - 1, 0.975) * error)
                interval = max(mean - half, 0.0), min(mean + half, most)
            found.append(Prevalence(self.names[number], len(members), mean, interval))
        return found


def group_documents(documents: Documents, by: Any, sample_by: Any) -> Grouping:
    """Each is a column or a list. With no `by`, the groups are the labels or folders, if any."""
    names, group = _numbered(documents, by)
    if by is None and not 2 <= len(names) <= len(documents) // 2:
        names, group = [], np.full(len(documents), -1)
    if by is not None and not names:
        raise InputError("No document has a value for --by; check the column and --metadata.")
    if by is not None:
        documents.warn_of(group < 0, "with no value for --by are in no group")
    unit = np.arange(len(documents))
    if sample_by is not None:
        if not names:
            raise SettingError("--sample-by has no effect without --by; leave it out.")
        authors, author = _numbered(documents, sample_by)
        unit = np.where(author < 0, len(authors) + unit, author)
    return Grouping(names, group, unit)


def _numbered(documents: Documents, column: Any) -> tuple[list[Label], np.ndarray]:
    if isinstance(column, str) and "/" in column and documents.corpus:  # periods, as in year/20
        periods = read_column([documents.corpus], column).cells()
        return number_labels([period or None for period in periods], typed=True)
    found = find_labels(documents, column, needed=False)
    values: list[Any] = found.values if found else [None] * len(documents)
    if all(value is None or re.fullmatch(r"-?\d+(\.0*)?", str(value)) for value in values):
        values = [None if v is None else int(str(v).partition(".")[0]) for v in values]  # 9, 10
    return number_labels(values, typed=column is None or isinstance(column, str))
