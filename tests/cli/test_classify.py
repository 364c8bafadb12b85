import io
import json

import newsroom
import pandas as pd
import pytest

TEXTS, LABELS = newsroom.articles()
NEW, NEW_LABELS = newsroom.articles(each=1, seed=1)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    newsroom.vectors().save("words.wv")
    newsroom.write_folders(tmp_path / "news", TEXTS, LABELS)
    newsroom.write_table(tmp_path / "new.csv", NEW, NEW_LABELS)


def test_the_scores_stand_beside_the_baseline(run):
    done = run("classify", "words.wv", "news")
    rows = [line.split() for line in done.out.splitlines()]
    assert ["n-grams", "100.0%", "90.4%", "to", "100.0%", "1.000"] in rows
    assert ["money", "0", "12", "0", "1.000"] in rows
    assert "tf-idf baseline" in done.out and "the word vectors may have" in done.err


def test_a_test_set_as_json_and_as_a_table(run):
    done = run("classify", "words.wv", "news", "--test", "new.csv", "--json", "-o", "out.csv")
    result = json.loads(done.out)
    assert (result["accuracy"], result["baseline"]["accuracy"], result["documents"]) == (1, 1, 3)
    assert pd.read_csv("out.csv").iloc[2].tolist() == ["new.csv:3", "sport", "sport"]


def test_a_saved_classifier_labels_new_documents_by_itself(run, tmp_path):
    assert not run("classify", "words.wv", "news", "--save", "desks.wv").code
    (tmp_path / "words.wv").unlink()
    newsroom.write_table(tmp_path / "new.csv", [*NEW, "Zzz zzz"], "????")
    done = run("classify", "desks.wv", "new.csv", "--names", "id", "--json", "-o", "out.csv")
    *found, last = json.loads(done.out)
    assert [one["label"] for one in found] == NEW_LABELS
    assert last == {"name": "n3", "label": None, "probability": None}
    assert (tmp_path / "out.csv").read_text().endswith('"n3",,\n')
    assert run("classify", "desks.wv", "new.csv").out.startswith("new.csv:1\tarts\t0.")
    assert "takes none of" in run("classify", "desks.wv", "new.csv", "--folds", 3).err


def test_a_classifier_is_trained_without_vectors_and_labels_a_stream(run, monkeypatch):
    done = run("train", "classifier", "news", "-o", "desks.wv", "--precision", "int8")
    assert "on 36 documents: accuracy 100.0%" in done.err and not done.out
    lines = io.BytesIO(f"{NEW[0]}\r\n\n{NEW[2]}".encode())
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(lines)))
    rows = run("classify", "desks.wv", "-", "--stream").out.splitlines()
    assert [row.split("\t")[:2] for row in rows] == [["1", "arts"], ["2", ""], ["3", "sport"]]


def test_training_can_score_a_test_set(run):
    done = run("train", "classifier", "news", "-o", "desks.wv", "--test", "new.csv", "--json")
    assert json.loads(done.out)["f1"] == [1, 1, 1]
    assert (
        "also an input"
        in run("train", "classifier", "news", "--vectors", "words.wv", "-o", "words.wv").err
    )


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["news/arts"], "two classes"),
        (["news", "--label", "desk"], "no column 'desk'"),
        (["news", "--save", "words.wv"], "also an input"),
        (["news", "--save", "desks.csv"], "a .wv file"),
        (["news", "--test", "new.csv", "-o", "new.csv"], "also an input"),
    ],
)
def test_mistakes_are_named(run, arguments, cause):
    done = run("classify", "words.wv", *arguments)
    assert done.code == 1 and cause in done.err and not done.out
