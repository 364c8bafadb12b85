"""The kinds of file that hold a corpus. A new one is a reader, a line here and a --read-as name."""

from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.decoding import read_plain
from wordvane.corpus.sources.files import Source
from wordvane.corpus.sources.markup.conllu import read_conllu
from wordvane.corpus.sources.markup.elements import read_html, read_xml
from wordvane.corpus.sources.markup.subtitles import TIMING, read_subtitles
from wordvane.corpus.sources.markup.tei import read_tei
from wordvane.corpus.sources.markup.wikiextractor import read_wikiextractor

Family = Literal["text", "table", "baskets", "graph"]  # the files of one corpus are of one family
READ_AS_TABLE = ("table", "graph")  # a graph's edges may be in a table of any format


class FileKind(NamedTuple):
    family: Family
    label: str
    suffixes: tuple[str, ...] = ()
    signature: str | None = None  # a pattern for a file's start, which outranks its suffix
    # For text. Tables and baskets have one reader for the whole family.
    read_text: Callable[[Source, Options, Report], Iterator[Any]] = read_plain
    has_headers: bool = False  # whether `read_text` also yields each document's metadata


# Declarations, processing instructions and comments before the root element
_PROLOG = r"(?s:\s*(?:<\?.*?\?>|<!--.*?-->))*+\s*"
_TEI = rf"{_PROLOG}<(?:!DOCTYPE |\w+:)?(?:TEI|teiCorpus)\b"
_HTML = rf"{_PROLOG}(?i:<(?:!doctype\s+)?html\b)"
_SUBTITLES = rf"WEBVTT\b|\s*\d+[ \t]*\n{TIMING}"
_CONLLU = r"\s*(?:#.*\n)*1(?:-\d+)?(?:\t[^\t\n]+){9}\n(?:1|2|2-\d+)\t"
_WIKIEXTRACTOR = r'\s*<doc id="[^\n<]*>[ \t]*\n(?!\s*<)'

KINDS = {
    "text": FileKind("text", "plain text"),
    "tei": FileKind("text", "TEI", (".tei",), _TEI, read_tei, has_headers=True),
    "html": FileKind("text", "HTML", (".html", ".htm", ".xhtml"), _HTML, read_html),
    "xml": FileKind("text", "XML", (".xml",), r"<\?xml\s", read_xml),
    "subtitles": FileKind("text", "subtitles", (".srt", ".vtt"), _SUBTITLES, read_subtitles),
    "conllu": FileKind("text", "CoNLL-U", (".conllu",), _CONLLU, read_conllu),
    "wikiextractor": FileKind(
        "text", "WikiExtractor's output", (), _WIKIEXTRACTOR, read_wikiextractor, has_headers=True
    ),
    "delimited": FileKind("table", "a table", (".csv", ".tsv", ".tab")),
    "json": FileKind("table", "a JSON table", (".json", ".jsonl", ".ndjson")),
    "parquet": FileKind("table", "a Parquet table", (".parquet",)),
    "baskets": FileKind("baskets", "baskets"),
    "graph": FileKind("graph", "a graph's edges"),  # only as a guess, for the user to confirm
}
SUFFIXES = {suffix: name for name, kind in KINDS.items() for suffix in kind.suffixes}
TABLE_SUFFIXES = {suffix for suffix, name in SUFFIXES.items() if KINDS[name].family == "table"}
