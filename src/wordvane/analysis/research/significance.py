"""Every word's test of change: its contexts in the real split, against those in shuffled ones."""

from typing import NamedTuple

import numpy as np

from wordvane.analysis.research.context_vectors import ContextVectors
from wordvane.analysis.research.groups import Groups
from wordvane.analysis.research.occurrences import documents_of
from wordvane.system.parallel import parallel_map, spans
from wordvane.vectors.search import unit

_WORDS_IN_A_BAND = 200
_BLOCKS_AT_ONCE, _WORDS_AT_ONCE = 2048, 64
_PLACES_FOR_STYLE = 1 << 19
_LEAST, _TIE = 1e-6, 1e-4


class Tests(NamedTuple):
    """Of the words that were tested.

    Attributes:
        evidence: How many blocks of equal size a word's occurrences in a group are worth.
        medians: For each split, the median word's cosine distance between its mean contexts.
    """

    p: np.ndarray
    evidence: np.ndarray
    medians: np.ndarray


def permutation_tests(
    space: ContextVectors,
    groups: Groups,
    words: np.ndarray,
    block: np.ndarray,
    labels: np.ndarray,
    threads: int | None,
) -> Tests:
    """Test the ids `words`. `block` and `labels` are from `permutations.shuffled`."""
    ids, splits = space.text.ids, _Splits(space, block, labels, len(groups.names))
    places = groups.places()
    splits.measure_style(places[:: len(places) // _PLACES_FOR_STYLE + 1])
    by_word = ids[places] * np.int64(len(ids)) + places
    by_word.sort()
    starts, ends = (by_word.searchsorted((words + side) * len(ids)) for side in (0, 1))

    def measure(some: slice) -> list[tuple[np.ndarray, float]]:
        bounds = zip(starts[some], ends[some], strict=True)
        return [splits.variation(by_word[start:end] % len(ids)) for start, end in bounds]

    parts = parallel_map(measure, spans(len(words), _WORDS_AT_ONCE), threads)
    variations, evidence = map(np.array, zip(*(row for part in parts for row in part), strict=True))
    between, noise, size, distances = variations.transpose(1, 2, 0)
    # Between real groups nearly every word differs a little, so only more than that is a change.
    usual = trend((between - noise) / np.maximum(size, _LEAST), evidence).clip(0)
    ratios = (between + _LEAST) / (noise + usual * size + _LEAST)
    return Tests(p_values(ratios), evidence, np.median(distances, axis=1))


def mean_distance(units: np.ndarray) -> np.ndarray:
    """One less the cosine, as a mean over all pairs along the first axis of these unit vectors."""
    total = units.sum(axis=0)
    products = np.einsum("...d,...d", total, total) - np.einsum("g...d,g...d->...", units, units)
    return (1 - products / (len(units) * (len(units) - 1))).clip(0)


def trend(values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Along the last axis, for each word, the median value of words of about its size."""
    logs = np.log(sizes)
    bands = np.array_split(np.argsort(logs, kind="stable"), max(1, len(logs) // _WORDS_IN_A_BAND))
    middles = [np.median(logs[band]) for band in bands]
    levels = np.stack([np.median(values[..., band], axis=-1) for band in bands], -1)
    return np.apply_along_axis(lambda row: np.interp(logs, middles, row), -1, levels)


def p_values(ratios: np.ndarray) -> np.ndarray:
    """From a row for the real split, then one for each shuffle, and a column for each word.

    A hundred shuffles give one word only a coarse p-value. So each ratio is divided by the mean of
    the same word's other shuffles, and those of all words form one null. The real split is kept
    out of the means, or true changes would shrink that null.
    """
    count, totals = len(ratios) - 1, ratios[1:].sum(axis=0)
    others = (totals - ratios[1:]).clip(_LEAST) / (count - 1)
    scores = ratios / np.vstack([totals / count, others])
    # Words share their documents, so they rise and fall together from one split to the next.
    scores /= np.median(scores, axis=1, keepdims=True)
    real, null = scores[0] * (1 - _TIE), np.sort(scores[1:], axis=None)
    pooled = (1 + len(null) - np.searchsorted(null, real)) / (1 + len(null))
    # A word that varies more than most is held to its own shuffles.
    return np.maximum(pooled, np.mean(scores[1:] >= real, axis=0))


class _Splits:
    """Sums of contexts by split and group, as arrays of groups × splits × numbers."""

    def __init__(
        self, space: ContextVectors, block: np.ndarray, labels: np.ndarray, groups: int
    ) -> None:
        self._space, self._block, self._labels = space, block, labels
        self._groups = np.arange(groups, dtype=labels.dtype)[:, None, None]

    def measure_style(self, places: np.ndarray) -> None:
        """How each group's mean context, of any word, differs from that of the whole."""
        sums, counts, _ = self._by_group(*self._by_block(places)[1:])
        self._style = sums / np.maximum(counts, 1)[..., None]

    def variation(self, places: np.ndarray) -> tuple[np.ndarray, float]:
        """A word's four rows, with a column for each split, and its evidence.

        The first is the sum of squares between the groups. The second is what independent blocks
        would give for it, so that a word does not stand out by being rare or bunched in a group.
        The third is what it would gain for each unit of true variance between the groups.
        The last is the cosine distance between the groups' mean contexts.
        """
        mean, blocks, sizes, residuals = self._by_block(places)
        sums, counts, squares = self._by_group(blocks, sizes, residuals)
        shares, divisors = counts / counts.sum(axis=0), np.maximum(counts, 1)
        sums -= counts[..., None] * self._style
        distances = mean_distance(unit(sums + counts[..., None] * mean))
        sums -= shares[..., None] * sums.sum(axis=0)
        between = np.einsum("gsd,gsd->gs", sums, sums) / divisors
        rows = np.sum([between, squares / divisors * (1 - shares), counts * (1 - shares)], axis=1)
        # Kish's effective size in each real group, and then their harmonic mean.
        lumps = np.bincount(self._labels[blocks, 0], sizes**2) / counts[:, 0] ** 2
        return np.vstack([rows, distances]), 1 / lumps.mean()

    def _by_block(self, places: np.ndarray) -> tuple[np.ndarray, ...]:
        """The places' mean context; and their blocks, with weights and weighted residuals.

        A block weighs the root of its count, so that one long text on a subject cannot outweigh
        all the others.
        """
        homes = self._block[documents_of(self._space.text, places)]
        blocks, rows, counts = np.unique(homes, return_inverse=True, return_counts=True)
        sizes = np.sqrt(counts, dtype=np.float32)
        sums = self._space.sums(places, rows, len(blocks)) / sizes[:, None]
        mean = sums.sum(axis=0) / sizes.sum()
        return mean, blocks, sizes, sums - sizes[:, None] * mean

    def _by_group(
        self, blocks: np.ndarray, sizes: np.ndarray, residuals: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The sums of the residuals, of the sizes, and of the residuals' squared lengths."""
        columns = np.column_stack([residuals, sizes, np.einsum("bd,bd->b", residuals, residuals)])
        totals = np.zeros((len(self._groups), self._labels.shape[1], columns.shape[1]), np.float32)
        for part in spans(len(blocks), _BLOCKS_AT_ONCE):
            members = self._labels[blocks[part]] == self._groups
            totals += members.astype(np.float32).transpose(0, 2, 1) @ columns[part]
        return totals[..., :-2], totals[..., -2], totals[..., -1]
