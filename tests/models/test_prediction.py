import numpy as np
import pytest
from corpora import topics

from wordvane import CBOW, CWindow, SkipGram, StructuredSkipGram, load_model, train
from wordvane.errors import SettingError, UnknownWordError
from wordvane.models.training.data import TrainingData

LOSSES = pytest.mark.parametrize("loss", ["negative", "hierarchical", "sampled-softmax", "softmax"])
# After "red" come these three as 6 : 3 : 1, and the other lines make "wine" common elsewhere too.
LINES = (
    [["red", "wine"]] * 6 + [["red", "rose"]] * 3 + [["red", "tape"]] + [["old", "wine"]] * 9
) * 400


@LOSSES
@pytest.mark.parametrize("kind", [SkipGram, CBOW, StructuredSkipGram, CWindow])
def test_probabilities_are_those_of_the_text(kind, loss):
    noise = {"negative": 25} if loss == "sampled-softmax" else {}
    model = train(LINES, kind(dim=12, window=1, loss=loss, sample=0, epochs=10, **noise))
    if kind.predicts_context:
        chances = dict(model.predict_context("red", position=1 if kind.ordered else None))
    else:
        chances = dict(model.predict(["red", None]))
    assert sum(chances.values()) == pytest.approx(1, abs=1e-5)
    assert [chances[w] for w in ("wine", "rose", "tape")] == pytest.approx(
        [0.6, 0.3, 0.1], abs=0.07
    )


def test_word_order_shows_in_predictions(tmp_path):
    lines = [["one", "two", "three", "four", "five"]] * 300
    train(lines, StructuredSkipGram(dim=12, window=2, sample=0)).save(tmp_path / "model.wv")
    model = load_model(tmp_path / "model.wv")
    found = [model.predict_context("three", 1, position)[0][0] for position in (-2, -1, 1, 2)]
    assert found == ["one", "two", "four", "five"]
    assert (model.input_vectors.shape, model.output_vectors.shape) == ((5, 12), (5, 4, 12))
    model = train(lines, CWindow(dim=12, window=1, sample=0))
    assert model.predict(["four", None])[0][0] == "five"
    assert model.predict([None, "two"])[0][0] == "one"
    assert model.predict(["two", "four"])[0][0] == "three"


def test_a_question_that_the_model_cannot_answer_is_refused():
    skipgram, cwindow = (train(LINES[:50], kind(dim=4, window=1)) for kind in (SkipGram, CWindow))
    for ask in (
        lambda: skipgram.predict(["red"]),
        lambda: skipgram.predict_context("red", position=1),
        lambda: cwindow.predict_context("red"),
        lambda: cwindow.predict("red wine"),
        lambda: cwindow.predict(["red"]),
        lambda: cwindow.predict(["old", "red", None]),
        lambda: cwindow.predict([]),
    ):
        with pytest.raises(SettingError):
            ask()
    with pytest.raises(UnknownWordError, match="wine"):
        skipgram.predict_context("wnie")


@LOSSES
@pytest.mark.parametrize("kind", [SkipGram, CBOW, StructuredSkipGram, CWindow])
def test_held_out_loss_nears_the_texts_entropy(kind, loss):
    """Words of a line are independent given its topic, so no model can beat the topic's entropy."""
    chances = 1 / np.sqrt(np.arange(1, 11))
    entropy = -(chances / chances.sum()) @ np.log(chances / chances.sum())
    settings = kind(dim=12, window=2, loss=loss, epochs=3, sample=0.01)
    model = train(topics(words=10, lines=2500), settings, held_out=True)
    assert entropy - 0.05 < model.held_out_losses[-1] < entropy + 0.25


def test_held_out_text_is_not_trained_on():
    ids = np.arange(5000, dtype=np.int32)
    whole = TrainingData(ids.tolist(), np.ones(5000, int), ids, np.array([0, 1000, 5000]))
    rest, held = whole.split()
    assert sorted([*rest.ids, *held.ids]) == ids.tolist()
    assert len(held.ids) == 480
    for part in (rest, held):
        assert all((np.diff(s) == 1).all() for s in np.split(part.ids, part.bounds[1:-1]))
