import numpy as np
import pytest
from corpora import topic_purity, topics

from wordvane import Corpus, GloVe, Vectors, cooccurrences, train
from wordvane.errors import TrainingError, WordvaneWarning


def zipf_corpus(words):
    return Corpus(np.random.default_rng(0).zipf(1.2, (400, 50)) % words, min_count=1)


def test_the_model_fits_the_logarithms_of_the_counts_and_reports_that_loss():
    corpus = zipf_corpus(40)
    model, counts = train(corpus, GloVe(dim=20, x_max=50)), cooccurrences(corpus).tocoo()
    a = model.arrays
    fitted = a["word"] @ a["context"].T + a["word_bias"][:, None] + a["context_bias"]
    errors = fitted[counts.row, counts.col] - np.log(counts.data)
    loss = 0.5 * np.mean(np.minimum(1, counts.data / 50) ** 0.75 * errors**2)
    assert loss == pytest.approx(model.losses[-1], rel=0.2) and loss < model.losses[0] / 5
    np.testing.assert_array_equal(model.vectors.matrix, a["word"] + a["context"])


def test_no_bit_depends_on_threads_or_spilling():
    corpus = zipf_corpus(2000)
    one = train(corpus, GloVe(dim=10, epochs=2), threads=1)
    other = train(corpus, GloVe(dim=10, epochs=2, memory=0), threads=3)
    np.testing.assert_array_equal(one.vectors.matrix, other.vectors.matrix)
    assert one.losses == other.losses


@pytest.mark.parametrize(
    "corpus",
    [
        [["a", "b"]],
        [["a"] * 50_000 + ["b"]],
        [["a"] * 20_000 + ["b", "c"] * 5],
        [["a", "b"] * 9999],
    ],
)
@pytest.mark.parametrize("options", [{}, {"lr": 100, "x_max": 1e-3}, {"alpha": 2, "x_max": 1e6}])
def test_small_and_skewed_corpora_give_finite_vectors(corpus, options):
    model = train(Corpus(corpus, min_count=1), GloVe(dim=4, epochs=20, **options))
    assert np.isfinite(model.vectors.matrix).all() and model.losses[-1] <= model.losses[0]


def test_words_whose_vector_never_trains_are_left_out():
    with pytest.warns(WordvaneWarning, match="'first'"):
        model = train([["first", "b", "c"]] * 3, GloVe(dim=2, side="left", vectors="word"))
    assert model.vectors.words == ["b", "c"]
    np.testing.assert_array_equal(model.vectors.matrix, model.arrays["word"])
    with pytest.raises(TrainingError, match="No sentence has two"):
        train([["a"], ["b"]], GloVe())


def test_topics_that_share_only_function_words_stay_apart():
    random = np.random.default_rng(0)
    lines = [
        [f"z{random.integers(20)}" if random.random() < 0.3 else word for word in line]
        for line in topics(count=10, words=40, lines=5000)
    ]
    vectors = train(lines, GloVe()).vectors
    content = [word for word in vectors.words if not word.startswith("z")]
    assert topic_purity(Vectors(content, vectors[content])) > 0.95
