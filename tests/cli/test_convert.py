import numpy as np
import pytest

from wordvane import Vectors
from wordvane.text import Tokenizer
from wordvane.vectors.formats import wv


@pytest.fixture
def path(tmp_path):
    vectors = Vectors(["a", "b"], [[1, 0.5], [2, 3]], tokenizer=Tokenizer())
    wv.write(tmp_path / "v.wv", vectors, {"name": "cbow"}, {"output": np.eye(2)})
    return tmp_path / "v.wv"


def test_an_export_says_all_that_it_leaves_behind(run, path):
    output = path.with_name("v.txt")
    result = run("convert", path, output, "--format", "glove", "--limit", 1)
    assert output.read_bytes() == b"a 1 0.5\n" and "left behind: tokenizer, model" in result.err


def test_a_copy_keeps_the_model(run, path):
    assert "left behind" not in run("convert", path, copy := path.with_name("copy.wv")).err
    assert copy.read_bytes() == path.read_bytes()


def test_the_input_and_unknown_formats_are_refused(run, path):
    assert "also an input" in run("convert", path, path).err
    assert "choose from" in run("convert", path, path.with_name("v.bin"), "--format", "ftz").err
    assert list(path.parent.iterdir()) == [path]


def test_a_narrow_copy_answers_and_says_that_it_lacks_the_model(run, path):
    result = run("convert", path, small := path.with_name("small.wv"), "--precision", "int8")
    assert "not the model" in result.err and "precision\tint8" in run("info", small).out
    word, cosine = run("neighbors", small, "a").out.split()
    assert (word, float(cosine)) == ("b", pytest.approx(3.5 / (1.25 * 13) ** 0.5, abs=0.005))


def test_vectors_only_leaves_out_the_model_and_nothing_else(run, path):
    result = run("convert", path, bare := path.with_name("bare.wv"), "--vectors-only")
    vectors, *model = wv.read(bare)
    assert model == [None, {}] and "not the model" not in result.err
    assert vectors.tokenizer == Tokenizer() and vectors.matrix.tolist() == [[1, 0.5], [2, 3]]
