"""The words that documents share whatever they are about, found without a stop list."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import entr, rel_entr

from wordvane.models.topics.bags import bags
from wordvane.models.training.data import TrainingData
from wordvane.system.mapped import picked

_CANDIDATES = 500  # the commonest words
_PASSAGES, _PASSAGE_TOKENS = 2500, 200
_LEAST_SCORE = 15
_TOPICAL = 0.5  # nats of divergence, from which a word stays however frequent it is
_MOST_TOKENS = 0.6  # a little over the share of function words in running text
_TOP_TEN = 0.05  # the ten commonest words' share of any language, which a shop's items do not reach


def find_common_words(text: TrainingData, how_many: int | None = None) -> np.ndarray:
    """A mask of the words that are frequent, stand beside any word, and say little of a passage.

    The score is count · variety / divergence, with the count relative to the mean word's, and
    the other two to the median candidate's.
    """
    counts, words = text.counts, len(text.counts)
    if how_many == 0 or (how_many is None and counts[:10].sum() < _TOP_TEN * counts.sum()):
        return np.zeros(words, bool)
    candidates = min(words, max(_CANDIDATES, how_many or 0))
    ids, bounds = _passages(text)
    divergence = _divergence(bags(ids, bounds, words)[:, :candidates])
    variety = _variety(ids[1:], ids[:-1], candidates) * _variety(ids[:-1], ids[1:], candidates)
    scores = counts[:candidates] / counts.mean()
    scores *= variety / np.median(variety) * np.median(divergence) / divergence
    chosen = np.argsort(-scores, kind="stable")
    if how_many is None:
        chosen = chosen[(scores[chosen] >= _LEAST_SCORE) & (divergence[chosen] < _TOPICAL)]
        chosen = chosen[counts[chosen].cumsum() <= _MOST_TOKENS * counts.sum()]
    return np.isin(np.arange(words), chosen[:how_many])


def _passages(text: TrainingData) -> tuple[np.ndarray, np.ndarray]:
    """The ids and bounds of evenly spaced runs of tokens, cut where a document ends."""
    tokens = len(text.ids)
    firsts = np.arange(0, tokens, max(_PASSAGE_TOKENS, tokens // _PASSAGES))
    places = (firsts[:, None] + np.arange(_PASSAGE_TOKENS)).ravel()
    places = places[places < tokens]
    bounds = np.union1d(places.searchsorted(firsts), places.searchsorted(text.bounds))
    return picked(text.ids, places), bounds


def _divergence(cells: csr_array) -> np.ndarray:
    """For each column, KL(the other words in its passages ‖ the other words anywhere)."""
    shares = cells.multiply(1 / np.maximum(cells.sum(axis=1), 1)[:, None])
    together = (shares.T @ cells).toarray()
    np.fill_diagonal(together, 0)
    totals = together.sum(axis=1) + 1e-9
    expected = totals / (totals.sum() - totals + 1e-9)[:, None]
    return np.maximum(rel_entr(together / totals[:, None], expected).sum(axis=1), 1e-9)


def _variety(ids: np.ndarray, beside: np.ndarray, candidates: int) -> np.ndarray:
    """For each candidate, the perplexity of the word beside it."""
    mine = ids < candidates
    keys = beside[mine].astype(np.int64) * candidates + ids[mine]
    pairs, counts = np.unique(keys, return_counts=True)
    word = pairs % candidates
    shares = counts / np.bincount(word, counts)[word]
    return np.exp(np.bincount(word, entr(shares), candidates))
