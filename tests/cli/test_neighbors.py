import csv
import json

import pytest
from gensim.test.utils import datapath
from pyarrow import parquet

from wordvane import Corpus, Vectors
from wordvane.text import Tokenizer


@pytest.fixture
def path(tmp_path):
    words, matrix = ["cat", "dog", "=1+1", "red\x1b[0m"], [[1, 0], [4, 3], [0, 1], [-1, 0]]
    Vectors(words, matrix, tokenizer=Tokenizer()).save(tmp_path / "v.wv")
    return tmp_path / "v.wv"


def test_one_word(run, path):
    assert run("neighbors", path, "Cat").out == "dog\t0.8000\n=1+1\t0.0000\nred\\x1b[0m\t-1.0000\n"
    result = run("neighbors", path, "cat", "--top", 1, "--json")
    assert json.loads(result.out) == [{"word": "dog", "score": 0.8}]


def test_several_words_among_those_of_a_file(run, path):
    (among := path.with_name("among.txt")).write_bytes(b"\xef\xbb\xbfDog\r\n\r\n=1+1 \r\n")
    result = run("neighbors", path, "cat", "dog", "--among", among, "--top", 1)
    assert (result.out, result.err) == ("cat\t1\tdog\t0.8000\ndog\t1\t=1+1\t0.6000\n", "")


def test_a_table_of_all_neighbours_holds_no_formula(run, path):
    result = run("neighbors", path, "--all", "--top", 1, "-o", table := path.with_name("t.csv"))
    assert list(csv.reader(table.read_text().splitlines()))[:4] == [
        ["word", "rank", "neighbor", "score"],
        ["cat", "1", "dog", "0.8"],
        ["dog", "1", "cat", "0.8"],
        ["'=1+1", "1", "dog", "0.6"],
    ]
    assert "formulas" in result.err


def test_another_word_that_answers_is_named_once(run, path):
    result = run("neighbors", path, "cat!", "--top", 1)
    assert result.out == "dog\t0.8000\n"
    assert result.err == "Note: 'cat!' is not in the vocabulary, so 'cat' is used for it.\n"


@pytest.mark.parametrize("options", [[], ["--approximate"]])
def test_the_table_leaves_out_rows_of_zeros_and_says_so(run, tmp_path, options):
    Vectors(["none", "a", "b"], [[0, 0], [1, 0], [-1, 0]]).save(tmp_path / "v.txt")
    result = run("neighbors", tmp_path / "v.txt", "--all", *options)
    assert result.out == "a\t1\tb\t-1.0000\nb\t1\ta\t-1.0000\n" and "1 word with" in result.err


def test_a_table_in_parts_and_an_empty_one(run, path, monkeypatch):
    monkeypatch.setattr("wordvane.vectors.table._ROWS_AT_ONCE", 5)
    run("neighbors", path, "--all", "-o", table := path.with_name("t.parquet"))
    assert parquet.read_table(table)["rank"].to_pylist() == [1, 2, 3] * 4
    run("neighbors", path, "cat", "--top-words", 1, "-o", table := path.with_name("t.tsv"))
    assert table.read_bytes() == b"word\trank\tneighbor\tscore\n"


def test_an_approximate_table_in_parquet(run, path):
    table = path.with_name("t.parquet")
    result = run("neighbors", path, "--all", "--top", 1, "--approximate", "-o", table)
    assert parquet.read_table(table)["neighbor"].to_pylist() == ["dog", "cat", "dog", "=1+1"]
    assert "100.0%" in result.err


def test_a_word_built_from_ngrams_is_said_to_be(run):
    result = run("neighbors", datapath("lee_fasttext_new.bin"), "goverment")
    assert len(result.out.splitlines()) == 10 and "built from its n-grams" in result.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cta"], "did you mean 'cat'"),
        ([], "one or more words"),
        (["cat", "--all"], "one or more words"),
        (["cat", "--top", 0], "--top must be"),
        (["cat", "--approximate"], "needs --all"),
        (["--all", "--json"], "--json cannot"),
        (["--all", "-o", "t.xlsx"], ".parquet"),
    ],
)
def test_a_mistake_gets_one_sentence(run, path, arguments, message):
    result = run("neighbors", path, *arguments)
    assert (result.code, result.out, result.err.count("\n")) == (1, "", 1) and message in result.err


def test_a_phrase_that_was_never_joined(run, tmp_path):
    words = ["united", "states"]
    Vectors(words, [[1, 0], [0, 1]], tokenizer=Tokenizer()).save(tmp_path / "v.wv")
    assert "--phrases" in run("neighbors", tmp_path / "v.wv", "United States").err
    assert "--phrases" not in run("neighbors", tmp_path / "v.wv", "United Kingdom").err


def test_an_encoded_corpus_in_place_of_vectors(run, tmp_path):
    Corpus([["war", "peace"]]).save(tmp_path / "c.wvc")
    assert "is an encoded corpus" in run("neighbors", tmp_path / "c.wvc", "war").err
