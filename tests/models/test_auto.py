"""Auto's recipe and its steps. test_contract.py has what it shares with every model."""

import numpy as np
import pandas as pd
import pytest
from corpora import topic_purity, topics

import wordvane
from wordvane import CBOW, Auto, Corpus, SkipGram
from wordvane.backends import CudaBackend, RayBackend
from wordvane.errors import SettingError
from wordvane.models.auto.affixes import affix_pairs
from wordvane.models.auto.blend import blend, unit_rows
from wordvane.models.auto.recipe import choose_recipe
from wordvane.models.auto.smoothing import smooth
from wordvane.models.naming import settings_of
from wordvane.models.training.data import TrainingData

STEMS = [f"{a}{b}{c}m" for a in "bdfgh" for b in "aeiou" for c in "lrns"]


def inflected(lines=1500):
    """Each line has the forms of ten stems of one topic, and "-ed" follows "had"."""
    random = np.random.default_rng(0)
    forms = [("a", ""), ("had", "ed"), ("is", "ing"), ("two", "s"), ("very", "ly"), ("an", "er")]
    return [
        [
            word
            for stem in random.choice(STEMS[line % 10 :: 10], 6)
            for before, suffix in [forms[random.integers(6)]]
            for word in (before, stem + suffix)
        ]
        for line in range(lines)
    ]


@pytest.fixture(scope="module")
def corpus():
    return Corpus(inflected(), min_count=1)


@pytest.fixture(scope="module")
def model(corpus):
    return wordvane.train(corpus, Auto(epochs=8, subwords=True), threads=1)


def test_it_is_the_default_and_says_its_recipe(capsys):
    model = wordvane.train(topics(lines=100), progress=True)
    assert isinstance(model.settings, Auto)
    assert "a blend of skipgram, cbow, cbow with position weights." in capsys.readouterr().err
    assert [settings_of(name).name for name in model.recipe] == ["skipgram", "cbow", "cbow"]


def test_words_get_counts_and_affix_rules(model):
    assert [step.partition(":")[0] for step in model.recipe[3:]] == ["ppmi-svd", "affix-rules"]
    found = [model.vectors.most_similar([stem, "balmed"], ["balm"], topn=3) for stem in STEMS[1:21]]
    assert all(answers[0][0].endswith("ed") for answers in found)


def test_every_step_repeats_on_any_threads(corpus, model):
    again = wordvane.train(corpus, model.settings, threads=3)
    assert np.array_equal(model.vectors.matrix, again.vectors.matrix)
    assert np.array_equal(model.vectors.subwords.table, again.vectors.subwords.table)


def test_ngrams_give_back_the_known_words_and_serve_unseen_ones(model):
    vectors = model.vectors
    rebuilt = unit_rows(vectors.subwords.compose(vectors.words))
    assert (rebuilt * unit_rows(vectors.matrix)).sum(axis=1).mean() > 0.9
    assert vectors.most_similar("balmedd", topn=1)[0][0].startswith("balm")


def test_the_file_holds_no_training_table(model, tmp_path):
    model.save(tmp_path / "model.wv")
    opened = wordvane.load_model(tmp_path / "model.wv")
    assert (opened.arrays, opened.recipe) == ({}, model.recipe)


@pytest.mark.parametrize("key", [int, "item{}".format])
def test_keys_never_use_spelling(key):
    sentences = [[key(line % 7 * 10 + i) for i in range(5)] for line in range(100)]
    assert "affix-rules" not in wordvane.train(sentences, Auto(epochs=2)).recipe
    with pytest.raises(SettingError, match="keys, not words"):
        wordvane.train(sentences, Auto(subwords=True))


@pytest.mark.parametrize(
    ("backend", "names"),
    [
        (CudaBackend(threads=None, say=print), ["skipgram", "cbow"]),
        (RayBackend(cluster="local", threads=None, say=print), ["skipgram"]),
    ],
)
def test_the_recipe_runs_where_it_is_trained(corpus, backend, names):
    members = list(
        map(settings_of, choose_recipe(Auto(epochs=1), TrainingData.of(corpus), backend).networks)
    )
    assert [(member.name, member.extension) for member in members] == [(n, None) for n in names]


