"""A sentence's end always follows some contexts here, so its score grows very large."""

from corpora import topics

from wordvane import NNLM, train

PAIRS, UNSEEN = topics(10, 40, 10_000, length=2), topics(10, 40, 300, length=2, seed=1)


def test_lines_of_two_words_train_to_the_end():
    model = train(PAIRS, NNLM(), threads=1)
    assert model.perplexity(UNSEEN) < 300  # the words' counts alone give about 340
