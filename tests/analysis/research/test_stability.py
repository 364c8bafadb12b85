import json

import numpy as np
import pyarrow
import pytest
from corpora import topics

from wordvane import LSA, SkipGram, WordvaneError, WordvaneWarning, stability, weat
from wordvane.analysis.intervals import central_range

TEXT, SMALL = topics(count=4, words=12, lines=200), SkipGram(dim=8, epochs=3)


def closeness(vectors):
    return vectors.similarity("a0", "a1")


def test_figures_equal_those_taken_from_each_model_and_repeat_on_any_threads():
    models = []
    functions = {"closeness": closeness, "size": lambda v: models.append(v) or len(v)}
    result = stability(TEXT, "a0", SMALL, statistic=functions, runs=6, top=4, threads=1)
    ranked = [[word for word, _ in v.most_similar("a0", topn=100)] for v in models]
    shares = {word: np.mean([word in one[:4] for one in ranked]) for word in ranked[0]}
    neighbors = result.neighbors["a0"]
    assert [near.frequency for near in neighbors] == sorted(shares.values())[::-1][:4]
    for near in neighbors:
        ranks = [one.index(near.word) + 1 for one in ranked]
        assert (near.word[0], near.frequency, near.rank.values) == ("a", shares[near.word], ranks)
        assert near.rank.interval == (min(ranks), max(ranks))
        cosines = [v.similarity("a0", near.word) for v in models]
        assert near.cosine.values == pytest.approx(cosines, abs=1e-5)
    assert result.statistics["closeness"].values == list(map(closeness, models))
    assert len({v.counts.tobytes() for v in models}) == 6
    assert {int(v.counts.sum()) for v in models} == {200 * 12}
    assert stability(TEXT, "a0", SMALL, runs=6, top=4, threads=8).neighbors == result.neighbors


def test_a_neighbour_that_rests_on_one_document_is_often_gone():
    text = [*TEXT, ["a0", "once"] * 50]
    with pytest.warns(WordvaneWarning, match="has a value in only"):
        result = stability(text, "a0", LSA(dim=5), statistic=lambda v: v["once"][0], top=99)
    (once,) = (near for near in result.neighbors["a0"] if near.word == "once")
    assert 0.4 < once.frequency < 0.9  # 1 - 1/e in the long run
    assert (
        len(result.statistics["statistic"].values) == len(once.cosine.values) == 20 * once.frequency
    )


def test_following_many_words_changes_nothing_for_one():
    words = [f"a{i}" for i in range(12)]  # more than there are dimensions
    one, many = (stability(TEXT, asked, SMALL, runs=3, top=3) for asked in ("a5", words))
    assert list(many.neighbors) == words and many.neighbors["a5"] == one.neighbors["a5"]


def test_a_model_that_lacks_a_whole_list_of_weat_does_not_end_the_study():
    def effect(vectors):
        return weat(vectors, ["a1", "a2"], ["b1", "b2"], ["once"], ["b0"]).effect_size

    with pytest.warns(WordvaneWarning, match="has a value in only"):
        result = stability([*TEXT, ["a0", "once"] * 9], (), SMALL, statistic=effect, runs=10)
    assert 2 <= len(result.statistics["statistic"].values) < 10


def test_what_has_no_range_is_left_out_and_the_rest_is_kept():
    never = {"statistic": lambda vectors: np.nan, "runs": 2}
    with pytest.warns(WordvaneWarning, match="only 0 of the 2 models, and is left out"):
        result = stability(TEXT, "a0", SMALL, **never)
        with pytest.raises(WordvaneError, match="Nothing that was asked for"):
            stability(TEXT, (), SMALL, **never)
    assert (list(result.neighbors), result.statistics) == (["a0"], {})


@pytest.mark.parametrize("runs", [5, 20, 39, 100])
def test_a_range_holds_one_more_draw_as_often_as_it_says(runs):
    draws = np.random.default_rng(0).exponential(size=(3000, runs + 1))
    ranges = [central_range(row[1:]) for row in draws]
    inside = [low < row[0] < high for ((low, high), _), row in zip(ranges, draws, strict=True)]
    assert np.mean(inside) == pytest.approx(ranges[0][1], abs=0.02)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"corpus": TEXT[:3], "words": "a0"}, "3 documents"),
        ({"words": "a00"}, "did you mean 'a0'"),
        ({}, "Name a word"),
        ({"statistic": lambda v: v.similarity("a0", "typo")}, "no vector for 'typo'"),
        ({"statistic": lambda v: v["a0"]}, "one number"),
    ],
)
def test_mistakes_are_explained(arguments, message):
    with pytest.raises(WordvaneError, match=message):
        stability(**{"corpus": TEXT, "settings": SMALL, "runs": 2} | arguments)


def test_one_long_line_is_cut_into_passages():
    with pytest.warns(WordvaneWarning, match="one line"):
        result = stability([[word for line in TEXT * 3 for word in line]], "a0", SMALL, runs=2)
    assert result.documents == 8


def test_the_command(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.txt").write_text("\n".join(map(" ".join, TEXT)))
    (tmp_path / "my_sizes.py").write_text("def size(vectors):\n    return len(vectors)\n")
    common = ["t.txt", "A0", "--model", "cbow:dim=8", "--epochs", 2, "--runs", 3]
    done = run("stability", *common, "--statistic", "my_sizes:size", "--json", "--figure", "s.svg")
    printed = json.loads(done.out)
    assert (printed["model"], printed["settings"]["epochs"]) == ("cbow", 2)
    assert printed["statistics"]["my_sizes:size"]["values"] == [48] * 3
    assert printed["neighbors"]["a0"][0]["word"] in (tmp_path / "s.svg").read_text("utf-8")
    assert ".png or .svg" in run("stability", *common, "--figure", "t.txt").err


def test_an_authors_documents_are_drawn_together():
    texts = [f"only{i % 6} word{i // 6} word{i // 6}" for i in range(60)]
    table = pyarrow.table({"text": texts, "author": [f"A{i % 6}" for i in range(60)]})

    def counts(sample_by):
        seen = []

        def record(vectors):
            pairs = zip(vectors.words, vectors.counts.tolist(), strict=True)
            seen.extend(count for word, count in pairs if word.startswith("only"))
            return 0

        how = {"statistic": record, "runs": 4, "min_count": 1, "sample_by": sample_by}
        stability(table, settings=SkipGram(dim=4, epochs=1), **how)
        return {count % 10 for count in seen}

    assert counts("author") == {0} != counts(None)
