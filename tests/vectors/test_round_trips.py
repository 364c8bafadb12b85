"""Every format gives back every bit, and a damaged file gives the right vectors or our error."""

import warnings
from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from wordvane import Vectors, WordvaneError, load
from wordvane.errors import InputError

NAMES = ["v.wv", "v.bin", "v.txt", "v.glove", "v.wv.xz", "v.bin.bz2", "v.txt.gz"]
CHECKSUMMED = [name for name in NAMES if name not in ("v.bin", "v.txt", "v.glove")]
LETTERS = st.characters(min_codepoint=33, codec="utf-8")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


def saved(vectors, path):
    vectors.save(path, "glove" if path.suffix == ".glove" else None)
    return path.read_bytes()


def sample(seed):
    random = np.random.default_rng(seed)
    return Vectors([f"wörd{n}" for n in range(12)], random.standard_normal((12, 5)))


def attempt(path, content):
    """The vectors, or None for our error."""
    # A new file, since an earlier one may still be mapped.
    path = path.with_name(f"{len(list(path.parent.iterdir()))}")
    path.write_bytes(content)
    try:
        with warnings.catch_warnings(action="ignore"):
            return load(path)
    except WordvaneError:
        return None


def bits(vectors):
    return vectors.words, vectors.matrix.tobytes()


@pytest.mark.parametrize("name", NAMES)
@given(data=st.data())
def test_any_keys_and_numbers_come_back(folder, name, data):
    keys = st.text(LETTERS, min_size=1) | st.sampled_from(["7", "-1", "nan", "<unk>", "\ufeffa"])
    keys = st.text() | st.integers() if ".wv" in name else keys
    words = data.draw(st.lists(keys, min_size=1, max_size=6, unique=True))
    numbers = st.floats(width=32, allow_nan=False, allow_infinity=False)
    matrix = data.draw(
        arrays(np.float32, (len(words), data.draw(st.integers(1, 5))), elements=numbers)
    )
    saved(Vectors(words, matrix), folder / name)
    assert bits(load(folder / name)) == (words, matrix.tobytes())


def test_text_keeps_random_bit_patterns(folder):
    matrix = np.random.default_rng(0).integers(2**32, size=(3000, 100), dtype="u4").view("f4")
    matrix[~np.isfinite(matrix)] = 7.038531e-26  # misread by a parser that goes through float64
    saved(Vectors(range(3000), matrix), folder / "bits.txt")
    assert load(folder / "bits.txt").matrix.tobytes() == matrix.tobytes()


@pytest.mark.parametrize("name", NAMES)
@given(seed=st.integers(0, 99), data=st.data())
def test_a_cut_file(folder, name, seed, data):
    vectors = sample(seed)
    content = saved(vectors, folder / name)
    lost = data.draw(st.integers(1, 14) | st.integers(1, len(content)))
    if (found := attempt(folder / name, content[:-lost])) is None:
        return
    if name != "v.glove":
        assert bits(found) == bits(vectors)
        return
    # GloVe's text has neither a count nor an end mark, so a start of it can be a whole file.
    rows, dim = found.matrix.shape
    assert found.words == vectors.words[:rows] and (dim == 5 or rows == 1)
    assert np.array_equal(found.matrix.ravel()[:-1], vectors.matrix.ravel()[: rows * dim - 1])


@pytest.mark.parametrize("name", NAMES)
@given(seed=st.integers(0, 10**6))
def test_a_changed_byte(folder, name, seed):
    vectors, random = sample(seed), np.random.default_rng(seed)
    content = bytearray(saved(vectors, folder / name))
    content[random.integers(len(content))] ^= random.integers(1, 256)
    if (found := attempt(folder / name, content)) is None:
        return
    if name in CHECKSUMMED:
        assert bits(found) == bits(vectors)
    else:  # another digit or letter makes another valid file, but the harm must not spread
        right = [w for w in vectors if w in found and np.array_equal(found[w], vectors[w])]
        assert len(right) >= len(vectors) - 2


@pytest.mark.parametrize("name", ["crime-and-punishment.bin", "non_ascii_fasttext.bin"])
@given(seed=st.integers(0, 10**6))
def test_a_cut_or_changed_fasttext_model(folder, name, seed):
    content, random = bytearray(Path(datapath(name)).read_bytes()), np.random.default_rng(seed)
    assert attempt(folder / name, content[: random.integers(len(content))]) is None
    content[random.integers(120 if seed % 2 else len(content))] ^= random.integers(1, 256)
    found = attempt(folder / name, content)
    assert found is None or np.isfinite(found.most_similar(found.words[3])[0][1])


def test_a_folder_or_a_missing_file(folder):
    for path, message in (
        (folder, "a folder.*wordvane train"),
        (folder / "none", "does not exist"),
    ):
        with pytest.raises(InputError, match=message):
            load(path)
