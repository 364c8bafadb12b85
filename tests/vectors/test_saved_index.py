import pickle

import numpy as np
import pytest

from wordvane import Vectors, load
from wordvane.errors import InputError, SettingError


@pytest.fixture(scope="module")
def vectors():
    matrix = np.random.default_rng(0).normal(size=(1200, 41))
    matrix[3] = 0
    return Vectors(range(1200), matrix)


@pytest.fixture(scope="module")
def index(vectors):
    return vectors.approximate_index(recall=0.99)


def answers(vectors, index):
    return index.recall, vectors.most_similar_many(range(10, 300), indexer=index)


def test_a_saved_or_pickled_index_answers_as_it_did(vectors, index, tmp_path):
    index.save(tmp_path / "v.index")
    vectors.save(tmp_path / "v.wv")
    back, expected = load(tmp_path / "v.wv"), answers(vectors, index)
    assert answers(back, back.load_index(tmp_path / "v.index")) == expected
    assert answers(back, pickle.loads(pickle.dumps(index))) == expected


def test_a_narrow_file_has_an_index_of_its_own(vectors, index, tmp_path):
    vectors.save(tmp_path / "v.wv", precision="pq")
    narrow = load(tmp_path / "v.wv")
    assert (
        narrow.most_similar(9, indexer=narrow.approximate_index())[0] == narrow.most_similar(9)[0]
    )
    with pytest.raises(SettingError, match="other vectors"):
        narrow.most_similar(9, indexer=index)


def test_an_index_refuses_the_same_rows_in_another_order(vectors, index, tmp_path):
    index.save(tmp_path / "v.index")
    swapped = Vectors(vectors.words, vectors.matrix[[1, 0, *range(2, 1200)]])
    with pytest.raises(SettingError, match="other vectors"):
        swapped.load_index(tmp_path / "v.index")


def test_damaged_and_mistaken_files_are_refused(vectors, index, tmp_path):
    index.save(path := tmp_path / "v.index")
    with pytest.raises(InputError, match="load_index"):
        load(path)
    vectors.save(tmp_path / "v.wv")
    good = path.read_bytes()
    flipped = good[:-9] + bytes([good[-9] ^ 1]) + good[-8:]
    for number, bad in enumerate(
        [b"", b"text", good[:-1], flipped, (tmp_path / "v.wv").read_bytes()]
    ):
        (path := tmp_path / f"{number}.index").write_bytes(bad)
        with pytest.raises(InputError, match="damaged, or is no index"):
            vectors.load_index(path)
