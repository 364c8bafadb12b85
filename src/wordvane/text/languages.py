"""What depends on the language: elisions, the Turkish I, and telling when a text needs them."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from wordvane.errors import SettingError

NAMES = {
    "az": "Azerbaijani",
    "ca": "Catalan",
    "da": "Danish",
    "de": "German",
    "en": "English",
    "es": "Spanish",
    "fr": "French",
    "he": "Hebrew",
    "it": "Italian",
    "ko": "Korean",
    "nl": "Dutch",
    "no": "Norwegian",
    "pt": "Portuguese",
    "ru": "Russian",
    "sv": "Swedish",
    "tr": "Turkish",
    "zh": "Chinese",
}
DOTLESS_I = ("tr", "az")


class _Eliding(NamedTuple):
    elided: str  # the words that lose their vowel to an apostrophe
    markers: str  # common words that are rare in other languages


_ELIDING = {
    "fr": _Eliding(
        "c d j l m n qu s t jusqu lorsqu puisqu quoiqu", "à au avec dans elle est et pas pour une"
    ),
    "it": _Eliding(
        "c d l m n s t v ch un all coll dall dell nell sull quell quest quant tutt nessun mezz "
        "senz com cos dov anch gl",
        "anche che della di gli nel più sono è",
    ),
    "ca": _Eliding("d l m n s t", "als amb aquest aquesta això dels els més però és"),
}
_ENGLISH_MARKERS = ("and", "of", "the")
MARKERS = frozenset(_ENGLISH_MARKERS).union(*(rule.markers.split() for rule in _ELIDING.values()))

# The least shares of the tokens that show a language. Each is well under that of running text, and
# well over what names and quotations bring to another language.
ELIDED_SHARE, DOTLESS_SHARE, _MARKER_SHARE = 0.003, 0.08, 0.015


def language_code(language: str) -> str | None:
    """The ISO 639-1 code of a language's code, locale or English name.

    >>> language_code("French"), language_code("pt_BR"), language_code("stop.txt")
    ('fr', 'pt', None)
    """
    typed = language.strip().lower()
    if match := re.fullmatch("([a-z]{2})(?:[-_][a-z0-9]{2,4})*", typed):
        return match[1]
    return next((code for code, name in NAMES.items() if name.lower() == typed), None)


def with_rules(language: str) -> str:
    """A language's code if it has rules of its own, and otherwise ''."""
    code = language_code(language) if isinstance(language, str) else None
    if code is None and language != "":
        raise SettingError(
            f"The language {language!r} is not known; give its two-letter code, such as fr."
        )
    return code if code in (*_ELIDING, *DOTLESS_I) else ""


def describe_rules(language: str) -> str:
    """What `with_rules` found, for a person."""
    return f"{NAMES[language]} {'dotless i' if language in DOTLESS_I else 'elisions'}"


def lower_capital_i(text: str, language: str) -> str:
    """Finish what `words.lowered` began."""
    return text.replace("I", "ı" if language in DOTLESS_I else "i")


def split_elisions(words: str, language: str) -> str:
    """Part elided words from the next, among words that have white space between them.

    >>> split_elisions("jusqu'à l'école aujourd'hui", "fr")
    "jusqu à l école aujourd'hui"
    """
    if language not in _ELIDING:
        return words
    return _elisions(language).sub(lambda match: match[0].replace("'", " "), words)


@cache
def _elisions(language: str) -> re.Pattern[str]:
    elided = "|".join(_ELIDING[language].elided.split())
    return re.compile(rf"(?<!\S)(?:(?:{elided})'(?=[^\W_]))+", re.IGNORECASE)


def elided_tokens(counts: Mapping[str, int]) -> dict[str, int]:
    """For each language that elides, how many tokens of these words it would split."""
    return {
        language: sum(map(counts.__getitem__, filter(_elisions(language).match, counts)))
        for language in _ELIDING
    }


def language_of_keys(keys: Sequence[str | int]) -> str:
    """The language for text that is looked up in another tool's vectors, commonest key first.

    Keys such as l' show that the tool split elisions. Catalan's are all among those of French.

    >>> language_of_keys(["de", "l'", "d'", "eau"]), language_of_keys(["the", "of"])
    ('fr', '')
    """
    commonest = {str(key).replace("’", "'") for key in keys[:200]}
    if "dell'" in commonest:
        return "it"
    return "fr" if {"l'", "d'"} <= commonest else ""


def detect(tokens: int, markers: Mapping[str, int], elided: Mapping[str, int], dotless: int) -> str:
    """The language whose rules a text needs, or ''.

    The arguments count tokens: all, those of each of `MARKERS`, `elided_tokens`, and those with ı.
    """
    english = sum(markers.get(word, 0) for word in _ENGLISH_MARKERS)
    if dotless >= DOTLESS_SHARE * tokens and dotless > english:
        return "tr"
    marked = {
        language: sum(markers.get(word, 0) for word in rule.markers.split())
        for language, rule in _ELIDING.items()
    }
    best = max(marked, key=marked.__getitem__)
    common = marked[best] >= _MARKER_SHARE * tokens and marked[best] > english
    return best if common and elided[best] >= ELIDED_SHARE * tokens else ""
