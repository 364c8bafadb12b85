import itertools
import time

import pytest
from corpora import topics

import wordvane
from wordvane import CBOW, Corpus, SkipGram
from wordvane.analysis import comparison
from wordvane.analysis.evaluation.questions import Pairs
from wordvane.errors import SettingError, TrainingError, WordvaneWarning
from wordvane.models.naming import specs_of
from wordvane.models.word2vec import fit as word2vec

WORDS = [f"{topic}{i}" for topic in "abc" for i in range(6)]
PAIRS = list(itertools.combinations(WORDS, 2))
ALIKE = Pairs("alike", PAIRS, [float(a[0] == b[0]) for a, b in PAIRS])


@pytest.fixture(scope="module")
def standings():
    models = {"good": SkipGram(dim=16, epochs=5), "idle": "cbow:dim=16,epochs=1,lr=1e-9"}
    return wordvane.compare(iter(topics(3, 20, 600)), models, ALIKE, seed=3)  # which reads once


def test_each_model_and_score_is_what_train_and_evaluate_give(standings):
    alone = wordvane.train(topics(3, 20, 600), SkipGram(dim=16, epochs=5), seed=3).vectors
    assert (standings["good"].model.vectors.matrix == alone.matrix).all()
    assert standings["good"].scores == (wordvane.evaluate(alone, ALIKE),)


def test_only_a_model_that_is_clearly_behind_loses_its_star(standings):
    good, idle = standings.entries
    assert idle.gaps[0].difference == idle.scores[0].score - good.scores[0].score < -0.5
    assert [row[-1][0] == "*" for row in standings.table()] == [False, True, False]
    assert "on the 153 of 153 questions" in str(standings)
    twins = wordvane.compare(topics(3, 20, 600), ["skipgram:dim=16", "skipgram:dim=17"], ALIKE)
    assert [entry.leads(0) for entry in twins.entries] == [True, True]


def test_a_models_time_is_its_own_training_and_nothing_else(monkeypatch):
    clock, fit = [0.0], word2vec.fit

    def timed(corpus, settings, run):
        clock[0] += settings.dim  # the toy that warms up has 2
        return fit(corpus, settings, run)

    monkeypatch.setattr(word2vec, "fit", timed)
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    found = wordvane.compare(topics(2, 9, 30), [CBOW(dim=10), CBOW(dim=20)], threads=2)
    assert [(e.name, e.seconds, e.threads) for e in found.entries] == [
        ("cbow:dim=10", 10, 2),
        ("cbow:dim=20", 20, 2),
    ]
    assert clock == [34]


def test_a_model_that_cannot_be_trained_costs_the_others_nothing():
    one_document = Corpus([["a", "b", "c"] * 9])
    with pytest.warns(WordvaneWarning, match="lsa was not trained. The corpus is one document"):
        found = wordvane.compare(one_document, "lsa, cbow")
    assert ([entry.name for entry in found.entries], list(found.failed)) == (["cbow"], ["lsa"])
    with pytest.raises(TrainingError, match="one document"):
        wordvane.compare(one_document, ["lsa"])


def test_shared_settings_go_to_the_models_that_have_them():
    specs = specs_of(["cbow:window=2,subwords,lsa", "GloVe"], window=7, dim=30)
    named = comparison.by_name(specs)
    assert [(name, s.dim, getattr(s, "window", None)) for name, s in named.items()] == [
        ("cbow:window=2,subwords", 30, 2),
        ("lsa", 30, None),
        ("GloVe", 30, 7),
    ]
    with pytest.raises(SettingError, match="--epochs 3 has no effect"):
        specs_of(["lsa", "cbow:epochs=2"], epochs=3)


@pytest.mark.parametrize(
    ("models", "message"),
    [
        (["cbow", "fasttext"], "no model 'fasttext'"),
        (["cbow:size=3"], "cbow has no setting 'size'"),
        (["cbow:dim=big"], "dim must be a whole number"),
        (["cbow:dim=3,dim=4"], "twice"),
        (["cbow", CBOW()], "the same"),
        ([CBOW], "such as wordvane.CBOW"),
        ([], "from 1 to 20"),
    ],
)
def test_mistakes_are_found_before_the_corpus_is_read(models, message):
    with pytest.raises(SettingError, match=message):
        wordvane.compare("no such file", models)
