from itertools import pairwise

import numpy as np
import pytest
from corpora import topics

from wordvane import Corpus
from wordvane.analysis.documents.mean_kernel import weighted_means
from wordvane.engine.examples.vocabulary import Vocabulary, keep_probs, noise_probs
from wordvane.engine.trainers import paragraph_inference as inference
from wordvane.engine.trainers import paragraphs


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def make_job(corpus, sample=0, **changes):
    settings = {"dim": 12, "negative": 5, "lr": 0.025, "epochs": 5, "seed": 1} | changes
    vocab = Vocabulary(corpus.counts, sample, 0.75)
    return paragraphs.ParagraphJob(
        ids=corpus.ids, bounds=corpus.document_bounds, vocab=vocab, **settings
    )


@pytest.fixture(scope="module")
def corpus():
    return Corpus(topics(words=120, lines=1400, length=100), min_count=1)


def exact_loss(job, documents, outputs):
    """The mean over all tokens, with the expectation over all noise words."""
    scores, lengths = documents.astype(np.float64) @ outputs.T, np.diff(job.bounds)
    targets = -np.log(sigmoid(scores[np.arange(len(lengths)).repeat(lengths), job.ids])).mean()
    noise = -np.log(sigmoid(-scores)) @ noise_probs(job.vocab.counts, 0.75)
    return targets + job.negative * np.average(noise, weights=lengths)


def test_training_gives_the_same_bits_on_any_number_of_threads(corpus):
    job = make_job(corpus, epochs=2, sample=1e-3)
    assert len(job.word_blocks().first) - 1 == 4
    one, three = (paragraphs.train(job, threads, lambda share: None) for threads in (1, 3))
    assert np.array_equal(one.documents, three.documents)
    assert np.array_equal(one.outputs, three.outputs)
    assert one.losses == three.losses


@pytest.mark.parametrize("negative", [2, 7])
def test_training_reaches_the_optimum_of_word2vecs_objective(corpus, negative):
    job = make_job(corpus, epochs=12, negative=negative)
    documents, outputs, losses = paragraphs.train(job, 1, lambda share: None)
    assert losses[-1] == pytest.approx(exact_loss(job, documents, outputs), rel=0.02)
    # There, σ(score) is the share of a pair's weight that is real: 8 to `negative`.
    lengths = np.diff(job.bounds)
    scores = documents[np.arange(len(lengths)).repeat(lengths)] * outputs[job.ids]
    assert sigmoid(scores.sum(axis=1)).mean() == pytest.approx(8 / (8 + negative), abs=0.03)


def test_buckets_hold_every_token_once_with_the_documents_interleaved(corpus):
    job, order = make_job(corpus), np.arange(1400)[::-1].copy()
    cuts = np.arange(0, 1401, 350)
    pairs, bounds = paragraphs._sort_pairs(job, order, cuts, np.arange(1401) * 100, 2)
    expected = np.stack([order.repeat(100), job.word_blocks().row_of[job.ids]], axis=1)
    assert np.array_equal(np.sort(pairs @ [2**20, 1]), np.sort(expected @ [2**20, 1]))
    for group, starts in enumerate(bounds):
        for block, (first, end) in enumerate(pairwise(starts)):
            documents, rows = pairs[first:end].T
            assert set(documents // 350) == {group} and set(job.word_blocks().block_of[rows]) == {
                block
            }
            assert np.mean(documents[1:] == documents[:-1]) < 0.02


@pytest.mark.parametrize("dim", [5, 20])
def test_inference_finds_what_exact_gradient_descent_finds(dim):
    random = np.random.default_rng(0)
    outputs, counts = random.normal(0, 0.4, (200, dim)), 5000 // np.arange(1, 201)
    ids = random.integers(60, size=43)
    frozen = inference.freeze(
        outputs, counts, 0.01, 0.75, negative=3, epochs=6000, lr=0.001, seed=1
    )
    found = inference.infer(frozen, ids, np.array([0, 0, 43]), 1, lambda share: None)
    weights, noise, vector = (
        keep_probs(counts, 0.01)[ids],
        noise_probs(counts, 0.75),
        0 * outputs[0],
    )
    for _ in range(3000):
        pull = weights * (1 - sigmoid(outputs[ids] @ vector)) @ outputs[ids]
        push = 3 * weights.sum() * noise * sigmoid(outputs @ vector) @ outputs
        vector += 0.02 * (pull - push)
    assert not found[0].any()
    assert np.linalg.norm(found[1, :dim] - vector) < 0.05 * np.linalg.norm(vector)


def test_means_match_numpy_even_for_a_very_long_document():
    random = np.random.default_rng(0)
    table, weights = random.normal(3, 1, (50, 11)).astype(np.float32), random.random(50)
    ids, bounds = random.integers(50, size=400_000), np.array([0, 1, 130, 399_000, 400_000])
    expected = [np.average(table[ids[a:b]], 0, weights[ids[a:b]]) for a, b in pairwise(bounds)]
    ids = np.stack([ids, np.full_like(ids, 50)], axis=1).ravel()  # a word without a row
    rows, weights = np.append(np.arange(50)[::-1], -1), np.append(weights, 1)
    means, known = weighted_means(table[::-1], rows, weights, ids, 2 * bounds, 3)
    assert np.allclose(means, expected, rtol=2e-7, atol=0) and (known == np.diff(bounds)).all()
