"""Corpora made of chosen, repeated or pooled documents of others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numba import uint32, uint64
from numpy.typing import NDArray

from wordvane.common.messages import counted
from wordvane.corpus.corpus import Corpus
from wordvane.corpus.encoding.draft import Key
from wordvane.corpus.invariants import check_corpus
from wordvane.errors import InputError
from wordvane.system.jit import kernel
from wordvane.system.mapped import SLICE
from wordvane.text import Tokenizer

Numbers = NDArray[np.int64]


@dataclass(frozen=True, eq=False, repr=False)
class Selection(Corpus):
    """What training needs of a corpus, without its documents' names and metadata.

    >>> whole = Selection.of(Corpus([["a", "b"], ["c", "c", "b"]]))
    >>> twice = whole.take(np.array([1, 1]))
    >>> twice.words, twice.counts.tolist(), twice.document_bounds.tolist()
    (['c', 'b'], [4, 2], [0, 3, 6])
    """

    words: list[Key]
    counts: Numbers
    ids: NDArray[np.int32]
    sentence_bounds: Numbers
    document_bounds: Numbers
    tokenizer: Tokenizer | None
    min_count: int
    options: dict[str, Any]

    _name, unit, mean_degree = "", "sentence", None  # it has no one source

    def __post_init__(self) -> None:
        check_corpus(self)

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        """The same text, sharing its memory."""
        arrays = corpus.counts, corpus.ids, corpus.sentence_bounds, corpus.document_bounds
        return cls(corpus.words, *arrays, corpus.tokenizer, corpus.min_count, corpus.settings())

    @classmethod
    def pooled(cls, corpora: Sequence[Corpus]) -> Self:
        """The documents of several corpora, one after another. Words are in no useful order."""
        if any(corpus.tokenizer != corpora[0].tokenizer for corpus in corpora):
            raise InputError(
                "These corpora differ in their tokenizer, stop words or phrases, so their words "
                "cannot be compared; read them as one corpus, and split it with --by."
            )
        number: dict[Key, int] = {}
        new_ids = [
            np.array([number.setdefault(word, len(number)) for word in corpus.words], np.int32)
            for corpus in corpora
        ]
        starts = np.cumsum([0, *(len(corpus.ids) for corpus in corpora)])
        ids, counts = np.empty(starts[-1], np.int32), np.zeros(len(number), np.int64)
        sentences, documents = [starts[:1]], [starts[:1]]
        for corpus, new, start in zip(corpora, new_ids, starts, strict=False):
            ids[start : start + len(corpus.ids)] = new[corpus.ids]
            counts[new] += corpus.counts
            sentences.append(corpus.sentence_bounds[1:] + start)
            documents.append(corpus.document_bounds[1:] + start)
        return replace(
            cls.of(corpora[0]),
            words=list(number),
            counts=counts,
            ids=ids,
            sentence_bounds=np.concatenate(sentences),
            document_bounds=np.concatenate(documents),
        )

    def settings(self) -> dict[str, Any]:
        return dict(self.options)

    def summary(self) -> list[str]:
        return [f"{counted(len(self.ids), 'token')} of {counted(len(self.words), 'word')}."]

    def in_passages(self, tokens: int) -> Self:
        """The same text, with a sentence and a document ending after every so many tokens."""
        cuts = np.append(np.arange(0, len(self.ids), tokens), len(self.ids))
        sentences = np.union1d(self.sentence_bounds, cuts)
        return replace(self, sentence_bounds=sentences, document_bounds=cuts)

    def filled(self) -> Numbers:
        """The numbers of the documents that are not empty."""
        return np.flatnonzero(np.diff(self.document_bounds))

    def count(self, documents: Numbers) -> Numbers:
        """How often each word occurs in these documents, which may be repeated."""
        counts, bounds = np.zeros(len(self.words), np.int64), self.document_bounds
        starts, ends = bounds[documents], bounds[documents + 1]
        for part in _parts(ends - starts):
            _count(self.ids, starts[part], ends[part], counts)
        return counts

    def take(self, documents: Numbers, min_count: int = 1) -> Self:
        """These documents, in this order, with the words that occur `min_count` times in them."""
        found = self.count(documents)
        order = np.argsort(-found, kind="stable")[: np.count_nonzero(found >= min_count)]
        counts, new_ids = found[order], np.full(len(found), -1, np.int32)
        new_ids[order] = np.arange(len(order))

        firsts, lasts = (
            np.searchsorted(self.sentence_bounds, self.document_bounds[documents + side])
            for side in (0, 1)
        )
        sizes = lasts - firsts
        breaks = np.concatenate([[0], np.cumsum(sizes)])
        sentences = np.arange(breaks[-1]) + np.repeat(firsts - breaks[:-1], sizes)
        starts, ends = self.sentence_bounds[sentences], self.sentence_bounds[sentences + 1]
        ids, bounds = np.empty(counts.sum(), np.int32), np.zeros(len(sentences) + 1, np.int64)
        for part in _parts(ends - starts):
            _copy(self.ids, starts[part], ends[part], new_ids, ids, bounds[part.start :])
        return replace(
            self,
            words=[self.words[i] for i in order.tolist()],
            counts=counts,
            ids=ids,
            sentence_bounds=bounds[np.diff(bounds, prepend=-1) > 0],
            document_bounds=bounds[breaks],
            min_count=min_count,
        )


def _parts(sizes: Numbers) -> Iterator[slice]:
    """Runs of spans with about a slice of tokens in each."""
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // SLICE)) + 1
    return map(slice, [0, *cuts.tolist()], [*cuts.tolist(), len(sizes)])


@kernel
def _count(ids: NDArray[np.int32], starts: Numbers, ends: Numbers, counts: Numbers) -> None:
    for span in range(len(starts)):
        for i in range(starts[span], ends[span]):
            counts[uint32(ids[uint64(i)])] += 1


@kernel
def _copy(
    ids: NDArray[np.int32],
    starts: Numbers,
    ends: Numbers,
    new_ids: NDArray[np.int32],
    out: NDArray[np.int32],
    bounds: Numbers,
) -> None:
    """Renumber the spans' tokens into `out`, without those whose new id is -1."""
    kept = bounds[0]
    for span in range(len(starts)):
        for i in range(starts[span], ends[span]):
            new_id = new_ids[uint32(ids[uint64(i)])]
            if new_id >= 0:
                out[uint64(kept)] = new_id
                kept += 1
        bounds[span + 1] = kept
