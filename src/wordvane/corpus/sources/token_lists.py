"""Sequences whose keys are given, and never altered: token lists and arrays of walks."""

import operator
from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordvane.common.messages import shortened
from wordvane.corpus.encoding import segments
from wordvane.corpus.encoding.draft import Draft, Key, Origins, counting
from wordvane.corpus.encoding.interner import PADDING, Interner, Keys
from wordvane.corpus.report import Report
from wordvane.errors import InputError
from wordvane.system.mapped import Growing, Spilling, slices

_AT_ONCE = 1 << 20
_HELD, _WORTH_A_KERNEL = 1 << 17, 1 << 12  # tokens


class KeyLists(segments.Encoder):
    """Numbers keys as they come, with no Python bytecode run for a token.

    A dictionary gives the numbers. Strings are held back and hashed in bulk, which is faster, so
    that it sees each only once.
    """

    def __init__(self) -> None:
        super().__init__(segments.Segments(_untagged))
        self._due = 0  # tokens and lines, before sizes are looked at again
        self._held: list[str] = []  # for each list, its keys between line feeds
        self._held_tokens, self._only_strings = 0, True
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._numbers: defaultdict[Any, int] = defaultdict(count().__next__)
        self._strings, self._string_numbers = Interner(), Growing(np.int32)

    def add(self, keys: list[Any]) -> None:
        if len(keys) <= self._due:
            if not (self._only_strings and self._hold(keys)):
                self.ids.items.fromlist(list(map(self._numbers.__getitem__, keys)))
            self._due -= len(keys) + 1
        else:
            self._number_held()
            for part in slices(len(keys), _AT_ONCE):
                self.ids.items.fromlist(list(map(self._numbers.__getitem__, keys[part])))
                self.ids.spill_if_full()
                if len(self._numbers) > segments.MOST_KEYS:
                    self.seal()
            self.bounds.spill_if_full()
            self._due = min(_HELD, segments.MOST_KEYS)
        self.bounds.items.append(self.ids.written + len(self.ids.items) + self._held_tokens)

    def _hold(self, keys: list[Any]) -> bool:
        try:
            text = "\n".join(keys)
        except TypeError:
            text, self._only_strings = "", False
        if self._only_strings and text.count("\n") == len(keys) - 1:
            self._held.append(text)
            self._held_tokens += len(keys)
            return True
        if keys:
            self._number_held()
        return False

    def _number_held(self) -> None:
        text, few = "\n".join([*self._held, ""]), self._held_tokens < _WORTH_A_KERNEL
        self._held, self._held_tokens = [], 0
        if few or len(text) >> 29:  # the kernel's offsets have 32 bits
            self.ids.items.fromlist(list(map(self._numbers.__getitem__, text.split("\n")[:-1])))
            return
        data = np.frombuffer(bytearray(text, "utf-8", "surrogatepass") + PADDING, np.uint8)
        # Each key takes its line feed with it, so that none is empty.
        edges = np.append(0, np.flatnonzero(data == 10) + 1).astype(np.uint32).repeat(2)[1:-1]
        known = self._strings.count
        ids = self._strings.number(data, edges)
        new = self._strings.lines(known).decode(errors="surrogatepass").split("\n")[:-1:2]
        self._string_numbers.items.extend(map(self._numbers.__getitem__, new))
        self.ids.extend(self._string_numbers.view().take(ids))

    def _take_words(self) -> list[Key]:
        self._number_held()
        keys = self._numbers
        self._start_afresh()
        return [key if type(key) is str else _plain(key) for key in keys]

    def _take_keys(self) -> Keys:
        words = self._take_words()
        parts = slices(len(words), _AT_ONCE)
        return Keys.joined([Keys.of(list(map(_tagged, words[part]))) for part in parts])


def _tagged(word: Key) -> bytes:
    return b"s" + word.encode(errors="surrogatepass") if isinstance(word, str) else b"i%d" % word


