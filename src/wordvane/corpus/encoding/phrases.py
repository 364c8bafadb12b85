"""Finding and joining phrases, on token ids.

A candidate is two words with only connectors between them. With n(x) for counts, it scores

    mikolov:  (n(ab) - min_count) / (n(a) n(b)) * (distinct words + distinct candidates)
    npmi:     ln(p(ab) / (p(a) p(b))) / -ln p(ab),  where p(x) = n(x) / tokens

as in Mikolov et al. 2013 (equation 6, scaled) and Bouma 2009.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numba import uint32, uint64
from numpy.typing import NDArray

from wordvane.common.messages import listed
from wordvane.corpus.encoding.draft import Draft
from wordvane.corpus.encoding.ids import count_ids
from wordvane.corpus.encoding.interner import Interner, Keys
from wordvane.corpus.encoding.segments import DROPPED, NAMED, Group, Segments
from wordvane.corpus.options import Options
from wordvane.errors import InputError, SettingError
from wordvane.system.jit import inlined, kernel
from wordvane.system.mapped import Spilling, joined, pieces, release, slices
from wordvane.text import Phrases, Tokenizer

ENGLISH_CONNECTORS = "a an and at by for from in of on or the to with without".split()  # noqa: SIM905

_THRESHOLDS = {"mikolov": 10.0, "npmi": 0.5}
_MIN_COUNT = 5
_MOST_CANDIDATES = 8_000_000  # in a segment, so that its table stays within 2^23 keys
_AT_ONCE = 1 << 18


class Phrase(NamedTuple):
    key: str
    score: float
    occurrences: int  # before any was joined: where two phrases overlap, the first wins


def phrase_min_count(options: Options) -> int:
    return options.phrase_min_count or _MIN_COUNT


def connectors_for(tokenizer: Tokenizer, connectors: list[str]) -> frozenset[str]:
    """As the corpus has them."""
    respelled = tokenizer.rule == "words"
    return frozenset(tokenizer.words(" ".join(connectors)) if respelled else connectors)


def find_phrases(draft: Draft, options: Options, connectors: list[str]) -> list[Phrase]:
    """Join the draft's phrases and add them to its tokenizer. Returns them, best first.

    Any that the tokenizer has already must be joined before; the new ones are further passes.
    """
    tokenizer = draft.tokenizer or Tokenizer("whitespace")
    if draft.pretokenized and not all(isinstance(word, str) for word in draft.words):
        raise InputError("Phrases are made of strings, and this corpus has integer keys.")
    if stopped := [word for word in connectors if tokenizer.stops(word)]:
        raise SettingError(
            f"Stop words are dropped first, so they cannot be connectors: {listed(stopped)}."
        )
    known, wanted = tokenizer.phrases, connectors_for(tokenizer, connectors)
    if known and connectors and wanted != known.connectors:
        raise SettingError(
            "This tokenizer's phrases were found with other connectors; leave out --connectors."
        )
    joiner = _Joiner(draft, known.connectors if known else wanted)
    joiner.reserve_keys(known)
    found: dict[str, Phrase] = {}
    passes = list(known.passes) if known else []
    for _ in range(options.phrase_passes or 1):
        candidates, spans, chosen, scores, counts = _choose(joiner, options)
        parts = [joiner.parts(spans.key(candidate)) for candidate in chosen.tolist()]
        keys = {words: joiner.name(words) for words in parts}
        for phrase in map(Phrase, keys.values(), scores.tolist(), counts.tolist()):
            found.setdefault(phrase.key, phrase)
        phrase_ids = np.full(spans.size + 1, -1, np.int32)
        phrase_ids[chosen] = joiner.number(keys)
        joiner.join(phrase_ids[some] for some in pieces(candidates))
        passes.append(keys)
    draft.tokenizer = replace(tokenizer, phrases=Phrases(tuple(passes), joiner.connectors))
    return sorted(found.values(), key=lambda phrase: (-phrase.score, phrase.key))


def apply_phrases(draft: Draft, phrases: Phrases) -> None:
    """Join phrases that were found in another corpus, as `Phrases.apply` would."""
    joiner = _Joiner(draft, phrases.connectors)
    for saved in phrases.passes:
        keys = {parts: key for parts, key in saved.items() if joiner.numbers.keys() >= set(parts)}
        ids = np.array([joiner.numbers[word] for parts in keys for word in parts], np.int32)
        edges = np.cumsum([0, *(4 * len(parts) for parts in keys)]).repeat(2)[1:-1]
        table = Interner()
        table.number(ids.view("u1"), edges.astype("u4"))
        phrase_ids = np.array([*joiner.number(keys), -1], np.int32)
        found = (phrase_ids[some] for some in joiner.candidates(partial(table.number, add=False)))
        joiner.join(pieces(joined(found, np.int32, tokens=True)))


class _Joiner:
    def __init__(self, draft: Draft, connectors: frozenset[str]) -> None:
        self.draft, self.connectors = draft, connectors
        self.words: list[str] = draft.words  # type: ignore[assignment]
        self.numbers = dict(zip(self.words, range(len(self.words)), strict=True))
        self._spelled: dict[str, tuple[str, ...]] = {}  # a phrase's key, and its single words
        self._named: dict[tuple[str, ...], str] = {}

    def connecting(self) -> NDArray[np.bool_]:
        """By word; the last entry stands for the nameless ones."""
        marks = np.zeros(len(self.words) + 1, np.bool_)
        marks[[self.numbers[word] for word in self.connectors if word in self.numbers]] = True
        return marks

    def candidates(self, number: Callable[..., NDArray[np.int32]]) -> Iterator[NDArray[np.int32]]:
        """For each token, what `number` makes of the candidate that starts there; or -1."""
        ids, ends, connecting = self.draft.ids, self.draft.sentence_bounds, self.connecting()
        for part in slices(len(ids), _AT_ONCE):
            edges = np.empty(2 * (part.stop - part.start), np.uint32)
            count, passed = _find_spans(ids, connecting, ends, part.start, part.stop, edges)
            result = np.full(part.stop - part.start, -1, np.int32)
            result[edges[:count:2] >> 2] = number(ids[part.start :].view("u1"), edges[:count])
            release(ids[part], ends[: passed + 1])
            ends = ends[passed:]
            yield result

    def parts(self, span: bytes) -> tuple[str, ...]:
        return tuple([self.words[i] for i in memoryview(span).cast("i")])

    def name(self, parts: tuple[str, ...]) -> str:
        """The same words get the same key however they were joined, and no other word has it."""
        words = self._single_words(parts)
        if words not in self._named:
            glue = "_"
            while (key := glue.join(words)) in self.numbers or key in self._spelled:
                glue += "_"
            self._named[words], self._spelled[key] = key, words
        return self._named[words]

    def reserve_keys(self, phrases: Phrases) -> None:
        """Have `name` keep the keys of phrases that were found earlier."""
        for keys in phrases.passes:
            for parts, key in keys.items():
                words = self._single_words(parts)
                self._named[words], self._spelled[key] = key, words

    def _single_words(self, parts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple([word for part in parts for word in self._spelled.get(part, (part,))])

    def number(self, keys: Mapping[tuple[str, ...], str]) -> list[int]:
        """The id of each phrase, which becomes a word."""
        for key in keys.values():
            if self.numbers.setdefault(key, len(self.words)) == len(self.words):
                self.words.append(key)
        return [self.numbers[key] for key in keys.values()]

    def join(self, phrase_ids: Iterable[NDArray[np.int32]]) -> None:
        """Takes, in pieces, the id of the phrase that starts at each token; or -1."""
        ids, connecting, start = self.draft.ids, self.connecting(), 0
        for some in phrase_ids:
            _join(ids, connecting, some, start)
            release(ids[start : start + len(some)])
            start += len(some)
        self.draft.drop()


def _choose(joiner: _Joiner, options: Options) -> tuple[NDArray, Keys, NDArray, NDArray, NDArray]:
    """Each token's candidate, and their words; then the phrases, with their scores and counts."""
    draft, table, segments = joiner.draft, Interner(), Segments()
    numbered = Spilling(np.int32, tokens=True)
    for some in joiner.candidates(table.number):
        numbered.extend(some)
        if table.count > _MOST_CANDIDATES:
            segments.seal(table.take(), numbered.view())
    candidates, spans = numbered.view(), table.take()
    distinct = spans.size
    word_counts = draft.count()
    words = int(np.count_nonzero(word_counts[~joiner.connecting()[:-1]])) + draft.nameless
    score = partial(_score, options, word_counts, len(draft.ids))
    if segments:
        segments.seal(spans, candidates)
        # Until all are merged, the number of distinct ones is only known to be at most this.
        most, distinct = len(segments.filed().counts), 0

        def classify(group: Group) -> NDArray:
            nonlocal distinct
            distinct += group.keys.size
            actions = np.full(group.keys.size, DROPPED)
            actions[score(group.keys, group.counts, words + most)[0]] = NAMED
            return actions

        del spans
        spans = segments.merge(candidates, classify)[0]
    return candidates, spans, *score(spans, count_ids(candidates, spans.size), words + distinct)


