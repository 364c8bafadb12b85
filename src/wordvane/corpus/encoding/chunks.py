"""Tokenizing at the speed of hashing.

A kernel numbers the chunks of bytes between spaces, and the tokenizer sees each distinct chunk
only once. A second thread hashes the next piece of text while this one tokenizes the last.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Set
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numba import uint32, uint64
from numpy.typing import NDArray

from wordvane.corpus.encoding import segments
from wordvane.corpus.encoding.ids import count_ids, translate
from wordvane.corpus.encoding.interner import PADDING, Interner, Keys
from wordvane.corpus.encoding.intrinsics import above_space, lowest_bit
from wordvane.corpus.encoding.segments import Segment
from wordvane.system.jit import kernel
from wordvane.system.mapped import Growing, picked, release, slices

_WORTH_A_THREAD = 3 << 18  # bytes; under a whole piece
_TOKENS_AT_ONCE = 1 << 18

_TAG = re.compile(rb"\|[A-Z]{2}")  # as in run|VERB
_NOT_ONE_WORD, _TAGGED = -1, -2


class Piece(NamedTuple):
    """UTF-8 that ends with a space or a line feed, and then `PADDING`."""

    data: NDArray[np.uint8]
    line_feeds: NDArray[np.int64]

    @classmethod
    def of(cls, *texts: bytes) -> "Piece":
        data = np.frombuffer(bytearray().join([*texts, PADDING]), np.uint8)
        return cls(data, np.flatnonzero(data == 10))


class Replacements(NamedTuple):
    """New words for the tokens at some ascending positions. An empty word removes its token."""

    places: NDArray[np.int64]
    words: list[str]


class _Hashed(NamedTuple):
    ids: NDArray[np.int32]
    line_ends: NDArray[np.int64]  # offsets into `ids`
    new_chunks: bytes
    size: int  # in bytes


class ChunkEncoder(segments.Encoder):
    """Turns pieces of text into word ids. `split` is as `Tokenizer.split_chunks`."""

    def __init__(self, split: Callable[[str], str], pool: ThreadPoolExecutor | None) -> None:
        super().__init__(segments.Segments())
        self._split, self._pool = split, pool
        self._chunk_counts: Counter[str] = Counter()
        self._chunks, self._words = Interner(), Interner()
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._bytes = 0  # of the distinct chunks
        # The words of chunk c are spellings[spelling_bounds[c] : spelling_bounds[c + 1]].
        self._spellings = Growing(np.int32)
        self._spelling_bounds = Growing(np.int64, 0)
        self._only_words = Growing(np.int32)  # a shortcut: a chunk's one word, if it has one
        self._waiting: list[Future[_Hashed]] = []

    def add_piece(self, piece: Piece) -> None:
        # A short text is done sooner than a thread starts.
        if self._pool is None or not (self._waiting or len(piece.data) >= _WORTH_A_THREAD):
            self._spell(self._hash(piece))
        else:
            self._waiting.append(self._pool.submit(self._hash, piece))
            if len(self._waiting) > 3:
                self._spell(self._waiting.pop(0).result())
        known = max(len(self._only_words), self._words.count)
        if known > segments.MOST_KEYS or self._bytes > segments.MOST_BYTES:
            self.seal()

    def chunk_counts(self) -> Counter[str]:
        """How many chunks there were: "all", "wordless" ones, and "tagged" ones like run|VERB."""
        self._catch_up()
        return self._chunk_counts

    def segments(self) -> Iterator[Segment]:
        """All the tokens so far."""
        self._catch_up()
        ids, start = self.ids.view(), self._segments.stop
        yield from self._segments.sealed(ids)
        yield Segment(self._words.keys(), ids[start:], start)

    def count_words(self, wanted: Set[str], form: Callable[[str], str] = str.lower) -> Counter[str]:
        """How many tokens have each of the `wanted` forms."""
        totals: Counter[str] = Counter()
        for keys, ids, _ in self.segments():
            counts = count_ids(ids, keys.size).tolist()
            for word, count in zip(map(form, keys.strings()), counts, strict=True):
                if word in wanted:
                    totals[word] += count
        return totals

    def words_at(self, places: NDArray[np.int64]) -> list[str]:
        """The tokens at some ascending positions."""
        words = []
        for keys, ids, start in self.segments():
            first, end = np.searchsorted(places, [start, start + len(ids)])
            words += keys.select(picked(ids, places[first:end] - start)).strings()
        return words

    def lower_capital_i(self) -> None:
        """In every word. This is all that most text needs of `rewritten`, and costs far less."""
        self._catch_up()
        self._segments.lower_capital_i()
        words = self._words.lines()
        if b"I" in words:
            self._words.take()
            new_ids, _ = _number_chunks(self._words, Piece.of(words.replace(b"I", b"i")))
            translate(self.ids.view()[self._segments.stop :], new_ids)

    def rewritten(self, split: Callable[[str], str], replacements: Replacements) -> "ChunkEncoder":
        """The same lines with some tokens replaced, and then each token split as a chunk is.

        This encoder is used up.
        """
        self._catch_up()
        result, bounds = ChunkEncoder(split, None), self.bounds.view()
        for keys, ids, start in self.segments():
            if start:
                result.seal()
            first, end = np.searchsorted(replacements.places, [start, start + len(ids)])
            more = Keys.of([word.encode() for word in replacements.words[first:end]])
            ids[replacements.places[first:end] - start] = keys.size + np.arange(more.size)
            keys = Keys.joined([keys, more])
            unseen, sizes = keys.data.tobytes(), np.diff(keys.offsets)
            for some in slices(len(ids), _TOKENS_AT_ONCE):
                passed = np.searchsorted(bounds, start + some.stop, "right")
                ends = bounds[len(result.bounds) : passed]
                size = int(sizes[ids[some]].sum())
                result._spell(_Hashed(ids[some], ends - start - some.start, unseen, size))
                release(ids[some], ends)
                unseen = b""
        return result

    def _catch_up(self) -> None:
        while self._waiting:
            self._spell(self._waiting.pop(0).result())

    def _take_keys(self) -> Keys:
        self._catch_up()
        self._chunks.take()
        self._start_afresh()
        return self._words.take()

    def _hash(self, piece: Piece) -> _Hashed:
        known = self._chunks.count
        ids, line_ends = _number_chunks(self._chunks, piece)
        return _Hashed(ids, line_ends, self._chunks.lines(known), len(piece.data))

    def _spell(self, hashed: _Hashed) -> None:
        self._bytes += len(hashed.new_chunks)
        split = self._split(hashed.new_chunks.decode())
        spellings, ends = _number_chunks(self._words, Piece.of(split.encode()))
        single = np.diff(ends, prepend=0) == 1
        only_words = np.where(single, np.append(spellings, -1)[ends - 1], _NOT_ONE_WORD)
        if tags := [tag.start() for tag in _TAG.finditer(hashed.new_chunks)]:
            only_words[np.searchsorted(Piece.of(hashed.new_chunks).line_feeds, tags)] = _TAGGED
        self._only_words.extend(only_words)
        self._spelling_bounds.extend(ends + len(self._spellings))
        self._spellings.extend(spellings)

        ids = np.empty(hashed.size, np.int32)  # a word takes a byte at least
        spelled = (self._only_words.view(), self._spellings.view(), self._spelling_bounds.view())
        count, wordless, tagged = _expand(hashed.ids, hashed.line_ends, *spelled, ids)
        self._chunk_counts.update(all=len(hashed.ids), wordless=wordless, tagged=tagged)
        self.bounds.extend(hashed.line_ends + len(self.ids))
        self.ids.extend(ids[:count])


def _number_chunks(table: Interner, piece: Piece) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    edges = np.empty(len(piece.data) + 1, np.uint32)
    line_ends = np.empty(len(piece.line_feeds), np.int64)
    count = _find_edges(piece.data, piece.line_feeds, edges, line_ends)
    return table.number(piece.data, edges[:count]), line_ends


@kernel
def _find_edges(
    data: NDArray[np.uint8],
    line_feeds: NDArray[np.int64],
    edges: NDArray[np.uint32],
    line_ends: NDArray[np.int64],
) -> int:
    """Write where each chunk starts and stops, and how many come before each line feed."""
    count = inside = uint64(0)
    one, line = uint64(1), 0
    for block in range(0, len(data) - 64, 64):
        solid = above_space(data, block)
        changes = solid ^ (solid << one | inside)
        inside, at = solid >> uint64(63), count
        while changes:
            edges[count] = uint64(block) + lowest_bit(changes)
            count += one
            changes &= changes - one
        while line < len(line_feeds) and line_feeds[line] < block + 64:
            while at < count and edges[at] <= line_feeds[line]:
                at += one
            line_ends[line] = at >> one
            line += 1
    return count


@kernel
def _expand(
    chunks: NDArray[np.int32],
    line_ends: NDArray[np.int64],
    only_words: NDArray[np.int32],
    spellings: NDArray[np.int32],
    spelling_bounds: NDArray[np.int64],
    ids: NDArray[np.int32],
) -> tuple[int, int, int]:
    """Write each chunk's words to `ids`, and make `line_ends` count words.

    Returns the number of words, of chunks that have none, and of tagged chunks.
    """
    count, start = uint64(0), 0
    wordless = tagged = 0
    for line in range(len(line_ends) + 1):
        stop = line_ends[line] if line < len(line_ends) else len(chunks)
        for i in range(start, stop):
            chunk = uint32(chunks[uint64(i)])
            if only_words[chunk] >= 0:
                ids[count] = only_words[chunk]
                count += uint64(1)
                continue
            wordless += spelling_bounds[chunk] == spelling_bounds[chunk + 1]
            tagged += only_words[chunk] == _TAGGED
            for word in range(spelling_bounds[chunk], spelling_bounds[chunk + 1]):
                ids[count] = spellings[uint64(word)]
                count += uint64(1)
        if line < len(line_ends):
            line_ends[line] = count
        start = stop
    return count, wordless, tagged
