import numpy as np
import pytest

from wordvane.engine.examples.blocks import unpack_in_place


@pytest.mark.parametrize(("shape", "dim"), [((3000, 16), 13), ((900, 3, 32), 17), ((5, 16), 16)])
def test_a_table_is_unpacked_in_its_own_memory(shape, dim):
    chance = np.random.default_rng(0)
    table, row_of = chance.random(shape, np.float32), chance.permutation(shape[0])
    expected, unpacked = table[row_of, ..., :dim], unpack_in_place(table, row_of, dim)
    assert np.array_equal(unpacked, expected)
    assert np.shares_memory(unpacked, table) and unpacked.flags.c_contiguous
