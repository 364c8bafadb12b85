"""Documents with one label or several each, as a matrix of documents by classes."""

import re
import warnings
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Self

import numpy as np

from wordvane.analysis.documents.labels import Label, number_labels
from wordvane.analysis.documents.tokenized import Documents
from wordvane.common.messages import counted, listed, shown
from wordvane.errors import InputError, SettingError, WordvaneWarning

MAX_CLASSES = 2000

_PRINTED_LIST = re.compile(r"\[.*\]")


@dataclass(frozen=True, eq=False)
class Labelled:
    """`targets[d, c]` is whether document d has class c."""

    documents: Documents
    classes: list[Label]
    targets: np.ndarray
    multilabel: bool
    source: str  # of the labels, for a person
    closed: bool  # as the documents were when they were read

    @classmethod
    def of(
        cls, documents: Documents, values: list[Any], source: str, separator: str | None
    ) -> tuple[Self, np.ndarray]:
        """Those of the documents that have a label or a list of them, and which those are."""
        values = split_cells(values, separator)
        multilabel = any(isinstance(value, list) for value in values)
        lists = [value if isinstance(value, list) else [value] for value in values]
        classes, numbers = number_labels(list(chain.from_iterable(lists)), typed=source != "given")
        if multilabel and set(classes) <= {0, 1} and min(map(len, lists)) > 1:
            raise SettingError("Give a list of each document's labels, not a row of 0s and 1s.")
        kept = np.array([value is not None for value in values], bool)
        documents.warn_of(~kept, "with no label were left out")
        if len(classes) > min(MAX_CLASSES, max(20, kept.sum() / 2)):
            raise InputError(
                f"{_named(source)} have {len(classes):,} values for "
                f"{counted(int(kept.sum()), 'document')}, too many to be classes "
                f"({listed(classes, 3)}); choose others with --label."
            )
        rows = np.arange(len(lists)).repeat(list(map(len, lists)))
        targets = np.zeros((len(lists), len(classes)), bool)
        targets[rows[numbers >= 0], numbers[numbers >= 0]] = True
        return cls(documents, classes, targets, multilabel, source, documents.closed).take(
            kept
        ), kept

    def take(self, chosen: np.ndarray) -> Self:
        """The documents that a mask marks, with all the classes."""
        return replace(self, documents=self.documents.take(chosen), targets=self.targets[chosen])

    def without_empty_classes(self) -> Self:
        present = np.flatnonzero(self.targets.any(axis=0))
        targets = np.ascontiguousarray(self.targets[:, present])
        return replace(self, classes=[self.classes[i] for i in present], targets=targets)

    def strata(self) -> np.ndarray:
        """The number of each document's rarest class, or 0 if it has none."""
        by_size = np.argsort(self.targets.sum(axis=0), kind="stable")
        return by_size[self.targets[:, by_size].argmax(axis=1)]


def to_labels(decided: np.ndarray, classes: list[Label], multilabel: bool) -> list[Any]:
    """For each row of a matrix such as `targets`, its class, or the list of its classes."""
    if multilabel:
        return [[classes[i] for i in row.nonzero()[0].tolist()] for row in decided]
    return [classes[i] for i in decided.argmax(axis=1).tolist()]


def as_cell(label: Any) -> Any:
    """Several labels stand in one cell of a table, between commas."""
    return ",".join(map(str, label)) if isinstance(label, list) else label


def check_classes(sizes: np.ndarray, least: int, classes: list[Label], source: str) -> None:
    """`sizes` counts each class's documents, of which two classes need `least`."""
    if np.count_nonzero(sizes >= least) < 2:
        counts = listed([f"{label} ({size:,})" for label, size in zip(classes, sizes, strict=True)])
        raise InputError(
            f"Classifying needs two classes with {counted(least, 'distinct document')} or more "
            f"each, as a folder for each or a column of labels. {_named(source)} are: "
            f"{counts or 'none'}."
        )


def stratified_folds(strata: np.ndarray, originals: np.ndarray, folds: int, seed: int) -> Any:
    """Each document's fold. Every copy of a document is with its original."""
    distinct = np.random.default_rng(seed).permutation(np.unique(originals))
    fold = np.empty(len(strata), np.intp)
    fold[distinct[np.argsort(strata[distinct], kind="stable")]] = np.arange(len(distinct)) % folds
    return fold[originals]


def split_cells(values: list[Any], separator: str | None) -> list[Any]:
    """Strings such as "a, b" as lists. With no `separator`, only where that is unambiguous.

    >>> split_cells(["['a', 'b']", "[]"], None), split_cells(["Paris, TX", "Rome, GA"], None)
    ([['a', 'b'], []], ['Paris, TX', 'Rome, GA'])
    """
    if separator is not None and not (separator and isinstance(separator, str)):
        raise SettingError(f"--label-separator must be a string, not {shown(separator)}.")
    if separator == "none" or any(isinstance(value, list) for value in values):
        return values
    cells = {value for value in values if isinstance(value, str)}
    if cells and all(map(_PRINTED_LIST.fullmatch, cells)):
        lists = {cell: _parts(cell[1:-1], separator or ",", " '\"") for cell in cells}
    elif separator := separator or _find_separator(cells):
        lists = {cell: _parts(cell, separator) for cell in cells}
    else:
        return values
    return [lists.get(value, value) for value in values]


def _parts(cell: str, separator: str, around: str | None = None) -> list[str]:
    return [label for part in cell.split(separator) if (label := part.strip(around))]


def _find_separator(cells: set[str]) -> str | None:
    """Cells are lists if nearly all their parts are also whole cells, and names if none recur."""
    for separator in ",;|+/ ":
        lists = {cell: _parts(cell, separator) for cell in sorted(cells) if separator in cell}
        parts = list(chain.from_iterable(lists.values()))
        if not parts:
            continue
        alone, example = sum(part in cells for part in parts) / len(parts), shown(next(iter(lists)))
        if separator in ",;|":
            if alone >= 0.8:
                message = f"A cell such as {example} was read as several labels."
                warnings.warn(message, WordvaneWarning, stacklevel=5)
                return separator
            doubtful = alone > 0.5 or len(set(parts)) < len(lists)
        else:  # as likely to stand within a name
            doubtful = alone >= 0.8 and len(lists) > 2
        if doubtful:
            raise InputError(
                f"A cell such as {example} could be one label or several; pass --label-separator "
                f"'{separator}' to split it, or --label-separator none."
            )
    return None


def _named(source: str) -> str:
    return "The labels given" if source == "given" else f"The labels, from {source},"
