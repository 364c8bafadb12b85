"""HTML and XML, parsed as a stream of events so that no tree is built."""

import html
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from html.entities import html5
from typing import Any, ClassVar

from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.decoding import decode, regrouped, without_licence
from wordvane.corpus.sources.files import Source
from wordvane.errors import InputError

# What a tag puts between the text before it and after it, from the weakest to the strongest.
INLINE, SPACE, LINE, PARAGRAPH = range(4)
_GAPS = ("", " ", "\n", "\n\n")

_WHITESPACE = " \t\n"
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*?encoding=["']([\w.-]+)""")
_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)([^\W\d][\w.:-]{0,60});")
_BLOCK_TAG = re.compile(r"<(?:p|div|tr|li|br)\b[^<>]*>", re.IGNORECASE)
_PAGE_END = re.compile(r"</html\s*>", re.IGNORECASE)
# libxml2's HTML parser keeps all that it is fed, so a new one takes over after this much.
_CHARACTERS_PER_PARSER = 1 << 22


def tags(names: str, gap: int) -> dict[str, int]:
    return dict.fromkeys(names.split(), gap)


class TextTarget:
    """An lxml parser target that gathers text, a paragraph to a line, with blank lines between."""

    gaps: ClassVar[dict[str, int]] = {}
    skipped: ClassVar[frozenset[str]] = frozenset()

    def __init__(self) -> None:
        self.output: list[Any] = []
        self.skipping = 0  # the depth inside an element whose text is left out
        self.elements = 0
        self._gap: int | None = None  # due before the next text; None before the first

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = tag.rpartition("}")[2]
        self.elements += 1
        if self.skipping or self.skips(name):
            self.skipping += 1
        else:
            self.separate(self.gap(name))

    def end(self, tag: str) -> None:
        if self.skipping:
            self.skipping -= 1
        else:
            self.separate(self.gap(tag.rpartition("}")[2]))

    def data(self, text: str) -> None:
        if self.skipping:
            return
        if text[:1] in _WHITESPACE:
            self.separate(SPACE)
        if words := text.strip(_WHITESPACE):
            self.output.append(_GAPS[self._gap or INLINE] + words.replace("\n", " "))
            self._gap = SPACE if text[-1] in _WHITESPACE else INLINE

    def close(self) -> None:
        """lxml requires this."""

    def skips(self, name: str) -> bool:
        return name in self.skipped

    def gap(self, name: str) -> int:
        return self.gaps.get(name, INLINE)

    def separate(self, gap: int) -> None:
        if self._gap is not None:
            self._gap = max(self._gap, gap)

    def take(self) -> list[Any]:
        """What was gathered since the last call."""
        output, self.output = self.output, []
        return output


class _HtmlText(TextTarget):
    # Not "head": libxml2 leaves HTML5's elements inside it if the page omits <body>.
    skipped = frozenset(["title", "script", "style", "template", "noscript", "iframe", "svg", "rt"])
    gaps: ClassVar = {
        **tags("td th img button label select input textarea", SPACE),
        **tags("br li dt dd tr option", LINE),
        **tags(
            "html body main article section aside nav header footer div p pre blockquote center "
            "h1 h2 h3 h4 h5 h6 hr ul ol dl table caption figure figcaption form fieldset legend "
            "address details summary",
            PARAGRAPH,
        ),
    }


class _XmlText(TextTarget):
    """With no schema known, an element is a paragraph unless it stands amid its parent's text."""

    gaps: ClassVar = {
        **tags("a b i u em strong span sub sup hi italic bold sc emphasis", INLINE),
        **tags("w word token", SPACE),
        **tags("p para", PARAGRAPH),
    }

    def __init__(self) -> None:
        super().__init__()
        self._has_text = [False]  # for each open element

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        super().start(tag, attributes)
        self._has_text.append(False)

    def end(self, tag: str) -> None:
        self._has_text.pop()
        super().end(tag)

    def data(self, text: str) -> None:
        self._has_text[-1] |= not text.isspace()
        super().data(text)

    def gap(self, name: str) -> int:
        return self.gaps.get(name, SPACE if self._has_text[-1] else PARAGRAPH)


def read_html(source: Source, options: Options, report: Report) -> Iterator[str]:
    pieces = _parse_html(decode(source, options, report))
    return pieces if options.keep_gutenberg else without_licence(pieces, source.name, report)


def read_xml(source: Source, options: Options, report: Report) -> Iterator[str]:
    return map("".join, parse_xml(source, options, report, _XmlText()))


def parse_xml(
    source: Source, options: Options, report: Report, target: TextTarget
) -> Iterator[list[Any]]:
    """Yield what `target` gathers from each piece. No DTD or entity is fetched or expanded."""
    from lxml import etree

    declared = _DECLARED_ENCODING.match(source.head)
    # A declaration that reads as ASCII is not in UTF-16, whatever it says.
    if declared and not options.encoding and not declared[1].lower().startswith(b"utf"):
        options = replace(options, encoding=declared[1].decode())
    parser = etree.XMLParser(target=target, resolve_entities=False, no_network=True, load_dtd=False)
    try:
        for piece in _without_entities(decode(source, options, report), report):
            parser.feed(piece)
            yield target.take()
        parser.close()
    except etree.XMLSyntaxError as error:
        raise InputError(
            f"{source.name} is not well-formed XML ({error.msg}); mend it, or pass --read-as html, "
            "which forgives mistakes."
        ) from None
    yield target.take()


def _without_entities(pieces: Iterator[str], report: Report) -> Iterator[str]:
    """Spell out the standard named characters, such as &eacute;, and remove other entities."""

    def character(entity: re.Match[str]) -> str:
        known = html5.get(f"{entity[1]};", "")
        report.leave_out(not known, "XML entity reference", "that only a DTD defines")
        return html.escape(known)

    rest = ""
    for piece in pieces:
        text = rest + piece
        cut = text.rfind("&", -64)  # a reference there may go on in the next piece
        text, rest = (text, "") if cut < 0 else (text[:cut], text[cut:])
        yield _ENTITY.sub(character, text)
    yield _ENTITY.sub(character, rest)


def _parse_html(pieces: Iterator[str]) -> Iterator[str]:
    from lxml import etree

    target, fed = _HtmlText(), 0
    parser = etree.HTMLParser(target=target, no_network=True, huge_tree=True)
    parser.feed("")  # an empty page is no error
    # Before version 2.14, libxml2 loses the text after </html>, and after a tag fed in two halves.
    for piece in regrouped(pieces, ">"):
        piece = _PAGE_END.sub("<p>", piece)
        fed += len(piece)
        if fed > _CHARACTERS_PER_PARSER and (tag := _BLOCK_TAG.search(piece)):
            parser.feed(piece[: tag.start()])
            elements = target.elements
            parser.feed(tag[0])
            piece = piece[tag.end() :]
            if target.elements > elements and not target.skipping:  # not in a comment or script
                parser.close()
                parser.feed("<html><body>")
                fed = 0
        parser.feed(piece)
        yield "".join(target.take())
    parser.close()
    yield "".join(target.take())
