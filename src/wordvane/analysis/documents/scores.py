"""How well documents were classified."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.analysis.documents.labels import Label
from wordvane.analysis.intervals import Interval, wilson
from wordvane.vectors.keys import Key

if TYPE_CHECKING:
    from wordvane.analysis.documents.classifier import Classifier


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """`confusion[i, j]` counts the documents of class i that were taken for class j."""

    accuracy: float
    interval: Interval  # 95%, with duplicates counted once
    macro_f1: float
    confusion: np.ndarray
    predicted: list[Label]

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: accuracy {self.accuracy:.1%}, F1 {self.macro_f1:.3f}>"

    def to_dict(self) -> dict[str, Any]:
        """The figures, for JSON."""
        figures = {name: getattr(self, name) for name in ("accuracy", "interval", "macro_f1")}
        return figures | {"confusion": self.confusion.tolist()}


def score(truth: np.ndarray, guesses: np.ndarray, classes: list[Label], distinct: int) -> Scores:
    size = len(classes)
    confusion = np.bincount(truth * size + guesses, minlength=size * size).reshape(size, size)
    accuracy = float(confusion.trace() / len(truth))
    met = confusion.sum(axis=0) + confusion.sum(axis=1)
    macro_f1 = float((2 * confusion.diagonal()[met > 0] / met[met > 0]).mean())
    predicted = [classes[guess] for guess in guesses.tolist()]
    return Scores(accuracy, wilson(accuracy, distinct), macro_f1, confusion, predicted)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Classification(Scores):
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
    _train: Callable[[], "Classifier"] = field(compare=False)

    @cached_property
    def classifier(self) -> "Classifier":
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
        }
