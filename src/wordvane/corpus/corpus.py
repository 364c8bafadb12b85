"""The corpus: token ids, their words, and the bounds of sentences and documents."""

import copy
import os
import warnings
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Self

from wordvane.common.messages import counted
from wordvane.common.progress import wanted
from wordvane.corpus import encoded
from wordvane.corpus.contents import Contents, finish, narrowed, plain_settings
from wordvane.corpus.encoding.vocabulary import WordLists
from wordvane.corpus.invariants import check_corpus
from wordvane.corpus.options import FOR_PHRASES, NAMES, Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.cluster import Sharing
from wordvane.corpus.sources.reading import Reader, Texts, as_paths
from wordvane.errors import InputError, SettingError, WordvaneWarning
from wordvane.system.files import PathLike
from wordvane.system.mapped import whereabouts
from wordvane.system.threads import thread_count


class Corpus:
    """Text or sequences of keys, read once into token ids and ready to train on many times.

    `source` is a path or a list of paths (files, folders, globs, archives, addresses, "-"), an
    iterable of token lists, a 2-D array of integers, or a pandas or Arrow column or table.
    `options` are the fields of `wordvane.corpus.options.Options`; see docs/corpora.md.
    With `cluster`, the address of a Ray cluster or "local", its workers read the files.

    >>> corpus = Corpus([["to", "be", "or"], ["not", "to", "be"]])
    >>> corpus.words, corpus.counts.tolist()
    (['be', 'to', 'not', 'or'], [2, 2, 1, 1])
    >>> corpus.ids.tolist(), corpus.sentence_bounds.tolist()
    ([1, 0, 3, 2, 1, 0], [0, 3, 6])

    Attributes:
        words: Strings or integers, commonest first; equal counts are in code point order.
        counts: How often each word occurs.
        ids: The tokens, as indices into `words`. Words that were dropped are not here. In a large
            corpus this array and the bounds are mapped from files; see docs/scale.md.
        sentence_bounds: Offsets into `ids`, one more than there are sentences. None is empty.
        document_bounds: The same for documents; one is empty if all its words were dropped.
        tokenizer: What split the text, or None if the keys were given.
        unit: What a sentence is, such as "line"; "basket" for events with one time to a group.
        min_count: The value that was used.
        phrases: With `phrases=True`, each one's key, score and occurrences, best first.
        held_out: With `hold_out_last=True`, the id of each document's last item; -1 if it is not
            in `words`, and -2 if the document was too short to give one.
        mean_degree: That of the graph, if the sentences are its walks; otherwise None.
        edges: With `hold_out_edges`, a graph's `kept` and `held_out` pairs of ids.
        origins: Where each document came from, and the Arrow table of their columns, if any.
    """

    def __init__(
        self,
        source: Any,
        *,
        threads: int | None = None,
        cluster: str | None = None,
        progress: bool | None = None,
        **options: Any,
    ) -> None:
        sharing = None if cluster is None else Sharing(cluster, threads)
        chosen, threads = _options(options), thread_count(threads)
        lists, paths = WordLists.read(chosen), as_paths(source) or []
        if len(paths) == 1 and encoded.recognises(path := os.path.expanduser(paths[0])):
            contents, self._paths = _open_encoded(path, chosen, lists), [path]
        else:
            report = Report()
            with ThreadPoolExecutor(1) if threads > 1 else nullcontext() as pool:
                reader = Reader(chosen, report, pool, wanted(progress), sharing, threads)
                draft = reader.read_unmerged(source)
            contents, self._paths = finish(draft, chosen, lists, report), report.paths
            check_corpus(contents, contents.held_out)
            for note in contents.notes:
                warnings.warn(note, WordvaneWarning, stacklevel=2)
        self._contents = contents
        # An address's query may hold a key, and several sources have no one name.
        self._name = Path(os.fspath(paths[0]).partition("?")[0]).name if len(paths) == 1 else ""
        self.words, self.counts, self.ids = contents.words, contents.counts, contents.ids
        self.sentence_bounds = contents.sentence_bounds
        self.document_bounds = contents.document_bounds
        self.tokenizer, self.phrases = contents.tokenizer, contents.phrases
        self.unit = contents.unit
        self.min_count: int = contents.settings["min_count"]
        self.held_out, self.origins = contents.held_out, contents.origins
        self.mean_degree, self.edges = contents.mean_degree, contents.edges

    @classmethod
    def from_texts(cls, strings: Iterable[str], **options: Any) -> Self:
        """Tokenize strings, each of which is a document.

        >>> Corpus.from_texts(["The dog barked.", "The end!"]).words
        ['the', 'barked', 'dog', 'end']
        """
        return cls(Texts(strings), **options)

    @classmethod
    def from_graph(cls, graph: Any, **options: Any) -> Self:
        """Random walks on a graph, with its nodes as the words; see docs/guide-graphs.md.

        `graph` is a SciPy sparse matrix, a NetworkX graph, a frame or list of edges, or a path.

        >>> corpus = Corpus.from_graph([("a", "b"), ("b", "c")], directed=True, walks=1)
        >>> corpus.words, corpus.counts.tolist()
        (['b', 'c', 'a'], [2, 2, 1])
        """
        return cls(graph, read_as="graph", **options)

    @property
    def paths(self) -> list[Path]:
        """The local files that were read."""
        return list(map(Path, self._paths))

    def __repr__(self) -> str:
        return f"<Corpus: {counted(len(self.ids), 'token')}, {counted(len(self.words), 'word')}>"

    def document_names(self) -> list[str]:
        """Each document's file or group, and its line or row if it is only a part of that.

        >>> Corpus.from_texts(["The dog barked.", "The end!"]).document_names()
        ['1', '2']
        """
        origins = self.origins
        places = zip(origins.name.tolist(), origins.number.tolist(), strict=True)
        return [":".join(filter(None, (origins.names[i], str(n or "")))) for i, n in places]

    def column(self, name: str) -> list[str]:
        """Each document's cell in a column of the metadata, its header or its table; or ''.

        >>> import pyarrow
        >>> Corpus(pyarrow.table({"text": ["War!", "Peace."], "Year": [1812, 1815]})).column("year")
        ['1812', '1815']
        """
        origins = self.origins
        if origins.table is None or not origins.table.num_columns:
            raise InputError(f"This corpus has no column {name!r}; join a table with --metadata.")
        from wordvane.corpus.sources.tables.columns import column

        return column(origins.table, name, "The corpus").take(origins.row).to_pylist()

    def summary(self) -> list[str]:
        """Lines for a person: what was read and left out, the counts, and the values used."""
        contents = self._contents
        noun = "word" if self.tokenizer else "node" if self.mean_degree else "item"
        words, tokens = contents.seen
        limits = [f"minimum count {self.min_count:,}"]
        if "max_words" in contents.settings:
            limits.append(f"the commonest {contents.settings['max_words']:,}")
        if "vocabulary" in contents.settings:
            limits.append("those listed")
        return [
            *contents.facts,
            *contents.notes,
            *whereabouts(self.ids),
            *([f"Tokenizer: {self.tokenizer.describe()}."] if self.tokenizer else []),
            f"{counted(len(self.sentence_bounds) - 1, 'sentence')} (unit: {contents.unit}) in "
            f"{counted(len(self.document_bounds) - 1, 'document')} (each a {contents.document}).",
            f"{counted(len(self.ids), 'token')} of {counted(len(self.words), noun)} "
            f"({', '.join(limits)}; dropped {1 - len(self.words) / words:.1%} of the {noun}s "
            f"and {1 - len(self.ids) / tokens:.1%} of the tokens).",
        ]

    def settings(self) -> dict[str, Any]:
        """The options that were set and the minimum count used, for JSON and with no path."""
        return copy.deepcopy(self._contents.settings)

    def facts(self) -> dict[str, Any]:
        """What a model keeps: `settings`, the number of documents, and the source's bare name."""
        name = {} if self._name in ("", "-", "..") else {"source": self._name}
        return self.settings() | name | {"documents": len(self.document_bounds) - 1}

    def save(self, path: PathLike) -> None:
        """Write an encoded corpus (.wvc), which `Corpus(path)` and every command open at once."""
        encoded.check_name(path, self._paths)
        encoded.write(path, self._contents)


