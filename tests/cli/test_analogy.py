import csv
import json

import pytest

from wordvane import Vectors
from wordvane.text import Tokenizer


@pytest.fixture
def path(tmp_path):
    words = ["man", "king", "woman", "queen", "e-mail"]
    matrix = [[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 1, 1], [1, 1, 0]]
    Vectors(words, matrix, tokenizer=Tokenizer()).save(tmp_path / "v.wv")
    return tmp_path / "v.wv"


@pytest.mark.parametrize(
    "typed",
    [
        ["man", "king", "woman"],
        ["man king woman"],
        ["man : king :: woman : ?"],
        ["king - man + woman"],
        ["King-man+woman = ?"],
        ["king −man +woman"],
        ["king", "-", "man", "+", "woman"],
        ["man", "king", "woman", "--method", "3cosmul"],
    ],
)
def test_every_spelling_solves_and_echoes_the_same_equation(run, path, typed):
    result = run("analogy", path, *typed, "--json")
    assert [answer["word"] for answer in json.loads(result.out)] == ["queen", "e-mail"]
    assert result.err == "king - man + woman = queen\n"


def test_the_answers_as_a_table(run, path):
    run("analogy", path, "man", "king", "woman", "-o", table := path.with_name("t.csv"))
    first = next(csv.DictReader(table.read_text(encoding="utf-8").splitlines()))
    assert (first["word"], first["rank"], first["neighbor"]) == ("king - man + woman", "1", "queen")


def test_a_hyphen_within_a_key_is_no_minus(run, path):
    assert run("analogy", path, "E-mail-man").err == "e-mail - man = woman\n"


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        (["man", "king"], "three words"),
        (["king - + man"], "needs a word"),
        (["king - man + womn"], "did you mean 'woman'"),
        (["x-ray + man"], "no vector for 'x-ray'"),
    ],
)
def test_a_mistake_gets_one_sentence(run, path, typed, message):
    result = run("analogy", path, *typed)
    assert (result.code, result.err.count("\n")) == (1, 1) and message in result.err
