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
