"""Telling a line that was broken to fit a page from a line that its writer ended.

Text is hard-wrapped when the lines that stop in mid-sentence are nearly all full, so that the
next word would not have fitted, and it also looks like prose: sentences end inside lines, or
paragraphs end with a short line. Lines of tokens that merely have equal lengths show neither.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from wordvane.system import mapped
from wordvane.system.jit import inlined, kernel
from wordvane.system.mapped import pieces, release, slices

# A line's shape is three bytes: its width in characters, its first word's width, and these flags.
WIDTH, FIRST_WORD, FLAGS = 0, 1, 2
_CLOSED, _INNER_STOP, _INDENTED, WRAPPED = 1, 2, 4, 8
HYPHEN, SOFT_HYPHEN, LETTER_FIRST = 16, 32, 64  # a soft hyphen has both of its flags
_LONG = 255
LONG_LINE = (_LONG, _LONG, 0)  # the shape of one that is too long to measure

_NARROWEST, _WIDEST = 25, 160
_RAGGED = 0.85  # text wrapped by hand falls this far short of the margin

# A part is judged in three passes over its lines: for their widths, for signs, and to mark them.
_PASSES, _SIGNS = 3, 8


@kernel
def measure_lines(
    data: NDArray[np.uint8], line_feeds: NDArray[np.int64], shapes: NDArray[np.uint8]
) -> None:
    """Write each line's shape. A blank line has width 0."""
    for line in range(len(line_feeds)):
        begin = start = line_feeds[line - 1] + 1 if line else 0
        stop = line_feeds[line]
        while stop > start and data[stop - 1] <= 32:
            stop -= 1
        while start < stop and data[start] <= 32:
            start += 1
        flags = _INDENTED if start > begin else 0
        width = first_word = 0
        if stop - start > 3 * _WIDEST:
            width = first_word = _LONG
        elif stop > start:
            ending = False
            for i in range(start, stop):
                byte = data[i]
                space = byte <= 32  # with no branch, since words' ends cannot be predicted
                first_word += width * (space & (first_word == 0))
                flags |= _INNER_STOP * (space & ending)
                width += byte & 0xC0 != 0x80
                ending = _ends_sentence(data, i) | (ending & _may_follow_stop(byte))
            first_word = first_word or width
            width += start - begin
            flags |= _CLOSED if ending else _hyphen_flags(data, start, stop)
            flags |= LETTER_FIRST * _is_letter(data[start])
        shapes[line, WIDTH] = min(width, _LONG)
        shapes[line, FIRST_WORD] = min(first_word, _LONG)
        shapes[line, FLAGS] = flags


@inlined
def _ends_sentence(data: NDArray[np.uint8], i: int) -> bool:
    """Whether the character that starts at `i` is one of . ! ? … । ؟ ۔ 。"""
    byte = data[i]
    if byte < 0xD8:
        return (byte == 46) | (byte == 33) | (byte == 63)
    two = byte * 256 + data[i + 1]
    three = two * 256 + data[i + 2]
    full_stop = (three == 0xE0A5A4) | (two == 0xDB94) | (three == 0xE38082)
    return full_stop | (three == 0xE280A6) | (two == 0xD89F)


@inlined
def _is_letter(first_byte: int) -> bool:
    """Roughly, for a character of UTF-8: these ranges hold the alphabets that hyphenate."""
    return (97 <= (first_byte | 32) <= 122) | (0xC3 <= first_byte <= 0xE1)


@inlined
def _character_before(data: NDArray[np.uint8], start: int, stop: int) -> int:
    at = stop - 1
    while at > start and data[at] & 0xC0 == 0x80:
        at -= 1
    return max(at, start)


@inlined
def _hyphen_flags(data: NDArray[np.uint8], start: int, stop: int) -> int:
    """Whether a line ends with a letter and a hyphen. OCR writes a soft one as ¬."""
    last = _character_before(data, start, stop)
    if not _is_letter(data[_character_before(data, start, last)]):
        return 0
    two = data[last] * 256 + data[last + 1]
    if two in (0xC2AD, 0xC2AC):
        return HYPHEN | SOFT_HYPHEN
    return HYPHEN * ((data[last] == 45) | (two * 256 + data[last + 2] == 0xE28090))


@inlined
def _may_follow_stop(byte: int) -> bool:
    """Quotation marks and brackets, or the later bytes of a character."""
    closing = (byte == 34) | (byte == 39) | (byte == 41) | (byte == 0xC2) | (byte == 0xE2)
    return closing | (byte & 0xC0 == 0x80)


@inlined
def _is_full(shapes: NDArray[np.uint8], line: int, next_word: int, margin: float) -> bool:
    width = shapes[line, WIDTH]
    return width <= _WIDEST and width + 1 + next_word > margin


