"""New text, split as a trained model's corpus was, and in that model's word numbers."""

import re
from collections.abc import Iterable, Mapping, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from itertools import chain, pairwise, repeat
from typing import Any, NamedTuple

import numpy as np

from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.errors import SettingError
from wordvane.system.threads import thread_count
from wordvane.text import Tokenizer
from wordvane.text.languages import lower_capital_i, split_elisions
from wordvane.text.words import lowered
from wordvane.vectors import Vectors
from wordvane.vectors.keys import Key, plain_key

_BULK_CHARACTERS = 20_000  # fewer are split sooner in Python than by the corpus's kernels
# A tag's sign, a possessive, and an emoji's style or skin tone, which others' keys often lack.
_AFFIXES = re.compile(r"^[#@]|'s$|[\ufe0f\U0001f3fb-\U0001f3ff]", re.IGNORECASE)


class Tokens(NamedTuple):
    """Text t is `ids[bounds[t] : bounds[t + 1]]`, as indices into `words`. It may be empty."""

    words: list[Key]
    ids: np.ndarray
    bounds: np.ndarray


def encode(
    vectors: Vectors, texts: Any, by_sentence: bool = False, threads: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The ids of the known words, and each text's bounds in them.

    `texts` holds strings or lists of keys, or is a `Corpus`, of which the documents are taken
    unless `by_sentence`.
    """
    if hasattr(texts, "document_bounds"):
        tokens = corpus_tokens(texts, vectors.tokenizer, by_sentence)
    else:
        tokens = tokenize(texts, vectors.tokenizer, threads)
    return renumber(tokens.ids, tokens.bounds, find_rows(vectors, tokens.words))


def find_rows(vectors: Vectors, words: list[Key], exact: bool = False) -> np.ndarray:
    """Each word's row, or -1. Unless `exact`, a word is also found as a typed query would be."""
    keys = vectors.lookup
    rows = np.fromiter(map(keys.rows.get, words, repeat(-1)), np.int32, len(words))
    for missing in [] if exact else np.flatnonzero(rows < 0).tolist():
        if (row := keys.find(words[missing])) is not None:
            rows[missing] = row
    return rows


def find_token_rows(
    vectors: Vectors, words: list[Key], tokenizer: Tokenizer | None, respell: bool = True
) -> np.ndarray:
    """Each word's row, or -1, for words that `tokenizer` made.

    Vectors with no tokenizer were split by unknown rules, so a word that they lack is tried in
    lower case and, with `respell`, in other Unicode forms and without its affixes.

    >>> vectors = Vectors(["apple", "école", "U.S."], np.eye(3))
    >>> find_token_rows(vectors, ["#Apple", "L'école", "U.S", "pear"], Tokenizer()).tolist()
    [0, 1, 2, -1]
    """
    exact = tokenizer is not None and tokenizer.rule != "words" and tokenizer == vectors.tokenizer
    rows = find_rows(vectors, words, exact)
    if vectors.tokenizer:
        return rows
    if tokenizer and tokenizer.rule == "words":
        for missing in np.flatnonzero(rows < 0).tolist():
            found = map(vectors.lookup.find, _spellings(str(words[missing]), tokenizer.language))
            rows[missing] = next((row for row in found if row is not None), -1)
    for i in [] if respell else np.flatnonzero(rows >= 0).tolist():
        if str(vectors.words[rows[i]]) not in (str(words[i]), str(words[i]).lower()):
            rows[i] = -1
    return rows


def _spellings(word: str, language: str) -> list[str]:
    """How others may have spelled a word, the closest first."""
    forms = [word]
    if not word.isalnum():
        forms += [word.replace("'", "’"), f"{word}." if "." in word else word]
        bare = _AFFIXES.sub("", word)
        forms += [split_elisions(bare, code).rpartition(" ")[2] for code in ("fr", "it")]
    cases = ((form, lower_capital_i(lowered(form), language)) for form in forms)
    return list(dict.fromkeys(chain.from_iterable(cases)))


def renumber(
    ids: np.ndarray, bounds: np.ndarray, new_ids: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """New ids and bounds, without the tokens whose new id is -1."""
    ids = new_ids[ids]
    return ids[ids >= 0], bounds - np.searchsorted(np.flatnonzero(ids < 0), bounds)


def choose_vocabulary(
    tokens: Tokens, tokenizer: Tokenizer | None, min_count: int | None, max_words: int | None = None
) -> Any:
    """The words, counts and new ids that a corpus of just these texts would choose."""
    from wordvane.corpus.encoding import vocabulary
    from wordvane.corpus.encoding.draft import Draft, Origins

    options, report = Options(min_count=min_count, max_words=max_words), Report()
    if not len(tokens.ids):
        raise SettingError("These documents have no words to learn from.")
    ids, bounds, origins = tokens.ids.copy(), tokens.bounds.copy(), Origins.numbered(0)
    draft = Draft(tokens.words, ids, bounds, bounds, origins, tokenizer, "", "")
    return vocabulary.choose(draft, vocabulary.clean(draft, [], report), options, None, report)


def corpus_tokens(corpus: Any, tokenizer: Tokenizer | None, by_sentence: bool = False) -> Tokens:
    """A corpus's documents or sentences. One made of token lists gets the tokenizer's phrases."""
    bounds = corpus.sentence_bounds if by_sentence else corpus.document_bounds
    if corpus.tokenizer or not (tokenizer and tokenizer.phrases):
        return Tokens(corpus.words, corpus.ids, bounds)
    keys = np.array(corpus.words, object)
    return tokenize([keys[corpus.ids[a:b]] for a, b in pairwise(bounds)], tokenizer)


def tokenize(texts: Any, tokenizer: Tokenizer | None, threads: int | None = None) -> Tokens:
    """Split the strings among `texts`, and join the phrases in lists of keys. None is empty.

    >>> tokenize(["To be", None, ["be", 2]], Tokenizer())
    Tokens(words=['to', 'be', 2], ids=array([0, 1, 1, 2], dtype=int32), bounds=array([0, 2, 2, 4]))
    """
    texts = as_list(texts)
    if tokenizer and all(text is None or isinstance(text, str) for text in texts):
        size = sum(len(text) for text in texts if text)
        # Only the corpus's reader joins phrases across the lines of hard-wrapped text.
        if size > (0 if tokenizer.phrases else _BULK_CHARACTERS):
            return _in_bulk(texts, tokenizer, thread_count(threads))
    try:
        lists = [_keys(text, tokenizer) for text in texts]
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
    keys = sorted(text, key=repr) if isinstance(text, Set) else list(text)
    return tokenizer.join(keys) if tokenizer else keys


def _in_bulk(texts: list[str | None], tokenizer: Tokenizer, threads: int) -> Tokens:
    from wordvane.corpus.encoding.phrases import apply_phrases
    from wordvane.corpus.sources.reading import Reader, Texts

    with ThreadPoolExecutor(1) if threads > 1 else nullcontext() as pool:
        draft = Reader(Options(tokenizer=tokenizer), Report(), pool, False).read(Texts(texts))
    if tokenizer.stop_words:
        draft.drop(np.array([tokenizer.stops(str(word)) for word in draft.words], bool))
    if tokenizer.phrases and len(draft.ids):
        apply_phrases(draft, tokenizer.phrases)
    return Tokens(draft.words, draft.ids, draft.sentence_bounds[draft.document_starts])
