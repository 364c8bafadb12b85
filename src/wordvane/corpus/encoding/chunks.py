"""Tokenizing at the speed of hashing.

A kernel numbers the chunks of bytes between spaces, and the tokenizer sees each distinct chunk
only once. A second thread hashes the next piece of text while this one tokenizes the last.
"""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numba import uint32, uint64
from numpy.typing import NDArray

from wordvane.corpus.encoding import segments
from wordvane.corpus.encoding.interner import PADDING, Interner, Keys
from wordvane.corpus.encoding.intrinsics import above_space, lowest_bit
from wordvane.system.jit import kernel
from wordvane.system.mapped import Growing
from wordvane.text import Tokenizer

_WORTH_A_THREAD = 3 << 18  # bytes; under a whole piece


class Piece(NamedTuple):
    """UTF-8 that ends with a space or a line feed, and then `PADDING`."""

    data: NDArray[np.uint8]
    line_feeds: NDArray[np.int64]

    @classmethod
    def of(cls, *texts: bytes) -> "Piece":
        data = np.frombuffer(bytearray().join([*texts, PADDING]), np.uint8)
        return cls(data, np.flatnonzero(data == 10))


class _Hashed(NamedTuple):
    ids: NDArray[np.int32]
    line_ends: NDArray[np.int64]  # offsets into `ids`
    new_chunks: bytes
    size: int


class ChunkEncoder(segments.Encoder):
    """Turns pieces of text into word ids, for the built-in tokenizers."""

    def __init__(self, tokenizer: Tokenizer, pool: ThreadPoolExecutor | None) -> None:
        super().__init__(segments.Segments())
        self._tokenizer, self._pool = tokenizer, pool
        self._chunks, self._words = Interner(), Interner()
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._bytes = 0  # of the distinct chunks
        # The words of chunk c are spellings[spelling_bounds[c] : spelling_bounds[c + 1]].
        self._spellings = Growing(np.int32)
        self._spelling_bounds = Growing(np.int64, 0)
        self._only_words = Growing(np.int32)  # a shortcut: a chunk's one word, or else -1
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

    def _take_keys(self) -> Keys:
        while self._waiting:
            self._spell(self._waiting.pop(0).result())
        self._chunks.take()
        self._start_afresh()
        return self._words.take()

    def _hash(self, piece: Piece) -> _Hashed:
        known = self._chunks.count
        ids, line_ends = _number_chunks(self._chunks, piece)
        return _Hashed(ids, line_ends, self._chunks.lines(known), len(piece.data))

    def _spell(self, hashed: _Hashed) -> None:
        self._bytes += len(hashed.new_chunks)
        split = self._tokenizer.split_chunks(hashed.new_chunks.decode())
        spellings, ends = _number_chunks(self._words, Piece.of(split.encode()))
        single = np.diff(ends, prepend=0) == 1
        self._only_words.extend(np.where(single, np.append(spellings, -1)[ends - 1], -1))
        self._spelling_bounds.extend(ends + len(self._spellings))
        self._spellings.extend(spellings)

        ids = np.empty(hashed.size, np.int32)  # a word takes a byte at least
        spelled = (self._only_words.view(), self._spellings.view(), self._spelling_bounds.view())
        count = _expand(hashed.ids, hashed.line_ends, *spelled, ids)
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
) -> int:
    """Write each chunk's words to `ids`, and make `line_ends` count words."""
    count, start = uint64(0), 0
    for line in range(len(line_ends) + 1):
        stop = line_ends[line] if line < len(line_ends) else len(chunks)
        for i in range(start, stop):
            chunk = uint32(chunks[uint64(i)])
            if only_words[chunk] >= 0:
                ids[count] = only_words[chunk]
                count += uint64(1)
                continue
            for word in range(spelling_bounds[chunk], spelling_bounds[chunk + 1]):
                ids[count] = spellings[uint64(word)]
                count += uint64(1)
        if line < len(line_ends):
            line_ends[line] = count
        start = stop
    return count
