"""A sentence's end always follows some contexts here, so its score grows very large."""

import pytest
from corpora import topics

from wordvane import NNLM, train

PAIRS, UNSEEN = topics(10, 40, 10_000, length=2), topics(10, 40, 300, length=2, seed=1)


@pytest.mark.parametrize("seed", [1, 4])
def test_lines_of_two_words_are_learned_with_a_falling_loss(seed):
    model = train(PAIRS, NNLM(), seed=seed, threads=1)
    assert model.losses == sorted(model.losses, reverse=True)
    assert model.perplexity(UNSEEN) < 140  # the words' counts alone give about 340


def test_a_high_score_alone_is_not_taken_for_divergence():
    assert train(PAIRS, NNLM(lr=0.1), threads=1).perplexity(UNSEEN) < 300
