"""Which of the files that were found belong to the corpus. In doubt, the user is asked."""

import os
from contextlib import ExitStack

from wordvane.common.messages import listed
from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.files import HEAD_BYTES, Entry, Source
from wordvane.corpus.sources.kinds import KINDS, READ_AS_TABLE, SUFFIXES, TABLE_SUFFIXES, Family
from wordvane.corpus.sources.sniffing import NEVER_READ, Kind, sniff
from wordvane.errors import InputError

# Tables beside this many times their bytes in text are taken to be about it, and the other way.
_ONE_SIDED = 5


def kind_of(entry: Entry, options: Options) -> Kind:
    with ExitStack() as stack:
        return sniff(Source(entry, stack), options)


class Chooser:
    """Keeps a corpus to one family of files: text, tables or baskets."""

    def __init__(self, options: Options, report: Report) -> None:
        self._options, self._report = options, report
        self.listed: list[str] = []  # every file found so far
        self.family: Family | None = None
        if options.column or options.read_as in READ_AS_TABLE:
            self.family = "table"
        elif options.read_as:
            self.family = KINDS[options.read_as].family
        self._first: str | None = None  # the file that set the family, if nothing else did

    def choose(self, entries: list[Entry]) -> list[Entry]:
        """Look at the files of the sources, or of an archive, before any is read."""
        entries = self._without_page_parts(entries)
        self.listed += [entry.name for entry in entries]
        tables = [entry for entry in entries if entry.suffix in TABLE_SUFFIXES and entry.size]
        if self.family is None and tables and len(entries) > 1:
            others = [entry for entry in entries if entry.suffix not in TABLE_SUFFIXES]
            self.family = self._weigh(tables, others)
        return entries

    def admits(self, source: Source, kind: Kind) -> bool:
        entry, report = source.entry, self._report
        if kind in NEVER_READ:
            report.list_file(NEVER_READ[kind], entry.name, warn=entry.named or kind == "binary")
            return False
        if len(source.head) < HEAD_BYTES and not source.head.strip():
            report.list_file("Left out empty files", entry.name)
            return False
        family, label = KINDS[kind].family, KINDS[kind].label
        if family == "baskets" and not (self._options.read_as or self._options.column):
            raise InputError(
                f"{entry.name} looks like baskets, one to a line with commas between the items; "
                "pass --read-as baskets, or else --read-as table or --read-as text."
            )
        if family == "graph":
            raise InputError(
                f"{entry.name} looks like a graph's edges, one to a line; "
                "pass --read-as graph, or else --read-as table or --read-as text."
            )
        if self.family is None:
            self.family, self._first = family, entry.name
        if family == self.family:
            if kind != "text" and (family == "text" or entry.suffix not in SUFFIXES):
                report.list_file(f"Read as {label}", entry.name, warn=False)
            return True
        guessed_table = family == "table" and entry.suffix not in TABLE_SUFFIXES
        if entry.named or guessed_table or self._first:
            raise InputError(
                f"{entry.name} looks like {label}, unlike {self._first or 'the other files'}; "
                "pass --read-as text or --read-as table, or name files of one kind."
            )
        heading = (
            "Left out tables, which need --column or --read-as text"
            if family == "table"
            else "Left out files that are not tables"
        )
        report.list_file(heading, entry.name)
        return False

    def _weigh(self, tables: list[Entry], others: list[Entry]) -> Family:
        table_bytes, text_bytes, texts = sum(entry.size for entry in tables), 0, []
        described = self._options.metadata is not None or self._options.name_pattern
        for entry in others:
            kind = KINDS.get(kind_of(entry, self._options)) if entry.size else None
            if kind and kind.family == "text":
                texts.append(entry.name)
                text_bytes += entry.size
                if described or text_bytes >= _ONE_SIDED * table_bytes:
                    return "text"
        if table_bytes >= _ONE_SIDED * text_bytes:
            return "table"
        raise InputError(
            f"There are both tables ({listed([entry.name for entry in tables], 3)}) and texts "
            f"({listed(texts, 3)}); pass --column to read the tables, --metadata if one describes "
            "the texts, or name the files with a pattern such as 'folder/*.txt'."
        )

    def _without_page_parts(self, entries: list[Entry]) -> list[Entry]:
        """Browsers save the scripts and styles of page.html in a folder named page_files."""
        pages = (entry.name for entry in entries if entry.name.endswith((".html", ".htm")))
        folders = {f"{os.path.splitext(page)[0]}_files" for page in pages}
        kept = []
        for entry in entries:
            if folders and not entry.named and os.path.dirname(entry.name) in folders:
                self._report.list_file("Left out parts of saved pages", entry.name, warn=False)
            else:
                kept.append(entry)
        return kept
