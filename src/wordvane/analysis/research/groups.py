"""The groups of documents that are compared: several corpora, or the parts of one."""

import os
import re
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from wordvane.analysis.research import metadata, retraining
from wordvane.analysis.research.metadata import folded, read_column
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
_FEW_AUTHORS, _MOSTLY = 30, 0.75
_RANGE = re.compile(r"(.*?)\s*\.\.\s*(.*)|(\d+)\s*[-–]\s*(\d*)")


class Groups(NamedTuple):
    """`group` has each document's number among `names`, or -1 if it is empty or in none."""

    text: Selection
    corpora: list[Corpus]
    names: list[str]
    group: np.ndarray

    @property
    def documents(self) -> dict[str, np.ndarray]:
        return {name: np.flatnonzero(self.group == i) for i, name in enumerate(self.names)}

    def places(self, number: int | None = None) -> np.ndarray:
        """Of the tokens of one group, or of all groups."""
        inside = self.group >= 0 if number is None else self.group == number
        return np.flatnonzero(np.repeat(inside, np.diff(self.text.document_bounds)))

    def column(self, name: str) -> metadata.Column:
        column = read_column(self.corpora, name)
        if len(column.which) != len(self.group):
            raise InputError(f"A text of one line has only one value of {name}; leave that out.")
        return column

    def units(self, sample_by: str | None) -> np.ndarray:
        """Each document's unit of resampling. Warns if the documents seem not to be the units."""
        if sample_by is None and len(self.corpora) == 1:
            self._warn_of_few_authors(self.corpora[0])
        return metadata.units(
            None if sample_by is None else self.column(sample_by), len(self.group)
        )

    def _warn_of_few_authors(self, corpus: Corpus) -> None:
        """Look for a column of names, each with several documents, that mostly keep to a group."""
        inside, size = self.group >= 0, len(self.names)
        for name in metadata.names_of(corpus):
            if len(corpus.origins.table[name].unique()) > _FEW_AUTHORS * MOST_GROUPS:
                continue
            column = self.column(name)
            if all(value[:1].isdigit() for value in column.values if value):  # as dates are
                continue
            named = inside & ~column.blank()
            table = np.zeros((len(column.values), size), np.int64)
            np.add.at(table, (column.which[named], self.group[named]), 1)
            table = table[table.any(axis=1)]
            loyal = table[np.count_nonzero(table, axis=1) == 1].sum() >= _MOSTLY * inside.sum()
            fewest = np.count_nonzero(table, axis=0).min()
            if loyal and size < len(table) <= inside.sum() / 2 and fewest < _FEW_AUTHORS:
                warnings.warn(
                    f"The {inside.sum():,} documents have only {len(table):,} values of {name}, "
                    "which mostly keep to one group. If those with the same value are alike, the "
                    f"results are too sure; give --sample-by {name}.",
                    WordvaneWarning,
                    stacklevel=4,
                )
                return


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
    corpora, texts = [], []
    for name, source in zip(names, sources, strict=True):
        run.say(f"{name}:")
        corpora.append(retraining.read(source, run, options, whole=True))
        texts.append(retraining.in_documents(corpora[-1]))
    text = Selection.pooled(texts)
    group = np.repeat(np.arange(len(texts)), [len(one.document_bounds) - 1 for one in texts])
    return Groups(text, corpora, names, np.where(np.diff(text.document_bounds), group, -1))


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
    values, which = read_column([corpus], by)
    if groups is None:
        with_words = np.unique(which[filled]).tolist()
        chosen = {values[number]: np.array([number]) for number in with_words if values[number]}
    else:
        chosen = {name: _matching(name, values, by, date_format) for name in names}
    if not 2 <= len(chosen) <= MOST_GROUPS:
        raise InputError(
            f"{by} gives {counted(len(chosen), 'group')} ({listed(list(chosen))}); choose from two "
            f"to {MOST_GROUPS} values or ranges, as in --groups 1800..1899,1990.., or periods, "
            "as in year/20."
        )
    taken = np.bincount(np.concatenate(list(chosen.values())))
    if taken.max() > 1:
        raise SettingError(f"{by} {values[taken.argmax()]} is in two groups; keep it in one.")
    group = np.full(len(which), -1)
    for number, mine in enumerate(chosen.values()):
        group[filled[np.isin(which[filled], mine)]] = number
    if groups is None and (blank := int(np.sum(group[filled] < 0))):
        message = f"Left out {counted(blank, 'document')} with no {by}."
        warnings.warn(message, WordvaneWarning, stacklevel=3)
    return Groups(text, [corpus], list(chosen), group)


def _matching(group: str, values: list[str], by: str, date_format: str | None) -> np.ndarray:
    found = np.flatnonzero([folded(value) == folded(group) for value in values])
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
