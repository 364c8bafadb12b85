from itertools import product

import numpy as np
from scipy.special import gammaln

from wordvane import Corpus
from wordvane.engine.gibbs import Prior, Sampler


def make(ids, bounds, prior, epochs=1, threads=1):
    ids = np.asarray(ids, np.int32)
    return Sampler(ids, np.asarray(bounds), np.bincount(ids), prior, epochs, 1, threads)


def sweep(sampler, epoch):
    sampler.run(epoch, 0, sampler.rounds, lambda _: None)


def table(rows, topics, shape):
    counts = np.zeros(shape, int)
    np.add.at(counts, (rows, topics), 1)
    return counts


def test_the_chain_visits_states_as_often_as_the_exact_posterior_says():
    prior = Prior(topics=19, alpha=0.05, beta=0.3)  # more topics than a register has lanes
    sampler = make([0, 1, 0], [0, 2, 3], prior)
    documents, words, _ = sampler.chain.tokens.T

    def pattern(z):
        return (z[0] == z[1]) + 2 * (z[0] == z[2]) + 4 * (z[1] == z[2])

    exact = np.zeros(8)
    for z in product(range(19), repeat=3):
        by_word, by_document = table(words, z, (2, 19)), table(documents, z, (2, 19))
        log = gammaln(by_document + prior.alpha).sum() + gammaln(by_word + prior.beta).sum()
        exact[pattern(z)] += np.exp(log - gammaln(by_word.sum(axis=0) + 2 * prior.beta).sum())
    states = []
    for epoch in range(3000):
        sweep(sampler, epoch)
        states.append(sampler.chain.tokens[:, 2].tolist())
    seen = np.bincount([pattern(z) for z in states], minlength=8) / len(states)
    np.testing.assert_allclose(seen, exact / exact.sum(), atol=0.03)
    np.testing.assert_allclose(np.bincount(np.ravel(states)) / 9000, 1 / 19, atol=0.02)


def test_counts_stay_true_and_threads_change_no_bit():
    corpus = Corpus(np.random.default_rng(0).integers(0, 900, (401, 77)), min_count=1)
    prior = Prior(11, 0.1, 0.01)
    one, three = (make(corpus.ids, corpus.document_bounds, prior, threads=n) for n in (1, 3))
    assert one.rounds == 8
    start = one.chain.tokens[:, 2].copy()
    sweep(one, 0)
    three.run(0, 0, 3, lambda _: None)
    three.run(0, 3, 8, lambda _: None)
    for name, array in one.state().items():
        np.testing.assert_array_equal(array, three.state()[name])
    chain, (documents, words, topics) = one.chain, one.chain.tokens.T
    assert chain.tally[:, 1].sum() == len(topics) and (topics != start).mean() > 0.5
    np.testing.assert_array_equal(chain.by_word, table(words, topics, chain.by_word.shape))
    np.testing.assert_array_equal(chain.by_document, table(documents, topics, (401, 16)))
    np.testing.assert_array_equal(chain.by_block[0].sum(axis=0), chain.by_word.sum(axis=0))
    np.testing.assert_allclose(one.topic_counts().sum(axis=1), corpus.counts)


def test_the_loss_of_one_topic_is_the_leave_one_out_unigram_loss():
    ids = np.array([0, 0, 1, 0, 2, 1])
    sampler = make(ids, [0, 4, 6], Prior(1, 0.1, 0.5))
    sweep(sampler, 0)
    expected = -np.log((np.bincount(ids)[ids] - 1 + 0.5) / (5 + 3 * 0.5)).mean()
    np.testing.assert_allclose(sampler.take_loss(), expected, rtol=1e-5)
