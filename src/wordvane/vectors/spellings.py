"""Searching a vocabulary for the keys that an unknown word may have meant."""

import re
import unicodedata
from collections.abc import Sequence

from wordvane.text.spelling import folded

# As in /c/en/tea, ENTITY/Paris, en:tea and SentencePiece's ▁tea.
_PREFIX = re.compile(r"\A(?:(?:/?[A-Za-z]+[/:])+|▁)(?=.)")
# As in run_VERB, run|verb, run/VB, run#2 and run-v.
_TAG = re.compile(r"(?<=.)(?:[_/][A-Z$]{1,6}|[|#]\w+|[-_.][nvajr])\Z")
_SEARCHED_FOR_TYPOS = 500_000


class Spellings:
    """The folded keys as the lines of one string, which a regular expression searches quickly."""

    def __init__(self, keys: Sequence[str | int]) -> None:
        self._keys = keys
        lines = "\n".join([str(key).replace("\n", " ") for key in keys])
        self._text = unicodedata.normalize("NFKC", lines).casefold().replace("_", " ")

    def variants(self, word: str) -> list[int]:
        """The rows of keys that differ from a word by case, Unicode form, a prefix or a tag.

        >>> Spellings(["/c/en/tea_pot", "tea", "Tea_Pot", "tea_pot_NOUN"]).variants("tea pot")
        [2, 0, 3]
        """
        if not (stem := _stem(word)):
            return []
        rows, row, start = set(), 0, 0
        # With the literal first, the search skips ahead to it.
        literal = re.escape(stem)
        for match in re.finditer(rf"{literal}(?<!\w{literal})(?!\w)", self._text):
            row += self._text.count("\n", start, match.start())
            start = match.start()
            if _stem(str(self._keys[row])) == stem:
                rows.add(row)
        return sorted(rows, key=lambda row: (_plain(str(self._keys[row])) != _plain(word), row))

    def near(self, word: str) -> list[int]:
        """The rows of keys of which a word may be a misspelling, the likeliest first."""
        from difflib import SequenceMatcher

        if not 0 < len(word) <= 100:
            return []
        word = word.lower()
        matcher, near = SequenceMatcher(b=word), []
        # A slip seldom changes both ends of a word, and this test costs far less than matching.
        heads, tails = (word[0], word[0].upper()), word[-2:]
        for row, key in enumerate(self._keys[:_SEARCHED_FOR_TYPOS]):
            if (
                isinstance(key, str)
                and abs(len(key) - len(word)) <= 2
                and (key.startswith(heads) or key.endswith(tails))
            ):
                matcher.set_seq1(key.lower())
                if (letters := matcher.quick_ratio()) >= 0.66 and matcher.ratio() >= 0.66:
                    near.append((-matcher.ratio() - letters, row))
        return [row for _, row in sorted(near)]


def _plain(key: str) -> str:
    return folded(key.replace("_", " "))


def _stem(key: str) -> str:
    return _plain(_PREFIX.sub("", _TAG.sub("", key)))


def differ_only_in_case(typed: str, key: str) -> bool:
    """Whether two words are one but for letter case (the Turkish one too) and Unicode form."""
    one, other = (unicodedata.normalize("NFC", word).replace("İ", "I") for word in (typed, key))
    return one.lower() == other.lower() or one.upper() == other.upper()
