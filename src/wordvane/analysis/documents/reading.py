"""Reading documents from whatever a user has, split as the vectors' corpus was."""

import os
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from operator import attrgetter
from pathlib import PurePath
from typing import Any

from wordvane.analysis.documents.tokenized import Documents
from wordvane.common.messages import some
from wordvane.common.progress import say
from wordvane.corpus.options import FOR_PHRASES, Options, flag
from wordvane.errors import InputError, SettingError, WordvaneWarning
from wordvane.models.texts import as_list, corpus_tokens, tokenize
from wordvane.text import Tokenizer
from wordvane.text.languages import language_of_keys
from wordvane.text.spelling import folded
from wordvane.text.words import folded_variants
from wordvane.vectors import Vectors, load
from wordvane.vectors.formats.streams import reading
from wordvane.vectors.keys import Key, is_key, plain_key

_SPLITTING = ("tokenizer", "keep_case", "language")
LABEL_PREFIX = "__label__"

_MARKED_LINE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:[^\n]*\s)?__label__\S")


@dataclass(frozen=True)
class Location:
    """Marks a string as a path or an address. `Path` would respell "https://" and "./"."""

    name: str

    def __fspath__(self) -> str:
        return self.name


def as_vectors(vectors: Any) -> Vectors:
    """Vectors from themselves, a model or a file."""
    if isinstance(vectors, str | os.PathLike):
        return load(vectors)
    if not isinstance(found := getattr(vectors, "vectors", vectors), Vectors):
        kind = type(vectors).__name__
        raise SettingError(f"Give vectors, a model or the path of a vector file, not a {kind}.")
    return found


def words_and_marks(line: str) -> list[str]:
    """How a classifier with no word vectors splits text. Saved classifiers depend on it.

    Punctuation helps to classify, so it stays. A script without spaces gives whole clauses, in
    which character n-grams find the words.

    >>> words_and_marks("Isn’t it late?!")
    ["isn't", 'it', 'late', '?', '!']
    """
    return _word_or_mark().findall(folded(folded_variants(line, typography=True)))


@cache
def _word_or_mark() -> Any:
    import regex  # whose \w includes combining marks

    return regex.compile(r"\w{1,400}(?:'\w{1,400})?|\S")  # a corpus drops far longer words


def tokenizer_for(owner: Any, **splitting: Any) -> Tokenizer:
    """The tokenizer that was saved with `owner`, which is vectors or a classifier.

    Without one, it is what the options `splitting` ask for, or else the default one, which keeps
    case if the keys do. With no `owner`, the default is `words_and_marks`.
    """
    if owner is None:
        if splitting.get("keep_case"):
            refuse({"keep_case": True}, "on n-grams, which ignore letter case")
        if not any(splitting.values()):
            return Tokenizer().with_function(words_and_marks)
    saved = owner and owner.tokenizer
    if not any(splitting.values()):
        return saved or Tokenizer(
            keep_case=owner.lookup.cased, language=language_of_keys(owner.lookup.words)
        )
    from wordvane.corpus.sources.prose import make_tokenizer

    if owner and saved is None and not splitting.get("tokenizer") and owner.lookup.cased:
        splitting["keep_case"] = True
    asked = make_tokenizer(Options(**splitting))
    if saved is None:
        return asked
    if asked.function and saved.rule == "custom":
        return saved.with_function(asked.function)
    if (
        asked.rule != saved.rule
        or (asked.keep_case and not saved.keep_case)
        or (splitting.get("language") and asked.language != saved.language)
        or (asked is splitting.get("tokenizer") and asked != saved)
    ):
        flags = " and ".join(flag(name) for name, value in splitting.items() if value)
        raise SettingError(
            f"The vectors bring their own tokenizer ({saved.describe()}); leave out {flags}."
        )
    return saved


