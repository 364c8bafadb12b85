import numpy as np
import pytest

from wordvane import LDA, load_model, train
from wordvane.errors import SettingError, TrainingError, WordvaneWarning


@pytest.fixture(scope="module")
def planted():
    """Three topics of ten words each, mixed in known shares, and word 99 everywhere."""
    random = np.random.default_rng(0)
    shares = random.dirichlet([0.3] * 3, 300)
    topics = np.array([random.choice(3, 80, p=p) for p in shares])
    documents = np.c_[10 * topics + random.integers(0, 10, topics.shape), np.full((300, 12), 99)]
    return documents.tolist(), shares, train(documents, LDA(dim=3, epochs=100))


def test_planted_topics_and_mixtures_are_found(planted):
    documents, shares, model = planted
    found = [{word // 10 for word, _ in model.top_words(k)} for k in range(3)]
    assert sorted(map(sorted, found)) == [[0], [1], [2]]
    order = [topic.pop() for topic in found]
    assert abs(model.embed(documents) - shares[:, order]).mean() < 0.04
    assert model.top_words(0, 1, by="probability")[0][0] == 99


def test_vectors_topics_and_mixtures_are_distributions(planted):
    documents, _, model = planted
    for matrix in (model.vectors.matrix, model.topics, model.embed(documents[:5])):
        assert matrix.min() > 0
        np.testing.assert_allclose(matrix.sum(axis=1), 1, rtol=1e-5)
    assert model.losses[-1] < model.losses[0]


def test_a_mixture_depends_on_its_own_document_alone_and_survives_saving(planted, tmp_path):
    documents, _, model = planted
    model.save(tmp_path / "m.wv")
    alone = load_model(tmp_path / "m.wv").embed([documents[7]])
    np.testing.assert_allclose(alone[0], model.embed(documents[:9])[7], rtol=1e-12)


def test_mistakes_get_one_sentence(planted):
    model = planted[2]
    with pytest.warns(WordvaneWarning, match="equal shares"):
        np.testing.assert_allclose(model.embed([[1234]]), 1 / 3)
    with pytest.raises(SettingError, match="give lists"):
        model.embed(["a string"])
    with pytest.raises(SettingError, match="from 0 to 2"):
        model.top_words(3)
    with pytest.raises(TrainingError, match="one document"):
        train([["only", "one"]], LDA())


def test_the_command_shows_the_topics(run, tmp_path):
    (tmp_path / "c.txt").write_text("cat dog cat dog\n" * 40 + "tax law tax\n" * 30)
    done = run(
        "train", "lda", tmp_path / "c.txt", "-o", tmp_path / "m.wv", "--dim", 2, "--epochs", 50
    )
    assert done.code == 0 and "Topic 1: tax, law" in done.err
