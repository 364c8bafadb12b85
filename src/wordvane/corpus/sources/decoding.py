"""From a source's bytes to text whose only line end is a line feed."""

import codecs
import re
from collections.abc import Iterator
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

    def __init__(self, places: list[Place], encoding: str | None) -> None:
        self.places = places
        super().__init__(
            f"Bytes that are not {encoding or 'UTF-8'} are in {counted(len(places), 'file')} "
            f"({listed(places, 1000)}); name the encoding with --encoding (such as cp1252 or "
            "utf-16), or pass --encoding-errors replace."
        )

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return InputError, (str(self),)


def decode(source: Source, options: Options, report: Report) -> Iterator[str]:
    """Give pieces of text. Each ends with a line feed, unless its line is very long or the last."""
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
            raise BadBytesError([Place(source.name, lines + 1)], options.encoding) from None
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
    report.list_file("Left out Project Gutenberg's header and licence", name)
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
