"""From text to a draft: its words, and where its sentences and documents end.

Text comes in parts. A part is a file, a cell of a table or a string; nothing crosses its end.
"""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvane.common.messages import counted
from wordvane.corpus.encoding import wrapping
from wordvane.corpus.encoding.chunks import ChunkEncoder, Piece, Replacements
from wordvane.corpus.encoding.detection import detect_language
from wordvane.corpus.encoding.draft import Draft, Origins
from wordvane.corpus.encoding.hyphenation import rejoined_words
from wordvane.corpus.encoding.interner import PADDING
from wordvane.corpus.encoding.layout import SIZES, Lines, lay_out
from wordvane.corpus.encoding.segments import Encoded
from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.token_lists import KeyLists
from wordvane.errors import SettingError
from wordvane.system.mapped import Spilling, pieces
from wordvane.text import languages
from wordvane.text.tokenizer import Tokenizer, with_line_feeds

PIECE_BYTES = 1 << 20
MAX_RUN_BYTES = 1 << 20

_SPACE = re.compile(rb"[\0- ]")


def make_tokenizer(options: Options) -> Tokenizer:
    """The tokenizer that the options ask for, before stop words and phrases."""
    choice = options.tokenizer or "words"
    if choice == "words":
        return Tokenizer(keep_case=options.keep_case, language=options.language or "")
    options.refuse(("language",), "with this tokenizer, which has its own rules")
    options.refuse(("keep_case",), "with this tokenizer, which decides letter case itself")
    if isinstance(choice, Tokenizer):
        return choice
    if callable(choice):
        return Tokenizer().with_function(choice)
    module, _, name = choice.partition(":")
    if not (module and name):
        return Tokenizer(choice)
    try:
        function = getattr(import_module(module), name)
    except (ImportError, AttributeError, TypeError) as error:
        raise SettingError(f"Cannot load the tokenizer {choice}: {error}.") from error
    if not callable(function):
        raise SettingError(f"The tokenizer {choice} is not a function.")
    return Tokenizer().with_function(function)


