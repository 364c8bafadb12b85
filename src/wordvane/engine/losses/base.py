"""What every loss has: an output table, its kernels, and the probabilities that it gives."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, ClassVar

import numpy as np

from wordvane.engine.examples.vocabulary import Vocabulary


@dataclass(frozen=True, kw_only=True)
class OutputLayer:
    """What a loss needs to know of the model before it."""

    vocab: Vocabulary
    width: int  # of a hidden vector, in whole registers
    negative: int  # noise words for each example, or 0
    lr: float
    tables: int = 1  # output row `r * tables + k` is row r of the k-th table
    predicts_context: bool = False  # then each word of a position's window is a target
    mean_contexts: float = 1  # of a position
    most_contexts: int = 1


class Errors(Enum):
    """Where a loss leaves the hidden vectors' errors, which are -lr · ∂loss/∂h."""

    IN_PLACE = auto()  # over the hidden vectors
    APART = auto()
    BY_CONTEXT = auto()  # one for each context word of each target


class Loss(ABC):
    """A class gives the loss's defaults and probabilities, and an instance one run's parameters."""

    default_negative: ClassVar[int] = 0
    max_default_lr: ClassVar[float] = 0.05
    max_words: ClassVar[float] = math.inf
    is_cheap: ClassVar[bool] = False  # so that a plain model can afford more epochs by default
    rows_are_words: ClassVar[bool] = True  # so that they mean the same in a larger vocabulary
    # Skip-gram's pairs go from the window's words to its center, as in word2vec, or the other way.
    targets_center: ClassVar[bool] = True

    outputs: np.ndarray
    row_of: np.ndarray  # a word, or whatever else has a row -> its row in one output table
    blocks: int  # tasks in the LOSS phase
    max_batch_size: int = 8192  # positions; rows that a minibatch holds still learn from fewer
    bytes_for_a_position: float = 0  # of its own buffers
    errors: Errors = Errors.IN_PLACE
    buffer_dtype: Any = np.float32  # of hidden vectors and their errors

    def __init__(self, layer: OutputLayer) -> None:
        self.layer = layer
        self.row_of, self.blocks = layer.vocab.blocks.row_of, len(layer.vocab.blocks.first) - 1

    @abstractmethod
    def kernels(self, chunks: int, room: int) -> Any:
        """The named tuple for `MinibatchSGD`, for up to `chunks` chunks of `room` positions.

        Its methods are `score(layer, begin, end, task, scratch)`, for a chunk; `learn(layer,
        targets, task, scratch)`, for a block; and `close(layer, task)`. The first two must between
        them fill `layer.error`.
        """

    @abstractmethod
    def scratch(self, chunks: int, room: int) -> Any:
        """One thread's working memory."""

    def state(self) -> dict[str, np.ndarray]:
        """The arrays that training changes."""
        return {"outputs": self.outputs}

    def saved_arrays(self) -> dict[str, np.ndarray]:
        """What a model keeps besides the output table, in the order of the words."""
        return {}

    def start_from(self, arrays: Mapping[str, np.ndarray]) -> None:  # noqa: B027
        """Take the `saved_arrays` of an earlier model, whose words come first here."""

    def row_traffic(self) -> np.ndarray:
        """How much each entry of `row_of` adds to the curvature of an epoch's loss."""
        return self.layer.vocab.traffic

    @classmethod
    def codes(cls, vocab: Vocabulary) -> list[str]:
        """Each word's binary code, for a loss that has them."""
        return [""] * len(vocab)

    @classmethod
    def untrained_loss(cls, words: int, negative: int) -> float:
        """At least the loss of a model that knows only the words' counts."""
        return math.log(2 + negative if negative else 2 * words)

    @classmethod
    def logits(cls, scores: np.ndarray, arrays: Mapping[str, np.ndarray], table: int) -> np.ndarray:
        """log(p(word | h) / prior(word)) up to a constant, from h · each row of one output table.

        Both have a row for each h. `arrays` are the saved ones, and `scores` may be used up.
        """
        return scores

    @classmethod
    def prior(cls, counts: np.ndarray, noise_exponent: float) -> np.ndarray | float:
        return 1.0
