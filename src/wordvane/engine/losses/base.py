"""What the general schedule asks of a loss."""

from enum import Enum, auto
from typing import Any, NamedTuple, Protocol

import numpy as np

from wordvane.engine.runtime.simd import Pointer

# A frozen output row's steps in a round count in full until their sizes sum to this.
OUTPUT_STEP = 0.5


class Errors(Enum):
    """Where a loss leaves the errors of the hidden vectors."""

    IN_PLACE = auto()
    APART = auto()
    BY_CONTEXT = auto()  # one for each context word of each target


class Turn(NamedTuple):
    """One task of a round."""

    task: int  # the chunk or the block
    tasks: int  # in this phase
    chunks: int  # in this round
    rate: float
    key: int
    unmeasured: int
    tally: Pointer


class Maker(Protocol):
    """Holds a loss's tables, and builds the named tuple that kernels get.

    That tuple has the methods `score(layer, begin, end, turn, scratch)`, for a chunk, and
    `learn(layer, ledger, turn, scratch)`, for a block. Between them they fill `layer.error`.
    Later in the round, `close(layer, turn)` runs in each task of the last phase.
    """

    outputs: np.ndarray
    row_of: np.ndarray
    extras: dict[str, np.ndarray]  # what it learns besides the outputs
    blocks: int
    most_positions: int  # in a round; rows that stay frozen for it learn better from fewer
    bytes_for_a_position: float
    errors: Errors
    numbers: Any  # in the layer's buffers: float32, or SHORT to halve what crosses between cores

    def make(self, chunks: int, room: int) -> Any:
        """For rounds of at most `chunks` chunks, each with at most `room` positions."""

    def scratch(self) -> Any:
        """One thread's working memory."""
