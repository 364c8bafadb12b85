"""From a source's bytes to text whose only line end is a line feed."""

import codecs
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

import numpy as np

from wordvane.common.messages import counted, listed
from wordvane.corpus.options import Options
from wordvane.corpus.report import Place, Report
from wordvane.corpus.sources.files import Source
from wordvane.errors import InputError
from wordvane.text.tokenizer import with_line_feeds

READ_BYTES = 1 << 20

_BAD = "\ufffd"  # what a decoder leaves of bad bytes

# A long title may push a marker's closing stars to the next line.
_MARKER = re.compile(
    r"^[ \t]*\*{3} ?(START|END) OF (?:THE|THIS) PROJECT GUTENBERG(?:[^*\n]*\n[^*\n]*\*{3})?.*",
    re.IGNORECASE | re.MULTILINE,
)


class BadBytesError(InputError):
    """Carries its places, so that a folder's errors can be told together."""

    def __init__(
        self, places: list[Place], encoding: str | None, has_mark: Mapping[str, bool]
    ) -> None:
        """`has_mark` says for each file that was opened whether it begins with UTF-16's mark."""
        self.places = places
        marked = [name for name in has_mark if has_mark[name]]
        others = [name for name in has_mark if not has_mark[name]]
        if marked and others:
            message = (
                f"Some files have UTF-16's mark ({listed(marked, 1000)}) and some do not "
                f"({listed(others)}); save them all as UTF-8."
            )
        elif marked and not _is_wide(encoding):
            message = f"UTF-16's mark begins {listed(marked)}; pass --encoding utf-16."
        else:
            message = (
                f"Bytes that are not {encoding or 'UTF-8'} are in {counted(len(places), 'file')} "
                f"({listed(places, 1000)}); name the encoding with --encoding (such as cp1252), "
                "or pass --encoding-errors replace."
            )
        super().__init__(message)

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return InputError, (str(self),)


def decode(source: Source, options: Options, report: Report) -> Iterator[str]:
    """Give pieces of text. Each ends with a line feed, unless its line is very long or the last."""
    has_mark = {source.name: source.has_utf16_mark}
    if source.has_utf16_mark and not _is_wide(options.encoding):  # which would give single letters
        raise BadBytesError([Place(source.name, 1)], options.encoding, has_mark)
    lenient = options.encoding_errors in ("replace", "ignore")
    decoder = codecs.getincrementaldecoder(options.encoding or "utf-8")(
        "replace" if lenient else "strict"
    )
    lines, rest, first, told = 0, "", True, False
    for data in chain([source.head], iter(lambda: source.read(READ_BYTES), b""), [b""]):
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                before = error.object[: error.start].decode(error.encoding, "ignore")
                lines += with_line_feeds(rest + before).count("\n")
            place = Place(source.name, lines + 1)
            raise BadBytesError([place], options.encoding, has_mark) from None
        text = rest + (text.removeprefix("\ufeff") if first else text)
        first = False
        if lenient and (at := text.find(_BAD)) >= 0:
            dropping = options.encoding_errors == "ignore"
            if not told:
                heading = f"{'Dropped' if dropping else 'Replaced'} bad bytes, from here on"
                line = lines + with_line_feeds(text[:at]).count("\n") + 1
                report.list_file(heading, Place(source.name, line))
            text, told = text.replace(_BAD, "") if dropping else text, True
        # A carriage return may be half of a line end.
        held = "\r" if data and text.endswith("\r") else ""
        text = with_line_feeds(text.removesuffix(held))
        cut = (text.rfind("\n") + 1 if data else 0) or len(text)
        text, rest = text[:cut], text[cut:] + held
        if text:
            lines += count_lines(text)
            yield text


def _is_wide(encoding: str | None) -> bool:
    return codecs.lookup(encoding or "utf-8").name.startswith(("utf-16", "utf-32"))


def read_plain(source: Source, options: Options, report: Report) -> Iterator[str]:
    """A plain text file, or the stretch that it was narrowed to."""
    pieces = decode(source, options, report)
    if source.start or options.keep_gutenberg:
        return pieces
    return without_licence(pieces, source.name, report)


def regrouped(pieces: Iterable[str], ending: str) -> Iterator[str]:
    """The same text in pieces that each, but for the last, finish with `ending`.

    >>> list(regrouped(["a\\nb", "c", "\\nd"], "\\n"))
    ['a\\n', 'bc\\n', 'd']
    """
    held: list[str] = []
    for piece in pieces:
        whole, found, rest = piece.rpartition(ending)
        if found:
            yield "".join([*held, whole, found])
            held = []
        held.append(rest)
    yield "".join(held)


def count_lines(text: str) -> int:
    if len(text) < 1 << 14 or not text.isascii():
        return text.count("\n")
    return int(np.count_nonzero(np.frombuffer(text.encode(), np.uint8) == 10))  # far faster


def without_licence(pieces: Iterator[str], name: str, report: Report) -> Iterator[str]:
    """Blank the lines outside Project Gutenberg's markers, so that the others keep their numbers.

    >>> book = "Licence\\n*** START OF THE PROJECT GUTENBERG EBOOK EMMA ***\\nEmma\\n"
    >>> list(without_licence(iter([book]), "emma.txt", Report()))
    ['\\n\\nEmma\\n']
    """
    text = next(pieces, "")
    marker = _MARKER.search(text) if "***" in text else None
    if marker is None:
        yield text
        yield from pieces
        return
    heading = "Left out Project Gutenberg's header and licence (--keep-gutenberg keeps them)"
    report.list_file(heading, name)
    inside = marker[1].upper() == "END"
    for piece in chain([text], pieces):
        kept, start = [], 0
        for marker in _MARKER.finditer(piece):
            if inside:
                kept.append(piece[start : marker.start()])
                start = marker.start()
            kept.append("\n" * piece.count("\n", start, marker.end()))
            inside, start = marker[1].upper() == "START", marker.end()
        kept.append(piece[start:] if inside else "\n" * piece.count("\n", start))
        yield "".join(kept)
