import numpy as np
import pytest

from wordvane import NNLM, Corpus, load_model, train
from wordvane.errors import InputError, SettingError, TrainingError, UnknownWordError


def sentences(count, seed):
    """The third word follows from the first, two places back, and the second is noise."""
    first, second = np.random.default_rng(seed).integers(0, 8, (2, count))
    return [[f"a{i}", f"b{j}", f"c{i}"] for i, j in zip(first, second, strict=True)]


@pytest.fixture(scope="module")
def model():
    return train(sentences(3000, 0), NNLM(dim=12, hidden=20, window=2), held_out=True)


def test_perplexity_comes_near_the_least_possible(model):
    assert 3.9 < model.perplexity(sentences(300, 1)) < 4.4  # 8 × 8 × 1 choices in three words
    assert len(model.held_out_losses) == len(model.losses) and model.held_out_losses[-1] < 2


def test_the_hierarchical_loss_learns_the_same_language():
    model = train(sentences(3000, 0), NNLM(dim=12, hidden=20, window=2, loss="hierarchical"))
    assert model.perplexity(sentences(300, 1)) < 4.4


def test_negative_sampling_learns_the_same_language():
    model = train(sentences(3000, 0), NNLM(dim=12, hidden=20, window=2, loss="negative"))
    assert model.perplexity(sentences(300, 1)) < 4.6


def test_predictions_are_a_distribution_that_agrees_with_perplexity(model):
    words = ["a3", "b1", "c3"]
    chances = [dict(model.predict(words[:t], topn=99)) for t in range(3)]
    assert sum(chances[2].values()) == pytest.approx(1, abs=1e-5) and chances[2]["c3"] > 0.9
    product = np.prod([chances[t][words[t]] for t in range(3)])
    assert model.perplexity([words]) == pytest.approx(product ** (-1 / 3), rel=1e-4)
    assert model.perplexity(Corpus([["a3", "new", "b1", "c3"]])) == model.perplexity([words])


def test_a_loaded_model_predicts_the_same(model, tmp_path):
    model.save(tmp_path / "m.wv")
    assert load_model(tmp_path / "m.wv").predict(["a1", "b2"]) == model.predict(["a1", "b2"])


def test_many_chunks_give_the_same_vectors_on_any_threads(monkeypatch):
    monkeypatch.setattr("wordvane.engine.trainers.nnlm._CHUNK", 7)
    text = np.random.default_rng(0).integers(0, 500, (100, 30))
    one, three = (train(text, NNLM(dim=5, hidden=9, epochs=1), threads=n) for n in (1, 3))
    np.testing.assert_allclose(one.vectors.matrix, three.vectors.matrix, atol=1e-6)


def test_mistakes_get_one_sentence(model):
    with pytest.raises(UnknownWordError):
        model.predict(["zebra"])
    with pytest.raises(InputError, match="no word"):
        model.perplexity([["zebra"]])
    with pytest.raises(SettingError, match="no effect"):
        NNLM(loss="softmax", negative=5)
    with pytest.raises(TrainingError, match="lower --lr"):
        train(sentences(3000, 0), NNLM(dim=12, hidden=20, lr=100))
