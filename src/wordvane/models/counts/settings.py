"""The settings of the models that start from co-occurrence counts."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

from wordvane.models.settings import Settings
from wordvane.models.word2vec.settings import MAX_WINDOW

MAX_SVD_DIM = 2000


@dataclass(frozen=True, kw_only=True)
class Counted(Settings):
    window: int = 10
    """How many words on each side are context."""
    side: Literal["both", "left"] = "both"
    """Count the words on both sides, or only those before."""
    weighting: Literal["harmonic", "flat"] = "harmonic"
    """A word at distance d counts 1/d, or 1."""
    memory: float | None = None
    """Gigabytes for counts; the rest go to temporary files. Default: half of what is free."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._whole("window", 1, MAX_WINDOW)
        self._number("memory", 0, 1e6)


@dataclass(frozen=True, kw_only=True)
class GloVe(Counted):
    """Dot products are fitted to the logarithms of counts (Pennington et al. 2014)."""

    name, takes = "glove", frozenset({"callback", "checkpoint"})

    x_max: float = 10
    """The count from which a cell has its full weight."""
    alpha: float = 0.75
    """A smaller count x has the weight (x / x_max) to this power."""
    epochs: int | None = None
    """Passes over the counts. Default: 15, or up to 100 for a small corpus."""
    lr: float = 0.1
    """The vectors' first learning rate, which AdaGrad lowers."""
    bias_lr: float | None = None
    """The same for the biases. Default: 1, or down to 0.01 for a small corpus."""
    vectors: Literal["sum", "word"] = "sum"
    """Give each word the sum of its word and context vectors, or the first alone."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._number("x_max", 1e-3, 1e6)
        self._number("alpha", 0, 2)
        self._whole("epochs", 1, 1_000_000)
        self._number("lr", 1e-9, 100)
        self._number("bias_lr", 1e-9, 100)

    def for_corpus(self, cells: int) -> Self:
        """These settings, with every open value filled in."""
        epochs = self.epochs or min(max(300_000_000 // cells, 15), 100)
        # Quick biases explain all of a small table, and leave the vectors only its noise.
        bias_lr = self.bias_lr or min(max(round(cells / 1e7, 2), 0.01), 1)
        return replace(self, epochs=epochs, bias_lr=bias_lr)


@dataclass(frozen=True, kw_only=True)
class PPMISVD(Counted):
    """The truncated SVD of positive pointwise mutual information (Levy et al. 2015)."""

    name = "ppmi-svd"
    exact: ClassVar[bool] = False

    window: int = 5
    """How many words on each side are context."""
    weighting: Literal["harmonic", "flat"] = "flat"
    """A word at distance d counts 1/d, or 1."""
    smoothing: float = 0.75
    """Contexts' counts are raised to this power, so that rare ones weigh less."""
    shift: float = 1
    """The logarithm of this is taken off each PMI, as by so many noise words."""
    eigenvalue_weight: float = 0.5
    """The vectors are U times the singular values to this power."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._whole("dim", 1, MAX_SVD_DIM)
        self._number("smoothing", 0, 1)
        self._number("shift", 1e-3, 1e6)
        self._number("eigenvalue_weight", 0, 1)
