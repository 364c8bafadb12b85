"""Splitting many chunks of text at once.

Most chunks are one word with at most some punctuation around it. NumPy finds those and blanks out
the punctuation, so that the slow pattern sees only the others.
"""

from collections.abc import Callable
from functools import cache
from itertools import chain, zip_longest

import numpy as np
from numpy.typing import NDArray

# No word begins or ends with one of these, unless it has some other sign too.
_OUTER_MARKS = ",\"')(;:?!«»“”„‹›[]-–—…*_"
_OTHER, _ALNUM, _OUTER, _LINE_FEED = range(4)


def split_chunks(chunks: str, find_words: Callable[[str], list[str]]) -> str:
    """Replace each line, which has no ASCII space or control, by its words between spaces."""
    if all(some.replace("\n", "").isalnum() for some in (chunks[:500], chunks)):
        return chunks
    chunks = chunks.replace(".\n", "\n") + "\n"  # a dot is no outer mark, for the sake of .NET
    codes = np.frombuffer(bytearray(chunks, "utf-32-le"), "<u4")
    classes = _character_classes().take(codes, mode="clip")
    marks = np.flatnonzero(classes != _ALNUM)
    classes = classes[marks]
    line_of_mark = np.cumsum(classes == _LINE_FEED) - (classes == _LINE_FEED)
    ends_a_run = np.diff(marks, prepend=-1) > 1
    needs_pattern = np.bincount(line_of_mark, ends_a_run) > 1
    needs_pattern[line_of_mark[classes == _OTHER]] = True
    codes[marks[(classes == _OUTER) & ~needs_pattern[line_of_mark]]] = ord(" ")

    text = str(codes[:-1].data, "utf-32-le")
    line_bounds = np.append(0, marks[classes == _LINE_FEED] + 1)
    starts = line_bounds[:-1][needs_pattern].tolist()
    stops = (line_bounds[1:][needs_pattern] - 1).tolist()
    return _split_spans(text, starts, stops, find_words)


def _split_spans(
    text: str, starts: list[int], stops: list[int], find_words: Callable[[str], list[str]]
) -> str:
    """Replace some lines of `text` by their words, with one call of the pattern for them all."""
    lines = [text[start:stop] for start, stop in zip(starts, stops, strict=True)]
    split = " ".join(find_words("\n".join(lines))).split("\n")
    between = [text[a:b] for a, b in zip([0, *stops], [*starts, len(text)], strict=True)]
    return "".join(chain.from_iterable(zip_longest(between, split, fillvalue="")))


@cache
def _character_classes() -> NDArray[np.uint8]:
    """By code point. The last entry, U+FFFF, stands for all above it too."""
    characters = np.arange(1 << 16, dtype=np.uint32).view("U1")
    classes = np.where(np.char.isalnum(characters), _ALNUM, _OTHER).astype(np.uint8)
    classes[list(map(ord, _OUTER_MARKS))] = _OUTER
    classes[ord("\n")] = _LINE_FEED
    return classes
