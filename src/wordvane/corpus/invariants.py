"""What kernels assume of a corpus. They check no bounds, so a fault would otherwise be quiet."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordvane.corpus.contents import NOT_HELD_OUT
from wordvane.corpus.encoding.draft import Draft, count_ids
from wordvane.errors import WordvaneError
from wordvane.system.mapped import pieces

_BROKEN = (
    "The corpus was damaged while it was read: its tokens, counts and bounds do not agree; "
    "set TMPDIR to a folder on a local disk, and report this if it happens again."
)


def check_draft(draft: Draft) -> None:
    sentences = len(draft.sentence_bounds) - 1
    if not _covers(draft.sentence_bounds, len(draft.ids), least=0):
        raise WordvaneError(_BROKEN)
    if not _covers(draft.document_starts, sentences, least=0):
        raise WordvaneError(_BROKEN)


def check_corpus(corpus: Any, held_out: NDArray[np.int32] | None = None) -> None:
    if not is_sound(corpus, held_out):
        raise WordvaneError(_BROKEN)


def is_sound(corpus: Any, held_out: NDArray[np.int32] | None) -> bool:
    """Of a `Corpus` or its `Contents`, in one pass over each array."""
    ids, counts, size = corpus.ids, corpus.counts, len(corpus.words)
    held_out_pieces = () if held_out is None else pieces(held_out)
    return bool(
        # An id out of range is not counted, so these two exclude it.
        np.array_equal(count_ids(ids, size), counts)
        and counts.sum() == len(ids)
        and counts.all()
        and _covers(corpus.sentence_bounds, len(ids), least=1)
        and _covers(corpus.document_bounds, len(ids), least=0)
        and all(some.min() >= NOT_HELD_OUT and some.max() < size for some in held_out_pieces)
    )


def _covers(bounds: NDArray[np.int64], end: int, least: int) -> bool:
    """Whether bounds go from 0 to `end`, by steps of `least` or more."""
    if not len(bounds) or bounds[0] != 0 or bounds[-1] != end:
        return False
    return all(np.diff(some).min() >= least for some in pieces(bounds, overlap=1))
