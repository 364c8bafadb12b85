"""The simple recommenders that a model must beat. Only EASE holds anything of size items²."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array

from wordvane.models.items.linear import basket_matrix, bigram_counts, ease
from wordvane.models.items.settings import HEAD
from wordvane.models.recommending import Scorer
from wordvane.models.training.data import TrainingData
from wordvane.system.parallel import spans

_NEIGHBORS = 20
_EASE_PENALTY = 200


def baselines(
    text: TrainingData, asked: np.ndarray, next_item: bool
) -> Iterator[tuple[str, Scorer]]:
    """Each one's name and scorer, for baskets made of the items `asked`."""
    size = len(text.words)

    def summing(weights: csr_array | np.ndarray, last: bool = False) -> Scorer:
        def scores(baskets: Sequence[np.ndarray]) -> np.ndarray:
            given = [rows[-1:] if last else np.unique(rows) for rows in baskets]
            bounds = np.cumsum([0, *map(len, given)])
            ones = np.ones(bounds[-1], np.float32)
            sums = csr_array((ones, np.concatenate(given), bounds), (len(given), size)) @ weights
            return sums if isinstance(sums, np.ndarray) else sums.toarray()

        return scores

    matrix = basket_matrix(text)
    yield "item-to-item", summing(_nearest_by_cosine(matrix, asked))
    yield "bigrams", summing(bigram_counts(text), last=next_item)
    if size <= HEAD:
        gram = (matrix.T @ matrix).toarray()
        np.fill_diagonal(gram, gram.diagonal() + _EASE_PENALTY)
        yield "EASE", summing(np.ascontiguousarray(ease(gram)))


def _nearest_by_cosine(baskets: csr_array, asked: np.ndarray) -> csr_array:
    """In the row of each item asked, its highest cosines with other columns of `baskets`."""
    units = (baskets @ diags_array(np.maximum(baskets.sum(axis=0), 1) ** -0.5)).tocsr()
    by_item, size = units.T.tocsr(), baskets.shape[1]
    cells: list[tuple[np.ndarray, ...]] = []
    for span in spans(len(asked), 64):
        cosines = by_item[asked[span]] @ units
        for row, item in enumerate(asked[span]):
            own = slice(*cosines.indptr[row : row + 2])
            others, values = cosines.indices[own], cosines.data[own]
            values[others == item] = 0
            best = np.argsort(-values, kind="stable")[:_NEIGHBORS]
            cells.append((values[best], np.full(len(best), item), others[best]))
    values, rows, columns = map(np.concatenate, zip(*cells, strict=True))
    return csr_array((values, (rows, columns)), (size, size))
