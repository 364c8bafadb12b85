"""Finding the row of a key, and saying what was probably meant when there is none."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.common.messages import shown, some
from wordvane.errors import SettingError, UnknownWordError

if TYPE_CHECKING:
    from wordvane.text import Tokenizer

Key = str | int

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")
_SPELLINGS_SEARCHED = 500_000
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
    """Distinct keys in row order, with the tokenizer that made them."""

    def __init__(self, words: Iterable[Any], tokenizer: "Tokenizer | None") -> None:
        if isinstance(words, str | set | frozenset):
            raise SettingError("words must be a list of keys, in the order of the matrix's rows.")
        self.words: list[Key] = list(words)
        if not set(map(type, self.words)) <= {str, int}:
            self.words = list(map(plain_key, self.words))
        self.tokenizer = tokenizer
        self.rows = dict(zip(self.words, range(len(self.words)), strict=True))

    def repeated(self) -> list[Key]:
        """The keys that stand more than once, which `Vectors` refuses."""
        if len(self.rows) == len(self.words):
            return []
        return [word for word, count in Counter(self.words).items() if count > 1]

    @cached_property
    def cased(self) -> bool:
        """Whether any of the first keys has a capital letter."""
        text = " ".join(map(str, self.words[:_SEARCHED_FOR_CAPITALS]))
        return text != text.lower()

    def find(self, key: Key) -> int | None:
        """The row of the exact key, or else of the key that it stands for."""
        if type(key) is not str and type(key) is not int:
            key = plain_key(key)
        if (row := self.rows.get(key)) is not None:
            return row
        # Text files and command lines cannot tell 42 from "42".
        if isinstance(key, int):
            return self.rows.get(str(key))
        if _INTEGER.fullmatch(key) and (row := self.rows.get(int(key))) is not None:
            return row
        token = self.token(key)
        return None if token is None else self.rows.get(token)

    def token(self, word: str) -> str | None:
        """A typed word as the corpus would have had it."""
        return word if self.tokenizer is None else self.tokenizer.query(word)

    def unknown(self, key: Key) -> UnknownWordError:
        """The error for a key without a row."""
        if near := self._near_spellings(key) if isinstance(key, str) else []:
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

    def _near_spellings(self, word: str) -> list[str]:
        from difflib import SequenceMatcher

        if not 0 < len(word) <= 100:
            return []
        forms = (word.lower(), word.capitalize(), word.title(), word.upper(), word)
        joined = (form.strip().replace(" ", "_") for form in forms)
        if same := [form for form in dict.fromkeys(joined) if form in self.rows]:
            return same[:3]
        word = word.lower()
        matcher, near = SequenceMatcher(b=word), []
        # A slip seldom changes both ends of a word, and this test costs far less than matching.
        heads, tails = (word[0], word[0].upper()), word[-2:]
        for row, key in enumerate(self.words[:_SPELLINGS_SEARCHED]):
            if (
                isinstance(key, str)
                and abs(len(key) - len(word)) <= 2
                and (key.startswith(heads) or key.endswith(tails))
            ):
                matcher.set_seq1(key.lower())
                if (letters := matcher.quick_ratio()) >= 0.66 and matcher.ratio() >= 0.66:
                    near.append((-matcher.ratio() - letters, row, key))
        return [key for *_, key in sorted(near)[:3]]
