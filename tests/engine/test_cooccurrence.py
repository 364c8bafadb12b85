import tempfile
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordvane import Corpus, cooccurrences
from wordvane.engine.examples import cooccurrence
from wordvane.errors import OutputError, SettingError
from wordvane.system import spill

SENTENCES = st.lists(st.lists(st.integers(0, 12), min_size=1, max_size=30), min_size=1, max_size=8)


def brute_force(corpus, window, side, weighting):
    counts = np.zeros((len(corpus.words),) * 2)
    for sentence in np.split(corpus.ids, corpus.sentence_bounds[1:-1]):
        for t, word in enumerate(sentence):
            for u, context in enumerate(sentence):
                if 0 < abs(t - u) <= window and (side == "both" or u < t):
                    counts[word, context] += 1 / abs(t - u) if weighting == "harmonic" else 1
    return counts


def zipf_corpus():
    return Corpus(np.random.default_rng(0).zipf(1.3, (300, 40)) % 500, min_count=1)


@given(
    SENTENCES,
    st.sampled_from([1, 2, 5, 1000]),
    st.sampled_from(["both", "left"]),
    st.sampled_from(["harmonic", "flat"]),
    st.sampled_from([None, 0, 1e-6]),
)
def test_counts_equal_a_brute_force_count_spilled_or_not(
    sentences, window, side, weighting, memory
):
    corpus = Corpus(sentences, min_count=1)
    matrix = cooccurrences(corpus, window=window, side=side, weighting=weighting, memory=memory)
    expected = brute_force(corpus, window, side, weighting)
    np.testing.assert_allclose(matrix.toarray(), expected, rtol=1e-6)
    assert matrix.nnz == np.count_nonzero(expected) and matrix.has_canonical_format


def test_no_bit_depends_on_threads_tasks_or_spilling(monkeypatch):
    corpus = zipf_corpus()
    whole = cooccurrences(corpus, threads=1)
    monkeypatch.setattr(cooccurrence, "_TOKENS_FOR_A_TASK", 100)
    monkeypatch.setattr(cooccurrence, "_TOKENS_AT_ONCE", 777)
    assert (whole != cooccurrences(corpus, threads=3, memory=0)).nnz == 0


def test_counts_over_the_budget_are_in_files_that_leave_nothing_behind(tmp_path, monkeypatch):
    def mapped(array):
        return array is not None and (
            isinstance(array, np.memmap) or mapped(getattr(array, "base", None))
        )

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert not mapped(cooccurrences(zipf_corpus()).data)
    matrix = cooccurrences(zipf_corpus(), memory=1e-4)
    assert mapped(matrix.data) and mapped(matrix.indices)
    del matrix
    assert not list(tmp_path.iterdir())


def test_a_full_disk_is_found_before_counting(monkeypatch):
    monkeypatch.setattr(spill.shutil, "disk_usage", lambda _: SimpleNamespace(free=10))
    with pytest.raises(OutputError, match="TMPDIR"):
        cooccurrences(zipf_corpus(), memory=0)


@pytest.mark.parametrize(
    "wrong", [{"window": 0}, {"window": 1001}, {"side": "right"}, {"memory": -1}]
)
def test_wrong_arguments_are_refused(wrong):
    with pytest.raises(SettingError, match=next(iter(wrong))):
        cooccurrences(Corpus([["a", "b"]]), **wrong)
