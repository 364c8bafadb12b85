"""The settings of the word2vec family, and the values chosen for those left open."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

from wordvane.engine.losses import LOSSES, LossName, loss_class
from wordvane.errors import SettingError
from wordvane.models.settings import Settings

MAX_WINDOW, MAX_ORDERED_WINDOW, MAX_NEGATIVE = 1000, 50, 1000
_NEVER_THINNED = 100  # a word that occurs no more often is not subsampled by default


def check_vocabulary(loss: str, words: int) -> None:
    if words > (most := loss_class(loss).max_words):
        raise SettingError(
            f"The {loss} loss takes up to {most:,} words, not {words:,}; "
            "use the sampled-softmax loss, or set --max-words."
        )


@dataclass(frozen=True, kw_only=True)
class Word2Vec(Settings):
    takes = frozenset({"held_out", "callback", "checkpoint", "start"})
    predicts_context: ClassVar[bool]
    ordered: ClassVar[bool] = False
    _usual_sample: ClassVar[float] = 1e-3
    _usual_lr: ClassVar[float] = 0.025

    window: int = 5
    """How many words on each side are context."""
    reach: Literal["drawn", "fixed"] | None = None
    """Each word draws its window from 1..window, or takes all of it. Default: by the model."""
    loss: LossName = "negative"
    """Negative sampling, a Huffman tree, a sampled softmax, or the exact one (to 5,000 words)."""
    negative: int | None = None
    """Noise words for each example. Default: 5, or 20 for the sampled softmax."""
    noise_exponent: float | None = None
    """Noise is drawn by count to this power: 0 is uniform, 1 unigram. Default: 0.75."""
    sample: float | None = None
    """Thin out words commoner than this share; 0 keeps all. Default: by the corpus's size."""
    epochs: int | None = None
    """Passes over the corpus. Default: more for a smaller corpus."""
    lr: float | None = None
    """The learning rate, which falls linearly to 0. Default: by the model and the loss."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.baskets:
            self._whole("window", 1, MAX_ORDERED_WINDOW if self.ordered else MAX_WINDOW)
        self._whole("negative", 1, MAX_NEGATIVE)
        self._whole("epochs", 1, 1_000_000)
        self._number("noise_exponent", -2, 2)
        self._number("sample", 0, 1)
        self._number("lr", 1e-9, 1)
        if not self.draws_noise:
            self._refuse(("negative", "noise_exponent"), f"with the {self.loss} loss")

    @property
    def baskets(self) -> bool:
        return False

    @property
    def draws_noise(self) -> bool:
        return LOSSES[self.loss].draws_noise

    def for_corpus(self, tokens: int, words: int) -> Self:
        """These settings, with every open value filled in."""
        check_vocabulary(self.loss, words)
        usual = self._defaults(tokens, words)
        return replace(self, **{k: v for k, v in usual.items() if getattr(self, k) is None})

    def _defaults(self, tokens: int, words: int) -> dict[str, Any]:
        loss = loss_class(self.loss)
        quick = loss.is_cheap and not self.ordered and not getattr(self, "subwords", False)
        epochs = (15 if quick else 5) * (17e6 / tokens) ** (1 / 3)
        # Subsampling spares a word that is seldom seen, or no commoner than the average one.
        gentle = float(f"{max(_NEVER_THINNED / tokens, 0.5 / words):.1g}")
        usual: dict[str, Any] = {
            "epochs": round(min(max(epochs, 5), 50)),
            "sample": max(self._usual_sample, gentle) if gentle < 0.1 else 0,
            "lr": min(self._usual_lr, loss.max_default_lr),
        }
        usual["reach"] = None if self.baskets else "fixed" if self.ordered else "drawn"
        noise = {"negative": loss.default_negative, "noise_exponent": 0.75}
        return usual | (noise if self.draws_noise else {})


@dataclass(frozen=True, kw_only=True)
class Unordered(Word2Vec):
    window: int | Literal["all"] = 5  # type: ignore[assignment]
    """How many words on each side are context, or 'all' for baskets, whose order is ignored."""
    add_output: bool = False
    """Give each word the sum of its input and output vectors."""
    subwords: bool = False
    """Build vectors from character n-grams too, so that unseen words get one."""
    min_n: int | None = None
    """The shortest n-gram. Default: 3."""
    max_n: int | None = None
    """The longest n-gram. Default: 6."""
    buckets: int | None = None
    """Rows that n-grams are hashed to. Default: 12 for each word, up to 2 million."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._whole("min_n", 1, 20)
        self._whole("max_n", self.min_n or 3, 20)
        self._whole("buckets", 1, 10**8)
        if not self.subwords:
            self._refuse(("min_n", "max_n", "buckets"), "without subwords")
        if self.baskets:
            self._refuse(("reach",), "with window 'all'")
        if self.add_output and (self.subwords or not loss_class(self.loss).rows_are_words):
            raise SettingError("add_output goes with neither the hierarchical loss nor subwords.")

    @property
    def baskets(self) -> bool:
        return isinstance(self.window, str) and self.window == "all"

    @property
    def extension(self) -> str | None:
        return "subwords" if self.subwords else None

    def _defaults(self, tokens: int, words: int) -> dict[str, Any]:
        usual = super()._defaults(tokens, words)
        if self.subwords:
            buckets = min(max(12 * words, 10_000), 2_000_000)
            usual |= {"min_n": 3, "max_n": max(6, self.min_n or 0), "buckets": buckets}
        return usual


@dataclass(frozen=True, kw_only=True)
class SkipGram(Unordered):
    """Each word predicts the words around it (Mikolov et al. 2013)."""

    name, predicts_context = "skipgram", True
    _usual_lr = 0.03

    def _defaults(self, tokens: int, words: int) -> dict[str, Any]:
        # Words with subwords take only a part of the rate.
        more = {"lr": 0.05} if self.subwords and loss_class(self.loss).is_cheap else {}
        return super()._defaults(tokens, words) | more


@dataclass(frozen=True, kw_only=True)
class CBOW(Unordered):
    """The words around a word predict it (Mikolov et al. 2013)."""

    name, predicts_context = "cbow", False
    _usual_sample, _usual_lr = 1e-4, 0.075

    context: Literal["mean", "sum"] = "mean"
    """How the context's vectors are combined."""
    position_weights: bool = False
    """Weight each context vector by a learned vector for its place (Mikolov et al. 2018)."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.position_weights and (self.baskets or self.context == "sum"):
            raise SettingError("position_weights go with neither window 'all' nor context 'sum'.")

    @property
    def extension(self) -> str | None:
        return "position weights" if self.position_weights else super().extension

    def _defaults(self, tokens: int, words: int) -> dict[str, Any]:
        # A sum moves by the step of every word in it.
        return super()._defaults(tokens, words) | ({"lr": 0.015} if self.context == "sum" else {})


@dataclass(frozen=True, kw_only=True)
class StructuredSkipGram(Word2Vec):
    """Skip-gram with an output table for each relative position (Ling et al. 2015)."""

    name, predicts_context, ordered = "structured-skipgram", True, True


@dataclass(frozen=True, kw_only=True)
class CWindow(Word2Vec):
    """CBOW with the context's vectors joined in order (Ling et al. 2015)."""

    name, predicts_context, ordered = "cwindow", False, True