def read_documents(
    source: Any,
    owner: Any,
    threads: int | None = None,
    *,
    names: Any = None,
    progress: bool | None = None,
    strings_are_text: bool = False,
    **options: Any,
) -> Documents:
    """Read paths or a table with the corpus `options`, or take a `Corpus`, texts or token lists.

    `owner` is as for `tokenizer_for`. With `strings_are_text` the strings may be a stranger's, so
    the file system is never asked about one.
    """
    if isinstance(source, str) and strings_are_text:
        raise SettingError("Put one text in a list, as [text], or give a file as Path(name).")
    if isinstance(source, Documents):
        documents = source
    elif hasattr(source, "document_bounds"):
        refuse(options, "on a Corpus, which is read already")
        documents = _from_corpus(source, owner)
    elif hasattr(type(source), "columns"):
        documents = _read(source, owner, threads, progress, options)
        if options.get("group_by") is None:  # a corpus spells even integer labels as strings
            labels = {str(label): label for label in _row_names(source, len(source))}
            documents = replace(documents, names=[labels.get(str(n), n) for n in documents.names])
    elif isinstance(source, str | os.PathLike):
        documents = _read([os.fspath(source)], owner, threads, progress, options)
    elif paths := _as_paths(items := as_list(source), ordered=not isinstance(source, Iterator)):
        documents = _read(paths, owner, threads, progress, options)
    else:
        if not strings_are_text:
            _refuse_file_names(items)
        splitting = _pop_splitting(options)
        refuse(options, "on texts in memory")
        if items and not any(item is None or isinstance(item, str) for item in items):
            refuse(splitting, "on token lists, which are split already")
        documents = from_texts(items, tokenizer_for(owner, **splitting), threads)
        documents = replace(documents, names=_row_names(source, len(items)))
    return documents if names is None else _renamed(documents, names)


def from_texts(texts: Any, tokenizer: Tokenizer | None, threads: int | None = None) -> Documents:
    """One document for each string or token list, or those of a `Corpus`."""
    if hasattr(texts, "document_bounds"):
        tokens = corpus_tokens(texts, tokenizer)
        return Documents(*tokens, texts.document_names(), texts.tokenizer, texts)
    items = as_list(texts)
    split = all(item is None or isinstance(item, str) for item in items)
    tokens = tokenize(items, tokenizer, threads)
    return Documents(*tokens, _row_names(texts, len(items)), tokenizer if split else None)


def refuse(options: dict[str, Any], where: str) -> None:
    """Raise if any of these options is set, since it would be ignored."""
    for name, value in options.items():
        if value is not None and value is not False:
            raise SettingError(f"{flag(name)} has no effect {where}; leave it out.")


def _read(
    source: Any, owner: Any, threads: int | None, progress: bool | None, options: dict[str, Any]
) -> Documents:
    """With `progress`, the corpus's summary is printed in place of its warnings."""
    from wordvane.corpus import Corpus, encoded

    unfit = ("phrases", *FOR_PHRASES, "hold_out_last")
    refuse({name: options.get(name) for name in unfit}, "here: the vectors decide the words")
    min_count, options = options.get("min_count"), {**options}
    told = options.get("read_as") or options.get("column")
    if isinstance(source, list) and not told and _has_marked_labels(source[0]):
        return _read_marked(source, owner, threads, progress, options)
    lone_file = isinstance(source, list) and len(source) == 1
    if not (lone_file and encoded.recognises(os.path.expanduser(source[0]))):
        options["min_count"] = 1 if min_count is None else min_count
        if options.get("group_by") is None:
            options["tokenizer"] = tokenizer_for(owner, **_pop_splitting(options))
    with warnings.catch_warnings() if progress else nullcontext():
        if progress:
            warnings.simplefilter("ignore", WordvaneWarning)
        corpus = Corpus(source, threads=threads, progress=progress, **options)
    for line in corpus.summary() if progress else ():
        say(line)
    return replace(_from_corpus(corpus, owner), min_count=min_count)


