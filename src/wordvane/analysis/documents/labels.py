"""Each document's label: given, in a column of its table, or the name of its folder."""

import os
import re
import warnings
from collections import Counter
from itertools import takewhile
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np

from wordvane.analysis.documents.tokenized import Documents
from wordvane.common.messages import listed
from wordvane.errors import InputError, SettingError, WordvaneWarning
from wordvane.models.texts import as_list
from wordvane.text.spelling import folded

Label = str | int | float

_USUAL_COLUMNS = ("label", "labels", "class", "category", "topic", "target", "sentiment")


class Labels(NamedTuple):
    values: list[Any]  # None where a document has none; a list where it may have several
    source: str  # for a person
    column: str | None = None


def find_labels(
    documents: Documents, labels: Any, needed: bool, several: bool = False
) -> Labels | None:
    """`labels` is a list, the name of a column, or None to look for them.

    With `several`, a document may have a list of labels.
    """
    corpus = documents.corpus
    if labels is not None and not isinstance(labels, str):
        return Labels(_given(labels, len(documents), several), "given")
    if labels is None and (marked := documents.labels) is not None:
        if max(map(len, marked)) <= 1:
            return Labels([one[0] if one else None for one in marked], "__label__")
        if several:
            return Labels([one or None for one in marked], "__label__")
    if corpus is None:
        if labels is not None or needed:
            raise SettingError("Texts in memory need a list as labels=, with one for each text.")
        return None
    origins, columns = corpus.origins, documents.columns
    if labels is None:
        usual = [name for name in columns if name in _USUAL_COLUMNS]
        if "label" in usual or len(usual) == 1:
            labels = "label" if "label" in usual else usual[0]
        elif not usual and (found := _from_paths(origins, parts=not columns)):
            return found
        elif needed and len(columns) == 1:
            labels = columns[0]
    if labels is not None:
        cells: list[Label | None] = [cell or None for cell in documents.column(labels)]
        return Labels(cells, f"the column {labels!r}", labels)
    if not needed:
        return None
    if columns:
        names = listed([repr(name) for name in columns], 40)
        raise InputError(f"Name the column that holds the labels with --label; there are {names}.")
    raise InputError(
        "These documents have no labels; give a folder for each class, or a table with a column "
        "of labels."
    )


def number_labels(values: list[Label | None], typed: bool) -> tuple[list[Label], np.ndarray]:
    """The classes in order, and each document's among them or -1.

    Labels that a person `typed` into a file are one class if they differ only in letter case,
    width, spacing or a full stop.
    """
    counts = Counter(value for value in values if value is not None)
    spelling: dict[Any, Label] = {label: label for label in counts}
    if typed:
        commonest: dict[str, Label] = {}
        for label, _ in counts.most_common():
            look = re.sub(r"(?<=\w)\.$", "", folded(str(label)))
            spelling[label] = commonest.setdefault(look, label)
        if merged := [f"{a!r} as {b!r}" for a, b in spelling.items() if a != b]:
            message = f"Labels that are typed almost alike are one class: read {listed(merged)}."
            warnings.warn(message, WordvaneWarning, stacklevel=4)
    classes = sorted(set(spelling.values()), key=lambda label: (isinstance(label, str), label))
    number = {label: i for i, label in enumerate(classes)}
    numbers = [-1 if value is None else number[spelling[value]] for value in values]
    return classes, np.array(numbers, np.intp)


def _given(labels: Any, count: int, several: bool) -> list[Any]:
    values = as_list(labels, "labels")
    if len(values) != count:
        raise SettingError(f"There are {len(values):,} labels for {count:,} documents.")
    kinds = (list, tuple, set, frozenset, np.ndarray) if several else ()
    return [list(map(_plain, v)) if isinstance(v, kinds) else _plain(v) for v in values]


def _plain(label: Any) -> Label | None:
    label = label.item() if isinstance(label, np.generic) else label
    if not isinstance(label, str | int | float | None):
        raise SettingError(f"A label is a string or a number, not a {type(label).__name__}.")
    return None if label == "" else label


def _from_paths(origins: Any, parts: bool) -> Labels | None:
    """By the first folder in which the paths differ; or by the file, if documents are `parts`."""
    if "" in origins.names or not len(origins.name):  # data in memory has the empty name
        return None
    paths = [PurePath(os.path.abspath(name)).parts for name in origins.names]
    steps = zip(*(path[:-1] for path in paths), strict=False)
    depth = len(list(takewhile(lambda folders: len(set(folders)) == 1, steps)))
    names: list[Label | None]
    if any(len(path) > depth + 1 for path in paths):
        names, source = [p[depth] if len(p) > depth + 1 else None for p in paths], "the folders"
    elif not parts:
        return None
    elif origins.number.any():
        names, source = [path[-1].partition(".")[0] for path in paths], "the files' names"
        if len(set(names)) < len(names):
            names = [path[-1] for path in paths]
    else:
        names, source = [path[-2] for path in paths], "the folders"
    return Labels([names[i] for i in origins.name.tolist()], source)
