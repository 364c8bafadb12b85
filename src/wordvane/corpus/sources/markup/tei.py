"""TEI: the text of the body, with the header's author, title and date."""

import re
from collections.abc import Iterator, Mapping
from typing import ClassVar
from xml.etree.ElementTree import Element, TreeBuilder

from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.files import Source
from wordvane.corpus.sources.markup.elements import (
    LINE,
    PARAGRAPH,
    SPACE,
    TextTarget,
    parse_xml,
    tags,
)
from wordvane.errors import InputError

# From the date of the work to that of the edition that was transcribed.
_DATES = (
    "profileDesc/creation//date",
    "fileDesc/sourceDesc//origDate",
    "fileDesc/sourceDesc//*[@type='firstEdition']//date",
    "fileDesc/sourceDesc//date",
)
_SOURCES = ("bibl", "biblStruct", "biblFull", "msDesc")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_YEAR = re.compile(r"(?<!\d)\d{3,4}(?!\d)")


class _TeiText(TextTarget):
    """Of an editor's alternatives, the corrected, regularised or expanded one is read."""

    skipped = frozenset(["note", "fw", "del", "figDesc", "desc", "rdg", "front", "back"])
    gaps: ClassVar = {
        **tags("lb pb cb w cell gap space", SPACE),
        **tags("l s item row speaker", LINE),
        **tags(
            "body div p ab head lg sp u stage list table figure opener closer dateline salute "
            "signed byline epigraph argument trailer",
            PARAGRAPH,
        ),
    }

    def __init__(self) -> None:
        super().__init__()
        self.documents = 0
        self.trimmed = False
        self._path = [""]  # the names of the open elements
        self._header: TreeBuilder | None = None
        self._metadata = _describe(Element("teiHeader"))
        self._inside_word = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = tag.rpartition("}")[2]
        if name == "teiHeader":
            self._header = TreeBuilder()
        if self._header:
            self._header.start(name, dict(attributes))
        elif name == "text" and "text" not in self._path:
            self.output.append(self._metadata)
            self.documents += 1
            self._gap = None
        self._inside_word |= attributes.get("break") == "no" and not self.skipping
        super().start(name, attributes)
        self._path.append(name)

    def end(self, tag: str) -> None:
        name = self._path.pop()
        super().end(name)
        if self._header:
            element = self._header.end(name)
            if name == "teiHeader":
                self._metadata, self._header = _describe(element), None

    def data(self, text: str) -> None:
        if self._header:
            self._header.data(text)
        elif "text" in self._path and self._path[-1] != "choice":
            if self._inside_word and not self.skipping and not text.isspace():
                text, self._gap, self._inside_word = text.lstrip(), None, False
            self.trimmed |= self.skipping > 0
            super().data(text)

    def skips(self, name: str) -> bool:
        replaced = self._path[-1] == "choice" and name in ("sic", "orig", "abbr")
        return replaced or name in self.skipped


def read_tei(source: Source, options: Options, report: Report) -> Iterator[str | dict[str, str]]:
    target = _TeiText()
    for output in parse_xml(source, options, report, target):
        yield from output
    if target.trimmed:
        heading = "Left out TEI's notes, variants, and front and back matter"
        report.list_file(heading, source.name, warn=False)
    if not target.documents:
        raise InputError(f"{source.name} has no TEI <text> element; pass --read-as xml.")


def _describe(header: Element) -> dict[str, str]:
    """`date` is a day if the header gives one in ISO's form, and otherwise the year."""
    paths = list(_DATES)
    if not any(header.findall(f"fileDesc/sourceDesc//{name}") for name in _SOURCES):
        paths.append("fileDesc/publicationStmt//date")  # the file is itself the first edition
    dates = (_written_date(date) for path in paths for date in header.findall(path))
    date = next(filter(_YEAR.search, dates), "")
    year = "".join(_YEAR.findall(date)[:1])
    titles = header.findall("fileDesc/titleStmt/title")
    return {
        "author": "; ".join(map(_words, header.findall("fileDesc/titleStmt/author"))),
        "title": _words(titles[0]) if titles else "",
        "date": date[:10] if _ISO_DATE.match(date) else year,
        "year": year,
    }


def _written_date(date: Element) -> str:
    return date.get("when") or _words(date) or date.get("from") or date.get("notBefore") or ""


def _words(element: Element) -> str:
    for identifier in element.iter("idno"):
        identifier.text = None
    return " ".join(" ".join(element.itertext()).split())
