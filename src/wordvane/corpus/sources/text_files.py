"""Plain text files, and the table that may describe them."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from wordvane.corpus.encoding.draft import Draft, Origins
from wordvane.corpus.options import FOR_TABLES, Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.files import Source
from wordvane.corpus.sources.prose import Prose


class TextFiles:
    """Reads one file after another into a draft. Each is added only if it is admitted first."""

    def __init__(
        self, options: Options, report: Report, pool: ThreadPoolExecutor | None, listed: list[str]
    ) -> None:
        options.refuse(FOR_TABLES, "on plain text (for a table, pass --read-as table)")
        self._prose = Prose(options, report, pool)
        self.options, self.add_file, self.absorb = options, self._prose.add_file, self._prose.absorb
        self._names: list[str] = []
        self._lone = True
        self._metadata = None
        if options.metadata is None:
            options.refuse(("where",), "on plain text without --metadata")
        else:
            from wordvane.corpus.sources.tables.metadata import Metadata

            self._metadata = Metadata(options, report, listed)

    def admits(self, source: Source) -> bool:
        admitted = not self._metadata or self._metadata.admits(source.name)
        self._lone = self._lone and admitted and source.entry.named and not self._names
        if admitted:
            self._names.append(source.name)
        return admitted

    def finish(self) -> Draft:
        count = len(self._names)
        table, row = self._metadata.finish() if self._metadata else (None, None)
        parts = Origins(
            self._names, np.arange(count, dtype=np.int32), np.zeros(count, np.int64), table, row
        )
        return self._prose.finish(parts, rows=False, lone_file=self._lone)
