"""`recommend`, for every model that can score all items against a basket."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from wordvane.common.arguments import whole_number
from wordvane.common.messages import counted, shown
from wordvane.errors import SettingError, WordvaneWarning
from wordvane.models.model import Model
from wordvane.system.parallel import one_blas_thread, parallel_map, spans
from wordvane.vectors.keys import Key, is_key

Recommendations = list[tuple[Key, float]]
Scorer = Callable[[Sequence[np.ndarray]], np.ndarray]  # as `Recommending.item_scores`

_SCORES_AT_ONCE = 2**24


class Recommending(Model):
    def item_scores(self, baskets: Sequence[np.ndarray]) -> np.ndarray:
        """A row for each basket and a column for each item. A basket is one or more row numbers."""
        raise NotImplementedError

    def recommend(
        self, items: Key | Iterable[Key], topn: int = 10, exclude: Key | Iterable[Key] = ()
    ) -> Recommendations:
        """The items that the model predicts for a basket or session, with their scores, best first.

        Neither `items` (oldest first) nor `exclude` is ever among them. Unknown items are skipped;
        if none is known, it warns and returns the bestsellers with their shares of all events.

        >>> from wordvane import CBOW, train
        >>> model = train([["tea", "cup"], ["ink", "pen"]] * 200, CBOW(window="all"))
        >>> model.recommend(["tea"], topn=1)[0][0]
        'cup'
        """
        return self.recommend_many([items], topn, exclude)[0]

    def recommend_many(
        self, baskets: Iterable[Any], topn: int = 10, exclude: Key | Iterable[Key] = ()
    ) -> list[Recommendations]:
        """As `recommend` for each basket, but faster."""
        topn, excluded = whole_number("topn", topn), self._rows(exclude)
        known = [self._rows(basket) for basket in baskets]
        words, counts = self.vectors.words, self.vectors.counts
        filled = [rows for rows in known if len(rows)]
        found = iter(top_items(self.item_scores, filled, len(words), topn, excluded))
        if unknown := len(known) - len(filled):
            warnings.warn(
                f"The model knows no item of {counted(unknown, 'basket')}, "
                "so it recommends the bestsellers.",
                WordvaneWarning,
                stacklevel=3,
            )
            counts = np.ones(len(words)) if counts is None else counts
            bestsellers = _best(counts / counts.sum(), topn, excluded)
        answers = (next(found) if len(rows) else bestsellers for rows in known)
        return [
            [(words[row], score) for row, score in zip(rows, scores.tolist(), strict=True)]
            for rows, scores in answers
        ]

    def _rows(self, items: Any) -> np.ndarray:
        """The row numbers of those that are known."""
        keys = list(items) if isinstance(items, Iterable) and not is_key(items) else [items]
        for key in keys:
            if not is_key(key):
                raise SettingError(f"An item is a string or a whole number, not {shown(key)}.")
        rows = np.array([self.vectors.get_index(key, -1) for key in keys], np.int64)
        return rows[rows >= 0]


def top_items(
    scorer: Scorer,
    baskets: Sequence[np.ndarray],
    items: int,
    topn: int,
    excluded: np.ndarray | None = None,
    threads: int | None = None,
) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each basket, the rows and scores of the best items that it does not hold."""

    def rank(span: slice) -> list[tuple[np.ndarray, np.ndarray]]:
        some = baskets[span]
        banned = some if excluded is None else [np.append(rows, excluded) for rows in some]
        return [
            _best(scores, topn, rows) for scores, rows in zip(scorer(some), banned, strict=True)
        ]

    batches = spans(len(baskets), min(256, _SCORES_AT_ONCE // items))
    with one_blas_thread:
        return [best for batch in parallel_map(rank, batches, threads) for best in batch]


def _best(scores: np.ndarray, topn: int, banned: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Uses up `scores`. A tie goes to the earlier row, which is the commoner item."""
    scores[banned] = -np.inf
    least = np.partition(scores, at := -min(topn, len(scores)))[at]
    rows = np.flatnonzero((scores >= least) & (scores > -np.inf))
    rows = rows[np.argsort(-scores[rows], kind="stable")[:topn]]
    return rows, scores[rows]
