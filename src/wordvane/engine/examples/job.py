"""A run of the word2vec family. With the CPU's family, it decides every bit of the result."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from wordvane.engine.examples.vocabulary import Vocabulary
from wordvane.engine.runtime.simd import padded
from wordvane.system.mapped import pieces


class Hidden(IntEnum):
    """What the hidden vector is made of."""

    CENTER = 0  # the word itself, which predicts its context
    MEAN = 1  # the context, which predicts the word
    SUM = 2
    JOINED = 3  # the context's vectors, side by side


@dataclass(frozen=True, eq=False)
class Job:
    ids: np.ndarray
    bounds: np.ndarray  # sentence s is ids[bounds[s]:bounds[s + 1]]
    vocab: Vocabulary
    dim: int
    window: int
    fixed: bool  # every position reaches the whole window
    baskets: bool  # sentences have no order, and are shuffled for each epoch
    hidden: Hidden
    by_position: bool  # one output table for each relative position
    position_weights: bool  # a context word's vector is weighted by its place
    loss: str
    negative: int
    lr: float
    epochs: int
    seed: int

    @property
    def width(self) -> int:
        """Of a row of the input table."""
        return padded(self.dim)

    @property
    def hidden_width(self) -> int:
        """Of a hidden vector, and so of a row of the output table."""
        return self.width * (2 * self.window if self.hidden == Hidden.JOINED else 1)

    @property
    def tables(self) -> int:
        """Output row `r * tables + k` is row r of the k-th table."""
        return 2 * self.window if self.by_position else 1

    @property
    def examples(self) -> float:
        """About how many predictions an epoch has."""
        return self.vocab.traffic.sum() * (
            self.mean_contexts if self.hidden == Hidden.CENTER else 1
        )

    def _lengths(self) -> Iterator[np.ndarray]:
        return map(np.diff, pieces(self.bounds, overlap=1))

    @cached_property
    def most_contexts(self) -> int:
        """The most context words that one position can have."""
        return max(1, min(2 * self.window, max(int(some.max()) for some in self._lengths()) - 1))

    @cached_property
    def mean_contexts(self) -> float:
        """About how many context words a position has."""
        reach = 2 * self.window if self.fixed else self.window + 1
        contexts = sum(int(np.minimum(some - 1, reach) @ some) for some in self._lengths())
        return max(1.0, float(contexts) / len(self.ids))
