"""tomotopy's collapsed Gibbs sampler, as a trainer. It hides its generator, so it cannot resume."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import tomotopy

from wordvane.engine.trainers.base import Trainer
from wordvane.models.topics.bags import bags
from wordvane.models.topics.settings import LDA
from wordvane.models.topics.start import first_counts

_AVERAGED = 4  # the result is the mean of the last quarter of the sweeps
_LEAST_SEEDED, _EVEN_PART = 10, 0.5  # a word's count, and a share of its prior
# tomotopy cuts the work and seeds a generator for each worker, so any more would change the result.
_WORKERS = 1


class Sampler(Trainer):
    rounds = 1

    def __init__(
        self, ids: np.ndarray, bounds: np.ndarray, words: int, settings: LDA, seed: int
    ) -> None:
        self._settings, self._words = settings, words
        own_seed = int(np.random.default_rng(seed).integers(2**63))  # it takes none larger
        self._chain = chain = tomotopy.LDAModel(
            k=settings.dim, alpha=settings.alpha, eta=settings.beta, seed=own_seed
        )
        chain.optim_interval = 0  # or it would move alpha
        names = np.array(list(map(str, range(words))), object)  # it takes only strings
        bounds = np.unique(bounds)
        for first, end in pairwise(bounds.tolist()):
            chain.add_doc(names[ids[first:end]].tolist())
        # It draws a token's first topic from its word's prior, and takes a start in no other way.
        if settings.starts:
            counts = first_counts(bags(ids, bounds, words), settings.dim, settings.starts, seed)
            for word in np.flatnonzero(counts.sum(axis=1) >= _LEAST_SEEDED).tolist():
                tilt = _EVEN_PART + (1 - _EVEN_PART) * counts[word] / counts[word].mean()
                chain.set_word_prior(names[word], (settings.beta * tilt).tolist())
        chain.train(0, _WORKERS)
        self._ids = np.array(list(map(int, chain.used_vocabs)))
        self._summed, self._sweeps = np.zeros((settings.dim, len(self._ids))), 0

    def run(self, epoch: int, first: int, end: int, watch: Callable[[float], object]) -> None:
        if first == end:
            return
        self._chain.train(1, _WORKERS)
        epochs = self._settings.epochs or 0
        if epoch >= epochs - 1 - epochs // _AVERAGED:
            self._summed += self._latest()
            self._sweeps += 1
        watch(end)

    def _latest(self) -> np.ndarray:
        rows = [self._chain.get_topic_word_dist(k, False) for k in range(self._settings.dim)]
        return np.rint(np.array(rows) - np.float32(self._settings.beta))

    def topic_counts(self) -> np.ndarray:
        """Each word's tokens in each topic: the late sweeps' mean, or until then the latest."""
        counts = np.zeros((self._words, self._settings.dim), np.float32)
        counts[self._ids] = (self._summed / self._sweeps if self._sweeps else self._latest()).T
        return counts

    def take_loss(self) -> float:
        """-log p(the words and their topics), for each token."""
        return -self._chain.ll_per_word
