"""A classifier's file. docs/classifying.md is its specification."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from wordvane.analysis.documents.classifiers.fasttext_file import is_supervised, read_supervised
from wordvane.analysis.documents.classifiers.logistic import VectorModel
from wordvane.analysis.documents.classifiers.ngram_model import NgramModel
from wordvane.analysis.documents.labels import Label
from wordvane.analysis.documents.reading import split_at_blanks, words_and_marks
from wordvane.errors import InputError, OutputError
from wordvane.results.table_file import SUFFIXES
from wordvane.system.files import PathLike, check_output
from wordvane.text import Tokenizer
from wordvane.vectors import Vectors, load_whole
from wordvane.vectors.formats import CLASSIFIER, EXTENSIONS, wv
from wordvane.vectors.formats.streams import reading

VERSION = 2  # version 1 has no n-grams, LSA or LDA


class Fitted(NamedTuple):
    model: Any  # an NgramModel, a VectorModel or a FastTextModel
    classes: list[Label]
    tokenizer: Tokenizer  # that of the training documents, with their stop words


def check_name(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any long work, a path that cannot be written or promises another format."""
    if Path(path).suffix.lower() in {*EXTENSIONS, *SUFFIXES, ".wvc", ".ftz"} - {".wv"}:
        raise OutputError(f"A classifier is a .wv file; choose another ending than that of {path}.")
    check_output(path, inputs)


def holds_classifier(vectors: Vectors) -> bool:
    """Whether loaded vectors came from a classifier's file."""
    return bool(vectors.origin and (vectors.origin.model or {}).get("name") == CLASSIFIER)


def is_fasttext_classifier(path: PathLike) -> bool:
    with reading(path) as source:
        return is_supervised(source)


def write(path: PathLike, fitted: Fitted, precision: str) -> None:
    model, classes, tokenizer = fitted
    vectors, own_facts, arrays = model.stored(precision)
    check_name(path)
    facts = {
        "name": CLASSIFIER,
        "version": VERSION,
        "classes": classes,
        "method": model.method,
        "tokenizer": None if tokenizer == vectors.tokenizer else tokenizer.to_dict(),
        "words_and_marks": tokenizer.function is words_and_marks,
    }
    wv.write(path, vectors, facts | own_facts, arrays)


def read(path: PathLike) -> Fitted:
    with reading(path) as source:
        if is_supervised(source):
            model, labels = read_supervised(source)
            return Fitted(model, [*labels], Tokenizer().with_function(split_at_blanks))
    vectors, facts, arrays = load_whole(path)
    if not facts or facts.get("name") != CLASSIFIER:
        raise InputError(f"{path} holds no classifier; make one with wordvane train classifier.")
    try:
        if facts["version"] > VERSION:
            raise InputError(
                f"{path} is a classifier of version {facts['version']}, but this wordvane reads up "
                f"to version {VERSION}; upgrade wordvane."
            )
        saved = facts["tokenizer"]
        tokenizer = vectors.tokenizer if saved is None else Tokenizer.from_dict(saved)
        if tokenizer is None:
            raise KeyError("tokenizer")
        if facts.get("words_and_marks"):
            tokenizer = tokenizer.with_function(words_and_marks)
        kind = NgramModel if facts["method"] == NgramModel.method else VectorModel
        return Fitted(kind.restore(vectors, facts, arrays), list(facts["classes"]), tokenizer)
    except InputError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"The classifier in {path} is damaged; make it again.") from error
