import sys

import numpy as np
import pandas as pd
import pytest
from gensim.models import FastText, KeyedVectors
from gensim.test.utils import common_texts, datapath
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info

from wordvane import Vectors, WordvaneWarning, load
from wordvane.errors import InputError, SettingError, UnknownWordError
from wordvane.system import parallel
from wordvane.text import Tokenizer
from wordvane.vectors import search


@pytest.fixture(scope="module")
def vectors():
    return load(datapath("euclidean_vectors.bin"))


@pytest.fixture(scope="module")
def peer(vectors):
    return vectors.to_gensim()


def agree(ours, theirs):
    assert [word for word, _ in ours] == [word for word, _ in theirs]
    assert [score for _, score in ours] == pytest.approx([score for _, score in theirs], abs=1e-5)


@pytest.mark.parametrize(
    "query",
    [
        {"positive": "war"},
        {"positive": ["war", "police"], "negative": ["army"], "topn": 25},
        {"negative": ["war"]},
        {"positive": [("war", 2.0), ("police", 0.5)], "negative": [("army", -0.5)]},
        {"positive": "conflict", "restrict_vocab": 100},
    ],
)
def test_most_similar_agrees_with_gensim(vectors, peer, query):
    agree(vectors.most_similar(**query), peer.most_similar(**query))


def test_the_other_queries_agree_with_gensim(vectors, peer):
    words = ["war", "police", "army", "fire"]
    agree(vectors.similar_by_vector(vectors["war"]), peer.similar_by_vector(peer["war"]))
    agree(vectors.analogy(*words[:3]), peer.most_similar(words[1:3], words[:1]))
    agree(
        vectors.analogy(*words[:3], method="3CosMul"), peer.most_similar_cosmul(words[1:3], ["war"])
    )
    assert vectors.similarity("war", "army") == pytest.approx(peer.similarity("war", "army"))
    halves = words[:2], words[2:]
    assert vectors.n_similarity(*halves) == pytest.approx(peer.n_similarity(*halves))
    assert vectors.doesnt_match(words) == peer.doesnt_match(words)


def test_a_weighted_negative_is_taken_away_whatever_its_sign(vectors):
    plain = vectors.most_similar("war", "army")
    assert vectors.most_similar("war", [("army", 1)]) == plain
    assert vectors.most_similar(("war", 1.0), [("army", -1)]) == plain


@given(st.integers(0, 10**6), st.integers(1, 400), st.integers(1, 40), st.integers(1, 30))
def test_search_equals_a_full_sort(seed, size, count, top):
    random = np.random.default_rng(seed)
    matrix = random.standard_normal((size, 6), np.float32)
    matrix[1:][random.random(size - 1) < 0.1] = 0
    queries = random.standard_normal((count, 6))
    if seed % 2:  # the worst order: each row is nearer than all before it
        matrix = matrix[np.argsort(search.unit(matrix) @ queries[0])]
    cosines = search.unit(queries) @ search.unit(matrix).T
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "_TILE", 2 ** (6 + seed % 7))
        patch.setattr(search, "_QUERIES_AT_ONCE", 16)
        found = Vectors(range(size), matrix).most_similar_many(queries, top)
    for answer, row in zip(found, cosines, strict=True):
        order = np.argsort(-row, kind="stable")
        agree(answer, [(key, row[key]) for key in order[matrix[order].any(axis=1)][:top]])


def test_answers_have_the_same_bits_alone_or_together_on_any_thread_count(vectors, monkeypatch):
    together = vectors.most_similar_many(vectors.words)
    assert together[::97] == [vectors.most_similar(word) for word in vectors.words[::97]]
    for cores in (1, 5):
        monkeypatch.setattr(parallel, "usable_cores", lambda cores=cores: cores)
        assert [found for _, found in vectors.all_neighbors()] == together


