"""What the general schedule asks of a loss."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from wordvane.engine.simd import Pointer


class Turn(NamedTuple):
    """One task of a round."""

    task: int  # the chunk or the block
    chunks: int  # in this round
    rate: float
    key: int
    unmeasured: int
    tally: Pointer


class Maker(Protocol):
    """Holds a loss's tables, and builds the named tuple that kernels get.

    That tuple has the methods `score(layer, begin, end, turn, scratch)`, for a chunk, and
    `learn(layer, ledger, turn, scratch)`, for a block. Between them they fill `layer.error`.
    """

    outputs: np.ndarray
    row_of: np.ndarray
    extras: dict[str, np.ndarray]  # what it learns besides the outputs
    blocks: int
    bytes_for_a_position: float
    errors_in_place: bool  # of the hidden vectors

    def make(self, chunks: int, room: int) -> Any:
        """For rounds of at most `chunks` chunks, each with at most `room` positions."""

    def scratch(self) -> Any:
        """One thread's working memory."""
