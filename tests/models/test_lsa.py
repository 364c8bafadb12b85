import numpy as np
import pytest

from wordvane import LSA, Corpus, embed, load_model, train
from wordvane.errors import SettingError, TrainingError, WordvaneWarning
from wordvane.models.counts import svd
from wordvane.vectors.formats import wv

TEXTS = ["The cat chased the dog.", "A dog bit the cat.", "The tax law passed.", "A law on tax."]


def weighted(corpus, weighting):
    documents = np.split(corpus.ids, corpus.document_bounds[1:-1])
    counts = np.stack([np.bincount(d, minlength=len(corpus.words)) for d in documents], axis=1)
    if weighting == "tf-idf":
        matrix = counts * np.log((len(documents) + 1) / (counts > 0).sum(axis=1, keepdims=True))
    else:
        p = counts / counts.sum(axis=1, keepdims=True)
        entropy = -(p * np.log(np.where(p > 0, p, 1))).sum(axis=1, keepdims=True)
        matrix = np.log1p(counts) * (1 - entropy / np.log(len(documents) + 1))
    return matrix / np.linalg.norm(matrix, axis=0)


@pytest.mark.parametrize("weighting", ["log-entropy", "tf-idf"])
@pytest.mark.parametrize("documents, words", [(30, 80), (80, 30), (150, 400), (400, 150)])
def test_it_is_the_svd_of_the_weighted_matrix(weighting, documents, words, monkeypatch):
    monkeypatch.setattr(svd, "_ALWAYS_DENSE", 100)
    monkeypatch.setattr(svd, "_CELLS_IN_A_PIECE", 500)
    corpus = Corpus(np.random.default_rng(0).zipf(1.2, (documents, 60)) % words, min_count=1)
    model, matrix = train(corpus, LSA(dim=6, weighting=weighting)), weighted(corpus, weighting)
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    np.testing.assert_allclose(model.singular_values, values[:6], rtol=1e-8)
    np.testing.assert_allclose(abs(model.vectors.matrix), abs(left * values**0.5)[:, :6], atol=1e-5)
    np.testing.assert_allclose(abs(model.embed(corpus)), abs(right.T * values)[:, :6], atol=1e-5)
    assert model.losses == [pytest.approx((values[6:] ** 2).sum() / documents)]


@pytest.mark.parametrize("weight", [0, 0.5])
def test_the_eigenvalue_weight_changes_only_the_word_vectors(weight):
    corpus = Corpus.from_texts(TEXTS)
    full, other = (train(corpus, LSA(dim=3, eigenvalue_weight=w)) for w in (1, weight))
    expected = full.vectors.matrix * full.singular_values ** (weight - 1)
    np.testing.assert_allclose(other.vectors.matrix, expected, atol=1e-6)
    np.testing.assert_allclose(other.embed(TEXTS), full.embed(TEXTS), atol=1e-6)
    assert dict(other.top_words(1, 20)) == pytest.approx(dict(full.top_words(1, 20)), abs=1e-6)


def test_a_file_without_an_eigenvalue_weight_means_1(tmp_path):
    model = train(Corpus.from_texts(TEXTS), LSA(dim=2, eigenvalue_weight=1))
    facts = model.facts()
    del facts["settings"]["eigenvalue_weight"]
    wv.write(path := tmp_path / "m.wv", model.vectors, facts, model.arrays)
    assert load_model(path).settings == model.settings
    np.testing.assert_array_equal(load_model(path).embed(TEXTS), model.embed(TEXTS))
    np.testing.assert_array_equal(embed(path, TEXTS).matrix, model.embed(TEXTS))


def test_a_loaded_model_embeds_strings_lists_and_corpora_alike(tmp_path):
    train(Corpus.from_texts(TEXTS), LSA(dim=2)).save(tmp_path / "m.wv")
    model = load_model(tmp_path / "m.wv")
    rows = model.embed(["Cat, zebra and DOG!", ["cat", "dog"], "tax law"])
    np.testing.assert_array_equal(rows[0], rows[1])
    np.testing.assert_array_equal(rows[1:], model.embed(Corpus([["dog", "cat"], ["law", "tax"]])))
    assert model.embed([]).shape == (0, 2)
    with pytest.warns(WordvaneWarning, match="no known word"):
        assert not model.embed(["zebra"]).any()
    with pytest.raises(SettingError, match="list of strings"):
        model.embed("one string")


@pytest.mark.parametrize("always_dense", [0, 500])
def test_dimensions_beyond_the_rank_are_zero(always_dense, monkeypatch):
    monkeypatch.setattr(svd, "_ALWAYS_DENSE", always_dense)
    corpus = [list(range(start, start + 30)) for start in (0, 20, 40)] * 20
    with pytest.warns(WordvaneWarning, match="rank 3"):
        model = train(corpus, LSA(dim=8))
    assert model.vectors.matrix.any(axis=0).tolist() == [True] * 3 + [False] * 5
    assert np.linalg.norm(model.embed(corpus[:1])) == pytest.approx(1, abs=1e-5)
    with pytest.raises(SettingError, match="from 0 to 2"):
        model.top_words(3)


def test_every_copy_of_a_repeated_singular_value_is_found():
    part = np.random.default_rng(0).zipf(1.3, (60, 30)) % 70
    corpus = Corpus(np.concatenate([part + 100 * copy for copy in range(12)]), min_count=1)
    values = np.linalg.svd(weighted(corpus, "log-entropy"), compute_uv=False)
    for dim in (12, 30):
        model = train(corpus, LSA(dim=dim))
        np.testing.assert_allclose(model.singular_values, values[:dim], rtol=1e-6)
        left = model.vectors.matrix / model.singular_values**0.5
        np.testing.assert_allclose(left.T @ left, np.eye(dim), atol=1e-5)


def test_a_rank_of_exactly_dim_is_enough(monkeypatch):
    monkeypatch.setattr(svd, "_ALWAYS_DENSE", 0)
    corpus = [list(range(start, start + 30)) for start in (0, 30, 60)] * 20
    np.testing.assert_allclose(train(corpus, LSA(dim=3)).singular_values, np.sqrt(20))


def test_words_outside_every_concept_are_left_out_rather_than_given_rounding_noise():
    with pytest.warns(WordvaneWarning, match="'x', 'y'"):
        model = train([["a", "b"]] * 5 + [["b", "c"]] * 4 + [["x", "y"]], LSA(dim=2))
    assert model.vectors.words == ["b", "a", "c"]


@pytest.mark.parametrize("corpus", [[["one", "document"]], [["a"], ["b"]]])
def test_a_corpus_with_nothing_to_learn_is_refused(corpus):
    with pytest.raises(TrainingError, match="document"):
        train(corpus, LSA(dim=1))
