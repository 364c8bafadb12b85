"""The settings of the models that see a document as a bag of words."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

from wordvane.models.counts.settings import MAX_SVD_DIM
from wordvane.models.settings import Settings


@dataclass(frozen=True, kw_only=True)
class LSA(Settings):
    """The truncated SVD of a word-by-document matrix (Deerwester et al. 1990)."""

    name = "lsa"
    exact: ClassVar[bool] = False

    weighting: Literal["log-entropy", "tf-idf"] = "log-entropy"
    """How a word's count in a document is weighted."""
    eigenvalue_weight: float = 0.5
    """The word vectors are U times the singular values to this power."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._whole("dim", 1, MAX_SVD_DIM)
        self._number("eigenvalue_weight", 0, 1)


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
    common_words: int | None = None
    """How many of the words that all documents share are in no topic. Default: by the corpus."""
    passage_tokens: int | None = None
    """Longer documents are learned from in parts of about this size; 0 is whole. Default: 150."""
    epochs: int | None = None
    """Sweeps of the sampler over its tokens. Default: 20 to 300, by the corpus's size."""
    starts: int | None = None
    """Runs of K-means, whose best gives the first topics; 0 starts at random. Default: by dim."""
    sample_tokens: int | None = None
    """Topics are found from up to about so many tokens. Default: 1 M, or by dim."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._number("alpha", 1e-6, 1e3)
        self._number("beta", 1e-6, 1e3)
        self._whole("common_words", 0, 2000)
        self._whole("passage_tokens", 0, 1_000_000_000)
        self._whole("epochs", 1, 1_000_000)
        self._whole("starts", 0, 1000)
        self._whole("sample_tokens", 1000, 1_000_000_000)

    def for_corpus(self, tokens: int) -> Self:
        """These settings, with every open value filled in."""
        most = self.sample_tokens or 10_000 * max(self.dim, 100)
        # From K-means, 20 sweeps come near the end. A small text or a sample can afford more.
        epochs = self.epochs or max(20, min(3_000_000 // tokens, 300), min(tokens // 80_000, 50))
        starts = min(max(100 // self.dim, 1), 20) if self.starts is None else self.starts
        return replace(self, epochs=epochs, starts=starts, sample_tokens=most)


def as_saved(name: str, settings: dict[str, Any]) -> dict[str, Any]:
    """A file's settings, with what it means by leaving out those that files did not always have."""
    return {"lsa": {"eigenvalue_weight": 1}, "lda": {"common_words": 0, "passage_tokens": 0}}.get(
        name, {}
    ) | settings
