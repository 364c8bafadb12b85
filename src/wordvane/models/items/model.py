"""A trained recommender: a score is the inner product of a query vector and an item vector."""

from collections.abc import Iterable, Sequence

import numpy as np

from wordvane.errors import InputError
from wordvane.models.items.settings import Recommender
from wordvane.models.recommending import Recommending
from wordvane.vectors import Vectors
from wordvane.vectors.keys import Key

_DECAY = 0.3  # the weight of a session's item, against that of the one after it


class RecommenderModel(Recommending):
    """`vectors` finds similar items by cosine; the other two tables are for inner products."""

    settings: Recommender

    @property
    def item_vectors(self) -> Vectors:
        """What an inner-product index holds. Their lengths matter, so do not normalize them."""
        return Vectors(self.vectors.words, self.arrays["items"])

    @property
    def query_vectors(self) -> Vectors:
        """Each item's `query`, for a server that averages them itself."""
        return Vectors(self.vectors.words, self.arrays["queries"])

    def query(self, items: Key | Iterable[Key]) -> np.ndarray:
        """The vector whose inner products with `item_vectors` are the scores of `recommend`.

        It is the mean of the `query_vectors` of a basket's distinct known items. In a session each
        item weighs 0.3 times as much as the one after it.
        """
        if not len(rows := self._rows(items)):
            raise InputError("The model knows none of these items; recommend the bestsellers.")
        return self._query(rows)

    def item_scores(self, baskets: Sequence[np.ndarray]) -> np.ndarray:
        return np.array([self._query(rows) for rows in baskets]) @ self.arrays["items"].T

    def _query(self, rows: np.ndarray) -> np.ndarray:
        queries = np.asarray(self.arrays["queries"])
        if self.settings.events == "baskets":
            return queries[np.unique(rows)].mean(axis=0)
        weights = _DECAY ** np.arange(len(rows), dtype=np.float32)
        return np.average(queries[rows[::-1]], axis=0, weights=weights)