class _FunctionEncoder(KeyLists):
    """Hands whole lines to a user's own tokenizer."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        super().__init__()
        self._tokenizer = tokenizer

    def add_piece(self, piece: Piece) -> None:
        for line in piece.data[: -len(PADDING)].tobytes().decode().split("\n")[:-1]:
            self.add(self._tokenizer.words(line) if line.strip() else [])


class Exported(NamedTuple):
    encoded: Encoded
    shapes: NDArray[np.uint8]
    part_ends: NDArray[np.int64]
    chunk_counts: Counter[str]


class Prose:
    """Takes text, with line feeds as its only line ends, and holds only a piece at a time."""

    def __init__(self, options: Options, report: Report, pool: ThreadPoolExecutor | None) -> None:
        self._options, self._report = options, report
        self._tokenizer = make_tokenizer(options)
        self._encoder: ChunkEncoder | _FunctionEncoder
        if self._tokenizer.rule == "custom":
            self._encoder = _FunctionEncoder(self._tokenizer)
        else:
            self._encoder = ChunkEncoder(self._tokenizer.split_chunks, pool)
        self._absorbed_chunks: Counter[str] = Counter()
        self._held: list[bytes] = []
        self._held_bytes = 0
        self._held_part_ends: list[int] = []
        self._in_line = self._in_long_run = False
        self._shapes = Spilling(np.uint8)
        self._part_bounds = Spilling(np.int64, 0)  # in lines

    @property
    def lines(self) -> int:
        return len(self._shapes) // 3

    def add(self, text: str) -> None:
        """Add some of a part."""
        data = text.encode(errors="replace")  # half a surrogate pair is no character
        if self._in_long_run:
            space = _SPACE.search(data)
            self._in_long_run = space is None
            data = data[space.start() :] if space else b""
        self._held.append(data)
        self._held_bytes += len(data)
        if self._held_bytes >= PIECE_BYTES:
            if data.endswith(b"\n"):
                self._flush()
            elif self._tokenizer.rule != "custom":
                self._flush_inside_line()

    def add_part(self, text: str) -> None:
        """Add a whole string, of any length and with any line ends."""
        text = with_line_feeds(text)
        if len(text) < PIECE_BYTES // 8:  # as most are; it can hold no long run
            self._held.append(data := text.encode("utf-8", "replace"))
            self._held_bytes += len(data)
        else:
            for start in range(0, len(text), PIECE_BYTES):
                self.add(text[start : start + PIECE_BYTES])
        self.end_part()

    def end_part(self) -> None:
        self._in_long_run = False
        self._held.append(b"\n")
        self._held_bytes += 1
        self._held_part_ends.append(self._held_bytes)
        if self._held_bytes >= PIECE_BYTES:
            self._flush()

    def export(self) -> Exported:
        """In place of `finish`, where another machine will `absorb` the text."""
        self._flush()
        encoded, part_ends = self._encoder.export(), self._part_bounds.view()[1:]
        return Exported(encoded, self._shapes.view(), part_ends, self._chunk_counts())

    def absorb(self, exported: Exported) -> None:
        self._flush()
        self._encoder.absorb(exported.encoded)
        for ends in pieces(exported.part_ends):
            self._part_bounds.extend(ends + self.lines)
        self._shapes.extend(exported.shapes)
        self._absorbed_chunks += exported.chunk_counts

    def finish(self, parts: Origins, *, rows: bool, lone_file: bool) -> Draft:
        """`parts` says where each part came from; `rows` whether they are rows or files.

        Each row is a document even if it is blank; so is each line or file that is not blank.
        """
        self._flush()
        unit, document = self._options.unit, self._options.document
        by_line = "line" in (unit, document)
        if document == "row" and not rows:
            raise SettingError("--document row needs a table; for text, use line or file.")
        if document is None:
            document = "row" if rows else (unit or "line") if lone_file else "file"
        elif unit and min(SIZES[unit], SIZES["row"]) > SIZES[document]:
            raise SettingError(f"A {unit} does not fit in a {document}; use a larger --document.")

        shapes, part_bounds = self._shapes.view().reshape(-1, 3), self._part_bounds.view()
        wrapped = not by_line and wrapping.find_wraps(shapes, part_bounds)
        if isinstance(self._encoder, ChunkEncoder) and self._tokenizer.rule == "words":
            self._report_chunks()
            self._encoder = self._second_pass(self._encoder, shapes, wrapped)
        words, segments = self._encoder.finish()
        lines = Lines(shapes, self._encoder.bounds.view(), part_bounds)
        layout = lay_out(lines, parts, unit or "line", document, rows=rows)
        if document == "file":
            self._report.leave_out(layout.blank_documents, document, "with no words")
        starts = pieces(layout.document_starts, overlap=1)
        if empty := sum(int((some[1:] == some[:-1]).sum()) for some in starts):
            self._report.facts.append(f"Kept {counted(empty, 'document')} with no words.")
        line = "line or hard-wrapped paragraph" if wrapped else "line"
        return Draft(
            words,
            self._encoder.ids.view(),
            layout.sentence_bounds,
            layout.document_starts,
            layout.origins,
            self._tokenizer,
            unit="row" if rows and unit == "file" else unit or line,
            document=line if document == "line" else document,
            segments=segments,
        )

    def _second_pass(
        self, encoder: ChunkEncoder, shapes: NDArray[np.uint8], wrapped: bool
    ) -> ChunkEncoder:
        """Apply the rules that need to know the whole text: its language, and its broken words."""
        undecided = self._options.language is None and self._options.tokenizer in (None, "words")
        if undecided and (language := detect_language(encoder)):
            self._tokenizer = replace(self._tokenizer, language=language)
            self._report.facts.append(
                f"The text looks {languages.NAMES[language]}, and was tokenized so; "
                "--language overrides that."
            )
        rejoined = Replacements(np.empty(0, np.int64), [])
        if wrapped and self._tokenizer.typography:
            rejoined = rejoined_words(encoder, shapes)
        if count := len(rejoined.words) // 2:
            self._report.facts.append(f"Rejoined {counted(count, 'word')} broken at a line's end.")
        if count or (self._tokenizer.language and len(encoder.ids)):
            return encoder.rewritten(self._tokenizer.apply_language, rejoined)
        if not self._tokenizer.keep_case:
            encoder.lower_capital_i()
        return encoder

    def _chunk_counts(self) -> Counter[str]:
        if isinstance(self._encoder, ChunkEncoder):
            return self._absorbed_chunks + self._encoder.chunk_counts()
        return Counter()

    def _report_chunks(self) -> None:
        counts = self._chunk_counts()
        if wordless := counts["wordless"]:
            self._report.facts.append(
                f"The tokenizer dropped {counted(wordless, 'token')} of only punctuation or "
                f"symbols ({wordless / counts['all']:.1%})."
            )
        if 2 * counts["tagged"] > counts["all"] and self._options.tokenizer is None:
            self._report.notes.append(
                "This text is tagged, as in run|VERB, and each tag became a word of its own; "
                "--tokenizer whitespace keeps a word and its tag together."
            )

    def _flush_inside_line(self) -> None:
        data = b"".join(self._held)
        cut = data.rfind(b"\n") + 1
        if len(data) - cut >= PIECE_BYTES // 2:  # a shorter line keeps its shape
            cut = max(data.rfind(space) for space in (b" ", b"\t", b"\n")) + 1
        rest = data[cut:]
        if len(rest) > MAX_RUN_BYTES:
            self._report.leave_out(
                1,
                "run",
                "of over a million bytes with no space (text without spaces needs a word "
                "segmenter as its tokenizer)",
            )
            rest, self._in_long_run = b"", True
        self._held = [data[:cut]]
        self._flush()
        self._held, self._held_bytes = [rest], len(rest)

    def _flush(self) -> None:
        piece = Piece.of(*self._held)
        self._encoder.add_piece(piece)
        part_ends = np.searchsorted(piece.line_feeds, self._held_part_ends)
        self._part_bounds.extend(self.lines + part_ends)
        shapes = np.empty((len(piece.line_feeds), 3), np.uint8)
        wrapping.measure_lines(piece.data, piece.line_feeds, shapes)
        if self._in_line and len(shapes):
            shapes[0] = wrapping.LONG_LINE
        self._shapes.extend(shapes)
        if len(piece.data) > len(PADDING):
            self._in_line = piece.data[-len(PADDING) - 1] != 10
        self._held, self._held_bytes, self._held_part_ends = [], 0, []
