"""The one type that holds word vectors, whether trained here or loaded."""

import warnings
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.errors import InputError, SettingError, WordvaneWarning
from wordvane.files import PathLike
from wordvane.vectors import search
from wordvane.vectors.arguments import finite, listed, multiplies, weighted, whole
from wordvane.vectors.gensim_names import GensimHints
from wordvane.vectors.keys import Key, Keys, is_key, shown, some
from wordvane.vectors.search import Space, unit
from wordvane.vectors.subwords import Subwords

if TYPE_CHECKING:
    from wordvane.text import Tokenizer
    from wordvane.vectors.approximate import ApproximateIndex
    from wordvane.vectors.formats.wv import Origin

Neighbors = list[tuple[Key, float]]
Term = Key | np.ndarray | tuple[Key | np.ndarray, float]
Terms = Term | Iterable[Term] | None


class Vectors(GensimHints):
    """Keys (strings or whole numbers) and a float32 matrix with one row for each.

    A C-contiguous float32 matrix is shared, not copied, and must not be changed afterwards.

    >>> vectors = Vectors(["cat", "dog", "car"], [[1, 0], [4, 3], [0, 1]])
    >>> vectors.most_similar("cat")
    [('dog', 0.8), ('car', 0.0)]
    >>> vectors["dog"], "cow" in vectors
    (array([4., 3.], dtype=float32), False)
    """

    def __init__(
        self,
        words: Iterable[Key],
        matrix: Any,
        *,
        counts: Any = None,
        tokenizer: "Tokenizer | None" = None,
        subwords: Subwords | None = None,
    ) -> None:
        try:
            with np.errstate(over="ignore"):
                matrix = np.require(matrix, np.float32, ["C", "A"])
        except (TypeError, ValueError) as error:
            raise SettingError("matrix must hold rows of numbers, all of one length.") from error
        self._adopt(Keys(words, tokenizer), matrix, counts, subwords)
        self.check_numbers()

    @classmethod
    def _unread(
        cls, keys: Keys, matrix: np.ndarray, counts: Any = None, subwords: Subwords | None = None
    ) -> "Vectors":
        """For readers of files, which check the numbers themselves and can name the place."""
        vectors = cls.__new__(cls)
        vectors._adopt(keys, matrix, counts, subwords)
        return vectors

    def _adopt(
        self, keys: Keys, matrix: np.ndarray, counts: Any, subwords: Subwords | None
    ) -> None:
        size = len(keys.words)
        if matrix.ndim != 2 or len(matrix) != size or not matrix.size:
            raise SettingError(
                f"matrix needs one row of numbers for each key, and one key at least, "
                f"but there are {size:,} keys and its shape is {matrix.shape}."
            )
        if repeated := keys.repeated():
            raise SettingError(f"Each key may stand only once; repeated: {some(repeated)}.")
        if counts is not None:
            counts = np.asarray(counts)
            if counts.shape != (size,) or counts.dtype.kind not in "iu":
                raise SettingError(f"counts needs one whole number for each of the {size:,} keys.")
            counts = counts.astype(np.int64, copy=False)
        if subwords and subwords.table.shape[1] != matrix.shape[1]:
            raise SettingError("The n-gram table's rows must be as long as the matrix's.")
        self.lookup, self._matrix = keys, matrix.view()
        self._matrix.flags.writeable = False  # the norms are computed only once
        self.counts: np.ndarray | None = counts
        self.subwords = subwords
        self.origin: Origin | None = None  # the .wv file that the arrays are mapped from

    @property
    def words(self) -> list[Key]:
        """The keys in row order: commonest first, in a trained model."""
        return self.lookup.words

    @property
    def matrix(self) -> np.ndarray:
        """One read-only row for each key."""
        return self._matrix

    @property
    def tokenizer(self) -> "Tokenizer | None":
        """What turned the corpus into keys, and turns queries into keys in the same way."""
        return self.lookup.tokenizer

    @property
    def dim(self) -> int:
        """Numbers in each vector."""
        return self._matrix.shape[1]

    @cached_property
    def norms(self) -> np.ndarray:
        """The length of each row."""
        if self.origin:
            self.origin.verify("vectors")
        norms = search.row_norms(np.asarray(self._matrix))
        if len(bad := np.flatnonzero(~np.isfinite(norms))):
            raise InputError(f"The vector of {shown(self.words[bad[0]])} holds NaN or infinity.")
        norms.flags.writeable = False
        return norms

    @cached_property
    def _everything(self) -> Space:
        return Space.of(self._matrix, self.norms)

    def check_numbers(self) -> None:
        """Raise if a row holds NaN or is damaged. Opening a large .wv file does not read it all."""
        self.norms  # noqa: B018 - measuring the rows is what checks them

    def __len__(self) -> int:
        return len(self._matrix)

    def __iter__(self) -> Iterator[Key]:
        return iter(self.words)

    def __contains__(self, key: Any) -> bool:
        """Whether the key has a row; a word that only n-grams can build has none."""
        return is_key(key) and self.lookup.find(key) is not None

    def __getitem__(self, key: Key | Iterable[Key]) -> np.ndarray:
        """The vector of a key, or a matrix for a list of keys. A number is never a row number."""
        if isinstance(key, str | bytes) or not isinstance(key, Iterable):
            return self._look_up(key)[1]
        return np.array([self._look_up(one)[1] for one in key], np.float32).reshape(-1, self.dim)

    def __repr__(self) -> str:
        return f"<Vectors: {len(self):,} keys, {self.dim} dimensions>"

    def get_index(self, key: Key, default: int | None = None) -> int:
        """The row of the key or of what the tokenizer makes of it; else `default`, or an error."""
        if (row := self.lookup.find(key)) is not None:
            return row
        if default is None:
            raise self.lookup.unknown(key)
        return default

    def _look_up(self, key: Any) -> tuple[int | None, np.ndarray]:
        if (row := self.lookup.find(key)) is not None:
            return row, np.asarray(self._matrix)[row].copy()
        token = self.lookup.token(key) if self.subwords and isinstance(key, str) else None
        if self.subwords and token and self.subwords.covers(token):
            if self.origin:
                self.origin.verify("subwords")
            return None, finite(self.subwords.compose([token])[0], self.dim)
        raise self.lookup.unknown(key)

    def _term(self, term: Any) -> tuple[int | None, np.ndarray]:
        return (
            (None, finite(term, self.dim)) if isinstance(term, np.ndarray) else self._look_up(term)
        )

    def _terms(self, positive: Terms, negative: Terms) -> tuple[np.ndarray, np.ndarray, set[int]]:
        """The vectors of a query's terms, their weights, and the rows that no answer may be."""
        terms = [*weighted(positive, 1.0), *weighted(negative, -1.0)]
        if not terms:
            raise SettingError("Give at least one key or vector.")
        rows, vectors = zip(*(self._term(term) for term, _ in terms), strict=True)
        weights = np.array([weight for _, weight in terms])
        return np.array(vectors), weights, {row for row in rows if row is not None}

    def _space(self, restrict_vocab: int | None, among: Iterable[Key] | None) -> Space:
        size = None if restrict_vocab is None else whole("restrict_vocab", restrict_vocab)
        space = self._everything.first(size)
        if among is None:
            return space
        found = {key: self.lookup.find(key) for key in listed(among)}
        rows = {row for row in found.values() if row is not None and row < space.size}
        if not rows:
            raise SettingError(f"None of the keys to search among has a row: {some([*found])}.")
        if missing := [key for key, row in found.items() if row is None]:
            message = f"Left out of the search, having no row: {some(missing)}."
            warnings.warn(message, WordvaneWarning, stacklevel=4)
        return space._replace(rows=np.array(sorted(rows)))

    def _answers(
        self,
        space: Space,
        queries: np.ndarray,
        excluded: np.ndarray,
        topn: int,
        indexer: "ApproximateIndex | None",
    ) -> Iterator[Neighbors]:
        """Each query's neighbours other than its row of `excluded`, in which -1 is no row."""
        topn, done = whole("topn", topn), 0
        nearest = search.nearest if indexer is None else indexer.nearest
        for rows, scores in nearest(space, queries, topn + excluded.shape[1]):
            wanted = np.ones(rows.shape, bool)
            for own in excluded[done : done + len(rows)].T:
                wanted &= rows != own[:, None]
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
        """The keys nearest to the sum of the `positive` unit vectors less the `negative` ones.

        Each is a key, an array, a (key, weight) pair or a list of those; the keys named are never
        among the answers. `restrict_vocab` searches only that many first rows, and `among` only
        the keys given.
        """
        vectors, weights, rows = self._terms(positive, negative)
        if len(vectors) == 1:  # left as it is, so that the bits are those of most_similar_many
            query = vectors * np.sign(weights)
        else:
            query = (unit(vectors) * weights[:, None]).sum(axis=0, keepdims=True)
        space, excluded = self._space(restrict_vocab, among), np.array([list(rows)], np.intp)
        (answer,) = self._answers(space, query, excluded, topn, indexer)
        return answer

    def most_similar_many(
        self,
        queries: Iterable[Key | np.ndarray],
        topn: int = 10,
        restrict_vocab: int | None = None,
        *,
        among: Iterable[Key] | None = None,
        indexer: "ApproximateIndex | None" = None,
    ) -> list[Neighbors]:
        """`most_similar` for each of many keys or vectors, far sooner than one at a time.

        >>> Vectors([7, 8, 9], [[1, 0], [4, 3], [0, 1]]).most_similar_many([7, 9], topn=1)
        [[(8, 0.8)], [(8, 0.6)]]
        """
        queries = listed(queries)
        found = [None if isinstance(q, np.ndarray) else self.lookup.find(q) for q in queries]
        excluded = np.array([-1 if row is None else row for row in found], np.intp)[:, None]
        matrix = np.asarray(self._matrix)[excluded[:, 0]]
        if others := np.flatnonzero(excluded < 0).tolist():
            given = np.array([self._term(queries[i])[1] for i in others])
            matrix = matrix.astype(np.result_type(matrix, given), copy=False)
            matrix[others] = given
        space = self._space(restrict_vocab, among)
        return list(self._answers(space, matrix, excluded, topn, indexer))

    def all_neighbors(
        self,
        topn: int = 10,
        restrict_vocab: int | None = None,
        *,
        among: Iterable[Key] | None = None,
        indexer: "ApproximateIndex | None" = None,
    ) -> Iterator[tuple[Key, Neighbors]]:
        """Each key with its neighbours, made as they are asked for."""
        space, own = self._space(restrict_vocab, among), np.arange(len(self))[:, None]
        answers = self._answers(space, np.asarray(self._matrix), own, topn, indexer)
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
        space, units = self._space(restrict_vocab, among), unit(vectors)
        if (abs(weights) != 1).any():
            raise SettingError("3CosMul takes no weights; use most_similar.")
        topn = whole("topn", topn)
        rows, scores = search.nearest_by_cosmul(space, units, weights, topn + len(banned))
        pairs = zip(rows.tolist(), scores.tolist(), strict=True)
        return [(self.words[row], score) for row, score in pairs if row not in banned][:topn]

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

        >>> words = ["man", "king", "woman", "queen", "cat"]
        >>> vectors = Vectors(words, [[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 1, 1], [1, 1, 0]])
        >>> vectors.analogy("man", "king", "woman")[0][0]
        'queen'
        """
        solve = self.most_similar_cosmul if multiplies(method) else self.most_similar
        return solve([b, c], [a], topn, restrict_vocab, among=among)

    def similarity(self, w1: Key, w2: Key) -> float:
        """The cosine of two keys; 0 if either vector is zero."""
        return self.n_similarity([w1], [w2])

    def n_similarity(self, ws1: Iterable[Key], ws2: Iterable[Key]) -> float:
        """The cosine of the mean vectors of two lists of keys."""
        one, other = (unit(self._several(keys, 1).mean(0, np.float64)) for keys in (ws1, ws2))
        return float(np.clip((one * other).sum(), -1, 1))

    def doesnt_match(self, words: Iterable[Key]) -> Key:
        """The key that is least like the mean of them all."""
        words = listed(words)
        units = unit(self._several(words, 2))
        return words[int((units * units.mean(axis=0)).sum(axis=1).argmin())]

    def _several(self, keys: Iterable[Key], least: int) -> np.ndarray:
        if len(keys := listed(keys)) < least:
            raise SettingError(f"This needs a list of {least} or more keys, not {shown(keys)}.")
        return self[keys]

    def approximate_index(self, recall: float = 0.95, *, threads: int = 1) -> "ApproximateIndex":
        """Build an index to pass as `indexer=`; needs the `ann` extra. See `ApproximateIndex`."""
        from wordvane.vectors.approximate import ApproximateIndex

        return ApproximateIndex(self._everything, recall, threads)

    def save(self, path: PathLike, format: str | None = None) -> None:
        """Write a file, whole or not at all, in `format` or else the one its extension names."""
        from wordvane.vectors import formats

        formats.save(path, self, format)

    def to_gensim(self) -> Any:
        """A copy as gensim's `KeyedVectors`, with whole-number keys written as strings."""
        from wordvane.vectors import interop

        return interop.to_gensim(self)

    @staticmethod
    def from_gensim(keyed_vectors: Any) -> "Vectors":
        """A copy of gensim's `KeyedVectors`, or of a gensim model's."""
        from wordvane.vectors import interop

        return interop.from_gensim(keyed_vectors)

    def to_pandas(self) -> Any:
        """A copy as a data frame, with the keys as its index."""
        from wordvane.vectors import interop

        return interop.to_pandas(self)

    @staticmethod
    def from_pandas(frame: Any) -> "Vectors":
        """A copy of a data frame that has the keys as its index."""
        from wordvane.vectors import interop

        return interop.from_pandas(frame)
