"""A document as the vector that best predicts its words: PV-DBOW (Le and Mikolov 2014)."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from wordvane.analysis.documents.collection import Documents
from wordvane.analysis.documents.means import Encoded
from wordvane.common.arguments import checked_seed
from wordvane.common.progress import Progress, wanted
from wordvane.engine.examples.vocabulary import Vocabulary
from wordvane.engine.losses.negative_sampling import NegativeSampling
from wordvane.engine.trainers import paragraph_inference as inference
from wordvane.engine.trainers import paragraphs
from wordvane.errors import InputError, TrainingError
from wordvane.models.texts import renumber
from wordvane.models.word2vec.settings import SkipGram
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
        # A short document needs more passes, and a little text more still, to get going at all.
        epochs = max(min(max(250 / (tokens / documents) ** 0.5, 10), 50), min(1e6 / tokens, 500))
        usual = replace(self, epochs=self.epochs or round(epochs))._as_skipgram()
        usual = usual.for_corpus(tokens, words)
        shared = {name: getattr(usual, name) for name in _SHARED}
        return replace(self, **shared, seed=int(self.seed))

    def _as_skipgram(self) -> SkipGram:
        """Which has the same checks and defaults."""
        return SkipGram(**{name: getattr(self, name) for name in _SHARED})


@dataclass(frozen=True, eq=False)
class Paragraphs:
    vectors: Vectors  # each word's output vector, and its count
    used: Any  # the settings, with no open value

    @classmethod
    def fit(
        cls, documents: Documents, settings: ParagraphSettings, threads: int
    ) -> tuple[Self, np.ndarray, list[float]]:
        """Also gives the documents' trained vectors, and each epoch's loss."""
        chosen = documents.vocabulary(settings.min_count)
        ids, bounds = renumber(documents.ids, documents.bounds, chosen.new_ids)
        if (filled := int(np.count_nonzero(np.diff(bounds)))) < 2:
            raise InputError(
                "Paragraph vectors are learned from how documents differ, so give two or more."
            )
        used: Any = replace(
            settings.for_text(len(ids), len(chosen.words), filled), min_count=chosen.min_count
        )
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
        with _progress("Training", len(ids) * used.epochs) as watch:
            learned = paragraphs.train(job, threads, watch)
        if not max(learned.losses[-1:], default=0) <= 1.25 * NegativeSampling.untrained_loss(
            0, job.negative
        ):
            raise TrainingError(f"Training diverged; set lr lower than {used.lr:g}.")
        vectors = Vectors(
            chosen.words, learned.outputs, counts=chosen.counts, tokenizer=documents.tokenizer
        )
        return cls(vectors, used), learned.documents, learned.losses

    @cached_property
    def _frozen(self) -> inference.FrozenOutputs:
        steps = {name: getattr(self.used, name) for name in ("negative", "epochs", "lr", "seed")}
        counts: Any = self.vectors.counts
        return inference.freeze(
            self.vectors.matrix, counts, self.used.sample, _NOISE_EXPONENT, **steps
        )

    def encode(self, documents: Documents, threads: int) -> Encoded:
        ids, bounds = renumber(documents.ids, documents.bounds, documents.rows_in(self.vectors))
        with _progress("Inferring", len(ids) * self.used.epochs) as watch:
            padded = inference.infer(self._frozen, ids, bounds, threads, watch)
        return Encoded(padded[:, : self.vectors.dim].copy(), np.diff(bounds))

    def arrays(self) -> dict[str, np.ndarray]:
        return {}

    def settings(self) -> dict[str, Any]:
        return asdict(self.used)


@contextmanager
def _progress(title: str, steps: int) -> Iterator[Callable[[float], None]]:
    """A function to tell the share that is done, which shows a bar for a long job."""
    with Progress(title, steps, "words", steps > _LONG_JOB and wanted(None)) as bar:
        yield lambda share: bar.update(share * steps)
