"""Edge lists as text, which unlike other tables may have comments, spaces and no header."""

import re
from collections.abc import Collection, Iterator
from itertools import chain

from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.decoding import decode
from wordvane.corpus.sources.files import Source
from wordvane.corpus.sources.tables.columns import folded
from wordvane.corpus.sources.tables.delimited import Delimited, whole_lines
from wordvane.corpus.sources.tables.header import find_header
from wordvane.errors import InputError

_COMMENT = re.compile(r"^[#%]+( .*)?$", re.MULTILINE)  # as SNAP's and KONECT's; #tag is a node
_ATTRIBUTES = re.compile(r" \{(?:.*'weight': ([^,}]+))?.*\}$", re.MULTILINE)  # as NetworkX's
_PADDING = re.compile(r"^ +| +$| +(?=[ \t])|(?<=\t) +", re.MULTILINE)
_NUMBERS = re.compile(r'[-+.\s"]*\d[-+.,\deE\s"]*')
_CHARACTERS_JUDGED = 1 << 14


def read_edge_list(
    source: Source, options: Options, report: Report, known: Collection[str]
) -> Delimited:
    """`known` are names that only a header would have."""
    lines = whole_lines(decode(source, options, report), source.name)
    pieces: Iterator[str] = map(_without_comments, lines)
    head = next(pieces, "")
    if head.startswith("%%MatrixMarket"):
        raise InputError(
            f"{source.name} is a matrix; read it with Corpus.from_graph(scipy.io.mmread(path))."
        )
    pieces = chain([head], pieces)
    if _is_spaced(head.lstrip()[:_CHARACTERS_JUDGED]):
        pieces, head = map(_tabbed, pieces), _tabbed(head)
    named = [name for name in options.edge_column_names() if not name.isdigit()]
    has_header = bool(named) or _has_header(head, set(map(folded, known)))
    no_header = options.no_header or not has_header
    return Delimited(source.name, pieces, [*named, *known], no_header, report)


def _without_comments(text: str) -> str:
    """Their lines stay, so that the others keep their numbers."""
    text = _COMMENT.sub("", text) if "#" in text or "%" in text else text
    return _ATTRIBUTES.sub(lambda found: f" {found[1] or 1}", text) if " {" in text else text


def _is_spaced(text: str) -> bool:
    """Whether spaces separate the cells of most lines. Between numbers, they may mix with tabs."""
    lines = list(filter(None, map(str.strip, text.split("\n"))))
    spaced = [line for line in lines if " " in line and not re.search("[,;]", line)]
    spaced = [line for line in spaced if _NUMBERS.fullmatch(line) or not re.search("[\t|]", line)]
    return 2 * len(spaced) > len(lines)


def _tabbed(text: str) -> str:
    if text.startswith(" ") or any(pair in text for pair in ("  ", " \n", "\n ", " \t", "\t ")):
        text = _PADDING.sub("", text)
    return text.replace(" ", "\t")


def _has_header(text: str, known: set[str]) -> bool:
    """Whether the first row has two known names, or a word above a column of numbers."""
    separator, names, _, stop = find_header(text, known)
    if len(known.intersection(map(folded, names))) >= 2:
        return True
    rows = [line.split(separator) for line in text[stop : stop + _CHARACTERS_JUDGED].split("\n")]
    columns = zip(*(row for row in rows[:-1] if len(row) == len(names) and any(row)), strict=True)
    numeric = [all(map(_NUMBERS.fullmatch, cells)) for cells in columns]
    return any(numeric) and not any(map(_NUMBERS.fullmatch, names))
