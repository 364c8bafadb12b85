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
