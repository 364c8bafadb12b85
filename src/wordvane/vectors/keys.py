"""Finding the row of a key, and saying what was probably meant when there is none."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any
from unicodedata import is_normalized, normalize

import numpy as np

from wordvane.common.messages import shown, some
from wordvane.errors import SettingError, UnknownWordError, WordvaneWarning
from wordvane.vectors.spellings import Spellings, differ_only_in_case

if TYPE_CHECKING:
    from wordvane.text import Tokenizer

Key = str | int

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")
_SEARCHED_FOR_CAPITALS = 10_000


def is_key(value: object) -> bool:
    return isinstance(value, str | int | np.integer) and not isinstance(value, bool)


def plain_key(value: Any) -> Key:
    """A key as Python's own str or int."""
    if not is_key(value):
        kind = type(value).__name__
        raise SettingError(
            f"A key must be a string or a whole number, not the {kind} {shown(value)}."
        )
    return str(value) if isinstance(value, str) else int(value)


class Keys:
    """Distinct keys in row order, with the tokenizer that made them.

    A key whose row of `matrix` is all zeros has no vector, and is not found. Only the row asked
    for is read, so a mapped file stays on disk.
    """

    def __init__(self, words: Iterable[Any], tokenizer: "Tokenizer | None") -> None:
        if isinstance(words, str | set | frozenset):
            raise SettingError("words must be a list of keys, in the order of the matrix's rows.")
        self.words: list[Key] = list(words)
        if not set(map(type, self.words)) <= {str, int}:
            self.words = list(map(plain_key, self.words))
        self.tokenizer = tokenizer
        self.matrix: np.ndarray | None = None
        self.all_rows = dict(zip(self.words, range(len(self.words)), strict=True))
        self._announced: set[Key] = set()

    @cached_property
    def rows(self) -> dict[Key, int]:
        """The row of each exact key that has a vector, for lookups in bulk."""
        if self.matrix is None:
            return self.all_rows
        suspects = np.flatnonzero(self.matrix[:, 0] == 0).tolist()
        if not (zeros := {row for row in suspects if not self.has_vector(row)}):
            return self.all_rows
        return {word: row for word, row in self.all_rows.items() if row not in zeros}

    def has_vector(self, row: int) -> bool:
        matrix = self.matrix
        return matrix is None or matrix.item(row, 0) != 0 or bool(matrix[row].any())

    def repeated(self) -> list[Key]:
        """The keys that stand more than once, which `Vectors` refuses."""
        if len(self.all_rows) == len(self.words):
            return []
        return [word for word, count in Counter(self.words).items() if count > 1]

    @cached_property
    def cased(self) -> bool:
        """Whether any of the first keys has a capital letter."""
        text = " ".join(map(str, self.words[:_SEARCHED_FOR_CAPITALS]))
        return text != text.lower()

    def find(self, key: Key, zeros: bool = False) -> int | None:
        """The row of the exact key, or else of the key that it stands for.

        With `zeros`, a row of zeros is found too.
        """
        if type(key) is not str and type(key) is not int:
            key = plain_key(key)
        if (row := self.all_rows.get(key)) is not None and (zeros or self.has_vector(row)):
            return row
        for row in self._other_rows(key):
            if row is not None and (zeros or self.has_vector(row)):
                return row
        return None

    def find_typed(self, key: Key) -> int | None:
        """As `find`, for a word that a person gave: warns, once, if another word answers for it."""
        row = self.find(key)
        if row is not None and self.words[row] != key:
            self.announce(key, self.words[row])
        return row

    def announce(self, typed: Key, used: Key) -> None:
        """Warn, once, that one word is used for another, unless they differ only in case."""
        if typed not in self._announced and not differ_only_in_case(str(typed), str(used)):
            message = f"{shown(typed)} is not in the vocabulary, so {shown(used)} is used for it."
            warnings.warn(message, WordvaneWarning, stacklevel=4)
            self._announced.add(typed)

    def _other_rows(self, key: Key) -> Iterator[int | None]:
        """Where else to look for a key, in order."""
        # Text files and command lines cannot tell 42 from "42".
        if isinstance(key, int):
            yield self.all_rows.get(str(key))
            return
        if _INTEGER.fullmatch(key):
            yield self.all_rows.get(int(key))
        yield from self._rows_in_any_form(key)
        if (token := self.token(key)) is not None:
            yield self.all_rows.get(token)
            yield from self._rows_in_any_form(token)

    def _rows_in_any_form(self, word: str) -> Iterator[int | None]:
        if not word.isascii():
            word = normalize("NFC", word)
            yield self.all_rows.get(word)
            yield self._rows_by_nfc.get(word)

    @cached_property
    def _rows_by_nfc(self) -> dict[str, int]:
        """The first row of the keys that are not in NFC, by their NFC."""
        return {
            normalize("NFC", word): row
            for word, row in reversed(self.all_rows.items())
            if isinstance(word, str) and not is_normalized("NFC", word)
        }

    def token(self, word: str) -> str | None:
        """A typed word as the corpus would have had it."""
        return word if self.tokenizer is None else self.tokenizer.query(word)

    def suggestions(self, key: Key) -> list[Key]:
        """Up to three keys that differ from this one by case, Unicode form, a prefix or a tag.

        >>> Keys(["run_VERB", "runs", "Run", "/c/en/run"], None).suggestions("run")
        ['Run', 'run_VERB', '/c/en/run']
        """
        return self._first_keys(self._spellings.variants(str(key)))

    @cached_property
    def _spellings(self) -> Spellings:
        return Spellings(self.words)

    def _first_keys(self, rows: list[int]) -> list[Key]:
        return [self.words[row] for row in islice(filter(self.has_vector, rows), 3)]

    def unknown(self, key: Key) -> UnknownWordError:
        """The error for a key without a vector."""
        if self.find(key, zeros=True) is not None:
            advice = "its row is all zeros, which marks a key that the data lacked."
        elif isinstance(key, str) and (
            near := self.suggestions(key) or self._first_keys(self._spellings.near(key))
        ):
            advice = f"did you mean {' or '.join(map(shown, near))}?"
        elif parts := self._known_parts(key):
            advice = f"ask for {some(parts)} apart, or train with --phrases to join common ones."
        elif isinstance(key, int) and 0 <= key < len(self.words) and str(self.words[key]).isalpha():
            advice = f"a number is a key, never a row; that row is vectors.matrix[{key}]."
        else:
            advice = f"the {len(self.words):,} keys begin with {some(self.words[:3])}."
        return UnknownWordError(f"There is no vector for {shown(key)}; {advice}")

    def _known_parts(self, key: Key) -> list[str]:
        """The words of a typed phrase, if each of them has a row."""
        parts = str(key).replace("_", " ").split()
        known = len(parts) > 1 and all(self.find(part) is not None for part in parts)
        return parts if known else []
