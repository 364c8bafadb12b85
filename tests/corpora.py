"""Small corpora with a known structure."""

import numpy as np

from wordvane import Corpus
from wordvane.models.training.data import TrainingData
from wordvane.models.word2vec.fit import make_job


def topics(count=8, words=50, lines=1500, length=12, seed=0):
    """Each line draws its words, some more often than others, from one topic."""
    random = np.random.default_rng(seed)
    chances = 1 / np.sqrt(np.arange(1, words + 1))
    drawn = random.choice(words, (lines, length), p=chances / chances.sum())
    return [[f"{chr(97 + line % count)}{word}" for word in row] for line, row in enumerate(drawn)]


def topic_purity(vectors):
    """The share of words whose nearest neighbour is of their own topic."""
    unit = vectors.matrix / np.linalg.norm(vectors.matrix, axis=1, keepdims=True)
    cosines = unit @ unit.T - 2 * np.eye(len(unit))
    topic = np.array([word[0] for word in vectors.words])
    return np.mean(topic[cosines.argmax(axis=1)] == topic)


def job_for(sentences, settings, seed=1):
    """The engine's job, and its words."""
    text = TrainingData.of(Corpus(sentences, min_count=1))
    return make_job(text, settings.for_corpus(len(text.ids), len(text.words)), seed), text.words
