import numpy as np
import pytest
from corpora import topic_purity, topics

from wordvane import CBOW, SkipGram, Vectors, WordvaneWarning, load, train
from wordvane.errors import SettingError

OLD = topics(words=20, lines=1000)
NEW = [line for line in topics(words=30, lines=1200, seed=1) if not line[0].startswith("h")]
OPTIONS = [{}, {"loss": "hierarchical"}, {"loss": "sampled-softmax"}, {"subwords": True}]


@pytest.mark.parametrize("freeze", [False, True])
@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("kind", [SkipGram, CBOW])
def test_new_words_join_the_old(kind, options, freeze):
    settings = kind(dim=12, epochs=6, **options)
    old = train(OLD, settings)
    matrix, outputs = old.vectors.matrix.copy(), old.output_vectors.copy()
    new = train(NEW, settings, start=old, freeze=freeze)
    assert new.vectors.words[:160] == old.vectors.words
    assert len(new.vectors) == 160 + 7 * 10
    assert topic_purity(new.vectors) > 0.95
    assert np.array_equal(new.vectors.matrix[:160], matrix) == freeze
    assert np.array_equal(old.vectors.matrix, matrix)
    assert np.array_equal(old.output_vectors, outputs)


def test_a_model_goes_on_where_it_stopped():
    old = train(OLD, CBOW(dim=12, epochs=6))
    assert train(OLD, CBOW(dim=12, epochs=1), start=old).losses[0] < old.losses[1]


def test_any_vectors_can_be_the_start(tmp_path):
    train(OLD, SkipGram(dim=12, epochs=6)).vectors.save(tmp_path / "old.bin")
    old = load(tmp_path / "old.bin")
    new = train(NEW, SkipGram(dim=12, epochs=6), start=old).vectors
    assert topic_purity(new) > 0.95
    assert np.array_equal(new["h0"], old["h0"]), "a word that the new text lacks stays"


def test_a_start_that_does_not_fit_is_refused():
    with pytest.raises(SettingError, match="set dim to 2"):
        train(NEW, start=Vectors(["a0"], [[1, 2]]))
    with pytest.raises(SettingError, match="shares no word"):
        train(NEW, SkipGram(dim=2), start=Vectors(["A0"], [[1, 2]]))
    with pytest.warns(WordvaneWarning, match="n-grams"):
        train(
            NEW, SkipGram(dim=2, epochs=1), start=train(OLD, CBOW(dim=2, subwords=True, epochs=1))
        )
