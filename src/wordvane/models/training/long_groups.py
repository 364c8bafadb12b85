"""Bounding the weight of a basket or session, so that a crawler's or a missing id's is harmless."""

import warnings
from dataclasses import replace

import numpy as np

from wordvane.common.messages import counted
from wordvane.corpus import Corpus
from wordvane.corpus.encoding.ids import count_ids
from wordvane.corpus.selection import Selection
from wordvane.errors import WordvaneWarning
from wordvane.system.mapped import pieces
from wordvane.vectors.keys import Key

_NEVER_CUT = 500  # items
_TIMES_USUAL = 20  # of the length that nine groups in ten stay within


def bounded(corpus: Corpus, warn: bool = True) -> Corpus:
    """The corpus with only the last items of each outsize group; itself if it has none."""
    bounds = corpus.sentence_bounds
    if all(np.diff(some).max() <= _NEVER_CUT for some in pieces(bounds, overlap=1)):
        return corpus  # without holding a length for each group
    lengths = np.diff(bounds)
    most = max(_NEVER_CUT, _TIMES_USUAL * int(np.quantile(lengths, 0.9, method="lower")))
    outsize = np.flatnonzero(lengths > most)
    if not len(outsize):
        return corpus
    kept = np.ones(len(corpus.ids), bool)
    for group in outsize:
        kept[bounds[group] : bounds[group + 1] - most] = False
    rare = count_ids(corpus.ids[kept], len(corpus.words)) < corpus.min_count
    if warn:
        lost = (
            f" That leaves {counted(rare.sum(), 'item')} too rare to learn." if rare.any() else ""
        )
        warnings.warn(
            f"Used only the last {most:,} items of {counted(len(outsize), 'group')} with up to "
            f"{lengths.max():,}, which would outweigh the others.{lost}",
            WordvaneWarning,
            stacklevel=2,
        )
    return keeping(corpus, kept & ~rare[corpus.ids])


def keeping(corpus: Corpus, kept: np.ndarray) -> Selection:
    """Only the tokens where `kept` is true, and the words that still occur, commonest first."""
    ids, gone = corpus.ids[kept], np.flatnonzero(~kept)
    counts = count_ids(ids, len(corpus.words))
    order = np.argsort(-counts, kind="stable")
    present = order[: np.count_nonzero(counts)]
    sentences, documents = corpus.sentence_bounds, corpus.document_bounds
    return replace(
        Selection.of(corpus),
        words=[corpus.words[i] for i in present],
        counts=counts[present],
        ids=np.argsort(order).astype(np.int32)[ids],
        sentence_bounds=np.unique(sentences - np.searchsorted(gone, sentences)),
        document_bounds=documents - np.searchsorted(gone, documents),
    )


def counts_in(corpus: Corpus, words: list[Key]) -> np.ndarray:
    """A model keeps the counts of the uncut corpus, by which a test knows what it has seen."""
    counts = dict(zip(corpus.words, corpus.counts.tolist(), strict=True))
    return np.array([counts.get(word, 0) for word in words], np.int64)
