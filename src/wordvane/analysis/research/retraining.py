"""What the analyses that train many models share: reading, seeds, and running the trainings."""

import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, NamedTuple, Self

import numpy as np

from wordvane.common.arguments import checked_seed
from wordvane.common.messages import counted
from wordvane.common.progress import Progress, say, wanted
from wordvane.corpus import Corpus, encoded
from wordvane.corpus.selection import Selection
from wordvane.corpus.sources.reading import as_paths
from wordvane.corpus.sources.strings import as_source
from wordvane.distributed.jobs import map_jobs
from wordvane.errors import InputError, SettingError, WordvaneWarning
from wordvane.models import Settings, SkipGram, train
from wordvane.system.threads import thread_count
from wordvane.vectors import Vectors

MOST_RUNS = 100_000
FEWEST_DOCUMENTS = 5
_PASSAGE_TOKENS = 1000
# A small corpus cannot keep many threads busy, so its models train side by side.
_THREADS_FOR_A_MODEL, _CONCURRENT_TOKENS = 4, 50_000_000


class RunOptions(NamedTuple):
    """Where trainings run, and whether anyone is told."""

    threads: int | None
    cluster: str | None
    progress: bool

    @classmethod
    def checked(cls, threads: int | None, cluster: str | None, progress: bool | None) -> Self:
        thread_count(threads)
        return cls(threads, cluster, wanted(progress))

    def say(self, *lines: str) -> None:
        for line in lines if self.progress else ():
            say(line)


class Sample(NamedTuple):
    """One model's share of a corpus, as `Selection.take` makes it."""

    documents: np.ndarray
    min_count: int
    seed: int
    units: np.ndarray | None = None  # the documents'; as many are drawn, with replacement


def checked_settings(settings: Settings | None) -> Settings:
    if settings is not None and not isinstance(settings, Settings):
        raise SettingError(
            f"settings must be such as wordvane.SkipGram(dim=100), not {settings!r}."
        )
    return settings or SkipGram()


def generator(seed: int) -> np.random.Generator:
    return np.random.default_rng(checked_seed(seed))


def next_seed(random: np.random.Generator) -> int:
    return int(random.integers(2**63))


def read(source: Any, run: RunOptions, options: dict[str, Any], whole: bool = False) -> Corpus:
    """A `Corpus` as it is, or a source read with `options`; if `whole`, with its rare words."""
    if isinstance(source, Corpus):
        if options:
            raise SettingError(f"{min(options)} has no effect on a Corpus, which is read already.")
        return source
    source = as_source(source)
    paths = as_paths(source) or []
    if whole and not (len(paths) == 1 and encoded.recognises(os.path.expanduser(paths[0]))):
        options = {"min_count": 1} | options
    with warnings.catch_warnings():
        if run.progress:  # the summary says the same
            warnings.simplefilter("ignore", WordvaneWarning)
        corpus = Corpus(source, threads=run.threads, progress=run.progress, **options)
    run.say(*corpus.summary())
    return corpus


def in_documents(corpus: Corpus) -> Selection:
    """The corpus; cut into passages if it is one long line, which offers no other unit."""
    text = Selection.of(corpus)
    if len(text.sentence_bounds) > 2 or len(text.ids) < FEWEST_DOCUMENTS * _PASSAGE_TOKENS:
        return text
    message = f"The text is one line, so each {_PASSAGE_TOKENS:,} words count as a document."
    warnings.warn(message, WordvaneWarning, stacklevel=3)
    return text.in_passages(_PASSAGE_TOKENS)


def check_documents(count: int, owner: str, remedy: str = "") -> None:
    if count < FEWEST_DOCUMENTS:
        raise InputError(
            f"{owner} has {counted(count, 'document')}, and resampling needs {FEWEST_DOCUMENTS}; "
            f"{remedy}make the documents smaller with --document paragraph or --document line."
        )


def check_units(units: np.ndarray, owner: str, sample_by: str | None, fewest: int) -> None:
    if (count := len(np.unique(units))) < fewest:
        raise InputError(
            f"{owner} has {counted(count, 'value')} of {sample_by}, and resampling needs {fewest}; "
            "sample by a finer column."
        )


@contextmanager
def quietly() -> Iterator[None]:
    """Silence each model's note of the words that it left out; results count them instead."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Left out, since", WordvaneWarning)
        yield


def concurrent_models(text: Corpus, run: RunOptions) -> int:
    """How many models to train at once on this machine."""
    by_threads = thread_count(run.threads) // _THREADS_FOR_A_MODEL
    return max(1, min(by_threads, _CONCURRENT_TOKENS // len(text.ids)))


@contextmanager
def retrained(
    text: Selection,
    settings: Settings,
    samples: Sequence[Sample],
    run: RunOptions,
) -> Iterator[Iterator[Vectors]]:
    """Give each sample's vectors in turn, so that few are in memory at once."""
    trained: Any = map_jobs(
        _vectors,
        (text, settings),
        samples,
        threads=run.threads,
        cluster=run.cluster,
        at_once=min(len(samples), concurrent_models(text, run)),
    )
    lengths = np.diff(text.document_bounds)
    done = np.cumsum([lengths[sample.documents].sum() for sample in samples])
    done *= getattr(settings, "epochs", None) or 1

    def counting() -> Iterator[Vectors]:
        for number, vectors in enumerate(trained):
            bar.update(done[number], f"{number + 1} of {len(samples)} models")
            yield vectors

    with (
        quietly(),
        Progress("Training", done[-1], "words", run.progress) as bar,
        closing(trained),
    ):
        yield counting()


def _vectors(shared: tuple[Selection, Settings], sample: Sample, threads: int) -> Vectors:
    text, settings = shared
    documents = sample.documents
    if sample.units is not None:
        documents = _redrawn(documents, sample.units, np.random.default_rng(sample.seed))
    part = text.take(documents, sample.min_count)
    if not len(part.ids):
        raise InputError(
            f"In a sample of the documents no word occurs {counted(sample.min_count, 'time')}; "
            "give more text, or lower --min-count."
        )
    return train(part, settings, seed=sample.seed, threads=threads, progress=False).vectors


def _redrawn(documents: np.ndarray, units: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A bootstrap sample of the units, as their documents in random order."""
    names, unit = np.unique(units, return_inverse=True)
    times = np.bincount(random.integers(len(names), size=len(names)), minlength=len(names))
    return random.permutation(np.repeat(documents, times[unit]))
