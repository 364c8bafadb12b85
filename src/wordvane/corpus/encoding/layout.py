"""From lines to sentences and documents."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvane.corpus.encoding.draft import Origins, zeros
from wordvane.corpus.encoding.wrapping import FLAGS, WIDTH, WRAPPED
from wordvane.system.jit import kernel
from wordvane.system.mapped import Spilling, picked, release, slices

# What begins at a line. With each of these, the smaller ones begin too.
SIZES = {"line": 0, "paragraph": 1, "row": 2, "file": 3}
_LINE, _PARAGRAPH, _ROW, _FILE = SIZES.values()


class Lines(NamedTuple):
    shapes: NDArray[np.uint8]
    bounds: NDArray[np.int64]  # in tokens
    part_bounds: NDArray[np.int64]  # in lines


class Layout(NamedTuple):
    """Every sentence has words. A document may have none, but only a row may be blank."""

    sentence_bounds: NDArray[np.int64]
    document_starts: NDArray[np.int64]
    origins: Origins
    blank_documents: int


class _Found(NamedTuple):
    sentence_bounds: NDArray[np.int64]
    document_starts: NDArray[np.int64]
    parts: NDArray[np.int64]
    numbers: NDArray[np.int64]  # of each document's first line in its part


def lay_out(lines: Lines, parts: Origins, unit: str, document: str, *, rows: bool) -> Layout:
    """`parts` says where each part came from; `rows` whether they are rows or files."""
    sizes = min(SIZES[unit], _ROW), SIZES[document]
    sentences, starts, part, number = (Spilling(np.int64) for _ in _Found._fields)
    by_line = not rows and document != "file"
    state = (-1, 0, -1, 0, 0)
    found = _Found(*np.empty((4, min(len(lines.shapes), 1 << 16)), np.int64))
    for some in slices(len(lines.shapes), 1 << 16):
        first = max(0, state[0])
        state, many, few = _find(lines, parts.name, sizes, (some.start, some.stop), state, found)
        starts.extend(found.document_starts[:few] + len(sentences))
        sentences.extend(found.sentence_bounds[:many])
        part.extend(found.parts[:few])
        number.extend(found.numbers[: few * by_line])
        passed = slice(first, state[0] + 1)
        release(
            lines.shapes[some], lines.bounds[some], lines.part_bounds[passed], parts.name[passed]
        )
    starts.extend(np.array([len(sentences)]))
    sentences.extend(lines.bounds[-1:])

    chosen, numbers = part.view(), number.view()
    if not by_line:
        whole = document == "file"
        numbers = zeros(len(chosen), np.int64) if whole else picked(parts.number, chosen)
    row = None if parts.row is None else picked(parts.row, chosen)
    origins = replace(parts, name=picked(parts.name, chosen), number=numbers, row=row)
    return Layout(sentences.view(), starts.view(), origins, state[1] - len(chosen))


@kernel
def _find(
    lines: Lines,
    files: NDArray[np.int32],
    sizes: tuple[int, int],
    span: tuple[int, int],
    state: tuple[int, int, int, int, int],
    found: _Found,
) -> tuple[tuple[int, int, int, int, int], int, int]:
    """Note each sentence at its first word, and each document at its first line with text.

    Returns the state, and how many of each were found.
    """
    part, begun, waiting_part, waiting_number, sentence_waits = state
    sentences = documents = 0
    for line in range(span[0], span[1]):
        if line == lines.part_bounds[part + 1]:
            part += 1
            size = _ROW if part and files[part] == files[part - 1] else _FILE
        elif not lines.shapes[line - 1, WIDTH]:
            size = _PARAGRAPH
        else:
            size = -1 if lines.shapes[line - 1, FLAGS] & WRAPPED else _LINE
        sentence_waits |= size >= sizes[0]
        if size >= sizes[1]:
            begun += 1
            waiting_part, waiting_number = part, line - lines.part_bounds[part] + 1
        if waiting_part >= 0 and (lines.shapes[line, WIDTH] or sizes[1] == _ROW):
            found.document_starts[documents] = sentences
            found.parts[documents], found.numbers[documents] = waiting_part, waiting_number
            documents, waiting_part = documents + 1, -1
        if sentence_waits and lines.bounds[line + 1] > lines.bounds[line]:
            found.sentence_bounds[sentences] = lines.bounds[line]
            sentences, sentence_waits = sentences + 1, 0
    return (part, begun, waiting_part, waiting_number, sentence_waits), sentences, documents
