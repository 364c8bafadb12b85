import networkx as nx
import numpy as np
import pytest

import wordvane
from wordvane import Corpus, SkipGram, Vectors
from wordvane.analysis.links import evaluate_links
from wordvane.errors import InputError

CLIQUES = nx.caveman_graph(6, 8)


def vectors_for(corpus, matrix):
    return Vectors(corpus.words, matrix, counts=corpus.counts)


def test_vectors_that_know_the_cliques_score_one_and_constant_ones_a_half():
    corpus = Corpus.from_graph(CLIQUES, hold_out_edges=0.125)
    result = evaluate_links(vectors_for(corpus, np.eye(6)[np.array(corpus.words) // 8]), corpus)
    assert (result.score, result.total, result.baselines["Adamic-Adar"].score) == (1, 21, 1)
    assert result.baselines["preferential attachment"].difference_interval[0] > 0
    assert evaluate_links(vectors_for(corpus, np.ones((48, 1))), corpus).score == 0.5


def test_nothing_predicts_the_edges_of_a_random_graph():
    corpus = Corpus.from_graph(nx.gnm_random_graph(300, 2000, seed=1), hold_out_edges=0.3)
    result = evaluate_links(wordvane.train(corpus, SkipGram(dim=16, epochs=1)).vectors, corpus)
    scores = [result.score, *(baseline.score for baseline in result.baselines.values())]
    assert scores == pytest.approx([0.5] * 3, abs=0.07)


def test_vectors_that_may_have_seen_the_edges_are_refused():
    whole, split = Corpus.from_graph(CLIQUES), Corpus.from_graph(CLIQUES, hold_out_edges=0.1)
    with pytest.raises(InputError, match="may have seen"):
        evaluate_links(vectors_for(whole, np.eye(48)), split)
    with pytest.raises(InputError, match="hold_out_edges"):
        evaluate_links(vectors_for(whole, np.eye(48)), whole)
