"""A vector for each occurrence, from its context in one shared model (Khodak et al. 2018).

The model knows nothing of the groups, so no permutation or interval needs another training.
"""

import math
import warnings
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

import numpy as np
from numba import uint64

from wordvane.analysis.research import retraining
from wordvane.analysis.research.occurrences import Occurrences, windows
from wordvane.analysis.research.retraining import RunOptions, Sample
from wordvane.corpus.selection import Selection
from wordvane.errors import InputError, WordvaneWarning
from wordvane.models import CBOW, Settings
from wordvane.models.naming import spec_of
from wordvane.models.word2vec.settings import Unordered, Word2Vec
from wordvane.system.jit import kernel
from wordvane.system.parallel import spans
from wordvane.vectors import Vectors
from wordvane.vectors.keys import Key
from wordvane.vectors.search import unit

WIDTH = 5
_SIF = 1e-3  # a word with this share of the tokens has half the weight (Arora et al. 2017)
_TOKENS_IN_ALL_EPOCHS, _FEWEST_EPOCHS, _MOST_EPOCHS = 40_000_000, 3, 15
_TRAINING_WINDOW = 10
_SMALL_CORPUS = 1_000_000  # tokens
_COMMON = 10  # occurrences, for a word to fit the transform or to be named as a neighbour
_PLACES_AT_ONCE, _MOST_PLACES_FOR_TRANSFORM = 1 << 20, 1 << 22


def with_defaults(settings: Settings, counts: np.ndarray) -> Settings:
    """One choice of the open values for all models of a text that has these word counts."""
    if not isinstance(settings, Word2Vec):
        return settings
    sizes = int(counts.sum()), max(1, int(np.sum(counts >= training_min_count(counts))))
    given = spec_of(settings).given
    if isinstance(settings, Unordered):
        if "window" not in given:
            settings = replace(settings, window=_TRAINING_WINDOW)
        if not given.keys() & {"add_output", "subwords", "loss"}:  # the sum varies less by seed
            settings = replace(settings, add_output=True)
    if settings.sample is None and sizes[0] >= _SMALL_CORPUS:
        # CBOW's is the stronger subsampling, which saves time.
        settings = replace(settings, sample=CBOW().for_corpus(*sizes).sample)
    epochs = min(max(math.ceil(_TOKENS_IN_ALL_EPOCHS / sizes[0]), _FEWEST_EPOCHS), _MOST_EPOCHS)
    return replace(settings, epochs=settings.epochs or epochs).for_corpus(*sizes)


def training_min_count(counts: np.ndarray) -> int:
    return 2 if counts.sum() < _SMALL_CORPUS else 5


def shared_model(
    text: Selection, settings: Settings | None, seed: int, run: RunOptions
) -> tuple[Vectors, Settings]:
    """Of all the text, with the settings that were used."""
    settings = with_defaults(retraining.checked_settings(settings), text.counts)
    run.say(f"Training a {settings.name} model of all the text.")
    random = retraining.generator(seed)
    documents = random.permutation(text.filled())  # or the model would lean to the last period
    sample = Sample(documents, training_min_count(text.counts), retraining.next_seed(random))
    with retraining.retrained(text, settings, [sample], run) as models:
        return next(models), settings


