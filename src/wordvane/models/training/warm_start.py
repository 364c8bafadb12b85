"""What a run takes from the model that it starts from: settings, and the way to spell keys."""

import os
import warnings
from collections.abc import Iterator
from dataclasses import fields, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from wordvane.errors import SettingError, WordvaneWarning
from wordvane.models.auto.settings import Auto
from wordvane.models.model import Model
from wordvane.models.settings import Settings
from wordvane.models.word2vec.settings import SkipGram, Word2Vec
from wordvane.text import Tokenizer
from wordvane.vectors import Vectors
from wordvane.vectors.keys import Key

if TYPE_CHECKING:
    from wordvane.corpus import Corpus

_CAPITALISED = 0.05  # of the keys of cased vectors; others may have a few, such as UNK
# If one of these changes, the old rate and the other values chosen to suit it no longer apply.
_OBJECTIVE = ("name", "loss", "context", "subwords", "position_weights", "baskets")


def settings_for(start: Model | Vectors | None, given: Settings | None, freeze: bool) -> Settings:
    """The `given` settings, with those that were not named taken from `start`."""
    if start is None:
        return Auto() if given is None else given
    if not isinstance(start, Model | Vectors):
        raise SettingError("start must come from train, load_model or load.")
    vectors = start.vectors if isinstance(start, Model) else start
    old = getattr(start, "settings", None)
    given = None if given is old else given
    if not isinstance(old, Word2Vec):
        old = SkipGram(dim=vectors.dim, subwords=bool(vectors.subwords))
    elif isinstance(start, Model) and _had_default_sample(start, old):
        old = replace(old, sample=None)  # that of a large text would thin a small one to nothing
    if freeze and getattr(old, "add_output", False):
        old = replace(old, add_output=False)  # type: ignore[call-arg]
    if isinstance(given, Auto):
        return _with_named(old, given)
    if not isinstance(given, Word2Vec):
        return old if given is None else given

    inherited = [f for f in fields(given) if f.name not in given.named and hasattr(old, f.name)]
    shape = {f.name: getattr(old, f.name) for f in inherited if f.default is not None}
    if given.ordered != old.ordered:
        shape.pop("window", None)
    settings = replace(given, **shape)
    if any(getattr(settings, name, None) != getattr(old, name, None) for name in _OBJECTIVE):
        return settings
    return replace(settings, **{f.name: getattr(old, f.name) for f in inherited})


def _with_named(old: Word2Vec, given: Auto) -> Word2Vec:
    """A blend cannot go on from one table, so `Auto` leaves the choice to the old model."""
    named = {name: value for name in given.named if (value := getattr(given, name)) is not None}
    if not named.get("subwords"):
        named.pop("subwords", None)
    return replace(old, **named)


def _had_default_sample(model: Model, settings: Word2Vec) -> bool:
    counts = model.arrays["trained_counts"]
    usual = replace(settings, sample=None).for_corpus(int(counts.sum()), len(counts))
    return usual.sample == settings.sample


def tokenizer_to_read(source: Any, start: Vectors | None) -> Tokenizer | None:
    """The tokenizer of `start`, unless `source` is encoded already."""
    from wordvane.corpus import encoded
    from wordvane.corpus.sources.reading import as_paths

    paths = as_paths(source)
    if start is None or (paths and encoded.recognises(os.path.expanduser(paths[0]))):
        return None
    return _tokenizer_of(start)


def _tokenizer_of(start: Vectors) -> Tokenizer | None:
    """What splits new text into the keys of `start`; None if the default does."""
    if start.tokenizer:
        return start.tokenizer
    capitalised = sum(isinstance(word, str) and word[:1].isupper() for word in start.words)
    return Tokenizer(keep_case=True) if capitalised > _CAPITALISED * len(start) else None


def respelled(corpus: "Corpus", start: Vectors) -> tuple["Corpus", Tokenizer | None]:
    """A corpus with the phrases and letter case of `start`, and the new model's tokenizer.

    This is for token lists in another case, and a corpus read without the tokenizer of `start`.
    """
    from wordvane.corpus import Corpus

    ours, theirs = corpus.tokenizer, _tokenizer_of(start)
    if theirs is None or ours == theirs:
        return corpus, ours
    joins = bool(theirs.phrases) and not (ours and ours.phrases)
    if ours is None:
        tokenizer, recases = start.tokenizer, _lowers_case(theirs)
    else:
        recases = _lowers_case(ours) and not _lowers_case(theirs)
        tokenizer = replace(ours, keep_case=True) if recases else ours
        tokenizer = replace(tokenizer, phrases=theirs.phrases) if joins else tokenizer
        if start.tokenizer and tokenizer != theirs:
            message = f"The vectors to start from had another tokenizer ({theirs.describe()})."
            warnings.warn(message, WordvaneWarning, stacklevel=2)
    keys: list[Any] = _in_case_of(start, corpus.words) if recases else corpus.words
    if not joins and keys == corpus.words:
        return corpus, tokenizer

    def sentences() -> Iterator[list[str]]:
        for first, end in pairwise(corpus.sentence_bounds):
            words = [keys[i] for i in corpus.ids[first:end].tolist()]
            yield theirs.phrases.apply(words) if joins else words

    return Corpus(sentences(), min_count=corpus.min_count, progress=False), tokenizer


def _lowers_case(tokenizer: Tokenizer) -> bool:
    return tokenizer.rule == "words" and not tokenizer.keep_case


def _in_case_of(start: Vectors, words: list[Key]) -> list[Key]:
    """Each word that `start` lacks becomes its first key that differs only in letter case."""
    known = set(start.words)
    by_lower = {key.lower(): key for key in reversed(start.words) if isinstance(key, str)}
    return [word if word in known else by_lower.get(str(word).lower(), word) for word in words]
