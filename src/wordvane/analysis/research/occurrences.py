"""Finding a word's occurrences in a corpus."""

import re
from typing import NamedTuple

import numpy as np

from wordvane.common.messages import shown
from wordvane.corpus import Corpus
from wordvane.errors import UnknownWordError
from wordvane.system.mapped import slices
from wordvane.vectors.keys import Key, Keys


class Occurrences(NamedTuple):
    """Of a word, a run of words, or a pattern such as immigra*.

    Attributes:
        forms: For each word of the run, the ids that may stand there.
        places: Where each occurrence starts in the corpus's `ids`.
        everywhere: The same, with those that `only` left out.
    """

    name: str
    forms: list[list[int]]
    places: np.ndarray
    everywhere: np.ndarray

    def only(self, kept: np.ndarray) -> "Occurrences":
        return self._replace(places=self.places[kept])


def find(corpus: Corpus, word: Key, keys: Keys) -> Occurrences:
    """`keys` are the corpus's. A run of words lies within one sentence."""
    parts = _parts(word, keys)
    forms = [_forms(part, keys) for part in parts]
    ids, bounds = corpus.ids, corpus.sentence_bounds
    found = [np.flatnonzero(np.isin(ids[part], forms[0])) + part.start for part in slices(len(ids))]
    places = np.concatenate(found)
    places = places[places + len(forms) <= bounds[np.searchsorted(bounds, places, "right")]]
    for step, allowed in enumerate(forms[1:], 1):
        places = places[np.isin(ids[places + step], allowed)]
    names = (
        part if _is_pattern(part, keys) else keys.words[allowed[0]]
        for part, allowed in zip(parts, forms, strict=True)
    )
    return Occurrences(" ".join(map(str, names)), forms, places, places)


def documents_of(corpus: Corpus, places: np.ndarray) -> np.ndarray:
    return np.searchsorted(corpus.document_bounds, places, "right") - 1


def windows(
    corpus: Corpus, places: np.ndarray, width: int, length: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """Where the `width` words on each side of `length` words start and end, within a sentence."""
    bounds = corpus.sentence_bounds
    sentences = np.searchsorted(bounds, places, "right")
    starts = np.maximum(places - width, bounds[sentences - 1])
    return starts, np.minimum(places + length + width, bounds[sentences])


def _is_pattern(word: Key, keys: Keys) -> bool:
    return isinstance(word, str) and "*" in word and word not in keys.all_rows


def _parts(word: Key, keys: Keys) -> list[Key]:
    """The word, or else the words that the tokenizer makes of it."""
    if _is_pattern(word, keys):
        return [*str(word).split()]
    if not isinstance(word, str) or keys.find(word) is not None:
        return [word]
    tokenizer = keys.tokenizer
    if tokenizer and (tokenizer.rule != "custom" or tokenizer.function):
        return [*tokenizer(word)] or [word]
    return [*word.split()] or [word]


def _forms(word: Key, keys: Keys) -> list[int]:
    if _is_pattern(word, keys):
        pieces = [keys.token(piece) or piece for piece in str(word).split("*")]
        matches = re.compile(".*".join(map(re.escape, pieces))).fullmatch
        if not (rows := [row for row, key in enumerate(keys.words) if matches(str(key))]):
            raise UnknownWordError(f"No word of the corpus matches {shown(word)}; shorten it.")
        return rows
    if (row := keys.find_typed(word)) is None:
        advice = str(keys.unknown(word)).rpartition("; ")[2]
        raise UnknownWordError(f"The corpus does not have {shown(word)}; {advice}")
    return [row]