class ContextVectors:
    """The contexts of a text's words, as weighted sums of centred unit vectors."""

    def __init__(self, text: Selection, vectors: Vectors, width: int) -> None:
        self.text, self.vectors, self.width = text, vectors, width
        rows = [vectors.lookup.find(word) for word in text.words]
        self._known = np.flatnonzero([row is not None for row in rows])
        shares = text.counts[self._known] / text.counts.sum()
        _check_coverage(len(self._known), shares.sum())
        matrix = np.asarray(vectors.matrix)[[row for row in rows if row is not None]]
        self._centre = matrix.mean(axis=0)
        self._units = unit(matrix - self._centre).astype(np.float32)
        weighted = self._units * (_SIF / (_SIF + shares))[:, None]
        self._table = (weighted - np.average(weighted, 0, shares)).astype(np.float32)
        self._row_of = np.full(len(text.words), -1, np.int32)
        self._row_of[self._known] = np.arange(len(self._known))

    def sums(self, places: np.ndarray, rows: np.ndarray, count: int, length: int = 1) -> np.ndarray:
        """`count` rows, each the sum of the contexts of the places that `rows` sends there."""
        out = np.zeros((count, self.vectors.dim), np.float32)
        for part in spans(len(places), _PLACES_AT_ONCE):
            here = places[part]
            spots = (here, *windows(self.text, here, self.width, length))
            table = (self._row_of, self._table)
            _add_contexts(self.text.ids, spots, length, table, rows[part].astype(np.int64), out)
        return out

    def word_sums(self, places: np.ndarray, words: np.ndarray) -> np.ndarray:
        """For each of the ids `words`, the sum of its contexts at these places."""
        row_of = np.full(len(self.text.words), len(words), np.int32)  # the rest share a spare row
        row_of[words] = np.arange(len(words))
        return self.sums(places, row_of[self.text.ids[places]], len(words) + 1)[:-1]

    def embed(self, found: Occurrences) -> np.ndarray:
        """A unit vector for each occurrence, in the words' space; zeros if it has no context."""
        count = len(found.places)
        contexts = self.sums(found.places, np.arange(count), count, len(found.forms))
        return unit(contexts @ self._transform)

    def direction(self, word: Key) -> np.ndarray:
        """The word's own unit vector, in the same space."""
        return unit(self.vectors.matrix[self.vectors.get_index(word)] - self._centre)

    def cosines(self, means: np.ndarray, without: Collection[int]) -> tuple[list[Key], np.ndarray]:
        """The text's common words but the ids `without`, and a row of cosines for each mean."""
        rows = self._common[~np.isin(self._known[self._common], list(without))]
        words = [self.text.words[i] for i in self._known[rows].tolist()]
        return words, unit(means) @ self._units[rows].T

    @cached_property
    def _common(self) -> np.ndarray:
        counts = self.text.counts[self._known]
        return np.flatnonzero(counts >= min(_COMMON, np.median(counts) * 2, counts.max()))

    @cached_property
    def _transform(self) -> np.ndarray:
        """The linear map that best takes a word's mean context to its vector.

        Words weigh by their log counts. A ridge pulls the map towards a multiple of the identity,
        the more so the fewer words there are for each dimension.
        """
        ids, words, dim = self.text.ids, self._known[self._common], self.vectors.dim
        places = np.arange(0, len(ids), math.ceil(len(ids) / _MOST_PLACES_FOR_TRANSFORM))
        counts = np.bincount(ids[places], minlength=len(self.text.words))[words]
        means = self.word_sums(places, words) / np.maximum(counts, 1)[:, None]
        weighted = means.T * np.log1p(counts)
        gram, cross = weighted @ means, weighted @ self._units[self._common]
        if not np.trace(gram):
            raise InputError("No word has a context; keep more words in a line, or change --unit.")
        ridge = (0.01 + dim / len(words)) / dim * np.eye(dim)
        return np.linalg.solve(gram + ridge * np.trace(gram), cross + ridge * abs(np.trace(cross)))


def _check_coverage(words: int, share: float) -> None:
    if words < 2:
        raise InputError("The vectors have too few of the corpus's words; use others.")
    if share < 0.5:
        message = f"Only {share:.0%} of the corpus's tokens have a vector, and count as context."
        warnings.warn(message, WordvaneWarning, stacklevel=4)


@kernel
def _add_contexts(
    ids: np.ndarray,
    spots: tuple[np.ndarray, np.ndarray, np.ndarray],
    length: int,
    table: tuple[np.ndarray, np.ndarray],
    rows: np.ndarray,
    out: np.ndarray,
) -> None:
    """`out[rows[i]] += Σ vectors[row_of[ids[j]]]`, for j from `starts[i]` to `ends[i]`.

    It skips the occurrence's own `length` words, repeats of a lone word, and rows of -1.
    """
    places, starts, ends = spots
    row_of, vectors = table
    for i in range(len(places)):
        place, to = places[i], uint64(rows[i])
        for j in range(starts[i], ends[i]):
            own = ids[j] == ids[place] if length == 1 else place <= j < place + length
            row = row_of[ids[j]]
            if row >= 0 and not own:
                for k in range(uint64(out.shape[1])):
                    out[to, k] += vectors[uint64(row), k]
