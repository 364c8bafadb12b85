"""Noticing text in a script that puts no spaces between words."""

from collections.abc import Sequence

import numpy as np

# Each group of scripts, with a mean length in characters that its words stay well under and its
# clauses pass: Chinese and Japanese; then Thai, Lao, Tibetan, Burmese and Khmer.
_SCRIPTS = (
    (((0x3040, 0x30FF), (0x3400, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x323AF)), 3.5),
    (((0x0E00, 0x0FFF), (0x1000, 0x109F), (0x1780, 0x17FF)), 12),
)
_LOWEST = 0x0E00
_WORDS_AT_ONCE = 1 << 14


def unsegmented_share(words: Sequence[str], counts: np.ndarray) -> float:
    """The share of a corpus's characters that lie in "words" which are really whole clauses.

    >>> unsegmented_share(["我们今天去北京"], np.array([1]))
    1.0
    >>> unsegmented_share(["我们", "今天", "去", "北京"], np.array([1, 1, 1, 1]))
    0.0
    """
    characters, runs = np.zeros((2, len(_SCRIPTS)))
    for first in range(0, len(words), _WORDS_AT_ONCE):
        text = " ".join(some := words[first : first + _WORDS_AT_ONCE])
        if text.isascii():
            continue
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
        places = np.flatnonzero(codes >= _LOWEST)
        codes = codes[places]
        for script, (ranges, _) in enumerate(_SCRIPTS):
            inside = places[np.any([(low <= codes) & (codes <= high) for low, high in ranges], 0)]
            if len(inside):
                times = counts[
                    first + np.searchsorted((_lengths(some) + 1).cumsum(), inside, "right")
                ]
                characters[script] += times.sum()
                runs[script] += times[np.diff(inside, prepend=-2) > 1].sum()
    unsegmented = characters[characters > runs * [longest for _, longest in _SCRIPTS]].sum()
    return float(unsegmented and unsegmented / (_lengths(words) @ counts))


def _lengths(words: Sequence[str]) -> np.ndarray:
    return np.fromiter(map(len, words), np.int64, len(words))
