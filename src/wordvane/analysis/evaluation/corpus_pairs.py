"""A test made from the corpus itself, for a language or field that has none.

Two words that stand on both sides of the same common word, as in "ice and snow" and "snow and
ice", are nearly always alike (Davidov and Rappoport 2006). Good vectors tell such pairs from the
same words paired at random.
"""

import os
from typing import TYPE_CHECKING

import numpy as np

from wordvane.analysis.evaluation.questions import Pairs
from wordvane.errors import InputError
from wordvane.vectors import Vectors

if TYPE_CHECKING:
    from wordvane.corpus import Corpus

_NAME = "corpus"

_LINKS, _FUNCTION_WORDS = 30, 150  # among the commonest words
_MOST_TOKENS, _LEAST_PAIRS, _MOST_PAIRS = 30_000_000, 30, 4000
_BASELINE_CONTEXTS, _BASELINE_WINDOW = 1000, 2


def is_corpus_test(test: object) -> bool:
    """Whether a test of `compare` or `tune` is this one. As with standard sets, a file wins."""
    return isinstance(test, str) and test.lower() == _NAME and not os.path.isfile(test)


def corpus_pairs(corpus: "Corpus") -> Pairs:
    """Pairs rated 1 if the corpus has them in a symmetric pattern, and as many others rated 0.

    Give them to `evaluate`. A rho of 0 is chance, and with two ratings the best is 0.87.
    """
    first, second = _symmetric_pairs(np.asarray(corpus.ids[:_MOST_TOKENS]), len(corpus.words))
    if len(first) < _LEAST_PAIRS:
        raise InputError(
            f"The corpus has {len(first)} pairs of words in patterns such as 'a and b' with "
            f"'b and a', and a score needs {_LEAST_PAIRS}; give more text, or a test file."
        )
    alike = set(zip(first.tolist(), second.tolist(), strict=True))
    chosen = np.random.default_rng(0).permutation(len(first))[:_MOST_PAIRS]
    chosen = chosen[np.argsort(second[chosen], kind="stable")]
    first, second = first[chosen].tolist(), second[chosen].tolist()
    # A stranger is about as common as the partner that it replaces, so counts give no clue.
    strangers = np.roll(second, _LEAST_PAIRS // 2).tolist()
    unlike = [
        (a, b) for a, b in zip(first, strangers, strict=True) if a < b and (a, b) not in alike
    ]
    pairs = [*zip(first, second, strict=True), *unlike]
    words = [tuple(str(corpus.words[word]) for word in pair) for pair in pairs]
    return Pairs(_NAME, words, [1.0] * len(first) + [0.0] * len(unlike))


def count_baseline(corpus: "Corpus", pairs: Pairs) -> Vectors:
    """Vectors with nothing learned: each word's PPMI with the commonest words right beside it."""
    asked = {word for pair in pairs.words for word in pair}
    words = [number for number, word in enumerate(corpus.words) if str(word) in asked]
    row_of = np.full(len(corpus.words), -1, np.int32)
    row_of[words] = np.arange(len(words))
    ids, cells = np.asarray(corpus.ids[:_MOST_TOKENS]), np.zeros(len(words) * _BASELINE_CONTEXTS)
    for distance in range(1, _BASELINE_WINDOW + 1):
        sides = ids[:-distance], ids[distance:]
        for word, context in (sides, sides[::-1]):
            counted = (row_of[word] >= 0) & (context < _BASELINE_CONTEXTS)
            places = row_of[word[counted]] * _BASELINE_CONTEXTS + context[counted]
            cells += np.bincount(places, minlength=len(cells))
    counts = cells.reshape(len(words), -1)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    ppmi = np.log(np.maximum(counts / np.maximum(expected, 1e-9), 1))
    return Vectors([str(corpus.words[word]) for word in words], ppmi)


def _symmetric_pairs(ids: np.ndarray, words: int) -> tuple[np.ndarray, np.ndarray]:
    """Word numbers a < b, each pair once."""
    before, link, after = ids[:-2], ids[1:-1], ids[2:]
    fits = (link < _LINKS) & (np.minimum(before, after) >= _FUNCTION_WORDS)
    before, link, after = (column[fits].astype(np.int64) for column in (before, link, after))
    forward = ((before * words + after) * _LINKS + link)[before < after]
    backward = ((after * words + before) * _LINKS + link)[before > after]
    return np.divmod(np.unique(np.intersect1d(forward, backward) // _LINKS), words)
