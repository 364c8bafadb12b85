"""SubRip (.srt) and WebVTT (.vtt): each cue's words are a line, at the place of its timing."""

import html
import re
from collections.abc import Iterator

from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.decoding import decode, regrouped
from wordvane.corpus.sources.files import Source

TIMING = r"[ \t]*\d[\d:]*:\d\d(?:[,.]\d+)? *-->"

# Before a timing: a number, or any identifier that begins a block.
_IDENTIFIER = re.compile(rf"(?:^[ \t]*\d+[ \t]*|(?:\A|(?<=\n\n)).+)(?=\n{TIMING})", re.MULTILINE)
_BLOCK = re.compile(rf"^({TIMING})?.*\S.*((?:\n(?!{TIMING}).*\S.*)*)", re.MULTILINE)
_NO_CUE = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)\b")
_FORMATTING = re.compile(r"</?[A-Za-z][^<>]*>|<\d[\d:.]*>|\{\\[^{}]*\}")


def read_subtitles(source: Source, options: Options, report: Report) -> Iterator[str]:
    for text in regrouped(decode(source, options, report), "\n\n"):
        yield _BLOCK.sub(_spoken, _IDENTIFIER.sub("", text))


def _spoken(block: re.Match[str]) -> str:
    """A block's words on its first line. Text that has lost its timing is kept."""
    text = block[2] if block[1] else "" if _NO_CUE.match(block[0]) else block[0]
    words = html.unescape(_FORMATTING.sub("", text)).split()
    return " ".join(words) + "\n" * block[0].count("\n")
