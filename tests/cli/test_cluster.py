import json

import newsroom
import pandas as pd
import pytest


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    newsroom.vectors().save("words.wv")
    newsroom.write_folders(tmp_path / "news", *newsroom.articles())


def test_documents_in_folders_are_scored(run):
    lines = run("cluster", "words.wv", "news", "-o", "out.csv").out.splitlines()
    assert lines[1].startswith("0\t12\tarts (100%)\tarts")
    assert lines[-1] == "Purity 100.0%, NMI 1.000."
    assert pd.read_csv("out.csv")["cluster"].tolist() == [0] * 12 + [1] * 12 + [2] * 12


def test_words_as_json(run):
    result = json.loads(run("cluster", "words.wv", "-k", 3, "--typical", 2, "--json").out)
    assert [len(one["words"]) for one in result["clusters"]] == [2, 2, 2]
    members = [word for one in result["clusters"] for word in one["members"]]
    assert sorted(members) == sorted(newsroom.WORDS) and result["purity"] is None


def test_reading_options_need_documents(run):
    assert "--min-count has no effect" in run("cluster", "words.wv", "--min-count", 2).err
