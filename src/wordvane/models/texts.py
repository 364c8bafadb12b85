"""New text in the word numbers of a trained model."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from wordvane.errors import SettingError
from wordvane.vectors import Vectors
from wordvane.vectors.keys import plain_key


def encode(
    vectors: Vectors, texts: Any, by_sentence: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The ids of the known words, and each text's bounds in them.

    `texts` holds strings or lists of keys, or is a `Corpus`, of which the documents are taken
    unless `by_sentence`.
    """

    @cache
    def number(key: Any) -> int:
        return vectors.get_index(key) if key in vectors else -1

    if hasattr(texts, "document_bounds"):
        ids = np.array([number(word) for word in texts.words], np.int32)[texts.ids]
        bounds = texts.sentence_bounds if by_sentence else texts.document_bounds
    elif isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise SettingError("Give a list of strings or of token lists, or a wordvane.Corpus.")
    else:
        rows = [np.array([*map(number, _keys(vectors, text))], np.int32) for text in texts]
        ids, bounds = (
            np.concatenate([np.empty(0, np.int32), *rows]),
            np.cumsum([0, *map(len, rows)]),
        )
    return ids[ids >= 0], bounds - np.searchsorted(np.flatnonzero(ids < 0), bounds)


def _keys(vectors: Vectors, text: Any) -> Iterable[Any]:
    if isinstance(text, str):
        if vectors.tokenizer is None:
            raise SettingError("This model learned from lists of keys, so give lists, not strings.")
        return vectors.tokenizer(text)
    if isinstance(text, bytes) or not isinstance(text, Iterable):
        raise SettingError(f"A text is a string or a list of keys, not {type(text).__name__}.")
    return map(plain_key, text)
