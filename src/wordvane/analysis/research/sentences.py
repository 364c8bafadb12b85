"""The sentences of a text in which a run of keys occurs."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from wordvane.text import Tokenizer
from wordvane.vectors.keys import Key

# Text without full stops is quoted in pieces: the word's own, and two on each side.
_WORDS_IN_A_PIECE, _PIECES_BESIDE = 30, 2
_END = re.compile(r"""[.!?…。！？।؟]["'”’“»«)\]]*$""")
_UNSPACED_END = re.compile(r"(?<=[。！？])(?=\w)")
_ABBREVIATION = re.compile(r"\W*([A-Z]|(\w{1,2}\.)+\w|Mrs?|Ms|Messrs|Dr|St|No|Prof|Gen|Hon)\.")


def sentences_with(
    forms: Sequence[Collection[Key]], paragraphs: Iterable[str], tokenizer: Tokenizer
) -> list[str]:
    """One for each occurrence of a run whose i-th key is among `forms[i]`.

    >>> sentences_with([{"war"}], ["Peace? Mr. Lee said “War.” It came."], Tokenizer())
    ['Mr. Lee said “War.”']
    """
    quotes = []
    for paragraph in paragraphs:
        pieces, openers = zip(*_pieces(paragraph), ("", True), strict=True)
        keys, homes = _keys(pieces[:-1], tokenizer)
        for start in range(len(keys) - len(forms) + 1):
            if keys[start] in forms[0] and all(keys[start + i] in f for i, f in enumerate(forms)):
                quotes.append(_quote(pieces, openers, homes[start], homes[start + len(forms) - 1]))
    return quotes


def _pieces(paragraph: str) -> Iterator[tuple[str, bool]]:
    """Sentences, or parts of long ones, and whether each opens its sentence."""
    words, start, opens = _UNSPACED_END.sub(" ", paragraph).split(), 0, True
    for end, word in enumerate(words, 1):
        closes = end == len(words) or bool(
            _END.search(word) and not _ABBREVIATION.fullmatch(word) and not words[end][0].islower()
        )
        if closes or end - start == _WORDS_IN_A_PIECE:
            yield " ".join(words[start:end]), opens
            start, opens = end, closes


def _keys(pieces: Sequence[str], tokenizer: Tokenizer) -> tuple[list[str], list[int]]:
    """The keys of all the pieces, and the piece in which each begins."""
    parts = [tokenizer.words(piece) for piece in pieces]
    words = [word for part in parts for word in part]
    homes = np.repeat(np.arange(len(parts)), list(map(len, parts)))
    keys = tokenizer.phrases.apply(words)
    # A phrase is its words with one character between them, so offsets in characters agree.
    ours, theirs = (np.cumsum([0, *(len(key) + 1 for key in some)])[:-1] for some in (words, keys))
    return keys, homes[ours.searchsorted(theirs, "right") - 1].tolist()


def _quote(pieces: Sequence[str], openers: Sequence[bool], first: int, last: int) -> str:
    start, end = first, last + 1
    while not openers[start] and first - start < _PIECES_BESIDE:
        start -= 1
    while not openers[end] and end - last <= _PIECES_BESIDE:
        end += 1
    return "… " * (not openers[start]) + " ".join(pieces[start:end]) + " …" * (not openers[end])
