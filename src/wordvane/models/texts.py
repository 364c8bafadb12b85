"""New text, split as a trained model's corpus was, and in that model's word numbers."""

from collections.abc import Iterable, Mapping, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from wordvane.errors import SettingError
from wordvane.system.threads import thread_count
from wordvane.text import Tokenizer
from wordvane.vectors import Vectors
from wordvane.vectors.keys import Key, plain_key

_BULK_CHARACTERS = 20_000  # fewer are split sooner in Python than by the corpus's kernels


class Tokens(NamedTuple):
    """Text t is `ids[bounds[t] : bounds[t + 1]]`, as indices into `words`. It may be empty."""

    words: list[Key]
    ids: np.ndarray
    bounds: np.ndarray


def encode(
    vectors: Vectors, texts: Any, by_sentence: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The ids of the known words, and each text's bounds in them.

    `texts` holds strings or lists of keys, or is a `Corpus`, of which the documents are taken
    unless `by_sentence`.
    """
    if hasattr(texts, "document_bounds"):
        bounds = texts.sentence_bounds if by_sentence else texts.document_bounds
        tokens = Tokens(texts.words, texts.ids, bounds)
    else:
        tokens = tokenize(texts, vectors.tokenizer)
    return renumber(tokens.ids, tokens.bounds, find_rows(vectors, tokens.words))


def find_rows(vectors: Vectors, words: list[Key], exact: bool = False) -> np.ndarray:
    """Each word's row, or -1. Unless `exact`, a word is also found as a typed query would be."""
    keys = vectors.lookup
    rows = np.fromiter(map(keys.rows.get, words, repeat(-1)), np.int32, len(words))
    for missing in [] if exact else np.flatnonzero(rows < 0).tolist():
        if (row := keys.find(words[missing])) is not None:
            rows[missing] = row
    return rows


def renumber(
    ids: np.ndarray, bounds: np.ndarray, new_ids: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """New ids and bounds, without the tokens whose new id is -1."""
    ids = new_ids[ids]
    return ids[ids >= 0], bounds - np.searchsorted(np.flatnonzero(ids < 0), bounds)


def tokenize(texts: Any, tokenizer: Tokenizer | None, threads: int | None = None) -> Tokens:
    """Split the strings among `texts`, and take lists of keys as they are. None is an empty text.

    >>> tokenize(["To be", None, ["be", 2]], Tokenizer())
    Tokens(words=['to', 'be', 2], ids=array([0, 1, 1, 2], dtype=int32), bounds=array([0, 2, 2, 4]))
    """
    texts = as_list(texts)
    if tokenizer and all(text is None or isinstance(text, str) for text in texts):
        size = sum(len(text) for text in texts if text)
        # Only the corpus's reader joins phrases across the lines of hard-wrapped text.
        if size > (0 if tokenizer.phrases else _BULK_CHARACTERS):
            return _in_bulk(texts, tokenizer, thread_count(threads))
    lists = [_keys(text, tokenizer) for text in texts]
    try:
        words = list(dict.fromkeys(chain.from_iterable(lists)))
    except TypeError:
        raise SettingError("A text's keys must be strings or whole numbers, not lists.") from None
    numbers = dict(zip(words, range(len(words)), strict=True))
    ids = np.fromiter(map(numbers.__getitem__, chain.from_iterable(lists)), np.int32)
    words = [word if type(word) is str else plain_key(word) for word in words]
    return Tokens(words, ids, np.cumsum([0, *map(len, lists)]))


def as_list(values: Any, what: str = "strings or of token lists") -> list[Any]:
    """A list, array or pandas or Arrow column as a list, with None for what is missing."""
    unordered = isinstance(values, str | bytes | Mapping | Set) or hasattr(type(values), "columns")
    if unordered or not isinstance(values, Iterable):
        raise SettingError(f"Give a list of {what}, not a {type(values).__name__}.")
    given: Any = values
    if hasattr(given, "to_pylist"):
        given = given.to_pylist()
    elif hasattr(given, "isna"):
        given = given.to_numpy(object, na_value=None)
    if isinstance(given, np.ndarray):
        given = given.tolist()
    return [None if isinstance(value, float) and value != value else value for value in given]


def _keys(text: Any, tokenizer: Tokenizer | None) -> list[Any]:
    if text is None:
        return []
    if isinstance(text, str):
        if tokenizer is None:
            raise SettingError("This model learned from lists of keys, so give lists, not strings.")
        return tokenizer(text)
    if isinstance(text, bytes | Mapping) or not isinstance(text, Iterable):
        raise SettingError(f"A text is a string or a list of keys, not {type(text).__name__}.")
    return sorted(text, key=repr) if isinstance(text, Set) else list(text)


def _in_bulk(texts: list[str | None], tokenizer: Tokenizer, threads: int) -> Tokens:
    from wordvane.corpus.encoding.phrases import apply_phrases
    from wordvane.corpus.options import Options
    from wordvane.corpus.report import Report
    from wordvane.corpus.sources.reading import Reader, Texts

    with ThreadPoolExecutor(1) if threads > 1 else nullcontext() as pool:
        draft = Reader(Options(tokenizer=tokenizer), Report(), pool, False).read(Texts(texts))
    if tokenizer.stop_words:
        draft.drop(np.array([tokenizer.stops(str(word)) for word in draft.words], bool))
    if tokenizer.phrases and len(draft.ids):
        apply_phrases(draft, tokenizer.phrases)
    lengths = np.zeros(len(texts) + 1, np.int64)  # the reader leaves out texts with no words
    lengths[draft.origins.number] = np.diff(draft.sentence_bounds[draft.document_starts])
    return Tokens(draft.words, draft.ids, lengths.cumsum())
