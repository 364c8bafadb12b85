"""A worker: it holds some rows of each table, and runs the engine's kernels on them."""

import pickle
from typing import Any, NamedTuple, Protocol

import numpy as np
import ray
from numpy.lib.stride_tricks import as_strided

from wordvane.engine.runtime.simd import aligned_zeros
from wordvane.system.mapped import Spilling


class Rows(NamedTuple):
    """Part of a table, from its row `first` on."""

    first: int
    values: np.ndarray

    def in_place(self) -> np.ndarray:
        """For kernels: a view in which the rows have their numbers in the whole table.

        The rows before them are not there, and must never be read.
        """
        first, values = self
        step = values.itemsize * int(np.prod(values.shape[1:]))
        shape = 2, first + len(values), *values.shape[1:]
        return as_strided(values, shape, (-first * step, step, *values.strides[1:]))[1]


class Share(Protocol):
    """One worker's share of a model's training."""

    def open(self, examples: dict[str, np.ndarray], cores: int) -> None:
        """Get ready, once on the worker."""

    def train(self, order: Any, tables: dict[str, Rows], group: int) -> None:
        """Train on one's own group of blocks and the visiting `group`."""


@ray.remote
class Worker:
    def __init__(self) -> None:
        self._examples: dict[str, Spilling] = {}
        self._room: dict[str, np.ndarray] = {}
        self._tables: dict[str, Rows] = {}

    def append(self, name: str, piece: np.ndarray) -> None:
        """Take the next piece of a flat array of examples."""
        self._examples.setdefault(name, Spilling(piece.dtype, tokens=True)).extend(piece)

    def open(self, share: bytes, cores: int) -> None:
        self._share: Share = pickle.loads(share)  # Ray's own arrays would be read-only
        self._share.open({name: array.view() for name, array in self._examples.items()}, cores)

    def take(self, tables: dict[str, Rows]) -> None:
        """Hold these rows in place of any others of their tables."""
        for name, (first, values) in tables.items():
            if len(values) > len(self._room.get(name, ())):
                self._room[name] = aligned_zeros(*values.shape, dtype=values.dtype)
            self._tables[name] = Rows(first, self._room[name][: len(values)])
            self._tables[name].values[...] = values

    def give(self, names: list[str]) -> dict[str, Rows]:
        return {name: self._tables[name] for name in names}

    @ray.method(num_returns=2)
    def train(
        self, order: Any, group: int, arriving: dict[str, Rows], leaving: list[str]
    ) -> tuple[dict[str, Rows], None]:
        """The second result tells that the stage is done, without the rows being fetched."""
        self.take(arriving)
        self._share.train(order, self._tables, group)
        return self.give(leaving), None
