"""Users' lists of words and of pairs: read from a file or a typed string, and looked up."""

import os
import re
import warnings
from collections.abc import Iterable
from typing import Any

from wordvane.analysis.evaluation.questions import COMMENT, NUMBER
from wordvane.common.messages import shown, some
from wordvane.errors import InputError, SettingError, WordvaneWarning
from wordvane.vectors import Vectors
from wordvane.vectors.arguments import listed
from wordvane.vectors.formats.streams import reading
from wordvane.vectors.keys import Key, Keys, plain_key

_FILE_NAME = re.compile(r"[^,]*(\.(txt|csv|tsv)|[/\\][^,]*)", re.IGNORECASE)
_HEADER = re.compile(r"(word|term|token|key)s?", re.IGNORECASE)
_BETWEEN_CELLS = re.compile(r"[,;\t|]")


def check_vectors(*given: Any) -> None:
    for vectors in given:
        if not isinstance(vectors, Vectors):
            raise SettingError(
                f"Expected Vectors (model.vectors, or from load), not {type(vectors).__name__}."
            )


def known_rows(vectors: Vectors, words: Iterable[Key], name: str) -> tuple[list[int], list[Key]]:
    """The rows that the words stand for, each once, and the words that have no vector."""
    found = {plain_key(word): vectors.get_index(word, -1) for word in listed(words)}
    missing = [word for word, row in found.items() if row < 0]
    if not found:
        raise SettingError(f"The list of {name} is empty.")
    if len(missing) == len(found):
        raise InputError(f"None of the {name} has a vector: {with_hint(missing, vectors.lookup)}")
    if missing:
        message = f"Left out of the {name}, having no vector: {with_hint(missing, vectors.lookup)}"
        warnings.warn(message, WordvaneWarning, stacklevel=3)
    return [row for row in dict.fromkeys(found.values()) if row >= 0], missing


def with_hint(missing: list[Key], keys: Keys) -> str:
    """The end of a sentence that names unknown words, with the keys that they may stand for."""
    near = [key for word in missing[:3] for key in keys.suggestions(word)[:1]]
    return f"{some(missing)}; did you mean {some(near)}?" if near else f"{some(missing)}."


def read_words(given: str) -> list[str]:
    """The words in a file or in the string itself: one to a line, or all between commas.

    >>> read_words("he, him,new york")
    ['he', 'him', 'new york']
    """
    rows = [cells for cells in map(_cells, _lines(given)) if cells]
    if len(rows) <= 1:
        return [cell for row in rows for cell in row]
    if headed := _HEADER.fullmatch(rows[0][0]):
        message = f"Took {shown(rows.pop(0)[0])} on the first line of {given} for a heading."
        warnings.warn(message, WordvaneWarning, stacklevel=2)
    # Words with their counts, as `wordvane vocab` lists them, or after their rows' numbers.
    if all(len(row) > 1 for row in rows):
        rows = [[cell for cell in row if not NUMBER.fullmatch(cell)] for row in rows]
    if not all(rows) or (not headed and max(map(len, rows)) > 1):
        raise InputError(
            f"{given} has several columns, and it is not clear which holds the words; "
            "keep one to a line, and start a title with '# '."
        )
    return [row[0] for row in rows]


def read_pairs(given: str) -> list[tuple[str, str]]:
    """The pairs in a file, one to a line, or in the string itself.

    >>> read_pairs("he:she, man:woman")
    [('he', 'she'), ('man', 'woman')]
    """
    pairs, lines = [], _lines(given)
    # Where other lines have a separator, two words with a space between them may be a title.
    spaced = not any(":" in line or len(_cells(line)) > 1 for line in lines)
    for line in lines:
        for item in _cells(line) if ":" in line else [line]:
            words = _cells(item.replace(" " if spaced else ":", ","))
            if len(words) == 2:
                pairs.append((words[0], words[1]))
            elif words:
                raise InputError(
                    f"{shown(item)} is not a pair of words; write one as he:she, "
                    "and start a title with '# '."
                )
    return pairs


def _lines(given: str) -> list[str]:
    if not (os.path.isfile(os.path.expanduser(given)) or _FILE_NAME.fullmatch(given)):
        return [given]
    with reading(given) as source:
        return [line for line in source.lines() if not COMMENT.match(line)]


def _cells(line: str) -> list[str]:
    cells = (cell.strip().strip('"').strip() for cell in _BETWEEN_CELLS.split(line))
    return [cell for cell in cells if cell]
