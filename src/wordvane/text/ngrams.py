"""Character n-grams, cut and hashed as fastText does (Bojanowski et al. 2017)."""

from collections.abc import Sequence

import numpy as np

_FNV_OFFSET, _FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)
_WORDS_AT_ONCE = 8192


def ngrams(word: str, min_n: int, max_n: int) -> list[str]:
    """The n-grams of a word between `<` and `>`, by start and then by length.

    >>> ngrams("cat", 3, 4)
    ['<ca', '<cat', 'cat', 'cat>', 'at>']
    """
    marked = f"<{word}>"
    return [
        marked[start : start + n]
        for start in range(len(marked))
        for n in range(max(min_n, 1), min(max_n, len(marked) - start) + 1)
        if n > 1 or 0 < start < len(marked) - 1
    ]


def ngram_buckets(
    words: Sequence[str | bytes], min_n: int, max_n: int, buckets: int
) -> tuple[np.ndarray, np.ndarray]:
    """The bucket of every n-gram of every word (int32), and where each word's begin (int64).

    Word `i` has `ids[offsets[i]:offsets[i + 1]]`, in the order of `ngrams`.

    >>> ids, offsets = ngram_buckets(["cat", "cats"], 3, 4, 1000)
    >>> offsets.tolist(), bool(ids[0] == ids[5])
    ([0, 5, 12], True)
    """
    ids, counts = [np.empty(0, np.int32)], [np.zeros(1, np.int64)]
    for first in range(0, len(words), _WORDS_AT_ONCE):
        hashes, count = _hash_all(words[first : first + _WORDS_AT_ONCE], min_n, max_n)
        ids.append((hashes % np.uint32(buckets)).astype(np.int32))
        counts.append(count)
    return np.concatenate(ids), np.cumsum(np.concatenate(counts))


def _hash_all(
    words: Sequence[str | bytes], min_n: int, max_n: int
) -> tuple[np.ndarray, np.ndarray]:
    marked = [
        b"<%b>" % (word if isinstance(word, bytes) else word.encode("utf-8", "surrogatepass"))
        for word in words
    ]
    text = np.frombuffer(b"".join(marked), np.uint8)
    # fastText's FNV-1a widens each byte with its sign, and every published model depends on it.
    octets = text.view(np.int8).astype(np.uint32)
    starts = np.flatnonzero(text & 0xC0 != 0x80)  # of characters
    widths = np.diff(starts, append=len(text))
    ends = np.searchsorted(starts, np.cumsum([len(word) for word in marked]))
    lengths = np.diff(ends, prepend=0)
    left = np.repeat(ends, lengths) - np.arange(len(starts))  # characters up to the word's end

    # state[i] is the hash of the n characters from character i on; each step adds one more.
    sizes = range(max(min_n, 1), min(max_n, lengths.max()) + 1)
    state = np.full(len(starts), _FNV_OFFSET)
    hashes = np.empty((len(starts), len(sizes)), np.uint32)
    for n in range(1, sizes.stop):
        growing, added, width = state[: len(state) - n + 1], starts[n - 1 :], widths[n - 1 :]
        growing[:] = (growing ^ octets[added]) * _FNV_PRIME
        wide, byte = np.flatnonzero(width > 1), 1
        while len(wide):
            growing[wide] = (growing[wide] ^ octets[added[wide] + byte]) * _FNV_PRIME
            byte += 1
            wide = wide[width[wide] > byte]
        if n in sizes:
            hashes[:, n - sizes.start] = state
    inside = left[:, None] >= np.array(sizes, np.int64)
    if 1 in sizes:  # the two marks alone are no n-grams
        inside[ends - 1, 0] = inside[ends - lengths, 0] = False
    return hashes[inside], np.add.reduceat(inside.sum(axis=1), ends - lengths)
