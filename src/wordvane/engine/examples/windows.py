"""From token ids to context windows: subsampling, and each position's reach on either side."""

from typing import NamedTuple

import numpy as np

from wordvane.engine.examples import positions
from wordvane.engine.examples.job import Job
from wordvane.engine.runtime.file_reads import (
    Stored,
    Stretch,
    fetch,
    item,
    stack_room,
    stage,
    stored,
)
from wordvane.engine.runtime.rng import below, derive_key, mix, shuffled
from wordvane.engine.runtime.simd import aligned_copy, prefetch, read_only, row
from wordvane.system.jit import helper, inlined, kernel
from wordvane.system.mapped import located, slices

_MAX_CHUNK, _MIN_CHUNK, _CHUNKS_IN_A_ROUND = 1024, 8, 32

position_slot = inlined(positions.position_slot)


class ChunkedText(NamedTuple):
    """A corpus cut into chunks of equal length, which each epoch shuffles into its rounds."""

    ids: np.ndarray
    bounds: np.ndarray
    words: np.ndarray  # word -> (its keep probability times 2^32, its row)
    window: int
    narrowest: int  # each position draws its reach from narrowest..window
    baskets: bool
    chunk: int  # tokens in a chunk
    sentence_at: np.ndarray  # chunk -> the sentence that it begins in
    rounds: int
    key: int  # the epoch's
    files: tuple[Stored, Stored, Stored] = (Stored(),) * 3  # of ids, bounds and sentence_at

    def for_epoch(self, seed: int, epoch: int) -> "ChunkedText":
        return self._replace(key=derive_key(seed, "epoch", epoch))

    def most_chunks(self) -> int:
        """In one round."""
        return -(-len(self.sentence_at) // self.rounds)

    def room(self) -> int:
        """The most positions that `read_chunk` writes."""
        return self.chunk + 2 * self.window + 1


class Windows(NamedTuple):
    """Position t holds rows[t], and its context is the positions t - left[t] to t + right[t]."""

    rows: np.ndarray
    left: np.ndarray
    right: np.ndarray


def chunk_text(job: Job, positions_in_a_round: float) -> ChunkedText:
    tokens = max(1.0, positions_in_a_round * len(job.ids) / job.vocab.traffic.sum())
    tokens = min(tokens, 8 * positions_in_a_round, len(job.ids) / 4)
    # A chunk's neighbours are read twice, which must remain a small part of the work.
    least = max(_MIN_CHUNK, min(4 * job.most_contexts, int(tokens)))
    chunk = max(least, min(_MAX_CHUNK, int(tokens / _CHUNKS_IN_A_ROUND)))
    starts = (np.arange(s.start, s.stop) * chunk for s in slices(-(-len(job.ids) // chunk)))
    ids, bounds, sentence_at = (
        read_only(job.ids),
        read_only(job.bounds),
        located(job.bounds, starts),
    )
    return ChunkedText(
        ids=ids,
        bounds=bounds,
        words=aligned_copy(
            np.stack([job.vocab.keep_probs * (2**32 - 1), job.vocab.blocks.row_of], axis=1),
            np.uint32,
        ),
        window=job.window,
        narrowest=job.window if job.fixed else 1,
        baskets=job.baskets,
        chunk=chunk,
        sentence_at=sentence_at,
        rounds=-(-len(sentence_at) // max(1, round(tokens / chunk))),
        key=0,
        files=(stored(ids), stored(bounds), stored(sentence_at)),
    )


def make_windows(room: int) -> Windows:
    return Windows(*(np.zeros(room, kind) for kind in (np.uint32, np.uint16, np.uint16)))


@inlined
def round_chunks(chunks: int, rounds: int, index: int) -> tuple[int, int]:
    """Where a round begins in the epoch's order of chunks, and how many chunks it has."""
    first = chunks * index // rounds
    return first, chunks * (index + 1) // rounds - first


@inlined
def _read_token(
    text: ChunkedText, sentence: tuple[int, int, int, Stretch], at: int, windows: Windows, t: int
) -> int:
    """Put a token at position t, with its reach. Returns 1 if it is kept and 0 if not."""
    low, high, order, ids = sentence
    token = low + shuffled(at - low, high - low, order) if order else at
    bits, word = mix(text.key + at), row(text.words, item(text.ids, text.files[0], ids, token))
    row(windows.rows, t)[0] = word[1]
    row(windows.left, t)[0] = text.narrowest + below(bits, text.window - text.narrowest + 1)
    return int((bits & 0xFFFFFFFF) <= word[0])


@helper
def read_chunk(text: ChunkedText, index: int, windows: Windows, t: int) -> int:
    """Write the windows of an epoch's index-th chunk from position t on, and return their end.

    A sentence that runs over the chunk's edge brings its neighbours along, as context only,
    so that chunks cut no window.
    """
    left, right, window = row(windows.left, 0), row(windows.right, 0), text.window
    chunk = shuffled(index, len(text.sentence_at), ~text.key)
    begin, room = chunk * text.chunk, stack_room(text.bounds)
    end = min(begin + text.chunk, len(text.ids))
    sentence = fetch(text.sentence_at, text.files[2], chunk, room)
    bounds = stage(text.bounds, text.files[1], sentence, sentence + text.chunk // 2 + 2, room)
    margin = min(8 * window, 512)  # enough neighbours, even where most are not kept
    ids = stage(text.ids, text.files[0], begin - margin, end + margin, stack_room(text.ids))
    for at in range(begin, end):
        prefetch(row(text.words, item(text.ids, text.files[0], ids, at)), 0)
    high = item(text.bounds, text.files[1], bounds, sentence)
    while begin < end:
        low, high = high, item(text.bounds, text.files[1], bounds, sentence + 1)
        # A basket wider than the window is read in a new order each epoch.
        order = mix(text.key - 1 - sentence) if text.baskets and high - low > window + 1 else 0
        place = (low, high, order, ids)
        start, first, at, stop = t, t, begin, min(high, end)
        while at > low and first - start < window:
            at -= 1
            first += _read_token(text, place, at, windows, t)
        for token in range(at, stop):
            t += _read_token(text, place, token, windows, t)
        last, at = t, stop
        while at < high and t - last < window:
            t += _read_token(text, place, at, windows, t)
            at += 1
        for center in range(start, t):
            reach = left[center] * ((first <= center) & (center < last))
            left[center], right[center] = min(reach, center - start), min(reach, t - 1 - center)
        begin, sentence = stop, sentence + 1
    return t


def list_windows(job: Job, epoch: int = 0) -> Windows:
    """All the windows of an epoch, in the order of training, with words in place of rows."""
    text = chunk_text(job, len(job.ids)).for_epoch(job.seed, epoch)
    windows = make_windows(len(text.sentence_at) * text.room())
    end = read_all(text, windows)
    words = np.argsort(job.vocab.blocks.row_of)[windows.rows[:end]]
    return Windows(words, windows.left[:end].astype(int), windows.right[:end].astype(int))


@kernel
def read_all(text: ChunkedText, windows: Windows) -> int:
    end = 0
    for index in range(len(text.sentence_at)):
        end = read_chunk(text, index, windows, end)
    return end
