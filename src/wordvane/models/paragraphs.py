"""A document as the vector that best predicts its words: PV-DBOW (Le and Mikolov 2014)."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from wordvane.common.arguments import checked_seed
from wordvane.common.progress import Progress, wanted
from wordvane.engine.examples.vocabulary import Vocabulary
from wordvane.engine.losses.negative_sampling import NegativeSampling
from wordvane.engine.trainers import paragraph_inference as inference
from wordvane.engine.trainers import paragraphs
from wordvane.errors import InputError, TrainingError
from wordvane.models.texts import Tokens, choose_vocabulary, renumber
from wordvane.models.word2vec.settings import SkipGram
from wordvane.system.memory import check_memory
from wordvane.text import Tokenizer
from wordvane.vectors import Vectors

_NOISE_EXPONENT = 0.75
_SHARED = ("dim", "epochs", "negative", "sample", "lr")  # with skip-gram
_LONG_JOB = 200_000_000  # tokens times epochs


@dataclass(frozen=True, kw_only=True)
class ParagraphSettings:
    """The arguments of `ParagraphVectors`, which says what they mean."""

    dim: int = 100
    epochs: int | None = None
    negative: int = 5
    sample: float | None = None
    lr: float = 0.025
    min_count: int | None = None
    seed: int = 1

    def __post_init__(self) -> None:
        checked_seed(self.seed)
        self._as_skipgram()

    def for_text(self, tokens: int, words: int, documents: int) -> Self:
        """These settings as plain numbers, with every open value filled in."""
        # A short document needs more passes, and a small corpus more still.
        epochs = max(min(max(250 / (tokens / documents) ** 0.5, 10), 50), min(1e6 / tokens, 500))
        usual = replace(self, epochs=self.epochs or round(epochs))._as_skipgram()
        usual = usual.for_corpus(tokens, words)
        shared = {name: getattr(usual, name) for name in _SHARED}
        return replace(self, **shared, seed=int(self.seed))

    def _as_skipgram(self) -> SkipGram:
        """Which has the same checks and defaults."""
        return SkipGram(**{name: getattr(self, name) for name in _SHARED})


@dataclass(frozen=True, eq=False)
class ParagraphModel:
    vectors: Vectors  # each word's output vector, and its count
    settings: Any  # with no open value
    progress: bool | None = None

    @cached_property
    def _frozen(self) -> inference.FrozenOutputs:
        used = self.settings
        steps = {name: getattr(used, name) for name in ("negative", "epochs", "lr", "seed")}
        counts: Any = self.vectors.counts
        return inference.freeze(self.vectors.matrix, counts, used.sample, _NOISE_EXPONENT, **steps)

    def infer(self, ids: np.ndarray, bounds: np.ndarray, threads: int) -> np.ndarray:
        """A vector for each document, by gradient descent with the output vectors held fixed."""
        _check_memory(len(bounds) - 1, len(self.vectors), self.vectors.dim, tokens=0)
        with _progress("Inferring", len(ids) * self.settings.epochs, self.progress) as watch:
            padded = inference.infer(self._frozen, ids, bounds, threads, watch)
        return padded[:, : self.vectors.dim].copy()


class Trained(NamedTuple):
    model: ParagraphModel
    document_vectors: np.ndarray
    losses: list[float]  # for each epoch


def train_paragraphs(
    tokens: Tokens,
    tokenizer: Tokenizer | None,
    settings: ParagraphSettings,
    threads: int,
    progress: bool | None = None,
) -> Trained:
    chosen = choose_vocabulary(tokens, tokenizer, settings.min_count)
    ids, bounds = renumber(tokens.ids, tokens.bounds, chosen.new_ids)
    if (filled := int(np.count_nonzero(np.diff(bounds)))) < 2:
        raise InputError(
            "Paragraph vectors are learned from how documents differ, so give two or more."
        )
    used: Any = replace(
        settings.for_text(len(ids), len(chosen.words), filled), min_count=chosen.min_count
    )
    _check_memory(len(bounds) - 1, len(chosen.words), used.dim, len(ids))
    job = paragraphs.ParagraphJob(
        ids=ids,
        bounds=bounds,
        vocab=Vocabulary(chosen.counts, used.sample, _NOISE_EXPONENT),
        seed=used.seed,
        dim=used.dim,
        negative=used.negative,
        lr=used.lr,
        epochs=used.epochs,
    )
    with _progress("Training", len(ids) * used.epochs, progress) as watch:
        learned = paragraphs.train(job, threads, watch)
    untrained = NegativeSampling.untrained_loss(0, job.negative)
    if not max(learned.losses[-1:], default=0) <= 1.25 * untrained:
        raise TrainingError(f"Training diverged; set lr lower than {used.lr:g}.")
    vectors = Vectors(chosen.words, learned.outputs, counts=chosen.counts, tokenizer=tokenizer)
    return Trained(ParagraphModel(vectors, used, progress), learned.documents, learned.losses)


def _check_memory(documents: int, words: int, dim: int, tokens: int) -> None:
    """Each float32 table is held padded and as a copy, and each training pair as two uint32."""
    check_memory(
        8 * (documents + words) * (dim + 8) + 8 * tokens,
        f"Paragraph vectors of {dim:,} dimensions for {documents:,} documents and {words:,} words",
        "use fewer dimensions or documents, or raise --min-count",
    )


@contextmanager
def _progress(title: str, steps: int, progress: bool | None) -> Iterator[Callable[[float], None]]:
    """A function to call with the share that is done, which shows a bar for a long job."""
    with Progress(title, steps, "words", steps > _LONG_JOB and wanted(progress)) as bar:
        yield lambda share: bar.update(share * steps)
