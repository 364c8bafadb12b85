"""CoNLL-U: each sentence's word forms are a line, at the place where its block begins."""

import re
from collections.abc import Iterator

from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.decoding import decode, regrouped
from wordvane.corpus.sources.files import Source
from wordvane.errors import InputError

_SENTENCE = re.compile(r"^(?:.*\S.*\n?)+", re.MULTILINE)
# Multiword tokens (1-2) and empty nodes (1.1) repeat words that have lines of their own.
_FORM = re.compile(r"^\d+\t([^\t\n]*)", re.MULTILINE)
_FOREIGN_LINE = re.compile(r"^(?!#|\d+(?:[-.]\d+)?\t).*\S", re.MULTILINE)


def read_conllu(source: Source, options: Options, report: Report) -> Iterator[str]:
    lines = 0
    for text in regrouped(decode(source, options, report), "\n\n"):
        if foreign := _FOREIGN_LINE.search(text):
            line = lines + text.count("\n", 0, foreign.start()) + 1
            raise InputError(
                f"{source.name} line {line:,} is not CoNLL-U, whose lines begin with a word's "
                "number and a tab; mend it, or pass --read-as text."
            )
        lines += text.count("\n")
        yield _SENTENCE.sub(_forms, text)


def _forms(sentence: re.Match[str]) -> str:
    return " ".join(_FORM.findall(sentence[0])) + "\n" * sentence[0].count("\n")
