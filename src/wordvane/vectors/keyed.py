"""A matrix whose rows are found by key: what files hold, and what `Vectors` builds on."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.common.messages import shown, some
from wordvane.errors import InputError, SettingError
from wordvane.vectors.arguments import finite
from wordvane.vectors.keys import Key, Keys, is_key
from wordvane.vectors.origin import Origin
from wordvane.vectors.quantized import Matrix, Quantized, indexable, precision_of, row_norms
from wordvane.vectors.subwords import Subwords

if TYPE_CHECKING:
    from wordvane.text import Tokenizer


class KeyedMatrix:
    def __init__(self, keys: Keys, matrix: Matrix, counts: Any, subwords: Subwords | None) -> None:
        if repeated := keys.repeated():
            raise SettingError(f"Each key may stand only once; repeated: {some(repeated)}.")
        size = len(keys.words)
        if matrix.ndim != 2 or len(matrix) != size or not matrix.size:
            raise SettingError(
                f"matrix needs one row of numbers for each key, and one key at least, "
                f"but there are {size:,} keys and its shape is {matrix.shape}."
            )
        if counts is not None:
            counts = np.asarray(counts)
            if counts.shape != (size,) or counts.dtype.kind not in "iu":
                raise SettingError(f"counts needs one whole number for each of the {size:,} keys.")
            counts = counts.astype(np.int64, copy=False)
        if subwords and subwords.table.shape[1] != matrix.shape[1]:
            raise SettingError("The n-gram table's rows must be as long as the matrix's.")
        if isinstance(matrix, Quantized):
            keys.matrix = matrix.scales[:, None]
        else:
            matrix = matrix.view()
            matrix.flags.writeable = False  # the norms are computed only once
            keys.matrix = np.asarray(matrix)
        self.lookup, self._matrix, self._plain = keys, matrix, indexable(matrix)
        self.counts: np.ndarray | None = counts
        self.subwords = subwords
        self.origin: Origin | None = None  # the .wv file that the arrays are mapped from

    @property
    def words(self) -> list[Key]:
        """The keys in row order: commonest first, in a trained model."""
        return self.lookup.words

    @property
    def stored(self) -> Matrix:
        """`matrix` as the file holds it: a quantized one decodes only the rows that are indexed."""
        if self.origin:
            self.origin.verify("vectors")
        return self._matrix

    @property
    def matrix(self) -> np.ndarray:
        """One read-only float32 row for each key. When first asked for, a large .wv file's is
        checked, and a quantized one's decoded.
        """
        return self._decoded if isinstance(stored := self.stored, Quantized) else stored

    @cached_property
    def _decoded(self) -> np.ndarray:
        matrix = np.asarray(self.stored)
        matrix.flags.writeable = False
        return matrix

    @property
    def precision(self) -> str:
        """How the rows are stored: "float32", "float16", "int8" or "pq"."""
        return precision_of(self._matrix)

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
        norms = row_norms(indexable(self.stored))
        if len(bad := np.flatnonzero(~np.isfinite(norms))):
            raise InputError(f"The vector of {shown(self.words[bad[0]])} holds NaN or infinity.")
        norms.flags.writeable = False
        return norms

    def check_numbers(self) -> None:
        """Raise if a row holds NaN or is damaged. Opening a large .wv file does not read it all."""
        self.norms  # noqa: B018 - measuring the rows is what checks them

    def __len__(self) -> int:
        return len(self._matrix)

    def __iter__(self) -> Iterator[Key]:
        return iter(self.words)

    def __contains__(self, key: Any) -> bool:
        """Whether the key has a vector of its own: neither zeros, nor one built from n-grams."""
        return is_key(key) and self.lookup.find(key) is not None

    def __getitem__(self, key: Key | Iterable[Key]) -> np.ndarray:
        """The vector of a key, or a matrix for a list of keys. A number is never a row number.

        A key that has a row of zeros, such as an empty document's, gives that row.
        """
        if isinstance(key, (str, int, bytes)) or not isinstance(key, Iterable):
            return self._look_up(key, zeros=True)[1]
        rows = [self._look_up(one, zeros=True)[1] for one in key]
        return np.array(rows, np.float32).reshape(-1, self.dim)

    def get_index(self, key: Key, default: int | None = None) -> int:
        """The row of the key or of what the tokenizer makes of it; else `default`, or an error."""
        if (row := self.lookup.find_typed(key)) is not None:
            return row
        if default is None:
            raise self.lookup.unknown(key)
        return default

    def _look_up(self, key: Any, zeros: bool = False) -> tuple[int | None, np.ndarray]:
        if (row := self.lookup.find_typed(key)) is not None:
            return row, self._plain[row].copy()
        token = self.lookup.token(key) if self.subwords and isinstance(key, str) else None
        if self.subwords and token and self.subwords.covers(token):
            if self.origin:
                self.origin.verify("subwords")
            self.lookup.announce(key, token)
            return None, finite(self.subwords.compose([token])[0], self.dim)
        if zeros and (row := self.lookup.find(key, zeros=True)) is not None:
            return row, self._plain[row].copy()
        raise self.lookup.unknown(key)
