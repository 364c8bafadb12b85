"""Noticing text in a script that puts no spaces between words."""

import re
from collections.abc import Callable, Sequence
from itertools import compress
from operator import mul, not_

# Each group of scripts, with a mean length in characters that its words stay well under and its
# clauses pass: Chinese and Japanese; then Thai, Lao, Tibetan, Burmese and Khmer.
_SCRIPTS = (
    ("[\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]", 3.5),
    ("[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff]", 12),
)


def unsegmented_share(words: Sequence[str], counts: Callable[[], Sequence[int]]) -> float:
    """The share of a corpus's characters that lie in "words" which are really whole clauses.

    >>> unsegmented_share(["我们今天去北京"], lambda: [1])
    1.0
    >>> unsegmented_share(["我们", "今天", "去", "北京"], lambda: [1, 1, 1, 1])
    0.0
    """
    foreign = list(compress(range(len(words)), map(not_, map(str.isascii, words))))
    letters = "".join([words[i] for i in foreign])
    unsegmented = total = 0
    for script, longest_mean in _SCRIPTS:
        if not letters or not re.search(script, letters):
            continue
        times, find = counts(), re.compile(f"{script}+").findall
        runs = [(len(run), times[i]) for i in foreign for run in find(words[i])]
        characters = sum(length * count for length, count in runs)
        if characters > longest_mean * sum(count for _, count in runs):
            unsegmented += characters
            total = total or sum(map(mul, map(len, words), times))
    return unsegmented / max(total, 1)
