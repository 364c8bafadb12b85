import json

import pytest

from wordvane import Vectors
from wordvane.cli import main

WORDS, MATRIX = ["cat", "felix", "dog", "tax"], [[1, 0], [9, 1], [4, 3], [0, 1]]


@pytest.fixture
def path(tmp_path):
    Vectors(WORDS, MATRIX, counts=[90, 2, 70, 50]).save(tmp_path / "v.wv")
    return str(tmp_path / "v.wv")


def test_rare_words_are_left_out_and_counts_shown(path, capsys):
    main(["neighbors", path, "cat", "--min-count", "50", "--counts"])
    assert capsys.readouterr().out.splitlines() == ["dog\t0.8000\t70", "tax\t0.0000\t50"]
    main(["neighbors", path, "cat", "--top", "1", "--counts", "--json"])
    assert json.loads(capsys.readouterr().out)[0]["count"] == 2


def test_a_table_has_the_counts_of_the_words_searched_among(path, tmp_path):
    (among := tmp_path / "among.txt").write_text("felix\ntax\n", "utf-8")
    options = ["--among", str(among), "--min-count", "3", "--counts", "-o", str(tmp_path / "t.csv")]
    main(["neighbors", path, "cat", *options])
    header, row = (tmp_path / "t.csv").read_text("utf-8-sig").replace('"', "").splitlines()
    assert header.endswith(",count") and row.startswith("cat,1,tax,") and row.endswith(",50")


def test_a_file_without_counts_is_refused(tmp_path, capsys):
    Vectors(WORDS, MATRIX).save(tmp_path / "v.txt")
    with pytest.raises(SystemExit):
        main(["neighbors", str(tmp_path / "v.txt"), "cat", "--counts"])
    assert "no counts" in capsys.readouterr().err
