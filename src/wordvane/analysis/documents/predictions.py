"""What a classifier says about new documents."""

from typing import Any, NamedTuple

import numpy as np

from wordvane.analysis.documents.labelled import as_cell
from wordvane.common.messages import counted
from wordvane.results.result import Result
from wordvane.results.table_file import Columns
from wordvane.results.text_table import tabbed
from wordvane.vectors.keys import Key


class Prediction(NamedTuple):
    """`label` and `probability` are None for a document with no known word.

    They are lists if a document may have several labels.
    """

    name: Key
    label: Any
    probability: Any


class Predictions(Result, list[Prediction]):
    """A list with each document's name, label and probability."""

    def headline(self) -> str:
        return f"the labels of {counted(len(self), 'document')}"

    def columns(self) -> Columns:
        probabilities: Any = [as_cell(one.probability) for one in self]
        if not any(isinstance(cell, str) for cell in probabilities):
            probabilities = np.array(probabilities, float)
        return {
            "name": [one.name for one in self],
            "label": [as_cell(one.label) for one in self],
            "probability": probabilities,
        }

    def to_dict(self) -> list[dict[str, Any]]:
        return [prediction._asdict() for prediction in self]

    def __str__(self) -> str:
        return tabbed(map(_row, self))


def _row(prediction: Prediction) -> tuple[Key, Any, str]:
    name, label, probability = prediction
    if probability is None:
        return name, "", ""
    each = probability if isinstance(probability, list) else [probability]
    return name, as_cell(label), ",".join(f"{one:.3f}" for one in each)