def _untagged(keys: Keys) -> list[Key]:
    return [key[1:] if key[0] == "s" else int(key[1:]) for key in keys.strings()]


def read_token_lists(sentences: Iterable[Any]) -> Draft:
    """One pass over `sentences`, so a generator will do."""
    lists = KeyLists()
    for number, sentence in enumerate(sentences, 1):
        keys = sentence if type(sentence) is list else _as_list(sentence, number)
        try:
            lists.add(keys)
        except TypeError:
            raise InputError(
                f"Sentence {number:,} holds lists where tokens belong; "
                "give one flat list of strings or integers for each sentence."
            ) from None
    words, sealed = lists.finish()
    return replace(sequences(words, lists.ids.view(), lists.bounds.view()), segments=sealed)


def read_walks(walks: NDArray[np.integer], report: Report) -> Draft:
    """Each row is a sequence of integer keys; masked entries are padding."""
    if walks.ndim != 2:
        raise InputError(
            f"An array of keys needs a row for each sequence, but its shape is {walks.shape}; "
            "pass [array] for a single sequence."
        )
    keys, ids, bounds = IntegerKeys(), Spilling(np.int32, tokens=True), Spilling(np.int64, 0)
    for rows in slices(len(walks), max(1, _AT_ONCE // max(1, walks.shape[1]))):
        bounds.extend(len(ids) + np.ma.count(walks[rows], axis=1).cumsum())
        ids.extend(keys.number(np.ma.compressed(walks[rows])))
    words = keys.words()
    if -1 in words and not np.ma.any(walks[:, 0] == -1):
        report.notes.append(
            "No sequence starts with the key -1; if it is padding, use np.ma.masked_equal(a, -1)."
        )
    return sequences(words, ids.view(), bounds.view())


class IntegerKeys:
    """Numbers the integers of one array after another."""

    def __init__(self) -> None:
        self._table = Interner()
        self._kind: type = np.int64

    def number(self, values: NDArray[np.integer]) -> NDArray[np.int32]:
        if values.dtype == np.uint64:
            self._kind = np.uint64
        data: NDArray = np.array(values, self._kind)  # whole words need no padding
        edges = np.arange(0, 8 * len(values) + 1, 8, dtype=np.uint32).repeat(2)[1:-1]
        return self._table.number(data.view(np.uint8), edges)

    def words(self) -> list[Key]:
        return self._table.keys().end_numbers(np.arange(self._table.count), self._kind)[0].tolist()


def sequences(words: list[Key], ids: NDArray[np.int32], bounds: NDArray[np.int64]) -> Draft:
    """A draft in which each sequence is both a sentence and a document."""
    starts = counting(len(bounds))
    origins = Origins.numbered(len(bounds) - 1)
    return Draft(words, ids, bounds, starts, origins, None, "sequence", "sequence")


def _as_list(sentence: Any, number: int) -> list[Any]:
    if isinstance(sentence, str | bytes | bytearray):
        raise InputError(
            f"Sentence {number:,} is a string where a list of tokens belongs; "
            "for raw text use Corpus.from_texts(strings)."
        )
    if isinstance(sentence, Mapping) or not isinstance(sentence, Iterable):
        raise InputError(
            f"Sentence {number:,} is {shortened(repr(sentence))} where a list of tokens belongs."
        )
    if isinstance(sentence, Set):  # its own order changes from run to run
        return sorted(sentence, key=repr)
    if isinstance(sentence, np.ma.MaskedArray):
        sentence = sentence.compressed()
    return sentence.tolist() if hasattr(sentence, "tolist") else list(sentence)


def _plain(key: Any) -> Key:
    if isinstance(key, str):
        return str.__str__(key)
    if hasattr(key, "__index__") and not isinstance(key, bool):
        return operator.index(key)
    raise InputError(
        f"A token must be a string or an integer, but one is {shortened(repr(key))}; "
        "convert or remove it."
    )
