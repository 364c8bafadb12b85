"""Baskets: one to a line, with commas between the items, which are kept as they are written."""

import csv
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from wordvane.corpus.encoding.draft import Draft, Origins
from wordvane.corpus.options import FOR_PLAIN_TEXT, FOR_TABLES, Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.decoding import decode, regrouped
from wordvane.corpus.sources.files import Source
from wordvane.corpus.sources.sniffing import SEPARATORS, Kind, head_text
from wordvane.corpus.sources.token_lists import KeyLists, sequences
from wordvane.errors import InputError
from wordvane.system.mapped import Spilling


class Baskets:
    """Reads one file after another into a draft. Each line that is not blank is a document."""

    def __init__(self, options: Options, report: Report) -> None:
        options.refuse((*FOR_TABLES, *FOR_PLAIN_TEXT, "where"), "on baskets")
        options.refuse_tokenizing("on baskets, whose items are never altered")
        self._options, self._report = options, report
        self._lists = KeyLists()
        self._names: list[str] = []
        self._name, self._number = Spilling(np.int32), Spilling(np.int64)

    def add_file(self, source: Source, kind: Kind) -> Iterator[None]:
        """Read a file, and yield after each piece."""
        separator, first = self._separator(source), 1
        for text in regrouped(decode(source, self._options, self._report), "\n"):
            numbers = []
            for number, line in enumerate(text.split("\n"), first):
                if line.strip() and (number, line) != (1, f"sep={separator}"):  # Excel's hint
                    self._lists.add(_items(line, separator, source.name, number))
                    numbers.append(number)
            first += text.count("\n")
            self._number.extend(np.array(numbers, np.int64))
            self._name.extend(np.full(len(numbers), len(self._names)))
            yield
        self._names.append(source.name)

    def finish(self) -> Draft:
        words, segments = self._lists.finish()
        draft = sequences(words, self._lists.ids.view(), self._lists.bounds.view())
        origins = Origins(self._names, self._name.view(), self._number.view())
        return replace(draft, origins=origins, unit="basket", document="basket", segments=segments)

    def _separator(self, source: Source) -> str:
        """The one that most lines have. A spreadsheet may have saved another than the comma."""
        lines = head_text(source, self._options).splitlines()
        separator = max(SEPARATORS, key=lambda mark: sum(mark in line for line in lines))
        if separator != ",":
            heading = f"Items are separated by {separator!r} in"
            self._report.list_file(heading, source.name, warn=False)
        elif not any("," in line for line in lines) and any(" " in line for line in lines):
            heading = "No commas found (for items between spaces, use --tokenizer whitespace) in"
            self._report.list_file(heading, source.name)
        return separator


def _items(line: str, separator: str, name: str, number: int) -> list[str]:
    """A line is parsed alone, so that a stray quotation mark cannot swallow those after it."""
    try:
        quoted = csv.reader([line], delimiter=separator, skipinitialspace=True)
        cells = next(quoted) if '"' in line else line.split(separator)
    except csv.Error:
        raise InputError(f"{name} line {number:,} has an item that is far too long.") from None
    return list(filter(None, map(str.strip, cells)))
