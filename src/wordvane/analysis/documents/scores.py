"""How well documents were classified."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from wordvane.analysis.documents.classifier import Classifier
from wordvane.analysis.documents.labels import Label
from wordvane.analysis.intervals import Interval, wilson
from wordvane.common.messages import counted
from wordvane.common.progress import printable
from wordvane.results.result import Result
from wordvane.results.table_file import Columns
from wordvane.results.text_table import aligned
from wordvane.vectors.keys import Key

_NAMED_COLUMNS = 10  # a wider confusion table's columns are numbered


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """`confusion[i, j]` counts the documents of class i that were taken for class j."""

    accuracy: float
    interval: Interval  # 95%, with duplicates counted once
    macro_f1: float
    confusion: np.ndarray
    predicted: list[Label]

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.headline()}>"

    def headline(self) -> str:
        return f"accuracy {self.accuracy:.1%}, F1 {self.macro_f1:.3f}"

    def _row(self, title: str) -> list[str]:
        interval = "{:.1%} to {:.1%}".format(*self.interval)
        return [title, f"{self.accuracy:.1%}", interval, f"{self.macro_f1:.3f}"]

    def to_dict(self) -> dict[str, Any]:
        """The figures, for JSON."""
        figures = {name: getattr(self, name) for name in ("accuracy", "interval", "macro_f1")}
        return figures | {"confusion": self.confusion.tolist()}


def score(truth: np.ndarray, predicted: np.ndarray, classes: list[Label], distinct: int) -> Scores:
    size = len(classes)
    confusion = np.bincount(truth * size + predicted, minlength=size * size).reshape(size, size)
    accuracy = float(confusion.trace() / len(truth))
    support = confusion.sum(axis=0) + confusion.sum(axis=1)
    macro_f1 = float((2 * confusion.diagonal()[support > 0] / support[support > 0]).mean())
    labels = [classes[number] for number in predicted.tolist()]
    return Scores(accuracy, wilson(accuracy, distinct), macro_f1, confusion, labels)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Classification(Scores, Result):
    """The scores of document vectors, on documents whose labels the classifier never saw.

    Attributes:
        classes: In the order of the confusion table.
        baseline: The same scores for tf-idf with a linear SVM, on the same folds.
        difference_interval: 95%, paired, for `accuracy` less the baseline's.
        majority: The share of the commonest class.
        names, labels, predicted, fold: One for each document that was scored.
        folds: Their number, or None if there was a test set.
        duplicates: Documents with the same words as an earlier one; with a test set, the training
            documents that were left out for being in it.
        coverage: The share of tokens that had a vector.
        no_known_words: The names of the documents in which none had.
        corpus: The reading options.
    """

    classes: list[Label]
    method: str
    labelled_by: str
    baseline: Scores | None
    difference_interval: Interval | None
    majority: float
    names: list[Key]
    labels: list[Label]
    fold: np.ndarray
    folds: int | None
    duplicates: int
    coverage: float
    no_known_words: list[Key]
    seed: int
    corpus: dict[str, Any]
    _rows: list[tuple[Key, bool]]  # also the documents with no label, and whether each has one
    _train: Callable[[], Classifier] = field(compare=False)

    @cached_property
    def classifier(self) -> Classifier:
        """Trained, when first asked for, on all the documents but those of a test set."""
        return self._train()

    def to_dict(self) -> dict[str, Any]:
        """The figures, for JSON."""
        plain = ("classes", "method", "difference_interval", "majority", "folds", "duplicates")
        return {
            **super().to_dict(),
            "baseline": self.baseline and self.baseline.to_dict(),
            "documents": len(self.names),
            **{name: getattr(self, name) for name in (*plain, "coverage", "no_known_words")},
            "seed": self.seed,
            "settings": {"method": self.method, "folds": self.folds, "corpus": self.corpus},
        }

    def columns(self) -> Columns:
        """Each document's name, label and prediction. One with no label has only its name."""

        def with_gaps(values: list[Label]) -> list[Label | None]:
            remaining = iter(values)
            return [next(remaining) if labelled else None for _, labelled in self._rows]

        names = [name for name, _ in self._rows]
        return {
            "name": names,
            "label": with_gaps(self.labels),
            "predicted": with_gaps(self.predicted),
        }

    def __str__(self) -> str:
        how = f"{self.folds}-fold cross-validation" if self.folds else "The test set"
        size = counted(len(self.names), "document")
        lines = [printable(f"{how}: {size}, labelled by {self.labelled_by}.")]
        if self.duplicates:
            outcome = "kept with their originals" if self.folds else "left out of training"
            lines.append(f"Duplicates {outcome}: {self.duplicates:,}.")
        lines.append(
            f"Tokens with a vector: {self.coverage:.1%}. Commonest class: {self.majority:.1%}."
        )
        return "\n".join(
            [*lines, "", *aligned(self._score_rows()), "", *aligned(self._confusion_rows())]
        )

    def _score_rows(self) -> list[list[str]]:
        rows = [["", "accuracy", "95% interval", "macro F1"], self._row(f"vectors ({self.method})")]
        if self.baseline and self.difference_interval:
            difference = f"{self.accuracy - self.baseline.accuracy:+.1%}"
            interval = "{:+.1%} to {:+.1%}".format(*self.difference_interval)
            rows += [
                self.baseline._row("tf-idf baseline"),
                ["difference", difference, interval, ""],
            ]
        return rows

    def _confusion_rows(self) -> list[list[str]]:
        titles = heads = list(map(str, self.classes))
        if len(titles) > _NAMED_COLUMNS:
            heads = [str(number) for number in range(1, len(titles) + 1)]
            titles = [f"{head} {title}" for head, title in zip(heads, titles, strict=True)]
        counts = zip(titles, self.confusion.tolist(), strict=True)
        return [["true \\ predicted", *heads], *([title, *map(str, row)] for title, row in counts)]
