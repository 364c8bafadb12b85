"""regress, trajectory and bias by group, on a word that is planted in one topic or another."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from corpora import topics

from wordvane import (
    Corpus,
    SkipGram,
    Vectors,
    WordvaneError,
    WordvaneWarning,
    bias,
    regress,
    trajectory,
)
from wordvane.analysis.research.context_vectors import ContextVectors
from wordvane.corpus.selection import Selection
from wordvane.report import findings

LINES = topics(4, 12, 960)
WORDS = sorted({word for line in LINES for word in line})
NOISE = np.random.default_rng(0).normal(0, 0.1, (len(WORDS), 8))
VECTORS = Vectors(WORDS, np.eye(8)[["abcd".index(word[0]) for word in WORDS]] + NOISE)


def speech(number, line):
    """`mouse` moves from topic a to b in 1940, `steady` stays in c, and `gone` leaves d in 1920."""
    year, topic = 1900 + number // 12, line[0][0]
    planted = {"a": "mouse" * (year < 1940), "b": "mouse" * (year >= 1940), "c": "steady"}
    word = planted.get(topic, "gone" * (year < 1920 or year >= 1960))
    # Most Whigs come early, so a party seems to matter until the period is held fixed.
    party = "Whig" if (year < 1940) == (number // 4 % 5 > 0) else "Tory"
    text = " ".join([*line[:6], word, *line[6:]]).capitalize() + "."
    return {
        "text": text,
        "year": year,
        "party": party,
        "side": "xy"[number // 4 % 2],
        "id": f"s{number}",
    }


TABLE = pd.DataFrame(map(speech, range(len(LINES)), LINES))
GIVEN = {"vectors": VECTORS, "permutations": 199}


def test_a_context_is_the_weighted_sum_of_the_known_words_in_its_window():
    text = Selection.of(
        Corpus([["b0", "a0", "x", "a1", "c0", "a1", "d0", "b1"], ["d1"]], min_count=1)
    )
    space, known = ContextVectors(text, VECTORS, 3), [word for word in text.words if word != "x"]
    shares = np.array([text.counts[text.words.index(word)] / 9 for word in known])
    rows = VECTORS[known] - VECTORS[known].mean(axis=0)
    rows *= (1e-3 / (1e-3 + shares) / np.linalg.norm(rows, axis=1))[:, None]
    row = dict(zip(known, rows - shares @ rows / shares.sum(), strict=True))
    expected = [row["b0"] + row["a0"] + row["c0"] + row["d0"], row["c0"] + row["a1"] + row["d0"]]
    assert space.sums(np.array([3, 7]), np.arange(2), 2) == pytest.approx(
        np.array(expected), abs=1e-6
    )


def test_a_planted_difference_is_found_and_described():
    result = regress(TABLE, ["mouse", "steady"], on="year", groups=["..1939", "1940.."], **GIVEN)
    mouse, steady = result.effects
    assert mouse.p_value == 1 / 200 and mouse.q_value == 1 / 100 and mouse.interval[0] > 2
    assert steady.p_value > 0.05 and steady.interval[0] < 0 < steady.interval[1] < 0.01
    for profile, topic in zip(result.profiles, "ab", strict=False):
        assert {word[0] for word in profile.nearest + profile.distinctive} == {topic}
        assert profile.occurrences == 120
        for passage in profile.passages:
            assert passage.sentence.split() == TABLE.text[passage.document].split()
            assert passage.before[0] == topic


def test_a_control_takes_away_what_it_explains():
    plain, held = (
        regress(TABLE, "mouse", on="party", controls=controls, **GIVEN).effects[0]
        for controls in ([], ["year/20"])
    )
    assert plain.p_value < 0.01 and plain.interval[0] > 0.3
    assert held.p_value > 0.05 and held.interval[0] < 0 < held.interval[1] < 0.01
    trend = regress(TABLE, "mouse", on="party", controls="year", **GIVEN)
    assert trend.effects[0].distance < plain.distance / 4 and "as a trend" in trend.summary()


def test_four_authors_a_side_cannot_be_as_sure_as_their_documents():
    table = TABLE.assign(author=[f"A{year // 10}" for year in TABLE.year])
    how = {"on": "year", "groups": ["..1939", "1940.."], "vectors": VECTORS}
    with pytest.warns(WordvaneWarning, match="only 8 values of author"):
        assert regress(table, "mouse", **how).effects[0].p_value == 0.001
    by_author = regress(table, "mouse", sample_by="author", **how)
    assert by_author.effects[0].p_value == pytest.approx(2 / 70, abs=0.015)
    assert [profile.units for profile in by_author.profiles] == [4, 4]


def test_p_values_are_uniform_where_nothing_differs():
    result = regress(TABLE, WORDS, on="side", vectors=VECTORS, permutations=39, passages=0)
    p = np.array([effect.p_value for effect in result.effects])
    assert 0.35 < p.mean() < 0.65 and np.mean(p <= 0.05) <= 0.125


def test_a_third_groups_effect_is_not_taken_for_the_seconds():
    groups = ["..1919", "1920..1939", "1940.."]
    same, other = regress(TABLE, "mouse", on="year", groups=groups, **GIVEN).effects
    assert same.p_value > 0.05 and other.p_value < 0.01


def test_a_trained_model_gives_the_same_on_any_threads():
    one, other = (
        regress(TABLE, "mou*", on="party", settings=SkipGram(dim=8, epochs=3), threads=threads)
        for threads in (1, 4)
    )
    assert one.to_dict() == other.to_dict() and one.effects[0].p_value < 0.01


def test_a_word_that_cannot_be_compared_costs_the_others_nothing():
    with pytest.warns(WordvaneWarning, match="'gone' cannot be compared. In 1920..1939 it lacks"):
        result = regress(TABLE, ["gone", "mouse"], on="year/20", **GIVEN)
    assert {effect.word for effect in result.effects} == {"mouse"}


def test_a_trajectory_has_gaps_where_a_word_is_rare():
    result = trajectory(
        TABLE, ["mouse", "gone"], by="year/20", anchors=["a0", "b0"], vectors=VECTORS
    )
    mouse, gone = result.points[:4], result.points[4:]
    assert [point.nearest[0][0] for point in mouse] == list("aabb")
    assert [point.distance.interval[0] > 2 for point in mouse] == [False, False, True, True]
    assert [point.similarities["b0"].interval[0] > 0.8 for point in mouse] == [0, 0, 1, 1]
    assert [point.occurrences for point in gone] == [60, 0, 0, 60]
    assert result.to_pandas().distance[4:].isna().tolist() == [False, True, True, False]
    assert len(findings.plot_trajectory(result).axes) == 6


def test_bias_gives_the_difference_between_groups_an_interval():
    how = {"by": "year", "groups": ["..1939", "1940.."]}
    result = bias(VECTORS, TABLE, ["mouse", "steady"], axis=[("a0", "b0"), ("a1", "b1")], **how)
    mouse, steady, mean = (lean.difference for lean in result.leans[1::2])
    assert mouse.interval[0] > 1.4 and steady.interval[0] < 0 < steady.interval[1]
    assert mean.value == pytest.approx((mouse.value + steady.value) / 2)
    test = bias(VECTORS, TABLE, x="mouse", y="steady", a=["a0", "a1"], b=["b0", "b1"], **how)
    early, late = test.leans[-2:]
    assert early.word == "(x - y)" and early.score.interval[0] > 0 > late.score.interval[1]


def test_all_groups_average_the_same_words():
    with pytest.warns(WordvaneWarning, match="'gone', 'nope' lack 10 occurrences"):
        result = bias(VECTORS, TABLE, ["gone", "mouse", "nope"], by="year/20", axis=[("a0", "b0")])
    scores = result.to_pandas().set_index("word").score
    assert scores["(mean)"].tolist() == scores["mouse"].tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"words": "mose"}, "did you mean 'mouse'"),
        ({"words": []}, "Name a word"),
        ({"controls": "party"}, "controls alone tell"),
        ({"controls": "id"}, "over 500 values"),
        ({"sample_by": "side"}, "10 occurrences in 3 values of side"),
        ({"settings": SkipGram()}, "no effect with --vectors"),
        ({"vectors": Vectors(["q", "r"], np.eye(2))}, "too few of the corpus's words"),
    ],
)
def test_mistakes_are_explained(options, message):
    with pytest.raises(WordvaneError, match=message):
        regress(TABLE, **{"words": "mouse", "on": "party", "vectors": VECTORS} | options)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("t.csv", index=False)
    VECTORS.save("v.wv")


@pytest.mark.parametrize(
    ("command", "rows"),
    [
        ("regress t.csv mouse,steady --on party --controls year/40,side --vectors v.wv", 4),
        ("trajectory t.csv mouse --by year/20 --anchors a0,b0 --dim 8 --epochs 2", 4),
        ("bias v.wv mouse --axis a0:b0 --corpus t.csv --by party --sample-by year", 2),
        ("bias v.wv -x mouse -y steady -a a0 -b b0 --corpus t.csv --by party", 6),
    ],
)
def test_the_commands_print_save_and_draw(run, files, command, rows):
    done = run(*shlex.split(command), "--json", "-o", "out.csv", "--figure", "f.svg")
    assert json.loads(done.out)["width"] == 5, done.err
    assert len(pd.read_csv("out.csv")) == rows and "95%" in Path("f.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("bias v.wv --axis a0:b0 --by party", "--by has no effect without --corpus"),
        ("bias v.wv mouse --axis a0:b0 --corpus t.csv", "needs --by"),
        ("bias v.wv mouse --axis a0:b0 --corpus t.csv --by party --seed 2", "--seed has no effect"),
        ("regress t.csv mouse --on party --vectors v.wv --dim 8", "no effect with --vectors"),
    ],
)
def test_no_option_is_ignored(run, files, command, message):
    assert message in run(*shlex.split(command)).err