def _options(given: dict[str, Any]) -> Options:
    for name in given:
        if name not in NAMES:
            from difflib import get_close_matches

            near = "".join(f"; did you mean {n!r}?" for n in get_close_matches(name, NAMES, 1))
            raise SettingError(f"A corpus has no option {name!r}{near or '.'}")
    options = Options(**given)
    if not options.phrases:
        options.refuse(FOR_PHRASES, "without --phrases")
    return options


def _open_encoded(path: str, options: Options, lists: WordLists) -> Contents:
    contents = encoded.read(path)
    saved = contents.settings
    settled = {n for n, value in plain_settings(options, lists).items() if saved.get(n) == value}
    has_lists = options.vocabulary is not None or options.metadata is not None
    if callable(options.tokenizer) or has_lists:
        settled -= {"tokenizer", "vocabulary", "metadata"}  # which the settings do not pin down
    others = options.given().keys() - settled - {"min_count", "max_words"}
    options.refuse(others, f"on {path}, which is encoded already")
    min_count, max_words = options.min_count or saved["min_count"], options.max_words
    if min_count < saved["min_count"] or (max_words or 0) > saved.get("max_words", max_words or 0):
        raise SettingError(f"The rarer words are not in {path}; encode the corpus again with them.")
    if options.given().keys() - settled:
        contents = narrowed(contents, Options(min_count=min_count, max_words=max_words))
        check_corpus(contents, contents.held_out)
    return contents
