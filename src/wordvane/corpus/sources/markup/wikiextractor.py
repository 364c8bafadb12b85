"""WikiExtractor's output: articles between <doc> and </doc> lines, which is not well-formed XML."""

import html
import re
from collections.abc import Iterator

from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.decoding import decode, regrouped
from wordvane.corpus.sources.files import Source

_TAG_LINE = re.compile(r"^(?:<doc( .*|)>|</doc>)[ \t]*(?:\n|\Z)", re.MULTILINE)
_ATTRIBUTE = re.compile(r' (\w+)="(.*?)"(?= \w+="|\s*$)')  # a title's own quotes are not escaped


def read_wikiextractor(
    source: Source, options: Options, report: Report
) -> Iterator[str | dict[str, str]]:
    begun = False
    for text in regrouped(decode(source, options, report), "\n"):
        # Stretches of text alternate with a <doc>'s attributes, or with None for a </doc>.
        for index, item in enumerate(_TAG_LINE.split(text)):
            if index % 2 == 0 and (begun or item.strip()):
                if not begun:
                    yield {}
                yield html.unescape(item)
                begun = True
            elif index % 2 and item is not None:
                yield {name.lower(): html.unescape(cell) for name, cell in _ATTRIBUTE.findall(item)}
                begun = True
