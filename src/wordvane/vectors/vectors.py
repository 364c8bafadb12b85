"""The one type that holds word vectors, whether trained here or loaded."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.errors import SettingError
from wordvane.system.files import PathLike
from wordvane.vectors import formats
from wordvane.vectors.formats import interop, wv
from wordvane.vectors.gensim_names import GensimHints
from wordvane.vectors.keyed import KeyedMatrix
from wordvane.vectors.keys import Key, Keys
from wordvane.vectors.queries import Neighbors as Neighbors
from wordvane.vectors.queries import Queries
from wordvane.vectors.subwords import Subwords

if TYPE_CHECKING:
    from wordvane.text import Tokenizer


class Vectors(Queries, GensimHints):
    """Keys (strings or whole numbers) and a float32 matrix with one row for each.

    A C-contiguous float32 matrix is shared, not copied, and must not be changed afterwards.
    A row of zeros means that its key has no vector.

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
        super().__init__(Keys(words, tokenizer), matrix, counts, subwords)
        self.check_numbers()

    def __repr__(self) -> str:
        return f"<Vectors: {len(self):,} keys, {self.dim} dimensions>"

    def save(
        self,
        path: PathLike,
        format: str | None = None,
        *,
        precision: str | None = None,
        vectors_only: bool = False,
    ) -> None:
        """Write a file, whole or not at all, in `format` or else the one its extension names.

        A `precision` of "float16", "int8" or "pq" makes a .wv file smaller, and "float32" undoes
        the packing; by default it stays as it is. Vectors loaded from a model's file take that
        model along, unless they are narrowed or `vectors_only` is set.
        """
        formats.save(path, self, format, precision=precision, vectors_only=vectors_only)

    def to_gensim(self) -> Any:
        """A copy as gensim's `KeyedVectors`, with whole-number keys written as strings."""
        return interop.to_gensim(self)

    @staticmethod
    def from_gensim(keyed_vectors: Any) -> "Vectors":
        """A copy of gensim's `KeyedVectors`, or of a gensim model's."""
        return Vectors(**interop.from_gensim(keyed_vectors))

    def to_pandas(self) -> Any:
        """A copy as a data frame, with the keys as its index."""
        return interop.to_pandas(self)

    @staticmethod
    def from_pandas(frame: Any) -> "Vectors":
        """A copy of a data frame that has the keys as its index."""
        return Vectors(**interop.from_pandas(frame))


def load(path: PathLike, limit: int | None = None) -> Vectors:
    """Open any vector file, plain or compressed; with `limit`, only that many first keys.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     Vectors(["cat", "dog"], [[1, 0], [4, 3]]).save(f"{folder}/pets.txt.gz")
    ...     load(f"{folder}/pets.txt.gz", limit=1).words
    ['cat']
    """
    return _with_queries(formats.read(path, limit))


def load_whole(path: PathLike) -> tuple[Vectors, dict[str, Any] | None, dict[str, Any]]:
    """A .wv file's vectors, its model's description and its model's arrays, all checked."""
    keyed, model, arrays = wv.read(path)
    return _with_queries(keyed), model, arrays


def _with_queries(keyed: KeyedMatrix) -> Vectors:
    """Skips the constructor, whose check of the numbers would read all of a mapped file."""
    vectors = Vectors.__new__(Vectors)
    vars(vectors).update(vars(keyed))
    return vectors
