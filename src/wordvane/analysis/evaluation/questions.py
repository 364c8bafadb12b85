"""Reading test sets: analogies in sections, or word pairs with a rating."""

import csv
import os
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from wordvane.analysis.evaluation import standard_sets
from wordvane.common.messages import shown
from wordvane.errors import InputError
from wordvane.system.files import PathLike
from wordvane.vectors.formats.streams import Source, reading

_SEPARATORS = ("\t", ";", ",", "|", " ")
COMMENT = re.compile(r'\s*"?#(\s|#|$)|\s*$')
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,2})?", re.I)
_MISSING = re.compile(r"|-|\?|nan?|null|none|-?inf|#?n/a|#.*[!?]", re.I)
_WORD_NAME = re.compile(r"(word|w|term|item|key|concept|token)[ _]?[1-4a-d]|[a-d]", re.I)
_RATING_NAME = re.compile(r"sim|score|mean|rating|human|gold|related", re.I)
_BESIDE_RATINGS = re.compile(r"(?<![a-z])(sd|std)|dev|assoc", re.I)  # as in SimLex-999.txt


class Analogies(NamedTuple):
    """Questions `a : b :: c : d`, and the section of each."""

    name: str
    words: list[tuple[str, ...]]
    sections: list[str]


class Pairs(NamedTuple):
    """Pairs of words, and how alike people found each."""

    name: str
    words: list[tuple[str, ...]]
    ratings: list[float]


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_questions(test: PathLike) -> Analogies | Pairs:
    """Read a file, or the standard set of that name if there is no such file."""
    name = None
    if isinstance(test, str) and not os.path.isfile(os.path.expanduser(test)):
        if not (name := standard_sets.standard_name(test)):
            names = ", ".join(standard_sets.SETS)
            raise InputError(f"{test} is neither a file nor one of the standard sets ({names}).")
        test = standard_sets.fetch(name)
    with reading(test) as source:
        rows = _split(source, source.lines())
    name = name or Path(test).name
    body = [row.cells for row in rows[:1000] if len(row.cells) > 2]
    if not body:
        raise source.error("holds neither analogies (four words) nor two words and a rating a line")
    rated = _under_header(rows) is rows and 2 * sum(
        any(map(NUMBER.fullmatch, cells)) for cells in body
    ) >= len(body)
    fours = 2 * sum(len(cells) == 4 for cells in body) > len(body)
    if not rated or (fours and any(map(_section, rows))):
        return Analogies(name, *_analogies(source, rows))
    return Pairs(name, *_pairs(source, [row for row in rows if not _section(row)]))


def _split(source: Source, lines: list[str]) -> list[_Row]:
    """The cells of each line that is neither empty nor a comment, without empty columns."""
    kept = [(number, line) for number, line in enumerate(lines, 1) if not COMMENT.match(line)]
    sample = [line for _, line in kept[:200]]
    votes = {s: sum(len(_cells(line, s) or ()) > 2 for line in sample) for s in _SEPARATORS}
    separator = next(s for s in _SEPARATORS if 2 * votes[s] >= max(votes.values()))
    rows = []
    for number, line in kept:
        if (cells := _cells(line, separator)) is None:
            raise source.error("a quotation mark is not closed", f"line {number:,}")
        if cells:
            rows.append(_Row(number, cells))
    if all(all(row.cells) for row in rows):
        return rows
    used = {i for row in rows for i, cell in enumerate(row.cells) if cell}
    return [_Row(line, [cell for i, cell in enumerate(cells) if i in used]) for line, cells in rows]


def _cells(line: str, separator: str) -> list[str] | None:
    """A line's cells, with no empty ones at the end; None if its quotation marks are at fault."""
    if separator == " " and '"' not in line:
        return line.split()
    line = " ".join(line.split()) if separator == " " else line.rstrip()
    try:
        (found,) = csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True)
    except csv.Error:
        return None
    found = [cell.strip() for cell in found]
    while found and not found[-1]:
        found.pop()
    return found


def _section(row: _Row) -> str | None:
    if not row.cells[0].startswith(":") or (len(row.cells) > 2 and row.cells[0] != ":"):
        return None  # a question may begin with a key such as :-)
    return " ".join(row.cells)[1:].strip() or "unnamed"