def _from_corpus(corpus: Any, owner: Any) -> Documents:
    tokenizer = owner and owner.tokenizer
    _check_split_alike(corpus.tokenizer, tokenizer)
    return from_texts(corpus, tokenizer)


def _has_marked_labels(path: str) -> bool:
    """Whether this is a local file whose first line has a label as fastText marks them."""
    with suppress(InputError), reading(path) as source:  # the corpus says what is wrong with others
        return bool(_MARKED_LINE.match(source.head))
    return False


def _read_marked(
    paths: list[str], owner: Any, threads: int | None, progress: bool | None, options: Any
) -> Documents:
    """A document for each line. Its labels are taken out before its text is split."""
    tokenizer = tokenizer_for(owner, **_pop_splitting(options))
    decoding = {name: options.pop(name, None) for name in ("encoding", "encoding_errors")}
    refuse(options, f"on a file with {LABEL_PREFIX}")
    by_line = {"read_as": "text", "unit": "line", "document": "line", "tokenizer": split_at_blanks}
    lines = _read(paths, None, threads, progress, decoding | by_line)
    texts, labels = [], []
    for first, end in pairwise(lines.bounds.tolist()):
        tokens = [str(lines.words[i]) for i in lines.ids[first:end].tolist()]
        texts.append(" ".join(token for token in tokens if not token.startswith(LABEL_PREFIX)))
        labels.append([t.removeprefix(LABEL_PREFIX) for t in tokens if t.startswith(LABEL_PREFIX)])
    return replace(from_texts(texts, tokenizer, threads), names=lines.names, labels=labels)


def split_at_blanks(line: str) -> list[str]:
    """As fastText splits: at ASCII white space only."""
    return re.findall(r"[^ \n\r\t\v\f\0]+", line)


def _pop_splitting(options: dict[str, Any]) -> dict[str, Any]:
    return {name: options.pop(name) for name in _SPLITTING if name in options}


def _as_paths(items: list[Any], ordered: bool) -> list[str]:
    """The items as strings if they are path objects, and otherwise nothing."""
    if not any(isinstance(item, os.PathLike) for item in items):
        return []
    if not all(isinstance(item, os.PathLike) for item in items):
        raise SettingError("The list mixes paths with texts; give every file as Path(name).")
    paths = list(map(os.fspath, items))
    return paths if ordered else sorted(paths, key=lambda path: PurePath(path).parts)


def _refuse_file_names(items: list[Any]) -> None:
    if items and all(isinstance(x, str) and os.path.exists(os.path.expanduser(x)) for x in items):
        raise SettingError(
            f"A list of strings is text, but these all name files ({some(items)}); give each as "
            "Path(name) to read it, or Corpus.from_texts(strings) if they are the texts."
        )


def _row_names(source: Any, rows: int) -> Sequence[Key]:
    """The labels of a pandas index, so that `frame.loc[name]` finds the row; else positions."""
    return _as_names(source.index.tolist()) if hasattr(source, "iloc") else range(rows)


def _as_names(labels: list[Any]) -> list[Key]:
    return [plain_key(label) if is_key(label) else str(label) for label in labels]


def _renamed(documents: Documents, names: Any) -> Documents:
    if isinstance(names, str):
        return replace(documents, names=documents.column(names))
    names = _as_names(as_list(names, "names"))
    if len(names) != len(documents):
        raise SettingError(f"There are {len(names):,} names for {len(documents):,} documents.")
    return replace(documents, names=names)


def _check_split_alike(ours: Tokenizer | None, theirs: Tokenizer | None) -> None:
    rules = attrgetter("rule", "phrases", "language")
    if ours and theirs and rules(ours) != rules(theirs):
        warnings.warn(
            f"The documents were split by another tokenizer ({ours.describe()}) than the vectors' "
            f"({theirs.describe()}); give their path instead.",
            WordvaneWarning,
            stacklevel=4,
        )
