"""The analyses find words, and use threads, as the queries on vectors do."""

import concurrent.futures

import numpy as np
import pytest
from corpora import topics

import wordvane
from wordvane import SkipGram, Vectors, WordvaneError, WordvaneWarning, report
from wordvane.analysis.evaluation.questions import Analogies

WORDS = ["he", "she", "john", "paul", "amy", "lisa", "typist"]
VECTORS = Vectors(WORDS, [[1, 0], [0, 1], [3, 1], [2, 1], [1, 3], [1, 2], [0, 0]])
SMALL = SkipGram(dim=8, epochs=1)


def test_a_row_of_zeros_counts_in_no_measure_of_bias():
    men, women = ["john", "paul"], ["amy", "lisa"]
    with pytest.warns(WordvaneWarning, match="no vector: 'typist'"):
        test = wordvane.weat(VECTORS, men, [*women, "typist"], "he", "she")
        axis = wordvane.project(VECTORS, [("he", "she"), ("john", "typist")], ["amy", "typist"])
    assert test.effect_size == wordvane.weat(VECTORS, men, women, "he", "she").effect_size
    assert test.missing["y"] == axis.missing == ["typist"]
    assert axis.words == wordvane.project(VECTORS, [("he", "she")], ["amy"]).words
    assert "typist" not in wordvane.project(VECTORS, [("he", "she")]).columns()["word"]


@pytest.mark.parametrize(
    "call",
    [
        lambda: wordvane.weat(VECTORS, ["John"], ["amy"], "he", "she"),
        lambda: wordvane.project(VECTORS, [("John", "amy")]),
        lambda: wordvane.project(VECTORS, [("he", "she")], ["John"]),
        lambda: wordvane.align(VECTORS, VECTORS, ["John"]),
        lambda: wordvane.contexts([WORDS], "John"),
        lambda: wordvane.stability([WORDS] * 9, "John"),
        lambda: wordvane.drift([WORDS] * 9, [WORDS] * 9, settings=SMALL, shuffles=3)["John"],
        lambda: report.plot_map(VECTORS, ["John", "amy"]),
        lambda: report.plot_analogies(VECTORS, [("John", "amy")]),
    ],
)
def test_an_unknown_word_gets_a_suggestion(call):
    with pytest.raises(WordvaneError, match="did you mean 'john'"):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda text: wordvane.contexts(text, "john!"),
        lambda text: wordvane.stability(text, "john!", SMALL, runs=2),
        lambda text: wordvane.drift(text, text, words="john!", settings=SMALL, shuffles=3),
    ],
)
def test_the_word_that_answers_is_named_if_another_was_typed(call):
    with pytest.warns(WordvaneWarning, match="'john' is used"):
        call([" ".join(WORDS)] * 9)


def test_one_thread_is_one_thread_in_every_search(monkeypatch, tmp_path):
    sizes = []

    class Pool(concurrent.futures.ThreadPoolExecutor):
        def __init__(self, threads):
            sizes.append(threads)
            super().__init__(threads)

    monkeypatch.setattr(concurrent.futures, "ThreadPoolExecutor", Pool)
    monkeypatch.setattr("wordvane.system.parallel.usable_cores", lambda: 4)
    monkeypatch.setattr("wordvane.report.flattening._STEPS", 5)
    text = topics(4, 80, 1000)
    words = sorted({word for line in text for word in line})
    questions = [
        tuple(np.random.default_rng(i).choice(words, 4, replace=False).tolist()) for i in range(300)
    ]
    test = Analogies("random", questions, [""] * 300)
    vectors = (
        wordvane.compare(text, [SMALL, "cbow:dim=8"], test, threads=1).entries[0].model.vectors
    )
    wordvane.write_report(vectors, tmp_path / "page.html", tests=test, threads=1)
    report.plot_map(vectors, words[:200], near=1, method="pca", threads=1)
    wordvane.drift(text, text, settings=SMALL, shuffles=3, threads=1).columns()
    wordvane.tune(text, next_item=True, models=SMALL, trials=1, threads=1)
    assert set(sizes) <= {1}
    report.flatten(vectors.matrix, threads=3)
    assert set(sizes) - {1} == {3}
