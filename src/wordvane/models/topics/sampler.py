"""tomotopy's collapsed Gibbs sampler, as a trainer. It hides its generator, so it cannot resume."""

from collections.abc import Callable, Iterable

import numpy as np
import tomotopy

from wordvane.engine.trainers.base import Trainer
from wordvane.models.topics.settings import LDA

_AVERAGED = 4  # the result is the mean of the last quarter of the sweeps
_TRIAL_SWEEPS = 20  # after which the loss tells a good start from a bad one
# tomotopy cuts the work and seeds a generator for each worker, so any more would change the result.
_WORKERS = 1


class Sampler(Trainer):
    rounds = 1

    def __init__(
        self, documents: Iterable[np.ndarray], words: int, settings: LDA, seed: int
    ) -> None:
        self._settings, self._words = settings, words
        names = np.array(list(map(str, range(words))), object)  # it takes only strings
        texts = [names[ids].tolist() for ids in documents]
        seeds = np.random.default_rng(seed).integers(2**63, size=settings.starts)  # none larger
        chains = (_start_chain(texts, settings, one) for one in seeds.tolist())
        self._chain = chain = max(chains, key=lambda chain: chain.ll_per_word)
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


def _start_chain(texts: list[list[str]], settings: LDA, seed: int) -> tomotopy.LDAModel:
    chain = tomotopy.LDAModel(k=settings.dim, alpha=settings.alpha, eta=settings.beta, seed=seed)
    chain.optim_interval = 0  # or it would move alpha
    for text in texts:
        chain.add_doc(text)
    chain.train(0 if settings.starts == 1 else _TRIAL_SWEEPS, _WORKERS)
    return chain
