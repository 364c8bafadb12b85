"""How well documents were classified."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from wordvane.analysis.documents.classifier import Classifier
from wordvane.analysis.documents.classifiers.calibration import f1_scores
from wordvane.analysis.documents.labelled import Labelled, as_cell, to_labels
from wordvane.analysis.documents.labels import Label
from wordvane.analysis.intervals import Interval, wilson
from wordvane.common.messages import counted
from wordvane.common.progress import printable
from wordvane.results.result import Result
from wordvane.results.table_file import Columns
from wordvane.results.text_table import aligned
from wordvane.vectors.keys import Key

_WIDEST_TABLE = 10  # classes; of more, only the commonest confusions are printed
_CONFUSIONS = 10


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """`confusion[i, j]` counts the documents of class i that were taken for class j.

    With several labels to a document there is no `confusion`, and `accuracy` is the share of
    documents whose labels are all right.
    """

    accuracy: float
    interval: Interval  # 95%, with duplicates counted once
    macro_f1: float
    micro_f1: float
    f1: np.ndarray  # of each class
    support: np.ndarray  # each class's number of documents
    confusion: Any
    predicted: list[Any]

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.headline()}>"

    def headline(self) -> str:
        return f"accuracy {self.accuracy:.1%}, F1 {self.macro_f1:.3f}"

    def _row(self, title: str) -> list[str]:
        interval = "{:.1%} to {:.1%}".format(*self.interval)
        micro = [f"{self.micro_f1:.3f}"] if self.confusion is None else []
        return [title, f"{self.accuracy:.1%}", interval, f"{self.macro_f1:.3f}", *micro]

    def to_dict(self) -> dict[str, Any]:
        """The figures, for JSON."""
        plain = ("accuracy", "interval", "macro_f1", "micro_f1")
        return {name: getattr(self, name) for name in plain} | {
            "f1": self.f1.tolist(),
            "support": self.support.tolist(),
            "confusion": None if self.confusion is None else self.confusion.tolist(),
        }


def score(truth: Labelled, predicted: np.ndarray, distinct: int) -> Scores:
    """`predicted` is shaped as the `targets` of `truth`."""
    targets, size, confusion = truth.targets, len(truth.classes), None
    if not truth.multilabel:
        cells = targets.argmax(axis=1) * size + predicted.argmax(axis=1)
        confusion = np.bincount(cells, minlength=size * size).reshape(size, size)
    accuracy = float((targets == predicted).all(axis=1).mean())
    each, micro, macro = f1_scores(targets, predicted)
    labels = to_labels(predicted, truth.classes, truth.multilabel)
    interval, support = wilson(accuracy, distinct), targets.sum(axis=0)
    return Scores(accuracy, interval, macro, micro, each, support, confusion, labels)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Classification(Scores, Result):
    """The scores of a classifier, on documents whose labels it never saw.

    Attributes:
        classes: In the order of `f1`, `support` and the confusion table.
        baseline: The same scores for tf-idf with a linear SVM, on the same folds.
        difference_interval: 95%, paired, for `accuracy` less the baseline's.
        majority: The share of the commonest class.
        names, labels, predicted, fold: One for each document that was scored.
        folds: Their number, or None if there was a test set.
        duplicates: Documents with the same words as an earlier one; with a test set, the training
            documents that were left out for being in it.
        coverage: The share of tokens that had a vector, or None without vectors.
        no_known_words: The names of the documents that could only be guessed.
        corpus: The reading options.
    """

    classes: list[Label]
    method: str
    labelled_by: str
    baseline: Scores | None
    difference_interval: Interval | None
    majority: float
    names: list[Key]
    labels: list[Any]
    fold: np.ndarray
    folds: int | None
    duplicates: int
    coverage: float | None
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

        def with_gaps(values: list[Any]) -> list[Any]:
            remaining = map(as_cell, values)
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
        coverage = "" if self.coverage is None else f"Tokens with a vector: {self.coverage:.1%}. "
        lines.append(f"{coverage}Commonest class: {self.majority:.1%}.")
        tables = [self._score_rows(), self._class_rows()]
        texts = ["\n".join(aligned(rows)) for rows in tables]
        if self.confusion is not None and len(self.classes) > _WIDEST_TABLE and self.accuracy < 1:
            texts.append("\n".join(aligned(self._confusion_rows(), left=2)))
        return "\n\n".join(["\n".join(lines), *texts])

    def _score_rows(self) -> list[list[str]]:
        heads = ["", "accuracy", "95% interval", "macro F1"]
        if self.confusion is None:
            heads = ["", "all labels right", "95% interval", "macro F1", "micro F1"]
        title = "n-grams" if self.method == "ngrams" else f"vectors ({self.method})"
        rows = [heads, self._row(title)]
        if self.baseline and self.difference_interval:
            difference = f"{self.accuracy - self.baseline.accuracy:+.1%}"
            interval = "{:+.1%} to {:+.1%}".format(*self.difference_interval)
            gains = self.macro_f1 - self.baseline.macro_f1, self.micro_f1 - self.baseline.micro_f1
            difference_row = ["difference", difference, interval, *map("{:+.3f}".format, gains)]
            rows += [self.baseline._row("tf-idf baseline"), difference_row[: len(heads)]]
        return rows

    def _class_rows(self) -> list[list[str]]:
        """Each class's F1, beside its row of the confusion table or else its size."""
        titles = list(map(str, self.classes))
        heads, counts = ["class", "documents"], self.support[:, None]
        if self.confusion is not None and len(titles) <= _WIDEST_TABLE:
            heads, counts = ["true \\ predicted", *titles], self.confusion
        rows = zip(titles, counts.tolist(), self.f1, strict=True)
        return [[*heads, "F1"], *([name, *map(str, row), f"{f1:.3f}"] for name, row, f1 in rows)]

    def _confusion_rows(self) -> list[list[str]]:
        wrong = self.confusion - np.diag(self.confusion.diagonal())
        commonest = np.argsort(-wrong, axis=None, kind="stable")[:_CONFUSIONS]
        cells = (divmod(cell, len(wrong)) for cell in commonest if wrong.flat[cell])
        rows = ([str(self.classes[i]), str(self.classes[j]), str(wrong[i, j])] for i, j in cells)
        return [["most often, this class", "was taken for", "documents"], *rows]
