import codecs
import csv

import numpy as np
import pytest
from pyarrow import parquet

from wordvane import WordvaneError, WordvaneWarning
from wordvane.results.table_file import write_table


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "T.CSV"])
def test_awkward_text_stays_in_its_cell(tmp_path, name):
    words = ['say "no"', "a,b", "a\tb", "two\nlines", "東京"]
    write_table(tmp_path / name, {"a, b": words, "n": np.arange(5)})
    assert rows(tmp_path / name) == [["a, b", "n"], *([w, str(i)] for i, w in enumerate(words))]


def test_only_a_csv_file_that_needs_one_gets_the_mark_by_which_excel_knows_utf8(tmp_path):
    marked = []
    for name, word in [("a.csv", "café"), ("b.csv", "cafe"), ("c.tsv", "café")]:
        write_table(tmp_path / name, {"word": [word]})
        marked.append((tmp_path / name).read_bytes().startswith(codecs.BOM_UTF8))
    assert marked == [True, False, False]


def test_formulas_are_defused_for_spreadsheets_and_kept_in_parquet(tmp_path):
    table = {"=name": ["=1+1", "@x", " +y", "-7"], "score": [-0.5, 1.0, 2.0, 3.0]}
    with pytest.warns(WordvaneWarning, match="formulas"):
        write_table(tmp_path / "t.csv", table)
    assert [row[0] for row in rows(tmp_path / "t.csv")] == ["'=name", "'=1+1", "'@x", "' +y", "-7"]
    assert rows(tmp_path / "t.csv")[1][1] == "-0.5"
    write_table(tmp_path / "t.parquet", table)
    assert parquet.read_table(tmp_path / "t.parquet").to_pydict() == table


def test_keys_of_any_kind_and_missing_cells(tmp_path):
    table = {
        "mixed": [7, "a", float("nan")],
        "huge": [2**64 - 1, -1, None],
        "score": np.array([0.5, np.nan, 1]),
        "none": [None] * 3,
        "file": ["caf\udce9", "b", None],
    }
    write_table(tmp_path / "t.csv", table)
    assert rows(tmp_path / "t.csv")[1:] == [
        ["7", str(2**64 - 1), "0.5", "", "caf\\udce9"],
        ["a", "-1", "", "", "b"],
        ["", "", "1", "", ""],
    ]


def test_a_table_without_rows_keeps_its_header(tmp_path):
    for name in ("t.csv", "t.parquet"):
        write_table(tmp_path / name, {"word": [], "score": np.empty(0)})
    assert rows(tmp_path / "t.csv") == [["word", "score"]]
    assert parquet.read_table(tmp_path / "t.parquet").to_pydict() == {"word": [], "score": []}


def test_later_parts_take_the_first_ones_types(tmp_path):
    write_table(tmp_path / "t.parquet", iter([{"key": ["a"]}, {"key": [None]}, {"key": [3]}]))
    assert parquet.read_table(tmp_path / "t.parquet").to_pydict() == {"key": ["a", None, "3"]}


def test_a_failure_part_way_leaves_the_old_file(tmp_path):
    def parts():
        yield {"word": ["new"]}
        raise WordvaneError("Stopped.")

    write_table(tmp_path / "t.csv", {"word": ["old"]})
    with pytest.raises(WordvaneError, match="Stopped"):
        write_table(tmp_path / "t.csv", parts())
    assert [rows(path) for path in tmp_path.iterdir()] == [[["word"], ["old"]]]
