import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from wordvane import Vectors, WordvaneWarning, load
from wordvane.errors import InputError, SettingError
from wordvane.text import Tokenizer
from wordvane.vectors import load_whole
from wordvane.vectors.formats import describe, wv
from wordvane.vectors.subwords import Subwords

MODEL = {"name": "skipgram", "losses": [2.5, 1.5]}
ARRAYS = {"output": np.ones((2, 2), "f4"), "codes": np.arange(3, dtype="u1"), "none": np.empty(0)}


@pytest.fixture
def vectors():
    subwords = Subwords(np.arange(4000, dtype="f4").reshape(-1, 2), 2, 4)
    tokenizer = Tokenizer(stop_words={"the"})
    matrix = [[1, 2], [3, 4.5]]
    return Vectors(["king", 7], matrix, counts=[5, 3], tokenizer=tokenizer, subwords=subwords)


@pytest.fixture
def path(tmp_path, vectors):
    wv.write(tmp_path / "model.wv", vectors, MODEL, ARRAYS)
    return tmp_path / "model.wv"


def test_everything_comes_back_mapped_and_read_only(path, vectors):
    back, model, arrays = load_whole(path)
    assert (back.words, back.counts.tolist(), model) == (["king", 7], [5, 3], MODEL)
    assert back.tokenizer == vectors.tokenizer
    assert np.array_equal(back[["King", "Kings"]], vectors[["king", "kings"]])
    assert {name: array.tolist() for name, array in arrays.items()} == {
        name: array.tolist() for name, array in ARRAYS.items()
    }
    for array in (back.matrix, back.subwords.table, arrays["output"]):
        assert (
            isinstance(array, np.memmap) == (sys.platform != "win32") and not array.flags.writeable
        )


def test_equal_content_gives_equal_bytes_that_safetensors_reads(path, vectors):
    wv.write(other := path.with_name("other.wv"), vectors, MODEL, dict(reversed(ARRAYS.items())))
    assert other.read_bytes() == path.read_bytes()
    assert load_file(path)["vectors"].tolist() == [[1, 2], [3, 4.5]]


def test_saving_over_the_loaded_file_keeps_the_model_and_the_loaded_vectors(path):
    before, loaded = path.read_bytes(), load(path)
    loaded.save(path)
    assert path.read_bytes() == before
    Vectors(["other"], [[9]]).save(path)
    assert loaded["king"].tolist() == [1, 2]


def test_a_limit_drops_the_model_and_says_so(path):
    with pytest.warns(WordvaneWarning, match="not the model"):
        load(path, limit=1).save(short := path.with_name("short.wv"))
    assert wv.read(short)[1:] == (None, {}) and load(short).counts.tolist() == [5]


def test_a_large_matrix_is_checked_before_its_first_search_or_copy(path, monkeypatch):
    monkeypatch.setattr(wv, "_CHECKED_ON_OPENING", 0)
    path.write_bytes(path.read_bytes().replace(np.float32(4.5).tobytes(), np.float32(5).tobytes()))
    loaded = load(path)
    for use in (lambda: loaded.most_similar(7), lambda: loaded.save(path.with_name("copy.wv"))):
        with pytest.raises(InputError, match="checksum of 'vectors'"):
            use()


def test_a_newer_version_and_a_foreign_file_are_refused(path):
    path.write_bytes(path.read_bytes().replace(rb"\"version\": 1", rb"\"version\": 3"))
    with pytest.raises(InputError, match=r"version 3.*upgrade"):
        load(path)
    save_file({"weight": np.eye(2)}, foreign := path.with_name("foreign"))
    with pytest.raises(InputError, match=r"not a \.wv"):
        load(foreign)


def test_a_file_of_version_1_still_opens(tmp_path):
    """Built from docs/wv-format.md, with the checksums that the first release wrote."""
    tensors = {
        "description": np.frombuffer(b'{"tokenizer":null,"subwords":null,"model":null}', "u1"),
        "words": np.frombuffer(b'["a",2]', "u1"),
        "vectors": np.arange(2400, dtype="<f4").reshape(2, -1),
    }
    sums = '{"description": 1384703842, "words": 3279296177, "vectors": 1007918663}'
    save_file(tensors, tmp_path / "old.wv", {"wordvane": f'{{"version": 1, "checksums": {sums}}}'})
    assert load(tmp_path / "old.wv")[2][:2].tolist() == [1200, 1201]


def test_a_query_imports_no_heavy_library(path):
    program = (
        "import sys; from wordvane.cli import main; main(['neighbors', sys.argv[1], 'Kings']);"
        "assert not {'numba', 'scipy', 'pyarrow', 'pandas', 'sklearn'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True)
    assert done.returncode == 0 and "king" in done.stdout, done.stderr


def test_another_writers_repeated_key_is_refused_on_opening(tmp_path):
    twins = Vectors(["a", "b"], np.eye(2))
    twins.words[1] = "a"
    wv.write(path := tmp_path / "twins.wv", twins)
    for use in (load, wv.read, describe):
        with pytest.raises(SettingError, match="repeated: 'a'"):
            use(path)