def test_overlapping_searches_give_blas_its_threads_back(vectors):
    before = threadpool_info()
    first, second = vectors.all_neighbors(), vectors.all_neighbors()
    assert next(first) == next(second)
    del first, second
    assert threadpool_info() == before


def test_ties_go_to_the_earlier_key():
    same = Vectors(range(3000), np.tile([1, 0], (3000, 1)))
    assert same.most_similar_many(range(3000), 2)[2999] == [(0, 1.0), (1, 1.0)]


def test_search_among_given_words(vectors):
    chosen = ["army", "police", "war", "fire"]
    expected = [pair for pair in vectors.most_similar("war", topn=10**9) if pair[0] in chosen]
    assert vectors.most_similar("war", among=set(chosen)) == expected
    with pytest.warns(WordvaneWarning, match="'zzz'"):
        assert vectors.most_similar("war", among=[*chosen, "zzz"]) == expected
    solved = vectors.analogy("war", "army", "police", among=chosen, method="3cosmul")
    assert [word for word, _ in solved] == ["fire"]


def test_a_query_goes_through_the_tokenizer_but_an_exact_key_wins():
    vectors = Vectors(["king", "us", "US", "dog's"], np.eye(4), tokenizer=Tokenizer())
    assert [vectors.get_index(word) for word in ("King", "US", "Us", "Dog's")] == [0, 2, 1, 3]
    assert "king" not in dict(vectors.most_similar("KING"))


@pytest.mark.parametrize("name", ["items.wv", "items.txt", "items.bin"])
def test_an_integer_is_a_key_and_never_a_row(tmp_path, name):
    Vectors(np.array([2, 0, 77]), np.eye(3)).save(tmp_path / name)
    vectors = load(tmp_path / name)
    assert vectors[0].tolist() == vectors["0"].tolist() == [0, 1, 0]
    assert vectors[np.int64(77)].tolist() == [0, 0, 1]
    assert 1 not in vectors and "077" not in vectors and False not in vectors
    with pytest.raises(UnknownWordError):
        vectors.most_similar(1)


def test_huge_and_tiny_vectors_give_true_cosines():
    vectors = Vectors(["huge", "tiny", "plain"], [[3e38, 3e38], [1e-44, 0], [0, -1]])
    agree(vectors.most_similar("tiny"), [("huge", 0.5**0.5), ("plain", 0)])
    assert vectors.most_similar_many([]) == []


@pytest.mark.parametrize("method", ["most_similar", "most_similar_cosmul"])
def test_arrays_keep_their_length_as_in_gensim(vectors, peer, method):
    for a, b, c in np.random.default_rng(0).choice(vectors.words, (20, 3)).tolist():
        query = [vectors[a] * 0.3, b], [vectors[c] * 0.1]
        agree(getattr(vectors, method)(*query), getattr(peer, method)(*query))


def test_an_unknown_word_suggests_near_spellings(vectors):
    with pytest.raises(KeyError, match="'goverment'; did you mean 'government'"):
        vectors["goverment"]
    with pytest.raises(UnknownWordError, match=r"did you mean 'war'\?"):
        vectors.most_similar("WAR")


def test_the_matrix_is_shared_and_cannot_be_changed_behind_the_norms():
    matrix = np.eye(2, dtype=np.float32)
    vectors = Vectors(["a", "b"], matrix)
    assert np.shares_memory(vectors.matrix, matrix) and matrix.flags.writeable
    with pytest.raises(ValueError, match="read-only"):
        vectors.matrix[0] = 5


@pytest.mark.parametrize(
    ("words", "matrix", "message"),
    [
        (["a", "a"], np.eye(2), "repeated: 'a'"),
        (["a"], np.eye(2), "1 keys"),
        ("ab", np.eye(2), "list of keys"),
        (["a", 1.5], np.eye(2), "string or a whole number"),
        (["a", "b"], [[1, 2], [3]], "one length"),
        (["a", "b"], [[1, 2], [3, np.nan]], "'b' holds NaN"),
    ],
)
def test_bad_vectors_are_refused(words, matrix, message):
    with pytest.raises((SettingError, InputError), match=message):
        Vectors(words, matrix)


