import json
import shlex
from itertools import permutations

import numpy as np
import pytest
from corpora import topics

from wordvane import Corpus, SkipGram, WordvaneError, WordvaneWarning, evaluate, load, train, tune
from wordvane.analysis.evaluation.questions import Analogies, Pairs
from wordvane.analysis.next_item import next_item_hits
from wordvane.analysis.research import objectives as objectives

TEXT, SMALL = topics(count=4, words=12, lines=120), "skipgram:dim=8,epochs=2"
RATED = [(f"a{i}", f"{t}{i + 1}") for i in range(11) for t in "abcd"]
PAIRS = Pairs("pairs", RATED, [float(b[0] == "a") for _, b in RATED])


def test_the_winner_is_scored_on_pairs_that_the_search_never_saw():
    result = tune(TEXT, PAIRS, models=[SMALL, "cbow:dim=100,epochs=2"], trials=10, threads=1)
    objective = objectives.Benchmark(PAIRS, Corpus(TEXT), np.random.default_rng(1))
    seen, unseen = objective.halves
    assert sorted(seen.words + unseen.words) == sorted(RATED)
    assert result.search_score == evaluate(result.vectors, seen).score
    assert result.search_score == max(trial.score for trial in result.trials)
    assert result.held_out.score == evaluate(result.vectors, unseen).score
    assert result.trials[0].settings == SkipGram(dim=8, epochs=2).for_corpus(120 * 12, 48)
    fixed = {(t.settings.name, t.settings.dim, t.settings.epochs) for t in result.trials}
    assert fixed == {("skipgram", 8, 2), ("cbow", 100, 2)}
    assert len({trial.settings for trial in result.trials}) == 10
    again = tune(TEXT, PAIRS, models=[SMALL, "cbow:dim=100,epochs=2"], trials=10, threads=8)
    assert (again.settings, again.held_out, again.command) == (
        result.settings,
        result.held_out,
        None,
    )


def test_halves_of_analogies_share_no_word_pair():
    words = [(f"a{i}", f"b{i}", f"a{j}", f"b{j}") for i, j in permutations(range(12), 2)]
    test = Analogies("mine", words, [""] * len(words))
    halves = objectives.Benchmark(test, Corpus(TEXT), np.random.default_rng(0)).halves
    seen, unseen = ({word for question in half.words for word in question} for half in halves)
    assert len(seen) == len(unseen) == 12 and not seen & unseen


def test_next_items_are_split_between_the_search_and_the_report():
    corpus = Corpus(TEXT, hold_out_last=True)
    result = tune(corpus, next_item=True, models=SMALL, trials=3, threads=1)
    hits = next_item_hits(train(corpus, result.settings), corpus, 10, 1)
    assert result.held_out.size == 60
    assert (result.search_score + result.held_out.score) / 2 == pytest.approx(hits.mean())


def test_labelled_documents_and_their_copies_stay_on_one_side():
    text, labels = TEXT * 2, [line[0][0] for line in TEXT] * 2
    halves = objectives.Accuracy(Corpus(text), None, labels, 1, seed=1).halves
    seen, unseen = ({bytes(row) for row in half.ids.reshape(-1, 12)} for half, _ in halves)
    assert len(seen) == len(unseen) == 60 and not seen & unseen
    result = tune(text, labels=labels, models="skipgram:dim=8,epochs=5", trials=2, threads=1)
    assert result.held_out.score > 0.9


def test_a_setting_that_is_named_stays_fixed_even_at_its_default():
    result = tune(TEXT, PAIRS, models=SkipGram(dim=8, epochs=2, window=5), trials=4, threads=1)
    assert {trial.settings.window for trial in result.trials} == {5}


def test_the_budget_ends_the_search():
    with pytest.warns(WordvaneWarning, match="time only for the starting"):
        result = tune(TEXT, PAIRS, models=SMALL, seconds=1e-6)
    assert len(result.trials) == 1
    assert result.held_out.score == result.held_out.default_score


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "one thing"),
        ({"test": PAIRS, "next_item": True}, "one thing"),
        ({"test": PAIRS, "models": "lda"}, "not of lda"),
        ({"test": PAIRS, "seconds": 0}, "above 0"),
        ({"test": Pairs("few", RATED[:12], PAIRS.ratings[:12])}, "halves have 6 and 6"),
    ],
)
def test_mistakes_are_explained(arguments, message):
    with pytest.raises(WordvaneError, match=message):
        tune(TEXT, **arguments)


def test_the_printed_command_trains_the_winner_to_the_bit(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my text.txt").write_text("\n".join(map(" ".join, TEXT)))
    rows = (f"{a},{b},{rating}\n" for (a, b), rating in zip(*PAIRS[1:], strict=True))
    (tmp_path / "pairs.csv").write_text("".join(rows))
    options = ["--dim", 8, "--epochs", 2, "--trials", 6, "--min-count", 12, "--seed", 3]
    done = run(
        "tune", "my text.txt", "--test", "pairs.csv", *options, "--json", "--figure", "t.svg"
    )
    assert not run(*shlex.split(json.loads(done.out)["command"])[1:]).code
    models = [f"{name}:dim=8,epochs=2" for name in ("skipgram", "cbow")]
    result = tune("my text.txt", "pairs.csv", models=models, trials=6, min_count=12, seed=3)
    assert np.array_equal(load("tuned.wv").matrix, result.vectors.matrix)
    assert ">winner<" in (tmp_path / "t.svg").read_text("utf-8")
