import unicodedata

import numpy as np
import pytest

from wordvane import Vectors, WordvaneWarning, load
from wordvane.errors import InputError, UnknownWordError
from wordvane.system import parallel
from wordvane.text import Tokenizer
from wordvane.vectors.formats import wv
from wordvane.vectors.subwords import Subwords


@pytest.fixture
def gappy():
    matrix = [[0, 0], [1, 0], [0, 0], [-1, 0], [0, 1]]
    return Vectors(["typist", "he", "programmer", "she", "nurse"], matrix)


def test_a_row_of_zeros_is_no_vector(gappy):
    assert "typist" not in gappy and "nurse" in gappy
    assert gappy.get_index("typist", -1) == -1
    assert gappy.lookup.rows == {"he": 1, "she": 3, "nurse": 4}
    assert gappy.lookup.suggestions("Typist") == []


@pytest.mark.parametrize(
    "ask",
    [
        lambda v: v.get_index("typist"),
        lambda v: v.most_similar("typist"),
        lambda v: v.most_similar_many(["he", "typist"]),
        lambda v: v.analogy("he", "typist", "she", method="3cosmul"),
        lambda v: v.similarity("he", "typist"),
        lambda v: v.n_similarity(["he"], ["she", "typist"]),
        lambda v: v.doesnt_match(["he", "she", "typist"]),
    ],
)
def test_a_row_of_zeros_cannot_be_asked_about(gappy, ask):
    with pytest.raises(UnknownWordError, match="'typist'; its row is all zeros"):
        ask(gappy)


def test_a_row_of_zeros_is_never_an_answer(gappy):
    expected = [("nurse", 0), ("she", -1)]
    assert gappy.most_similar("he") == expected
    assert gappy.most_similar("he", indexer=gappy.approximate_index()) == expected
    assert gappy.most_similar("he", restrict_vocab=4) == expected[1:]
    assert gappy.most_similar("he", among=["nurse"]) == expected[:1]
    assert [word for word, _ in gappy.most_similar_cosmul("he")] == ["nurse", "she"]
    table = dict(gappy.all_neighbors())
    assert table["he"] == expected and table["typist"] == []
    assert gappy.similar_by_vector([0, 0]) == []
    with pytest.raises(InputError, match="nothing to search"):
        gappy.most_similar("he", restrict_vocab=1)


@pytest.mark.parametrize("name", ["v.wv", "v.txt", "v.bin"])
def test_rows_of_zeros_are_kept_and_can_be_read_by_key(gappy, tmp_path, name):
    gappy.save(tmp_path / name)
    loaded = load(tmp_path / name)
    assert loaded.words == gappy.words and loaded["typist"].tolist() == [0, 0]
    assert np.array_equal(loaded[loaded.words], gappy.matrix)


@pytest.mark.parametrize(
    "ask",
    [
        lambda v: v["cat!"],
        lambda v: v.get_index("cat!"),
        lambda v: v.most_similar("cat!"),
        lambda v: v.most_similar_many(["cat!"]),
        lambda v: v.most_similar("dog", among=["cat!"]),
        lambda v: v.similarity("dog", "cat!"),
    ],
)
def test_another_word_that_answers_is_named_once(ask):
    vectors = Vectors(["cat", "dog"], np.eye(2), tokenizer=Tokenizer())
    assert "cat!" in vectors and vectors.lookup.find("cat!") == vectors.get_index("CAT") == 0
    with pytest.warns(WordvaneWarning, match="'cat!' .* so 'cat' is used") as caught:
        ask(vectors)
        ask(vectors)
    assert len(caught) == 1


def test_another_word_whose_ngrams_answer_is_named():
    subwords = Subwords(np.ones((9, 2), np.float32))
    vectors = Vectors(["cat", "dog"], np.eye(2), tokenizer=Tokenizer(), subwords=subwords)
    with pytest.warns(WordvaneWarning, match="so 'cow' is used"):
        vectors["cow!"]


@pytest.mark.parametrize("word", ["bệnh", "\u095b\u0930\u093e"])
@pytest.mark.parametrize("tokenizer", [None, Tokenizer()])
def test_a_key_is_found_in_any_unicode_form(word, tokenizer):
    forms = [word, unicodedata.normalize("NFC", word), unicodedata.normalize("NFD", word)]
    for key in forms:
        vectors = Vectors(["a", key], np.eye(2), tokenizer=tokenizer)
        assert [vectors.get_index(typed) for typed in forms] == [1, 1, 1]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("John", ["john"]),
        ("mcdonald", ["McDonald"]),
        ("tea pot", ["/c/en/tea_pot"]),
        ("печь", ["печь_NOUN", "печь_VERB"]),
        ("run", ["run|VERB", "run-n"]),
        ("john_PROPN", ["john"]),
        ("fine", ["ﬁne"]),
        ("tea", []),
        ("", []),
    ],
)
def test_keys_that_differ_by_case_form_prefix_or_tag_are_suggested(typed, meant):
    words = [7, "a\nb", "john", "McDonald", "/c/en/tea_pot", "печь_NOUN", "печь_VERB", "run|VERB"]
    words += ["run-n", "run_away", "ﬁne"]
    vectors = Vectors(words, np.eye(len(words)))
    assert vectors.lookup.suggestions(typed) == meant
    with pytest.raises(UnknownWordError) as error:
        vectors[typed]
    assert all(repr(key) in str(error.value) for key in meant)


@pytest.mark.parametrize(
    "ask",
    [
        lambda v: v.matrix,
        lambda v: v.similarity(0, 1),
        lambda v: v.n_similarity([0], [1]),
        lambda v: v.doesnt_match([0, 1, 2]),
    ],
)
def test_scores_check_all_of_a_large_file_and_a_lookup_does_not(tmp_path, monkeypatch, ask):
    path, matrix = tmp_path / "v.wv", np.arange(1, 9, dtype=np.float32).reshape(4, 2)
    Vectors(range(4), matrix).save(path)
    path.write_bytes(path.read_bytes().replace(matrix[3].tobytes(), matrix[2].tobytes()))
    monkeypatch.setattr(wv, "_CHECKED_ON_OPENING", 0)
    vectors = load(path)
    assert 0 in vectors and vectors[0].tolist() == [1, 2]
    with pytest.raises(InputError, match="damaged"):
        ask(vectors)


def test_one_thread_starts_no_others(monkeypatch):
    vectors = Vectors(range(600), np.random.default_rng(0).random((600, 4)))
    expected = vectors.most_similar_many(vectors.words)
    monkeypatch.setattr(parallel, "usable_cores", lambda: 4)
    monkeypatch.setattr("concurrent.futures.ThreadPoolExecutor", None)
    assert vectors.most_similar_many(vectors.words, threads=1) == expected
    assert [found for _, found in vectors.all_neighbors(threads=1)] == expected
