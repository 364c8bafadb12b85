"""The groups of documents that `drift` compares: several corpora, or the parts of one."""

import os
import re
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from wordvane.analysis.research import retraining
from wordvane.analysis.research.retraining import RunOptions
from wordvane.common.messages import counted, listed
from wordvane.corpus import Corpus
from wordvane.corpus.options import Options
from wordvane.corpus.selection import Selection
from wordvane.corpus.sources.reading import as_paths
from wordvane.corpus.sources.strings import Paths
from wordvane.errors import InputError, SettingError, WordvaneWarning
from wordvane.vectors import arguments

MOST_GROUPS = 100
_RANGE = re.compile(r"(.*?)\s*\.\.\s*(.*)|(\d+)\s*[-–]\s*(\d*)")


class Groups(NamedTuple):
    text: Selection
    documents: dict[str, np.ndarray]  # by the group's name


def of_corpora(
    sources: Sequence[Any], names: Iterable[str] | None, run: RunOptions, options: dict[str, Any]
) -> Groups:
    """Each source is a group, and is read by itself, so that a lone file's lines are documents."""
    if not 2 <= len(sources) <= MOST_GROUPS:
        raise SettingError(
            f"Give from two to {MOST_GROUPS} corpora to compare, or one with --by and a column."
        )
    if names is None:
        names = [
            os.fspath(source) if isinstance(source, str | os.PathLike) else f"corpus {number}"
            for number, source in enumerate(sources, 1)
        ]
    names = list(map(str, arguments.listed(names)))
    if len(set(names)) != len(names) or len(names) != len(sources):
        raise SettingError(
            f"The {len(sources)} corpora need as many different names: {listed(names)}."
        )
    Options(phrases=options.get("phrases", False)).refuse(
        ["phrases"], "that corpora read apart could share (read them as one, and use --by)"
    )
    texts = []
    for name, source in zip(names, sources, strict=True):
        run.say(f"{name}:")
        texts.append(retraining.in_documents(retraining.read(source, run, options, whole=True)))
        retraining.check_documents(len(texts[-1].filled()), name)
    firsts = np.cumsum([0, *(len(text.document_bounds) - 1 for text in texts)])
    documents = [text.filled() + first for text, first in zip(texts, firsts, strict=False)]
    return Groups(Selection.pooled(texts), dict(zip(names, documents, strict=True)))


def of_column(
    sources: Sequence[Any],
    by: str,
    groups: Iterable[object] | None,
    run: RunOptions,
    options: dict[str, Any],
) -> Groups:
    """Each value of a column is a group, or each of `groups`: a value, or a range such as 1..9."""
    if len(sources) != 1 and not as_paths(list(sources)):
        raise SettingError("--by splits one corpus; give its paths, or one table or Corpus.")
    source = sources[0] if len(sources) == 1 else Paths(sources)
    names = [] if groups is None else [str(group).strip() for group in arguments.listed(groups)]
    date_format = options.get("date_format")
    if any(map(_RANGE.fullmatch, names)) and not (options.get("where") or options.get("order_by")):
        options = {name: value for name, value in options.items() if name != "date_format"}
    corpus = retraining.read(source, run, options, whole=True)
    text, date_format = Selection.of(corpus), date_format or corpus.settings().get("date_format")
    filled = text.filled()
    values, which = _distinct(corpus, by)
    if groups is None:
        with_words = np.unique(which[filled]).tolist()
        chosen = {values[number]: np.array([number]) for number in with_words if values[number]}
    else:
        chosen = {name: _matching(name, values, by, date_format) for name in names}
    if not 2 <= len(chosen) <= MOST_GROUPS:
        raise InputError(
            f"--by {by} gives {counted(len(chosen), 'group')} ({listed(list(chosen))}); choose "
            f"from two to {MOST_GROUPS} values or ranges, as in --groups 1800..1899,1990.."
        )
    documents = {name: filled[np.isin(which[filled], mine)] for name, mine in chosen.items()}
    taken = np.bincount(np.concatenate(list(chosen.values())))
    if taken.max() > 1:
        raise SettingError(f"{by} {values[taken.argmax()]} is in two groups; keep it in one.")
    for name, mine in documents.items():
        retraining.check_documents(len(mine), f"{by} {name}", "choose others with --groups, or ")
    if groups is None and (blank := len(filled) - sum(map(len, documents.values()))):
        message = f"Left out {counted(blank, 'document')} with no {by}."
        warnings.warn(message, WordvaneWarning, stacklevel=3)
    return Groups(text, documents)


def _distinct(corpus: Corpus, by: str) -> tuple[list[str], np.ndarray]:
    """The column's values, each as it is first spelled, and each document's number among them."""
    cells = [(cell or "").strip() for cell in corpus.column(by)]
    folded = np.array([_folded(cell) for cell in cells], object)
    _, firsts, which = np.unique(folded, return_index=True, return_inverse=True)
    return [cells[first] for first in firsts], which


def _folded(value: str) -> str:
    return re.sub(r"^(-?\d+)\.0*$", r"\1", value).casefold()  # pandas may write 1850 as 1850.0


def _matching(group: str, values: list[str], by: str, date_format: str | None) -> np.ndarray:
    found = np.flatnonzero([_folded(value) == _folded(group) for value in values])
    if not len(found) and (ends := _RANGE.fullmatch(group)) and any(ends.groups()):
        import pyarrow

        from wordvane.corpus.sources.tables.where import Where

        limits = {">=": ends[1] or ends[3], "<=": ends[2] or ends[4]}
        condition = " and ".join(f'"{by}"{sign}"{end}"' for sign, end in limits.items() if end)
        where = Where(Options(where=condition, date_format=date_format))
        table = pyarrow.table({by: pyarrow.array(values, pyarrow.large_string())})
        found = np.flatnonzero(where.passes(table, "The corpus"))
    if not len(found):
        raise InputError(f"No document has {by} {group}; its values include {listed(values, 10)}.")
    return found
