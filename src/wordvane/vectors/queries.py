"""The questions that `Vectors` answer: neighbours, analogies and similarities."""

import warnings
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.common.arguments import whole_number
from wordvane.common.messages import shown, some
from wordvane.errors import InputError, SettingError, WordvaneWarning
from wordvane.system.files import PathLike
from wordvane.vectors import search
from wordvane.vectors.arguments import checked_threads, finite, listed, multiplies, weighted
from wordvane.vectors.keyed import KeyedMatrix
from wordvane.vectors.keys import Key
from wordvane.vectors.quantized import Matrix
from wordvane.vectors.scan import NarrowScan
from wordvane.vectors.search import Space, cosine, unit

if TYPE_CHECKING:
    from wordvane.vectors.approximate import ApproximateIndex

Neighbors = list[tuple[Key, float]]
Term = Key | np.ndarray | tuple[Key | np.ndarray, float]
Terms = Term | Iterable[Term] | None


class Queries(KeyedMatrix):
    @cached_property
    def _everything(self) -> Space:
        space = Space.without_zeros(self._plain, self.norms)
        if space.scales is None:
            return space
        return space._replace(scan=NarrowScan(space.matrix, space.scales))

    def _term(self, term: Any) -> tuple[int | None, np.ndarray]:
        return (
            (None, finite(term, self.dim)) if isinstance(term, np.ndarray) else self._look_up(term)
        )

    def _terms(self, positive: Terms, negative: Terms) -> tuple[np.ndarray, list[float], set[int]]:
        """The vectors of a query's terms, their weights, and the rows that no answer may be.

        As in gensim, a key gives its unit vector, and an array is taken as it is.
        """
        vectors, weights, rows = [], [], set()
        for term, weight in weighted(positive, 1.0) + weighted(negative, -1.0):
            row, vector = self._term(term)
            vectors.append(vector if isinstance(term, np.ndarray) else unit(vector))
            weights.append(weight)
            if row is not None:
                rows.add(row)
        if not vectors:
            raise SettingError("Give at least one key or vector.")
        return np.array(vectors, np.float64), weights, rows

    def _space(self, restrict_vocab: int | None, among: Iterable[Key] | None) -> Space:
        space = self._everything
        if restrict_vocab is not None:
            space = space.first(whole_number("restrict_vocab", restrict_vocab))
        if not space.size:
            raise InputError("There is nothing to search: every row is all zeros.")
        if among is None:
            return space
        found = {key: self.lookup.find_typed(key) for key in listed(among)}
        rows = {row for row in found.values() if row is not None and row < len(space.matrix)}
        if not rows:
            raise SettingError(f"None of the keys to search among has a vector: {some([*found])}.")
        if missing := [key for key, row in found.items() if row is None]:
            message = f"Left out of the search, having no vector: {some(missing)}."
            warnings.warn(message, WordvaneWarning, stacklevel=4)
        return space._replace(rows=np.array(sorted(rows)), scan=None)

    def _named(self, rows: np.ndarray, scores: np.ndarray, banned: set[int]) -> Neighbors:
        words, pairs = self.words, zip(rows.tolist(), scores.tolist(), strict=True)
        return [(words[row], score) for row, score in pairs if row not in banned]

    def _answers(
        self,
        space: Space,
        queries: Matrix,
        own: np.ndarray,
        topn: int,
        indexer: "ApproximateIndex | None",
        threads: int | None,
    ) -> Iterator[Neighbors]:
        """Each query's neighbours other than its `own` row, which is -1 if it has none."""
        nearest, done = search.nearest if indexer is None else indexer.nearest, 0
        for rows, scores in nearest(space, queries, topn + 1, threads):
            batch = slice(done, done + len(rows))
            wanted = (rows != own[batch, None]) & queries[batch].any(axis=1, keepdims=True)
            wanted &= wanted.cumsum(axis=1) <= min(topn, space.size)
            words = map(self.words.__getitem__, rows[wanted].tolist())
            pairs = zip(words, scores[wanted].tolist(), strict=True)
            yield from [list(islice(pairs, size)) for size in wanted.sum(axis=1).tolist()]
            done += len(rows)

    def most_similar(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int = 10,
        restrict_vocab: int | None = None,
        *,
        among: Iterable[Key] | None = None,
        indexer: "ApproximateIndex | None" = None,
    ) -> Neighbors:
        """The keys nearest to the sum of the `positive` terms less the `negative` ones.

        Each is a key, an array, a (key, weight) pair or a list of those. A key counts with length
        one and is never among the answers; an array keeps its length. `restrict_vocab` searches
        only that many first rows, and `among` only the keys given.
        """
        vectors, weights, banned = self._terms(positive, negative)
        if weights == [1] and banned:  # unscaled, a lone key gives the bits of most_similar_many
            query = self._plain[list(banned)]
        else:
            query = (vectors * np.array(weights)[:, None]).sum(axis=0, keepdims=True)
        space, topn = self._space(restrict_vocab, among), whole_number("topn", topn)
        if not query.any():
            return []
        if indexer is None:
            rows, scores = search.nearest_to_one(space, query, topn + len(banned))
        else:
            (((rows,), (scores,)),) = indexer.nearest(space, query, topn + len(banned))
        return self._named(rows, scores, banned)[:topn]

    def most_similar_many(
        self,
        queries: Iterable[Key | np.ndarray],
        topn: int = 10,
        restrict_vocab: int | None = None,
        *,
        among: Iterable[Key] | None = None,
        indexer: "ApproximateIndex | None" = None,
        threads: int | None = None,
    ) -> list[Neighbors]:
        """`most_similar` for each of many keys or vectors, far sooner than one at a time.

        >>> from wordvane import Vectors
        >>> Vectors([7, 8, 9], [[1, 0], [4, 3], [0, 1]]).most_similar_many([7, 9], topn=1)
        [[(8, 0.8)], [(8, 0.6)]]
        """
        queries = listed(queries)
        find = self.lookup.find_typed
        found = [None if isinstance(q, np.ndarray) else find(q) for q in queries]
        own = np.array([-1 if row is None else row for row in found], np.intp)
        matrix = self._plain[own]
        if others := np.flatnonzero(own < 0).tolist():
            given = np.array([self._term(queries[i])[1] for i in others])
            matrix = matrix.astype(np.result_type(matrix, given), copy=False)
            matrix[others] = given
        space, topn = self._space(restrict_vocab, among), whole_number("topn", topn)
        return list(self._answers(space, matrix, own, topn, indexer, checked_threads(threads)))

    def all_neighbors(
        self,
        topn: int = 10,
        restrict_vocab: int | None = None,
        *,
        among: Iterable[Key] | None = None,
        indexer: "ApproximateIndex | None" = None,
        threads: int | None = None,
    ) -> Iterator[tuple[Key, Neighbors]]:
        """Each key with its neighbours, made as they are asked for. A row of zeros has none."""
        space, own = self._space(restrict_vocab, among), np.arange(len(self))
        topn, threads = whole_number("topn", topn), checked_threads(threads)
        answers = self._answers(space, self._plain, own, topn, indexer, threads)
        return zip(self.words, answers, strict=True)

    def similar_by_vector(
        self, vector: Any, topn: int = 10, restrict_vocab: int | None = None, **options: Any
    ) -> Neighbors:
        """The keys nearest to a vector; options are those of `most_similar`."""
        return self.most_similar([finite(vector, self.dim)], None, topn, restrict_vocab, **options)

    def most_similar_cosmul(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int = 10,
        restrict_vocab: int | None = None,
        *,
        among: Iterable[Key] | None = None,
    ) -> Neighbors:
        """Rank by 3CosMul (Levy and Goldberg 2014): similarities are multiplied, not added."""
        vectors, weights, banned = self._terms(positive, negative)
        space = self._space(restrict_vocab, among)
        if not set(weights) <= {1, -1}:
            raise SettingError("3CosMul takes no weights; use most_similar.")
        topn = whole_number("topn", topn)
        found = search.nearest_by_cosmul(space, vectors, weights, topn + len(banned))
        return self._named(*found, banned)[:topn]

    def analogy(
        self,
        a: Key,
        b: Key,
        c: Key,
        topn: int = 10,
        restrict_vocab: int | None = None,
        *,
        method: str = "3cosadd",
        among: Iterable[Key] | None = None,
    ) -> Neighbors:
        """Solve `a` is to `b` as `c` is to what, by "3cosadd" or "3cosmul".

        >>> from wordvane import Vectors
        >>> words = ["man", "king", "woman", "queen", "cat"]
        >>> vectors = Vectors(words, [[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 1, 1], [1, 1, 0]])
        >>> vectors.analogy("man", "king", "woman")[0][0]
        'queen'
        """
        solve = self.most_similar_cosmul if multiplies(method) else self.most_similar
        return solve([b, c], [a], topn, restrict_vocab, among=among)

    def similarity(self, w1: Key, w2: Key) -> float:
        """The cosine of two keys."""
        self.check_numbers()
        return cosine(self._look_up(w1)[1], self._look_up(w2)[1])

    def n_similarity(self, ws1: Iterable[Key], ws2: Iterable[Key]) -> float:
        """The cosine of the mean vectors of two lists of keys."""
        return cosine(*(self._several(keys, 1).mean(0, np.float64) for keys in (ws1, ws2)))

    def doesnt_match(self, words: Iterable[Key]) -> Key:
        """The key that is least like the mean of them all."""
        words = listed(words)
        units = unit(self._several(words, 2))
        return words[int((units * units.mean(axis=0)).sum(axis=1).argmin())]

    def _several(self, keys: Iterable[Key], least: int) -> np.ndarray:
        if len(keys := listed(keys)) < least:
            raise SettingError(f"This needs a list of {least} or more keys, not {shown(keys)}.")
        self.check_numbers()
        return np.array([self._look_up(key)[1] for key in keys])

    def approximate_index(self, recall: float = 0.95, *, threads: int = 1) -> "ApproximateIndex":
        """Build an index to pass as `indexer=`; needs the `ann` extra. See `ApproximateIndex`."""
        from wordvane.vectors.approximate import ApproximateIndex

        return ApproximateIndex(self._space(None, None), recall, threads)

    def load_index(self, path: PathLike) -> "ApproximateIndex":
        """Open what `ApproximateIndex.save` wrote for these vectors; refuses any other's index."""
        from wordvane.vectors.approximate import ApproximateIndex

        return ApproximateIndex.load(path, self._space(None, None))
