"""The default rule for words: how text is normalised, and the pattern that finds them.

Saved models depend on all of this. A change to what it returns needs a new setting of `Tokenizer`.
"""

import html
import re
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import pairwise

_INVISIBLE = (
    "\xad\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069\ufeff"
)
_VARIANTS = {"’": "'", "‘": "'", "\u2010": "-", "\u2011": "-", **dict.fromkeys(_INVISIBLE, "")}
_TYPOGRAPHIC_VARIANTS = {
    **_VARIANTS,
    **{letter: unicodedata.normalize("NFKC", letter) for letter in "ﬀﬁﬂﬃﬄﬅﬆĳĲſ"},
    "\N{HEBREW PUNCTUATION GERESH}": "'",
    "\N{HEBREW PUNCTUATION GERSHAYIM}": '"',
}
_ENTITY = re.compile("&(?:amp|lt|gt|quot|apos|nbsp|#39|#x200B);")
_SOME_LINES = re.compile(r"(?s:.{1,500}).*")
# With an accent after it, the letter is another one.
_CAPITAL_I = re.compile("I(?![\u0300-\u036f])")

_ALNUM = r"[\p{L}\p{N}\p{Co}]"
_RUN = rf"{_ALNUM}[\p{{L}}\p{{N}}\p{{Co}}\p{{M}}]*+"
# Dashes, brackets, quotation marks and what ends a clause part two words even with no space.
_PARTING = r'\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Terminal_Punctuation}"<>|…'
_INNER = (
    rf"[[\p{{P}}\p{{Sm}}\p{{Sc}}\p{{Sk}}]--[{_PARTING}]]"
    r"|-(?!-)|\.(?!\.)|[:\u05be\u200c\u200d\ufffd]|(?<=\d),(?=\d)"
)
# In an abbreviation the mark comes before the last letter, which only an ending may follow.
_GERSHAYIM = r'(?<=[א-ת])"(?=[א-ת](?:ים|ות|ית|י)?(?![א-ת]))'

_PLAIN = r"\p{L}++(?=\s)"  # the commonest case, which then needs no other to be tried
_IN_URL = r"""[^\s\p{Cc}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{So}<>"|…—，。、]"""
_URL = rf"(?:https?://|www\.)(?:{_IN_URL}|\({_IN_URL}+\))*(?:{_RUN}|\({_IN_URL}+\))"
_C_PLUS_PLUS = rf"\p{{L}}(?:\+\+|#)(?!{_ALNUM})"
_DOT_NET = rf"\.(?<!(?:{_ALNUM}|\.).)(?:net|Net|NET)(?!{_ALNUM}|\p{{M}})"
# Signs such as © and ™ lie below U+2600, and are emoji only with a variation selector.
_PICTURE = (
    r"(?:[\p{Emoji_Presentation}[\p{Extended_Pictographic}--[\x00-\u25ff]]]"
    r"|[\p{Extended_Pictographic}#*](?=\ufe0f))"
    r"[\ufe0f\u20e3\p{Emoji_Modifier}\U000e0020-\U000e007f]*+"
)
_EMOJI = rf"\p{{Regional_Indicator}}{{2}}|{_PICTURE}(?:\u200d{_PICTURE})*+"


@cache
def word_finder(symbols: bool, typography: bool) -> Callable[[str], list[str]]:
    """A function from normalised text to its words and line feeds. See `Tokenizer` for the rest."""
    import regex

    inner = f"{_INNER}|{_GERSHAYIM}" if typography else _INNER
    if not symbols:
        return regex.compile(rf"{_RUN}(?:(?:{inner})++{_RUN})*+|\n", regex.V1).findall
    # C/C++ is two words, and notepad++ is one.
    word = rf"{_RUN}(?:(?!/{_C_PLUS_PLUS})(?:{inner})++{_RUN})*+(?:\+\+(?<=\p{{L}}..))?"
    tag = rf"[#@](?=[\d_]*+\p{{L}})_*+{_RUN}(?:(?:(?![#@])(?:{inner}))++{_RUN})*+_*+"
    kinds = (r"\n", _PLAIN, _URL, _C_PLUS_PLUS, word, tag, _DOT_NET, _EMOJI)
    return regex.compile("|".join(kinds), regex.V1).findall


def folded_variants(text: str, typography: bool) -> str:
    """Text without invisible marks, and with one spelling for characters that have several."""
    if not text.isascii():
        for old, new in (_TYPOGRAPHIC_VARIANTS if typography else _VARIANTS).items():
            if old in text:  # which is found far sooner than replaced
                text = text.replace(old, new)
    return text


def unescaped(text: str) -> str:
    """Text without the few HTML entities that social media leave in it."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def lowered(text: str) -> str:
    """Lower case and NFC, except that I stays: whether it becomes i or ı depends on the language.

    >>> lowered("İSTANBUL IRMAK")
    'istanbul Irmak'
    """
    # İ is the one letter that lower() lengthens: to an i with a second dot, which nobody types.
    text = text.replace("İ", "I\u0307")
    lower = text.lower()
    if "I" in text:
        cuts = [-1, *(match.start() for match in _CAPITAL_I.finditer(text)), len(text)]
        lower = "I".join([lower[start + 1 : stop] for start, stop in pairwise(cuts)])
    return composed(lower.replace("i\u0307", "i"))


def composed(text: str) -> str:
    """NFC. Long text goes a few lines at a time, since one accent slows all that comes with it."""
    if len(text) < 10_000 or text.isascii():
        return unicodedata.normalize("NFC", text)
    blocks = _SOME_LINES.findall(text)
    return "".join([unicodedata.normalize("NFC", block) for block in blocks])
