from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordvane import Corpus
from wordvane.corpus import selection
from wordvane.corpus.selection import Selection
from wordvane.errors import InputError

TEXTS = ["a b a\nc d", "b", "e", "a a a\nb\nd c b a", "d d"]


def documents(corpus):
    """As lists of sentences, which are lists of words."""
    spans = list(pairwise(corpus.sentence_bounds))
    return [
        [[corpus.words[i] for i in corpus.ids[a:b]] for a, b in spans if start <= a < end]
        for start, end in pairwise(corpus.document_bounds)
    ]


@given(st.lists(st.integers(0, 4), min_size=1, max_size=8), st.integers(1, 3), st.integers(1, 20))
def test_taking_documents_equals_a_plain_loop(chosen, min_count, slice_tokens):
    whole = Selection.of(Corpus.from_texts(TEXTS, unit="line"))
    plain = [documents(whole)[i] for i in chosen]
    counts = Counter(word for document in plain for sentence in document for word in sentence)
    kept = {word: count for word, count in counts.items() if count >= min_count}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(selection, "SLICE", slice_tokens)
        part = whole.take(np.array(chosen), min_count)
    assert documents(part) == [
        [words for sentence in document if (words := [w for w in sentence if w in kept])]
        for document in plain
    ]
    assert dict(zip(part.words, part.counts, strict=True)) == kept
    assert (np.diff(part.counts) <= 0).all()


def test_pooling_keeps_each_document():
    parts = [Corpus.from_texts(texts, unit="line") for texts in (TEXTS, ["z a", "q"])]
    pooled = Selection.pooled(parts)
    assert documents(pooled) == documents(parts[0]) + documents(parts[1])
    assert pooled.counts.tolist() == np.bincount(pooled.ids).tolist()
    with pytest.raises(InputError, match="tokenizer"):
        Selection.pooled([parts[0], Corpus.from_texts(TEXTS, keep_case=True)])