def _analogies(source: Source, rows: list[_Row]) -> tuple[list[tuple[str, ...]], list[str]]:
    words: list[tuple[str, ...]] = []
    sections, section = [], ""
    sectioned = any(map(_section, rows))
    for row in rows if sectioned else _under_header(rows):
        preamble = not words and not section
        if name := _section(row):
            section = name
        elif len(row.cells) == 4 and all(row.cells):
            if sectioned and not section:
                raise source.error(
                    "four words stand above the first section; start the line with '# ' if it "
                    "is a title, or put a line such as ': mine' above it",
                    f"line {row.line:,}",
                )
            words.append(tuple(row.cells))
            sections.append(section)
        elif not preamble or (len(row.cells) == 3 and not sectioned):
            raise source.error(
                f"an analogy needs four words, and a pair a rating, but here is {shown(row.cells)}",
                f"line {row.line:,}",
            )
    if not words:
        raise source.error("holds no line of four words, nor of two words and a rating")
    return words, sections


def _under_header(rows: list[_Row]) -> list[_Row]:
    """The four columns that a header names, such as a to d, in that order; else the same rows."""
    for start, header in enumerate(rows[:20], 1):
        named = {c[-1].lower(): i for i, c in enumerate(header.cells) if _WORD_NAME.fullmatch(c)}
        if "".join(sorted(named)) in ("abcd", "1234"):
            order = [named[mark] for mark in sorted(named)]
            return [
                _Row(n, ["".join(cells[i : i + 1]) for i in order]) for n, cells in rows[start:]
            ]
    return rows


def _pairs(source: Source, rows: list[_Row]) -> tuple[list[tuple[str, ...]], list[float]]:
    width = Counter(len(row.cells) for row in rows if len(row.cells) > 2).most_common(1)[0][0]
    full = [row.cells for row in rows if len(row.cells) == width]
    votes = [sum(bool(NUMBER.fullmatch(cells[i])) for cells in full) for i in range(width)]
    if not (numeric := [i for i in range(width) if 2 * votes[i] >= len(full)]):
        raise source.error("has no column of ratings")
    surest = votes.index(max(votes))

    def is_data(cells: list[str]) -> bool:
        # A header may hold numbers too, such as those of the people who rated.
        names = any(map(_WORD_NAME.fullmatch, cells)) and any(map(_RATING_NAME.search, cells))
        if len(cells) < width or (names and width > 3):
            return False
        cell = cells[surest]  # a mistyped rating must not pass for a header
        mistyped = re.search(r"\d", cell) and not (names or _RATING_NAME.search(cell))
        return bool(mistyped or _MISSING.fullmatch(cell))

    start = next((i for i, row in enumerate(rows) if is_data(row.cells)), 0)
    above = rows[start - 1].cells if start else []  # a header, a title or a row without its rating
    header = above if len(above) == width else []
    start -= len(above) == width - 1
    first, second, rating = _columns(source, width, numeric, header)
    words: list[tuple[str, ...]] = []
    ratings: list[str] = []
    for row in rows[start:]:
        cells = row.cells + [""] * width
        if not (cells[first] and cells[second] and NUMBER.fullmatch(cells[rating])) or (
            len(row.cells) > width == 3
        ):
            raise source.error(
                f"expected two words and a rating, but found {shown(row.cells)}",
                f"line {row.line:,}",
            )
        words.append((cells[first], cells[second]))
        ratings.append(cells[rating])
    if {",", "."} <= set("".join(ratings)):
        raise source.error("has ratings with commas and ratings with points; use only points")
    return words, [float(rating.replace(",", ".")) for rating in ratings]


def _columns(
    source: Source, width: int, numeric: list[int], header: list[str]
) -> tuple[int, int, int]:
    """Which columns hold the two words and the rating."""
    words = [i for i, name in enumerate(header) if _WORD_NAME.fullmatch(name)]
    named = [i for i in numeric if header and _RATING_NAME.search(header[i])]
    named = [i for i in named if not _BESIDE_RATINGS.search(header[i])] or named
    if len(words) != 2 and width == 3:
        words = [i for i in range(3) if i != (named or numeric)[-1]]
    elif len(words) != 2:
        words = [i for i in range(width) if i not in numeric][:2]
    ratings = [i for i in numeric if i not in words]
    if len(ratings) > 1 and len(words) == 2:  # row numbers come before the words
        ratings = [i for i in named if i in ratings] or [i for i in ratings if i > words[1]]
    if len(words) != 2 or len(ratings) != 1:
        raise source.error(
            "has several columns that could be the words or the rating; head them word1, word2 "
            "and score, or, if these are analogies, put a line such as ': mine' above them"
        )
    return words[0], words[1], ratings[0]