def find_wraps(shapes: NDArray[np.uint8], part_bounds: NDArray[np.int64]) -> bool:
    """Flag each line that goes on in the next, and say if any does. Each part is judged alone."""
    if len(shapes) < 3:
        return False
    histograms, found = (np.empty(_LONG + 1, np.int64), np.empty(_SIGNS, np.int64)), False
    for bounds in pieces(part_bounds, overlap=1):
        while len(bounds) > 1:
            first = int(bounds[0])
            parts = max(1, int(np.searchsorted(bounds, first + mapped.SLICE, "right")) - 1)
            spans = [(first + s.start, first + s.stop) for s in slices(int(bounds[parts]) - first)]
            # A part with too many lines for one call is taken a pass at a time.
            for passes in [(0, _PASSES)] if len(spans) == 1 else pairwise(range(_PASSES + 1)):
                for span in spans:
                    found |= _judge(shapes, bounds[: parts + 1], passes, span, *histograms)
                    release(shapes[slice(*span)])
            bounds = bounds[parts:]
    return found


@kernel
def _judge(
    shapes: NDArray[np.uint8],
    part_bounds: NDArray[np.int64],
    passes: tuple[int, int],
    span: tuple[int, int],
    widths: NDArray[np.int64],
    signs: NDArray[np.int64],
) -> bool:
    """Make some of the passes over the lines of `span`."""
    found = False
    for part in range(len(part_bounds) - 1):
        first, last = part_bounds[part], part_bounds[part + 1] - 1
        if last - first < 2:
            continue
        start, stop = max(first, span[0]), min(last + 1, span[1])
        if passes[0] == 0:
            for width in range(len(widths) * (start == first)):
                widths[width] = signs[width % _SIGNS] = 0
            for line in range(start, min(stop, last)):
                followed = shapes[line, WIDTH] and shapes[line + 1, WIDTH]
                if followed and not shapes[line, FLAGS] & _CLOSED:
                    widths[shapes[line, WIDTH]] += 1
        open_lines = 0
        for width in range(len(widths)):
            open_lines += widths[width]
        margin, wider = _LONG, widths[_LONG]
        while margin and wider <= open_lines // 20:  # a few lines may stick out
            margin -= 1
            wider += widths[margin]
        if not _NARROWEST <= margin <= _WIDEST:
            continue

        # A handful of lines prove little, so they must be full to the letter.
        reach = margin * (_RAGGED if open_lines > 8 else 1.0)
        if passes[0] <= 1 < passes[1]:
            _count_signs(shapes, (start, stop, last), margin, reach, signs)
        lines, indents, too_wide, full, inner_stops, ends, short_ends, bare_ends = signs
        prose = inner_stops >= 0.1 * lines or (short_ends >= 2 and short_ends >= 0.4 * ends)
        mostly_full = full >= max(2, 0.7 * open_lines, 0.3 * (lines - ends))
        if passes[1] < _PASSES or not (prose and mostly_full) or too_wide > 0.1 * lines:
            continue

        # With no blank lines between paragraphs, one ends at a short line or before an indent.
        spaced = ends > max(1, bare_ends)
        for line in range(start, min(stop, last)):
            if shapes[line, WIDTH] and shapes[line + 1, WIDTH]:
                closed = shapes[line, FLAGS] & _CLOSED != 0
                fills = margin if closed else reach
                indent = shapes[line + 1, FLAGS] & _INDENTED != 0 and indents < 0.7 * lines
                if spaced or (
                    _is_full(shapes, line, shapes[line + 1, FIRST_WORD], fills) and not indent
                ):
                    shapes[line, FLAGS] |= WRAPPED
                    found = True
    return found


@inlined
def _count_signs(
    shapes: NDArray[np.uint8],
    span: tuple[int, int, int],
    margin: int,
    reach: float,
    signs: NDArray[np.int64],
) -> None:
    start, stop, last = span
    lines, indents, too_wide, full, inner_stops, ends, short_ends, bare_ends = signs
    for line in range(start, stop):
        if not shapes[line, WIDTH]:
            continue
        lines += 1
        too_wide += shapes[line, WIDTH] > 1.3 * margin
        indents += shapes[line, FLAGS] & _INDENTED != 0
        inner_stops += shapes[line, FLAGS] & _INNER_STOP != 0
        closed = shapes[line, FLAGS] & _CLOSED != 0
        if line == last or not shapes[line + 1, WIDTH]:
            ends += 1
            short_ends += shapes[line, WIDTH] < 0.7 * margin
        elif _is_full(shapes, line, shapes[line + 1, FIRST_WORD], reach):
            full += not closed
        else:
            bare_ends += closed
    signs[0], signs[1], signs[2], signs[3] = lines, indents, too_wide, full
    signs[4], signs[5], signs[6], signs[7] = inner_stops, ends, short_ends, bare_ends
