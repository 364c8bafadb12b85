import csv
import json

import pytest

from wordvane import Vectors


@pytest.fixture
def files(tmp_path):
    words = ["man", "king", "woman", "queen", "cat"]
    Vectors(words, [[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 1, 1], [1, 1, 0]]).save(tmp_path / "v.bin")
    (tmp_path / "q.txt").write_text(": royal\nman king woman queen\nboy prince girl princess\n")
    (tmp_path / "p.csv").write_text("man,king,9\nking,queen,5\nman,woman,1\n")
    return [tmp_path / name for name in ("v.bin", "q.txt", "p.csv")]


@pytest.mark.parametrize("options", [[], ["--method", "3cosmul"]])
def test_json_has_one_score_for_each_file(run, files, options):
    results = json.loads(run("evaluate", *files, "--json", *options).out)
    found = [(result["name"], result["score"], result["coverage"]) for result in results]
    assert found == [("q.txt", 1, 0.5), ("p.csv", 1, 1)]


def test_the_table_shows_interval_and_coverage(run, files):
    rows = [" ".join(line.split()) for line in run("evaluate", *files).out.splitlines()]
    assert rows[2] == "royal 100.0% 20.7% to 100.0% 50.0% 1 of 2"
    assert run("evaluate", *files, "--top-words", 1).out.count(" 0 of ") == 3


def test_the_scores_as_a_table_that_replaces_no_test(run, files):
    run("evaluate", *files, "-o", table := files[0].with_name("scores.csv"))
    rows = csv.DictReader(table.read_text(encoding="utf-8").splitlines())
    found = [(row["test"], row["section"], row["coverage"]) for row in rows]
    assert found == [("q.txt", "", "0.5"), ("q.txt", "royal", "0.5"), ("p.csv", "", "1")]
    assert "also an input" in run("evaluate", *files, "-o", files[2]).err


def test_two_models(run, files):
    results = json.loads(run("evaluate", *files, "--against", files[0], "--json").out)
    assert [result["difference"] for result in results] == [0, 0]
    assert "+0.0%" in run("evaluate", *files, "--against", files[0]).out


def test_a_test_must_be_named(run, files):
    assert "Name a test" in run("evaluate", files[0]).err


def test_next_item_scores_only_a_model_that_did_not_see_the_answers(run, tmp_path):
    lines = [f"tea{k % 20} cup{k % 20} " * 3 for k in range(600)]
    (corpus := tmp_path / "visits.txt").write_text("\n".join(lines))
    fair, unfair = tmp_path / "fair.wv", tmp_path / "unfair.wv"
    run("train", "skipgram", corpus, "-o", fair, "--dim", 12, "--hold-out-last")
    run("train", "skipgram", corpus, "-o", unfair, "--dim", 12, "--epochs", 1)
    (result,) = json.loads(run("evaluate", fair, corpus, "--next-item", "--top", 1, "--json").out)
    assert (result["score"], result["popularity"]) == (1, pytest.approx(0.0, abs=0.06))
    assert "--hold-out-last" in run("evaluate", unfair, corpus, "--next-item").err
    assert "without --next-item" in run("evaluate", fair, corpus, "--top", 1).err
