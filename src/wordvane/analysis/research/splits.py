"""Each word's distance between the groups, as they are and with their documents shuffled.

Every step treats the real split and the shuffled ones alike. So if the documents were assigned at
random to begin with, the real split is just one more shuffle.
"""

import math
from dataclasses import replace
from itertools import combinations, islice

import numpy as np

from wordvane.analysis.research import retraining
from wordvane.analysis.research.procrustes import rotated_to, rotation, rows_of, shared_rows
from wordvane.analysis.research.retraining import RunOptions, Sample
from wordvane.common.messages import counted
from wordvane.corpus.selection import Selection
from wordvane.errors import InputError
from wordvane.models import CBOW, Settings
from wordvane.models.word2vec.settings import Word2Vec
from wordvane.system.parallel import one_blas_thread
from wordvane.vectors import Vectors
from wordvane.vectors.keys import Key
from wordvane.vectors.search import unit

_FEWEST_WORDS = 5
_TOKENS_IN_ALL_EPOCHS, _FEWEST_EPOCHS = 40_000_000, 5
_WARM_START_SHARE = 1 / 5  # of the epochs, for a model that starts from the common one
_MOST_LR_DIVISOR = 3


class Splits:
    """`counts` and `matched` have a row for each group, and a column for each word of the text."""

    def __init__(
        self,
        text: Selection,
        groups: list[np.ndarray],
        least: int,
        shuffles: int,
        random: np.random.Generator,
    ) -> None:
        self._text, self._least, self._random = text, least, random
        self._all, cuts = np.concatenate(groups), np.cumsum(list(map(len, groups)))[:-1]
        shuffled = (np.split(random.permutation(self._all), cuts) for _ in range(shuffles))
        self._splits = [groups, *(list(map(np.sort, split)) for split in shuffled)]
        self.counts = np.array([text.count(group) for group in groups])
        # A vector's noise depends on its word's count, so all splits are thinned to equal counts.
        # Or else a word that is merely rare in one group would stand out against the shuffles.
        self.matched = self.counts.copy()
        for split in self._splits[1:]:
            np.minimum(self.matched, [text.count(group) for group in split], out=self.matched)
        self._tested = np.flatnonzero(self.matched.min(axis=0) >= least)
        self._check(len(self._tested))

    def with_defaults(self, settings: Settings) -> Settings:
        """One choice of the open values for all models, however the groups differ in size."""
        if not isinstance(settings, Word2Vec):
            return settings
        sizes = int(self.counts.sum()), int(np.sum(self.counts.sum(axis=0) >= self._least))
        if settings.sample is None:  # CBOW's is the stronger subsampling, which saves time
            settings = replace(settings, sample=CBOW().for_corpus(*sizes).sample)
        usual = settings.for_corpus(*sizes)
        enough = max(_FEWEST_EPOCHS, math.ceil(_TOKENS_IN_ALL_EPOCHS / sizes[0]))
        return replace(usual, epochs=settings.epochs or min(usual.epochs or enough, enough))

    def whole_models(self, settings: Settings, run: RunOptions) -> list[Vectors]:
        """Of all of each group's text and of nothing else, aligned to the first."""
        run.say(f"Training a {settings.name} model of each group.")
        samples = [self._sample(group) for group in self._splits[0]]
        with retraining.retrained(self._text, settings, samples, run) as models:
            first, *others = models
        aligned = [rotated_to(one, first, *shared_rows(one, first), run.threads) for one in others]
        return [first, *aligned]

    def distances(
        self, settings: Settings, independent: bool, run: RunOptions
    ) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of the words tested, and a row of their distances for each split."""
        text, start, groups = self._text, None, len(self.matched)
        if isinstance(settings, Word2Vec) and not independent:
            run.say("Training a model of all groups together, for the rest to go on from.")
            everything = self._sample(self._random.permutation(self._all))
            with retraining.quietly():
                start = retraining.train_on(text, settings, None, everything, run.threads)
            # More epochs at a lower learning rate move as far, and add less noise.
            epochs = math.ceil(len(start.losses) * _WARM_START_SHARE)
            rate = (settings.lr or 0) / min(epochs, _MOST_LR_DIVISOR)
            settings = replace(settings, epochs=epochs, lr=rate)
        samples = [
            self._sample(group, most)
            for split in self._splits
            for group, most in zip(split, self.matched, strict=True)
        ]
        run.say(f"Training each group as it is, and in {len(self._splits) - 1:,} shuffles.")
        words = [text.words[i] for i in self._tested]
        with retraining.retrained(text, settings, samples, run, start) as models:
            found = np.array([_distances([*islice(models, groups)], words) for _ in self._splits])
        kept = np.isfinite(found).all(axis=0)
        self._check(int(kept.sum()))
        return self._tested[kept], found[:, kept]

    def _sample(self, documents: np.ndarray, most: np.ndarray | None = None) -> Sample:
        return Sample(documents, self._least, most, retraining.next_seed(self._random))

    def _check(self, words: int) -> None:
        if words < _FEWEST_WORDS:
            raise InputError(
                f"Only {counted(words, 'word')} can be compared, occurring "
                f"{counted(self._least, 'time')} in every group and shuffle; give more text, "
                "or lower --min-count."
            )


def _distances(models: list[Vectors], words: list[Key]) -> np.ndarray:
    """Each word's mean cosine distance over the pairs of models; NaN if one of them lacks it."""
    rows = np.array([rows_of(words, model) for model in models])
    present, result = rows.min(axis=0) >= 0, np.full(len(words), np.nan)
    units = [unit(model.matrix[mine[present]]) for model, mine in zip(models, rows, strict=True)]
    with one_blas_thread:
        cosines = [((a @ rotation(a.T @ b)) * b).sum(axis=1) for a, b in combinations(units, 2)]
    result[present] = np.maximum(1 - np.mean(cosines, axis=0), 0)
    return result
