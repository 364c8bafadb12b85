"""The settings of the models that see a document as a bag of words."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

from wordvane.models.counts.settings import MAX_SVD_DIM
from wordvane.models.settings import Settings


@dataclass(frozen=True, kw_only=True)
class LSA(Settings):
    """The truncated SVD of a word-by-document matrix (Deerwester et al. 1990)."""

    name = "lsa"
    exact: ClassVar[bool] = False

    weighting: Literal["log-entropy", "tf-idf"] = "log-entropy"
    """How a word's count in a document is weighted."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._whole("dim", 1, MAX_SVD_DIM)


@dataclass(frozen=True, kw_only=True)
class LDA(Settings):
    """Each document is a mixture of topics, and each topic of words (Blei et al. 2003)."""

    name, takes = "lda", frozenset({"callback"})

    dim: int = 20
    """The number of topics."""
    alpha: float = 0.1
    """The prior count of each topic in a document; a smaller one gives it fewer topics."""
    beta: float = 0.01
    """The prior count of each word in a topic."""
    epochs: int | None = None
    """Sweeps of the sampler over its tokens. Default: 50 to 300; more for few topics."""
    starts: int | None = None
    """Short runs, of which the one with the lowest loss goes on. Default: 10 to dim 10, else 1."""
    sample_tokens: int | None = None
    """Topics are found from up to about so many tokens. Default: 1 M, or by dim."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._number("alpha", 1e-6, 1e3)
        self._number("beta", 1e-6, 1e3)
        self._whole("epochs", 1, 1_000_000)
        self._whole("starts", 1, 1000)
        self._whole("sample_tokens", 1000, 1_000_000_000)

    def for_corpus(self, tokens: int) -> Self:
        """These settings, with every open value filled in."""
        most = self.sample_tokens or 10_000 * max(self.dim, 100)
        # With few topics a chain often merges two themes, and takes long to part them if it does.
        starts, work = (10, 4_000_000_000) if self.dim <= 10 else (1, 1_500_000_000)
        sweeps = work // (min(most, tokens) * (self.dim + 15))
        epochs, starts = self.epochs or min(max(sweeps, 50), 300), self.starts or starts
        return replace(self, epochs=epochs, starts=starts, sample_tokens=most)
