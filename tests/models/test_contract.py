"""What every model promises, in every combination."""

import dataclasses

import numpy as np
import pytest
from corpora import topic_purity, topics

import wordvane
from wordvane import CBOW, Corpus, CWindow, SkipGram, StructuredSkipGram
from wordvane.models import MODELS
from wordvane.models.training import checkpoint

FAMILY = (SkipGram, CBOW, StructuredSkipGram, CWindow)
LOSSES = ("negative", "hierarchical", "sampled-softmax", "softmax")
VARIANTS = [
    *((kind, {}) for kind in MODELS.values() if kind not in FAMILY),
    *((kind, {"loss": loss, "window": 2, "epochs": 6}) for kind in FAMILY for loss in LOSSES),
    *(
        (kind, {"epochs": 6, **option})
        for kind in (SkipGram, CBOW)
        for option in (
            {"window": "all"},
            {"subwords": True},
            {"subwords": True, "loss": "hierarchical"},
            {"noise_exponent": -0.5, "negative": 12, "reach": "fixed", "add_output": True},
        )
    ),
    (CBOW, {"context": "sum", "epochs": 6}),
    *((CBOW, {"position_weights": True, "loss": loss, "epochs": 6}) for loss in LOSSES),
    (CBOW, {"position_weights": True, "subwords": True, "epochs": 6}),
]
SETTINGS = [kind(dim=12, **options) for kind, options in VARIANTS]
NAMES = ["-".join([kind.name, *map(str, options.values())]) for kind, options in VARIANTS]


@pytest.fixture(scope="module")
def corpus():
    return Corpus(topics(count=6, words=35, lines=900))


@pytest.fixture(scope="module", params=SETTINGS, ids=NAMES)
def settings(request):
    return request.param


@pytest.fixture(scope="module")
def model(corpus, settings):
    return wordvane.train(corpus, settings, threads=1)


def assert_same(one, other, exact=True):
    def close(a, b):
        return np.array_equal(a, b) if exact else np.allclose(a, b, rtol=1e-2, atol=1e-3)

    assert (one.settings, one.vectors.words) == (other.settings, other.vectors.words)
    assert close(one.vectors.matrix, other.vectors.matrix)
    assert close(one.losses, other.losses)
    assert one.arrays.keys() == other.arrays.keys()
    assert all(close(one.arrays[name], other.arrays[name]) for name in one.arrays)


def test_threads_change_nothing(corpus, settings, model):
    assert_same(
        model, wordvane.train(corpus, settings, threads=3), getattr(settings, "exact", True)
    )


def test_planted_topics_are_recovered(model):
    assert topic_purity(model.vectors) >= 0.95


def test_a_saved_model_opens_whole(model, tmp_path):
    model.save(tmp_path / "model.wv")
    opened = wordvane.load_model(tmp_path / "model.wv")
    assert_same(model, opened)
    assert (type(opened), opened.facts()) == (type(model), model.facts())
    assert wordvane.load(tmp_path / "model.wv").most_similar("a0") == model.vectors.most_similar(
        "a0"
    )


def test_the_settings_used_train_the_same_model(corpus, model):
    used = type(model.settings)(**dataclasses.asdict(model.settings))
    assert_same(model, wordvane.train(corpus, used, threads=1), getattr(used, "exact", True))


def test_a_resumed_run_equals_an_unbroken_one(corpus, settings, model, tmp_path, monkeypatch):
    path = tmp_path / "state"
    if "checkpoint" not in settings.takes:
        with pytest.raises(wordvane.WordvaneError, match="cannot use checkpoint"):
            wordvane.train(corpus, settings, checkpoint=path)
        with pytest.raises(wordvane.WordvaneError, match="cannot resume"):
            wordvane.train(corpus, settings, resume=True, checkpoint=path)
        return
    save, positions = checkpoint.Checkpoint.save_if_due, []

    def save_and_stop(self, state, position):
        save(self, state, position)
        positions.append((len(position["history"]["losses"]), position["round"]))
        if len(positions) <= 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN", 0)
    monkeypatch.setattr(checkpoint.Checkpoint, "save_if_due", save_and_stop)
    for resume in (False, True):
        with pytest.raises(KeyboardInterrupt):
            wordvane.train(corpus, settings, checkpoint=path, resume=resume, threads=2)
    resumed = wordvane.train(corpus, settings, checkpoint=path, resume=True, threads=1)
    assert_same(model, resumed, getattr(settings, "exact", True))
    assert positions == sorted(set(positions)), "no round was trained twice"
    assert not path.exists()
