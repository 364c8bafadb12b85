import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from wordvane.engine.examples.blocks import make_alias, make_blocks
from wordvane.engine.runtime.rng import draw, shuffled


@njit
def draws(alias, first, size, counter, count):
    return np.array([draw(alias, first, size, counter + k) for k in range(count)])


@njit
def permutation(size, key):
    return np.array([shuffled(index, size, key) for index in range(size)])


@given(st.lists(st.integers(0, 10**6), min_size=1, max_size=40).filter(any))
def test_an_alias_table_holds_exactly_its_weights(weights):
    weights = np.array(weights, float)
    alias = make_alias(weights, np.array([0, len(weights)]))
    own = alias[:, 0] / 2**32
    chances = (own + np.bincount(alias[:, 1], 1 - own, len(weights))) / len(weights)
    np.testing.assert_allclose(chances, weights / weights.sum(), atol=1e-8)


@pytest.mark.parametrize("exponent", [-0.5, 0, 0.75, 1])
def test_draws_follow_their_blocks_distribution(exponent):
    weights = (1000 / np.arange(1, 301)) ** exponent
    drawn = draws(make_alias(weights, np.array([0, 100, 300])), 100, 200, 12345, 200_000)
    expected = np.r_[np.zeros(100), weights[100:] / weights[100:].sum() * len(drawn)]
    assert (abs(np.bincount(drawn, minlength=300) - expected) <= 4 * np.sqrt(expected)).all()


@given(st.integers(1, 700), st.integers(-(2**62), 2**62))
def test_shuffling_is_a_permutation(size, key):
    assert sorted(permutation(size, key)) == list(range(size))


def test_shuffling_puts_an_item_anywhere():
    places = np.bincount([permutation(10, key * 7919)[3] for key in range(3000)])
    assert len(places) == 10
    assert abs(places - 300).max() < 75


def test_blocks_hold_every_word_once_and_equal_traffic():
    traffic = np.random.default_rng(0).permutation(1 / np.arange(30, 5030))
    blocks = make_blocks(traffic)
    assert sorted(blocks.row_of) == list(range(5000))
    assert (np.diff(blocks.block_of.astype(int)) >= 0).all()
    np.testing.assert_allclose(blocks.shares(traffic), np.full(32, 1 / 32), rtol=0.01)


@pytest.mark.parametrize("words", [1, 2, 30])
def test_a_tiny_vocabulary_is_one_block(words):
    assert make_blocks(np.ones(words)).first.tolist() == [0, words]