@pytest.mark.parametrize(
    "ask",
    [
        lambda v: v.most_similar(),
        lambda v: v.most_similar("war", topn=0),
        lambda v: v.most_similar("war", restrict_vocab=-1),
        lambda v: v.most_similar("war", among=["zzz"]),
        lambda v: v.similar_by_vector([1, 2]),
        lambda v: v.similar_by_vector([np.nan] * 10),
        lambda v: v.analogy("war", "army", "fire", method="best"),
        lambda v: v.most_similar_cosmul([("war", 2.0)]),
        lambda v: v.doesnt_match("war"),
        lambda v: v.n_similarity([], ["war"]),
    ],
)
def test_bad_queries_are_refused(vectors, ask):
    with pytest.raises(SettingError):
        ask(vectors)


def test_the_approximate_index_reports_its_true_recall(vectors):
    index = vectors.approximate_index()
    exact = vectors.most_similar_many(vectors.words)
    rough = vectors.most_similar_many(vectors.words, indexer=index)
    recall = np.mean([len(set(a) & set(b)) / 10 for a, b in zip(exact, rough, strict=True)])
    assert recall > 0.9 and index.recall == pytest.approx(recall, abs=0.02)
    assert vectors.most_similar(vectors.words[5], indexer=index) == rough[5]
    with pytest.raises(SettingError, match="restrict_vocab"):
        vectors.most_similar("war", restrict_vocab=9, indexer=index)


def test_a_missing_extra_is_named(vectors, monkeypatch):
    monkeypatch.setitem(sys.modules, "usearch.index", None)
    with pytest.raises(SettingError, match="'ann' extra"):
        vectors.approximate_index()


def test_to_gensim_and_pandas_and_back():
    vectors = Vectors(["new york", "007"], [[1, 2], [3, 4.5]], counts=[9, 2])
    assert vectors.to_gensim().get_vecattr("007", "count") == 2
    assert Vectors.from_gensim(vectors.to_gensim()).counts.tolist() == [9, 2]
    for back in (
        Vectors.from_gensim(vectors.to_gensim()),
        Vectors.from_pandas(vectors.to_pandas()),
    ):
        assert back.words == vectors.words and np.array_equal(back.matrix, vectors.matrix)


def test_gensims_subwords_come_along():
    model = FastText(common_texts, vector_size=4, min_count=1, bucket=50, epochs=1, workers=1)
    assert Vectors.from_gensim(model)["humane"] == pytest.approx(model.wv["humane"], abs=1e-6)


@pytest.mark.parametrize("keys", [["a", "b"], [17, 4]])
def test_a_frame_with_its_keys_in_a_column_is_refused(keys):
    with pytest.raises(SettingError, match=r"set_index\('item'\)"):
        Vectors.from_pandas(pd.DataFrame({"item": keys, "x": [0.5, 1.5], "y": [0.5, 2.5]}))


def test_counts_that_gensim_made_up_are_not_taken_for_true_ones():
    loaded = KeyedVectors.load_word2vec_format(datapath("euclidean_vectors.bin"), binary=True)
    assert loaded.get_vecattr(loaded.index_to_key[-1], "count") == 1
    assert Vectors.from_gensim(loaded).counts is None


@pytest.mark.parametrize("size", [40, 9001])
def test_one_query_equals_a_full_sort_among_many_ties(size):
    matrix = np.random.default_rng(0).choice([-1, 1], (size, 4))
    vectors, cosines = Vectors(range(size), matrix), matrix @ matrix[0] / 4
    expected = [(row, cosines[row]) for row in np.argsort(-cosines, kind="stable")[1:11]]
    assert vectors.most_similar(0) == expected
    assert [row for row, _ in vectors.most_similar_cosmul(0)] == [row for row, _ in expected]
