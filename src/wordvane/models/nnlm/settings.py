"""The settings of the neural language model."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from wordvane.engine.losses import LOSSES, LossName
from wordvane.models.settings import MAX_DIM, Settings
from wordvane.models.word2vec.settings import MAX_NEGATIVE, MAX_ORDERED_WINDOW, check_vocabulary

_SHORT_SENTENCE = 5  # words, on average


@dataclass(frozen=True, kw_only=True)
class NNLM(Settings):
    """The words before a word predict it, through a hidden layer (Bengio et al. 2003)."""

    name, takes = "nnlm", frozenset({"held_out", "callback", "checkpoint"})
    exact: ClassVar[bool] = False
    sample: ClassVar[float] = 0  # a language model sees every word
    noise_exponent: ClassVar[float] = 0.75

    window: int = 4
    """How many previous words are context."""
    hidden: int = 128
    """Units in the tanh layer."""
    loss: LossName = "sampled-softmax"
    """A sampled softmax, the exact one (to 5,000 words), a Huffman tree, or negative sampling."""
    negative: int | None = None
    """Noise words for each example. Default: 20."""
    epochs: int | None = None
    """Passes over the corpus. Default: 2, or more for a small corpus."""
    lr: float | None = None
    """The learning rate, which falls linearly to 0. Default: 0.1, or 0.05 for short sentences."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._whole("window", 1, MAX_ORDERED_WINDOW)
        self._whole("hidden", 1, MAX_DIM)
        self._whole("negative", 1, MAX_NEGATIVE)
        self._whole("epochs", 1, 1_000_000)
        self._number("lr", 1e-9, 100)
        if not self.draws_noise:
            self._refuse(("negative",), f"with the {self.loss} loss")

    @property
    def draws_noise(self) -> bool:
        return LOSSES[self.loss].draws_noise

    def for_corpus(self, tokens: int, words: int, sentences: int) -> Self:
        """These settings, with every open value filled in."""
        check_vocabulary(self.loss, words)
        # Past five epochs it overfits, but a tiny text needs the steps to learn anything.
        epochs = max(2, min(10_000_000 // tokens, 5), min(50_000 // tokens, 500))
        # In short sentences many positions have the same context, so their steps add up.
        lr = 0.05 if tokens < _SHORT_SENTENCE * sentences else 0.1
        usual: dict[str, Any] = {"epochs": epochs, "lr": lr}
        usual |= {"negative": 20} if self.draws_noise else {}
        return replace(self, **{k: v for k, v in usual.items() if getattr(self, k) is None})
