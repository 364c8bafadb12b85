"""Word arithmetic as people type it."""

import re
from collections.abc import Container, Sequence

from wordvane.common.messages import shown
from wordvane.errors import SettingError

_SIGNS = {"+": "+", "-": "-", "−": "-", "–": "-", "—": "-"}
_ANY_SIGN = f"[{re.escape(''.join(_SIGNS))}]"


def parse_equation(typed: Sequence[str], keys: Container[object]) -> list[tuple[str, str]]:
    """The signs and words of three words (`a` is to `b` as `c` is to what?) or of a sum.

    A sign without spaces around it is part of the word if `keys` has exactly that word. So is
    a hyphen between letters, when other signs have spaces and the parts are not all keys.

    >>> parse_equation(["man", "king", "woman"], [])
    [('+', 'king'), ('-', 'man'), ('+', 'woman')]
    >>> parse_equation(["e-mail - computer+paper"], ["e-mail"])
    [('+', 'e-mail'), ('-', 'computer'), ('+', 'paper')]
    """
    if len(typed) != 3 or any(word in _SIGNS for word in typed):
        text = re.sub(r"\s*[=:]\s*\??\s*$", "", " ".join(typed))
        pieces = text.split()
        spaced = any(piece in _SIGNS for piece in pieces)
        pieces = [piece for chunk in pieces for piece in _pieces(chunk, keys, spaced)]
        if any(piece in _SIGNS for piece in pieces):
            return _terms(pieces, text)
        typed = [piece for piece in pieces if piece not in (":", "::")]
    if len(typed) != 3:
        raise SettingError(
            "Give three words (man king woman) or a sum ('king - man + woman'), "
            f"not {shown(' '.join(typed))}."
        )
    return [("+", typed[1]), ("-", typed[0]), ("+", typed[2])]


def _pieces(chunk: str, keys: Container[object], spaced: bool) -> list[str]:
    """Part a chunk at its signs, keeping together the longest runs that are keys."""
    parts = chunk.split("-")
    if spaced and all(map(str.isalnum, parts)) and not all(_is_key(p, keys) for p in parts):
        return [chunk]
    atoms, pieces = [atom for atom in re.split(f"({_ANY_SIGN})", chunk) if atom], []
    while atoms:
        size = next(
            size
            for size in range(min(len(atoms), 20), 0, -1)
            if size == 1 or _is_key("".join(atoms[:size]), keys)
        )
        pieces.append("".join(atoms[:size]))
        atoms = atoms[size:]
    return pieces


def _is_key(run: str, keys: Container[object]) -> bool:
    return run in keys or run.lower() in keys


def _terms(pieces: list[str], text: str) -> list[tuple[str, str]]:
    terms: list[tuple[str, list[str]]] = [] if pieces[0] in _SIGNS else [("+", [])]
    for piece in pieces:
        if piece in _SIGNS:
            terms.append((_SIGNS[piece], []))
        else:
            terms[-1][1].append(piece)
    if not all(words for _, words in terms):
        raise SettingError(f"Each sign in {shown(text)} needs a word after it.")
    return [(sign, " ".join(words)) for sign, words in terms]


def format_equation(terms: Sequence[tuple[str, object]]) -> str:
    """The sum as a person would write it.

    >>> format_equation([("+", "king"), ("-", "man"), ("+", "woman")])
    'king - man + woman'
    """
    return " ".join(f"{sign} {word}" for sign, word in terms).removeprefix("+ ")
