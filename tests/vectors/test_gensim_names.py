import copy

import pytest

from wordvane import Vectors

VECTORS = Vectors(["cat", "dog"], [[1, 0], [4, 3]])


@pytest.mark.parametrize(
    "name, ours", [("index_to_key", "words"), ("vector_size", "dim"), ("rank", "to_gensim")]
)
def test_a_name_of_gensims_says_what_to_use(name, ours):
    assert hasattr(VECTORS.to_gensim(), name) and hasattr(VECTORS, ours)
    with pytest.raises(AttributeError, match=f"gensim's; use {ours}"):
        getattr(VECTORS, name)


def test_other_names_are_missing_as_usual():
    assert not hasattr(VECTORS, "keys") and copy.deepcopy(VECTORS).words == ["cat", "dog"]


def test_a_row_number_and_a_default_row():
    with pytest.raises(KeyError, match=r"that row is vectors\.matrix\[1\]"):
        VECTORS[1]
    with pytest.raises(KeyError, match="keys begin with"):
        Vectors([7, 8], VECTORS.matrix)[1]
    assert [VECTORS.get_index(word, default=-1) for word in ("cat", "cow")] == [0, -1]
