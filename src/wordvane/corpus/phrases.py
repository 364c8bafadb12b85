"""Finding and joining phrases, on token ids.

A candidate is two words with only connectors between them. With n(x) for counts, it scores

    mikolov:  (n(ab) - min_count) / (n(a) n(b)) * (distinct words + distinct candidates)
    npmi:     ln(p(ab) / (p(a) p(b))) / -ln p(ab),  where p(x) = n(x) / tokens

as in Mikolov et al. 2013 (equation 6, scaled) and Bouma 2009.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numba import uint32, uint64
from numpy.typing import NDArray

from wordvane.corpus.draft import Draft, count_ids, slices
from wordvane.corpus.interner import Interner
from wordvane.corpus.options import Options
from wordvane.corpus.report import listed
from wordvane.errors import InputError, SettingError
from wordvane.jit import kernel
from wordvane.text import Phrases, Tokenizer

ENGLISH_CONNECTORS = "a an and at by for from in of on or the to with without".split()  # noqa: SIM905

_THRESHOLDS = {"mikolov": 10.0, "npmi": 0.5}
_MIN_COUNT = 5


class Phrase(NamedTuple):
    key: str
    score: float
    occurrences: int  # before any was joined: where two phrases overlap, the first wins


def find_phrases(draft: Draft, options: Options, connectors: list[str]) -> list[Phrase]:
    """Join the draft's phrases and add them to its tokenizer. Gives them, best first."""
    tokenizer = draft.tokenizer or Tokenizer("whitespace")
    if tokenizer.phrases:
        raise SettingError("This tokenizer has its phrases already; leave out --phrases.")
    if draft.tokenizer is None and not all(isinstance(word, str) for word in draft.words):
        raise InputError("Phrases are made of strings, and this corpus has integer keys.")
    if stopped := [word for word in connectors if tokenizer.stops(word)]:
        raise SettingError(
            f"Stop words are dropped first, so they cannot be connectors: {listed(stopped)}."
        )
    if tokenizer.rule == "words":
        connectors = tokenizer.words(" ".join(connectors))
    joiner = _Joiner(draft, frozenset(connectors))
    found: dict[str, Phrase] = {}
    passes = []
    for _ in range(options.phrase_passes or 1):
        candidates = joiner.candidates()
        chosen, scores, counts = _score(joiner, candidates, options)
        parts = [joiner.parts(candidate) for candidate in chosen.tolist()]
        keys = {words: joiner.name(words) for words in parts}
        for phrase in map(Phrase, keys.values(), scores.tolist(), counts.tolist()):
            found.setdefault(phrase.key, phrase)
        joiner.join(candidates, chosen, keys)
        passes.append(keys)
    draft.tokenizer = replace(tokenizer, phrases=Phrases(tuple(passes), joiner.connectors))
    return sorted(found.values(), key=lambda phrase: (-phrase.score, phrase.key))


def apply_phrases(draft: Draft, phrases: Phrases) -> None:
    """Join phrases that were found in another corpus, as `Phrases.apply` would."""
    joiner = _Joiner(draft, phrases.connectors)
    for saved in phrases.passes:
        candidates = joiner.candidates()
        keys = {parts: key for parts, key in saved.items() if joiner.numbers.keys() >= set(parts)}
        ids = np.array([joiner.numbers[word] for parts in keys for word in parts], np.int32)
        edges = np.cumsum([0, *(4 * len(parts) for parts in keys)]).repeat(2)[1:-1]
        joiner.join(candidates, joiner.table.number(ids.view("u1"), edges.astype("u4")), keys)