def test_a_graph_gets_skipgram_with_more_epochs_for_fewer_walks():
    ring = [(f"node{chr(97 + n)}", f"node{chr(97 + (n + 1) % 20)}") for n in range(20)]
    usual, few = (wordvane.train(Corpus.from_graph(ring, walks=walks)) for walks in (None, 2))
    assert (type(usual.settings), usual.settings.epochs, few.settings.epochs) == (SkipGram, 1, 5)


def test_events_get_a_recommender():
    rows = [(basket, f"item{basket % 5}{n}") for basket in range(200) for n in range(4)]
    events = Corpus(
        pd.DataFrame(rows, columns=["basket", "item"]), column="item", group_by="basket"
    )
    assert wordvane.train(events).recommend(["item21"], topn=1)[0][0].startswith("item2")
    with pytest.raises(SettingError, match="cannot use held_out"):
        wordvane.train(events, held_out=True)


def test_a_blend_says_which_model_predicts(model):
    with pytest.raises(AttributeError, match="SkipGram"):
        model.predict_context("balm")


def test_the_research_tools_can_train_it():
    found = wordvane.stability(topics(lines=200), ["a0"], settings=Auto(epochs=3), runs=2)
    assert isinstance(found.settings, Auto)


def test_a_long_text_of_four_symbols_does_not_diverge():
    symbols = np.random.default_rng(0).integers(4, size=(1000, 200)).tolist()
    losses = wordvane.train(symbols, Auto(epochs=3)).losses
    assert losses[-1] < 2.8  # that of knowing only the symbols' counts is 2.7


def test_an_old_models_settings_win():
    old = wordvane.train(topics(lines=300), CBOW(dim=12, window=3, epochs=4))
    new = wordvane.train(topics(lines=100), Auto(epochs=2), start=old)
    assert (type(new.settings), new.settings.window, new.settings.epochs) == (CBOW, 3, 2)
    with pytest.raises(SettingError, match="set dim to 12"):
        wordvane.train(topics(lines=100), Auto(dim=20), start=old)


def test_a_blend_can_be_gone_on_from():
    old = wordvane.train(topics(lines=600), Auto(dim=12, epochs=6))
    new = wordvane.train([[*line, "new"] for line in topics(lines=60)], start=old)
    assert isinstance(new.settings, SkipGram) and "new" in new.vectors
    kept = wordvane.Vectors(old.vectors.words, new.vectors.matrix[: len(old.vectors)])
    assert topic_purity(kept) >= 0.95


def test_held_out_losses_and_the_callback_follow_the_epochs():
    seen = []
    model = wordvane.train(topics(lines=600), Auto(epochs=4), held_out=True, callback=seen.append)
    assert model.held_out_losses[-1] < model.held_out_losses[0]
    assert len(seen) == 4 and np.array_equal(seen[-1].vectors.matrix, model.vectors.matrix)


def test_a_blend_is_nearer_the_truth_than_its_noisy_and_rotated_members():
    random = np.random.default_rng(0)
    truth = unit_rows(random.normal(size=(5000, 8)))
    rotations = [np.linalg.qr(random.normal(size=(8, 8)))[0] for _ in range(4)]
    tables = [((truth + random.normal(0, 0.2, truth.shape)) @ r).astype("f4") for r in rotations]

    def error(matrix):
        units = unit_rows(matrix[:300])
        return np.abs(units @ units.T - truth[:300] @ truth[:300].T).mean()

    blended = blend([(table, 1) for table in tables], np.ones(5000), 8, threads=2)
    assert error(blended) < 0.65 * error(tables[0])


def test_only_pairs_that_the_contexts_confirm_are_drawn_together():
    random = np.random.default_rng(0)
    words = [*STEMS, *(stem + "s" for stem in STEMS), *(stem + "g" for stem in STEMS)]
    bases, strangers = random.normal(size=(2, 100, 100))
    plurals = bases + random.normal(size=(100, 100))
    plurals[0] = -bases[0]  # as "news" is to "new"
    before = unit_rows(np.vstack([bases, plurals, strangers]).astype("f4"))
    after = unit_rows(smooth(before, np.full(300, 50), affix_pairs(words)))
    gain = (after[:100] * after[100:200] - before[:100] * before[100:200]).sum(axis=1)
    assert gain[1:].min() > 0.1
    np.testing.assert_allclose(after[[0, 100]], before[[0, 100]], atol=1e-6)
    np.testing.assert_allclose(after[200:], before[200:], atol=1e-6)