def _score(
    options: Options,
    word_counts: NDArray[np.int64],
    tokens: int,
    spans: Keys,
    counts: NDArray[np.int64],
    kinds: int,
) -> tuple[NDArray, NDArray, NDArray]:
    """The candidates that are phrases, with their scores and counts."""
    min_count, method = phrase_min_count(options), options.phrase_score or "mikolov"
    common = np.flatnonzero(counts >= min_count)
    both = counts[common]
    first, last = (word_counts[ids] * 1.0 for ids in spans.end_numbers(common, np.int32))
    if method == "mikolov":
        scores = (both - min_count) / (first * last) * kinds
    else:
        scores = np.log(both / (first * last) * tokens) / -np.log(both / tokens)
    threshold = options.phrase_threshold
    passing = scores > (_THRESHOLDS[method] if threshold is None else threshold)
    return common[passing], scores[passing], both[passing]


@inlined
def _connects(connecting: NDArray[np.bool_], word: int) -> bool:
    return connecting[min(uint32(word), uint32(len(connecting) - 1))]


@kernel
def _find_spans(
    ids: NDArray[np.int32],
    connecting: NDArray[np.bool_],
    ends: NDArray[np.int64],
    start: int,
    stop: int,
    edges: NDArray[np.uint32],
) -> tuple[int, int]:
    """Write the byte offsets, from `start`, of the candidates that begin before `stop`.

    Returns their number, and how many of the sentences' `ends` were passed.
    """
    count = sentence = 0
    for first in range(start, stop):
        while ends[uint64(sentence)] <= first:
            sentence += 1
        if not _connects(connecting, ids[uint64(first)]):
            for last in range(first + 1, ends[uint64(sentence)]):
                if not _connects(connecting, ids[uint64(last)]):
                    edges[uint64(count)] = 4 * (first - start)
                    edges[uint64(count + 1)] = 4 * (last + 1 - start)
                    count += 2
                    break
    return count, sentence


@kernel
def _join(
    ids: NDArray[np.int32], connecting: NDArray[np.bool_], phrase_ids: NDArray[np.int32], start: int
) -> None:
    """From left to right, write each phrase's id over its first word and -1 over the others."""
    for i in range(len(phrase_ids)):
        at = start + i
        if phrase_ids[i] >= 0 and ids[at] >= 0:
            ids[at] = phrase_ids[i]
            inside = True
            while inside:
                at += 1
                inside = _connects(connecting, ids[at])
                ids[at] = -1