class _Joiner:
    def __init__(self, draft: Draft, connectors: frozenset[str]) -> None:
        self.draft, self.connectors = draft, connectors
        self.words: list[str] = draft.words  # type: ignore[assignment]
        self.numbers = dict(zip(self.words, range(len(self.words)), strict=True))
        self.table = Interner()
        self._spelled: dict[str, tuple[str, ...]] = {}  # a phrase's key, and its single words
        self._named: dict[tuple[str, ...], str] = {}

    def connecting(self) -> NDArray[np.bool_]:
        marks = np.zeros(len(self.words), np.bool_)
        marks[[self.numbers[word] for word in self.connectors if word in self.numbers]] = True
        return marks

    def candidates(self) -> NDArray[np.int32]:
        """For each token, the number of the candidate that starts there, counted from 1; or 0."""
        ids, bounds, connecting = self.draft.ids, self.draft.sentence_bounds, self.connecting()
        self.table = Interner()
        result = np.zeros(len(ids), np.int32)
        for part in slices(len(ids), 1 << 18):
            edges = np.empty(2 * (part.stop - part.start), np.uint32)
            later = bounds[np.searchsorted(bounds, part.start, "right") :]
            edges = edges[: _find_spans(ids, connecting, later, part.start, part.stop, edges)]
            result[part][edges[::2] >> 2] = (
                self.table.number(ids[part.start :].view("u1"), edges) + 1
            )
        return result

    def parts(self, candidate: int) -> tuple[str, ...]:
        return tuple([self.words[i] for i in memoryview(self.table.key(candidate)).cast("i")])

    def name(self, parts: tuple[str, ...]) -> str:
        """The same words get the same key however they were joined, and no other word has it."""
        words = tuple([word for part in parts for word in self._spelled.get(part, (part,))])
        if words not in self._named:
            glue = "_"
            while (key := glue.join(words)) in self.numbers or key in self._spelled:
                glue += "_"
            self._named[words], self._spelled[key] = key, words
        return self._named[words]

    def join(
        self, candidates: NDArray[np.int32], chosen: NDArray, keys: Mapping[tuple[str, ...], str]
    ) -> None:
        """`keys` has an entry for each of the `chosen` candidates, in their order."""
        for key in keys.values():
            if self.numbers.setdefault(key, len(self.words)) == len(self.words):
                self.words.append(key)
        phrase_ids = np.zeros(self.table.count + 1, np.int32)  # the first word is never a phrase
        phrase_ids[chosen + 1] = [self.numbers[key] for key in keys.values()]
        ids, connecting = self.draft.ids, self.connecting()
        for part in slices(len(ids)):
            _join(ids, connecting, phrase_ids[candidates[part]], part.start)
        self.draft.drop()


def _score(
    joiner: _Joiner, candidates: NDArray[np.int32], options: Options
) -> tuple[NDArray, NDArray, NDArray]:
    """The candidates that are phrases, with their scores and counts."""
    min_count, method = options.phrase_min_count or _MIN_COUNT, options.phrase_score or "mikolov"
    word_counts = joiner.draft.count()
    counts = count_ids(candidates, joiner.table.count + 1)[1:]
    common = np.flatnonzero(counts >= min_count)
    both = counts[common]
    first, last = (word_counts[ids] * 1.0 for ids in joiner.table.end_numbers(common, np.int32))
    if method == "mikolov":
        kinds = np.count_nonzero(word_counts[~joiner.connecting()]) + joiner.table.count
        scores = (both - min_count) / (first * last) * kinds
    else:
        tokens = len(joiner.draft.ids)
        scores = np.log(both / (first * last) * tokens) / -np.log(both / tokens)
    threshold = options.phrase_threshold
    passing = scores > (_THRESHOLDS[method] if threshold is None else threshold)
    return common[passing], scores[passing], both[passing]


@kernel
def _find_spans(
    ids: NDArray[np.int32],
    connecting: NDArray[np.bool_],
    ends: NDArray[np.int64],
    start: int,
    stop: int,
    edges: NDArray[np.uint32],
) -> int:
    """Write the byte offsets, from `start`, of the candidates that begin before `stop`."""
    count = sentence = 0
    for first in range(start, stop):
        while ends[uint64(sentence)] <= first:
            sentence += 1
        if not connecting[uint32(ids[uint64(first)])]:
            for last in range(first + 1, ends[uint64(sentence)]):
                if not connecting[uint32(ids[uint64(last)])]:
                    edges[uint64(count)] = 4 * (first - start)
                    edges[uint64(count + 1)] = 4 * (last + 1 - start)
                    count += 2
                    break
    return count


@kernel
def _join(
    ids: NDArray[np.int32], connecting: NDArray[np.bool_], phrase_ids: NDArray[np.int32], start: int
) -> None:
    """From left to right, write each phrase's id over its first word and -1 over the others."""
    for i in range(len(phrase_ids)):
        at = start + i
        if phrase_ids[i] and ids[at] >= 0:
            ids[at] = phrase_ids[i]
            inside = True
            while inside:
                at += 1
                inside = connecting[ids[at]]
                ids[at] = -1
