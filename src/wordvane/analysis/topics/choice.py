"""Choosing the number of topics."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from wordvane.analysis.documents.reading import refuse
from wordvane.analysis.topics.quality import coherence, log_likelihood
from wordvane.common.arguments import DEFAULT_SEED, checked_seed
from wordvane.common.progress import Progress, wanted
from wordvane.errors import InputError, SettingError
from wordvane.models import LDA, train
from wordvane.models.texts import encode
from wordvane.results.result import Result, by_columns
from wordvane.results.table_file import Columns
from wordvane.results.text_table import aligned
from wordvane.system.threads import thread_count

_HELD_OUT = 5  # one document in so many


@dataclass(frozen=True, repr=False)
class TopicChoice(Result):
    """Two scores for each number of topics in `dims`; for both, higher is better.

    Attributes:
        npmi: The topics' mean coherence in all the documents.
        log_likelihood: The mean for a word of the held-out documents, in nats.
        shared: The settings that the models had in common.
    """

    dims: list[int]
    npmi: list[float]
    log_likelihood: list[float]
    seed: int
    shared: dict[str, Any]

    def headline(self) -> str:
        coherent, likely = (self.dims[np.argmax(x)] for x in (self.npmi, self.log_likelihood))
        return f"NPMI is highest with {coherent} topics, and held-out likelihood with {likely}"

    def _rows(self) -> list[dict[str, Any]]:
        rows = zip(self.dims, self.npmi, self.log_likelihood, strict=True)
        return [{"topics": dim, "npmi": npmi, "log_likelihood": log} for dim, npmi, log in rows]

    def columns(self) -> Columns:
        return by_columns(self._rows())

    def to_dict(self) -> dict[str, Any]:
        return {"scores": self._rows(), "seed": self.seed, "settings": self.shared}

    def __str__(self) -> str:
        rows = [[f"{a}", f"{b:.3f}", f"{c:.3f}"] for a, b, c in map(dict.values, self._rows())]
        table = aligned([["topics", "NPMI", "held-out log-likelihood"], *rows], left=0)
        return "\n".join([*table, "", f"{self.headline()}."])


def choose_topics(
    corpus: Any,
    dims: Iterable[int] = (5, 10, 20, 40, 80),
    settings: LDA | None = None,
    *,
    seed: int = DEFAULT_SEED,
    threads: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> TopicChoice:
    """Train LDA with each number of topics on four fifths of the documents, and score it.

    Args:
        corpus: As for `train`.
        settings: The rest of LDA's settings.
        seed: Chooses the held-out documents, and seeds each model.
        options: Those of `Corpus`.
    """
    from wordvane.corpus import Corpus
    from wordvane.corpus.selection import Selection

    settings = LDA() if settings is None else settings
    if not isinstance(settings, LDA) or settings.dim != LDA.dim:
        raise SettingError("settings must be wordvane.LDA(...) without dim, which dims gives.")
    if isinstance(dims, str) or not isinstance(dims, Iterable):
        raise SettingError("dims must be a list of numbers of topics, such as [10, 20].")
    dims = sorted({replace(settings, dim=dim).dim for dim in dims})
    if len(dims) < 2:
        raise SettingError("Give two or more numbers of topics to choose from.")
    seed, threads = checked_seed(seed), thread_count(threads)
    if isinstance(corpus, Corpus):
        refuse(options, "on a Corpus, which is read already")
    else:
        corpus = Corpus(corpus, threads=threads, progress=progress, **options)
    whole = Selection.of(corpus)
    order = np.random.default_rng(seed).permutation(whole.filled())
    if len(order) < _HELD_OUT:
        raise InputError(
            f"Holding documents out needs {_HELD_OUT} or more; set --document to line or paragraph."
        )
    held_out, training = (
        whole.take(np.sort(x)) for x in np.split(order, [len(order) // _HELD_OUT])
    )
    npmi, likelihoods = [], []
    with Progress("Training", len(dims), "models", wanted(progress)) as bar:
        for dim in dims:
            how: dict[str, Any] = {"seed": seed, "threads": threads, "progress": False}
            model: Any = train(training, replace(settings, dim=dim), **how)
            npmi.append(float(coherence(model, *encode(model.vectors, whole)).mean()))
            likelihoods.append(log_likelihood(model, *encode(model.vectors, held_out), threads))
            bar.update(len(npmi))
    shared = {name: value for name, value in asdict(settings).items() if name != "dim"}
    return TopicChoice(dims, npmi, likelihoods, seed, shared)
