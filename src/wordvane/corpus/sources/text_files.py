"""Files of text, plain or marked up, and the metadata that may describe them."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.corpus.encoding.draft import Draft, Origins
from wordvane.corpus.options import FOR_TABLES, Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.files import Source
from wordvane.corpus.sources.kinds import KINDS
from wordvane.corpus.sources.prose import Prose
from wordvane.corpus.sources.sniffing import Kind

if TYPE_CHECKING:
    from wordvane.corpus.sources.markup.headers import Headers


def add_text(
    prose: Prose, source: Source, kind: Kind, options: Options, report: Report
) -> Iterator[None]:
    """Add a file as one part, or the stretch that it was narrowed to; yield after each piece."""
    blank = True
    for text in KINDS[kind].read_text(source, options, report):
        prose.add(text)
        blank = blank and not text.strip()
        yield
    if blank and kind != "text":
        prose.add("\N{NO-BREAK SPACE}")  # markup with no text is no blank file, so it is a document
    if source.stop is None:
        prose.end_part()


class TextFiles:
    """Reads one file after another into a draft. Each is added only if it is admitted first.

    A file is one part of the `Prose`, unless it holds documents with headers: then each of them is.
    """

    def __init__(
        self, options: Options, report: Report, pool: ThreadPoolExecutor | None, listed: list[str]
    ) -> None:
        options.refuse(FOR_TABLES, "on plain text (for a table, pass --read-as table)")
        self.options, self._report = options, report
        self._prose = Prose(options, report, pool)
        self.absorb = self._prose.absorb
        self._names: list[str] = []
        self._lone = True
        self._headers: Headers | None = None
        self._header_counts: dict[int, int] = {}  # of admitted documents, by the file's index
        self._several = False  # whether some file holds several documents
        self._metadata = None
        if options.metadata is not None or options.name_pattern:
            from wordvane.corpus.sources.tables.metadata import Metadata

            self._metadata = Metadata(options, report, listed)

    def admits(self, source: Source, kind: Kind) -> bool:
        if not (self._metadata or KINDS[kind].has_headers):
            self.options.refuse(("where",), f"on {source.name} without --metadata")
        admitted = not self._metadata or self._metadata.admits(source.name)
        self._lone = self._lone and admitted and source.entry.named and not self._names
        if admitted:
            self._names.append(source.name)
        return admitted

    def add_file(self, source: Source, kind: Kind) -> Iterator[None]:
        """Read a file, and yield after each piece."""
        if not KINDS[kind].has_headers:
            return add_text(self._prose, source, kind, self.options, self._report)
        items = KINDS[kind].read_text(source, self.options, self._report)
        return self._add_documents(items, source.name)

    def finish(self) -> Draft:
        count = len(self._names)
        table, row = self._metadata.finish() if self._metadata else (None, None)
        parts = Origins(
            self._names, np.arange(count, dtype=np.int32), np.zeros(count, np.int64), table, row
        )
        if self._headers:
            parts = self._with_headers(parts, self._headers)
        draft = self._prose.finish(parts, rows=self._several, lone_file=self._lone)
        return replace(draft, document="text with a header") if draft.document == "row" else draft

    def _add_documents(self, items: Iterator[Any], file: str) -> Iterator[None]:
        if self._headers is None:
            from wordvane.corpus.sources.markup.headers import Headers

            # With metadata for the files, the condition is on that.
            self._headers = Headers(Options() if self._metadata else self.options)
        number = kept = 0
        admitted = False
        for item in items:
            if isinstance(item, dict):
                if admitted:
                    self._prose.end_part()
                number += 1
                admitted = self._headers.admits(item, file, number)
                kept += admitted
            elif admitted:
                self._prose.add(item)
            yield
        if admitted:
            self._prose.end_part()
        if number == kept == 1:
            self._headers.numbers[-1] = 0  # it is the whole file
        self._several |= number > 1
        self._header_counts[len(self._names) - 1] = kept

    def _with_headers(self, files: Origins, headers: "Headers") -> Origins:
        """From a part for each file to one for each document, with its header's columns."""
        counts = np.ones(len(self._names), np.int64)
        counts[list(self._header_counts)] = list(self._header_counts.values())
        parts = files.select(files.name.repeat(counts))
        has_header = np.isin(parts.name, list(self._header_counts))
        parts.number[has_header] = headers.numbers
        table = headers.finish(self._report)
        row = np.where(has_header, has_header.cumsum() - 1, table.num_rows - 1)
        if files.table is None:
            return replace(parts, table=table, row=row)
        joined = files.table.take(parts.row)
        for name in table.column_names:
            if name not in joined.column_names:
                joined = joined.append_column(name, table[name].take(row))
        return replace(parts, table=joined, row=np.arange(len(row)))
