"""Searching for the settings that score best on a user's own test."""

import math
import os
import shlex
import time
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any

from wordvane.analysis.evaluation.corpus_pairs import corpus_pairs, is_corpus_test
from wordvane.analysis.evaluation.questions import Analogies, Pairs, read_questions
from wordvane.analysis.research import objectives as objectives
from wordvane.analysis.research import retraining
from wordvane.analysis.research.objectives import HeldOut, Objective
from wordvane.analysis.research.retraining import MOST_RUNS, RunOptions
from wordvane.analysis.research.search_space import SearchSpace, search_spaces
from wordvane.common.arguments import DEFAULT_SEED, whole_number
from wordvane.common.messages import counted
from wordvane.corpus import Corpus
from wordvane.corpus.options import flag
from wordvane.corpus.selection import Selection
from wordvane.corpus.sources.reading import Texts, as_paths
from wordvane.corpus.sources.strings import as_source
from wordvane.distributed.jobs import connected, map_jobs
from wordvane.errors import SettingError, TrainingError, WordvaneWarning, import_extra
from wordvane.models import Model, Settings, train
from wordvane.models.naming import Named, spec_of
from wordvane.results.result import Result, by_columns, with_interval
from wordvane.results.table_file import Columns
from wordvane.results.text_table import between, tabbed
from wordvane.system.files import PathLike
from wordvane.vectors import Vectors

_USUAL_SECONDS = 300
_BATCH = 4  # trials proposed together: fixed, so that the search is the same on any machine
_RANDOM_TRIALS = 8


@dataclass(frozen=True)
class Trial:
    """`score` is on the search's half of the test, and is None if training diverged."""

    settings: Settings
    score: float | None
    seconds: float


@dataclass(frozen=True, repr=False)
class Tuning(Result):
    """The best settings found. Quote `held_out`: `search_score` flatters the winner.

    The table has a row for each trial, with held-out scores in those of the winner and the first.

    Attributes:
        vectors: The winner's.
        command: Trains those very vectors. None if the corpus did not come from paths, or if an
            option has no form on the command line.
        trials: In order. The first has the starting settings.
        corpus: The reading options that were set, and the minimum count.
    """

    settings: Settings
    vectors: Vectors
    command: str | None
    measure: str
    search_score: float
    held_out: HeldOut
    trials: list[Trial]
    seed: int
    corpus: dict[str, Any]

    def headline(self) -> str:
        trials = counted(len(self.trials), "trial")
        return (
            f"{self.settings.name} scores {self.held_out.score:.3f} held out, the best of {trials}"
        )

    def columns(self) -> Columns:
        rows = [
            {
                "trial": number,
                "model": trial.settings.name,
                "score": trial.score,
                "seconds": trial.seconds,
                "winner": False,
                **with_interval("held_out", None, None),
                **{
                    name: value
                    for name, value in asdict(trial.settings).items()
                    if value is not None
                },
            }
            for number, trial in enumerate(self.trials, 1)
        ]
        held, best = self.held_out, [trial.settings for trial in self.trials].index(self.settings)
        rows[0]["held_out"] = held.default_score
        rows[best] |= {"winner": True, **with_interval("held_out", held.score, held.interval)}
        return by_columns(rows)

    def to_dict(self) -> dict[str, Any]:
        return {
            "model": self.settings.name,
            "settings": asdict(self.settings),
            "command": self.command,
            "measure": self.measure,
            "search_score": self.search_score,
            "held_out": asdict(self.held_out),
            "trials": [asdict(trial) | {"model": trial.settings.name} for trial in self.trials],
            "seed": self.seed,
            "corpus": self.corpus,
        }

    def __str__(self) -> str:
        held = self.held_out
        gain = f"{held.score - held.default_score:+.3f}", between(held.difference_interval, "+.3f")
        return tabbed(
            [
                [f"The best of {counted(len(self.trials), 'trial')}, by {self.measure}"],
                ["in the search", f"{self.search_score:.3f}"],
                [f"on {held.size:,} unseen", f"{held.score:.3f}", between(held.interval, ".3f")],
                ["starting settings", f"{held.default_score:.3f}"],
                ["difference", *gain],
                [self.command or repr(self.settings)],
            ]
        )


def tune(
    corpus: Any,
    test: PathLike | Analogies | Pairs | None = None,
    *,
    labels: Any = None,
    documents: Any = None,
    next_item: bool = False,
    models: Named | Iterable[Named] = ("skipgram", "cbow"),
    seconds: float | None = None,
    trials: int | None = None,
    seed: int = DEFAULT_SEED,
    threads: int | None = None,
    cluster: str | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Tuning:
    """Search settings on half of a test, and score the winner on the rest. Needs the `tune` extra.

    Args:
        corpus: A `Corpus`, or a source to read with `options`. Strings in a list are texts.
        test: A file of analogies or of rated pairs, or a standard set's name.
        labels: Aim at classifying documents instead: a list, a column's name, or True to find
            them as `classify` does.
        documents: The labelled documents, if they are not those of the corpus.
        next_item: Aim at recommending each sequence's held-out last item instead.
        models: What to choose from. Settings that one names, as in "cbow:dim=50", stay fixed.
        seconds: When to stop. Default: 300, unless `trials` is given. The first trial always ends.
        trials: The most to run. Without `seconds`, the same seed then gives the same search.
    """
    labels = None if labels is False else labels
    classifying = labels is not None or documents is not None
    if (test is not None) + classifying + bool(next_item) != 1:
        raise SettingError("Give one thing to tune for: --test FILE, --classify or --next-item.")
    if seconds is None:
        seconds = _USUAL_SECONDS if trials is None else math.inf
    elif not isinstance(seconds, Real) or not 0 < seconds < math.inf:
        raise SettingError(f"seconds must be a number above 0, not {seconds!r}.")
    most = MOST_RUNS if trials is None else whole_number("trials", trials, 1, MOST_RUNS)
    spaces, random = search_spaces(models, next_item), retraining.generator(seed)
    run, optuna = RunOptions.checked(threads, cluster, progress), import_extra("optuna", "tune")
    deadline = time.time() + seconds  # not the monotonic clock, which a cluster does not share

    if not (test is None or isinstance(test, Analogies | Pairs) or is_corpus_test(test)):
        test = read_questions(test)
    if next_item and not isinstance(corpus, Corpus):
        options["hold_out_last"] = True
    text = retraining.read(corpus, run, options)
    objective: Objective
    if test is not None:
        questions: Any = corpus_pairs(text) if is_corpus_test(test) else test
        objective = objectives.Benchmark(questions, text, random, threads)
    elif next_item:
        objective = objectives.HitRate(text, random, threads)
    else:
        if documents is None and isinstance(as_source(corpus), Texts):
            documents = corpus  # `text` lacks the blank ones, which have labels too
        objective = objectives.Accuracy(text, documents, labels, threads, seed)

    search = _Search(Selection.of(text), objective, run, seed)
    with retraining.quietly(), _silent(optuna), connected(run.cluster):
        sampler = optuna.samplers.TPESampler(
            seed=int(random.integers(2**32)), n_startup_trials=_RANDOM_TRIALS, constant_liar=True
        )
        search.optimize(
            optuna.create_study(direction="maximize", sampler=sampler), spaces, most, deadline
        )
    if len(search.trials) == 1 < most:
        message = "There was time only for the starting settings; raise --seconds."
        warnings.warn(message, WordvaneWarning, stacklevel=2)
    score, settings, model = search.best
    return Tuning(
        settings=settings,
        vectors=model.vectors,
        command=_command(as_source(corpus), options, settings, seed),
        measure=objective.measure,
        search_score=score,
        held_out=objective.test(model, search.default),
        trials=search.trials,
        seed=int(seed),
        corpus=text.settings(),
    )


class _Search:
    default: Model
    best: tuple[float, Settings, Model]

    def __init__(self, text: Selection, objective: Objective, run: RunOptions, seed: int) -> None:
        self._text, self._objective, self._run, self._seed = text, objective, run, seed
        self.trials: list[Trial] = []

    def optimize(self, study: Any, spaces: list[SearchSpace], most: int, deadline: float) -> None:
        text, run = self._text, self._run
        sizes = len(text.ids), len(text.words)
        for number, space in enumerate(spaces):
            study.enqueue_trial({"model": number, **space.start(*sizes)})
        while len(self.trials) < most and (time.time() < deadline or not self.trials):
            asked = [study.ask() for _ in range(min(_BATCH, most - len(self.trials)))]
            plans = []
            for trial in asked:
                space = spaces[trial.suggest_categorical("model", range(len(spaces)))]
                plans.append((space.suggest(trial, *sizes), deadline if trial.number else None))
            results = map_jobs(
                _train,
                (text, self._seed),
                plans,
                threads=run.threads,
                cluster=run.cluster,
                at_once=retraining.concurrent_models(text, run),
            )
            for result, trial, (settings, _) in zip(results, asked, plans, strict=True):
                if result is not None:
                    score = self._record(settings, *result)
                    study.tell(trial, -1.0 if score is None else score)  # the worst of any measure

    def _record(self, settings: Settings, model: Model | None, seconds: float) -> float | None:
        with warnings.catch_warnings():
            if self.trials:  # what a test has to say of its cases, it says once
                warnings.simplefilter("ignore", WordvaneWarning)
            score = None if model is None else self._objective.validate(model)
        if score is not None and model is not None:
            if not self.trials:
                self.default = model
            if not self.trials or score > self.best[0]:
                self.best = score, settings, model
        self.trials.append(Trial(settings, score, seconds))
        shown = "diverged" if score is None else f"{score:.4f}"
        self._run.say(f"Trial {len(self.trials)}: {shown}  {' '.join(_arguments(settings))}")
        return score


def _train(
    shared: tuple[Selection, int], plan: tuple[Settings, float | None], threads: int
) -> tuple[Model | None, float] | None:
    """The model and their time, or None if the deadline cut training short."""
    (text, seed), (settings, deadline), began = shared, plan, time.time()
    if deadline and began >= deadline:
        return None
    in_time = (lambda _: time.time() < deadline) if deadline and deadline < math.inf else None
    try:
        model = train(text, settings, seed=seed, threads=threads, progress=False, callback=in_time)
    except TrainingError:
        if deadline is None:
            raise
        return None, time.time() - began
    finished = len(model.losses) == getattr(settings, "epochs")  # noqa: B009
    return (model, time.time() - began) if finished else None


@contextmanager
def _silent(optuna: Any) -> Iterator[None]:
    level = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
            yield
    finally:
        optuna.logging.set_verbosity(level)


def _flags(values: dict[str, Any]) -> Iterator[str]:
    for name, value in values.items():
        if value is True:
            yield flag(name)
        elif value is not None and value is not False:
            text = os.fspath(value) if isinstance(value, os.PathLike) else str(value)
            yield from [f"{flag(name)}={text}"] if text.startswith("-") else [flag(name), text]


def _arguments(settings: Settings) -> list[str]:
    """The model's name, and its settings as options."""
    return [settings.name, *_flags(spec_of(settings).given)]


def _command(source: Any, options: dict[str, Any], settings: Settings, seed: int) -> str | None:
    paths = as_paths(source)
    if not paths or not all(
        isinstance(v, str | Real | os.PathLike | None) for v in options.values()
    ):
        return None
    name, *chosen = _arguments(settings)
    rest = [*_flags(options), *chosen, "--seed", str(seed), "-o", "tuned.wv"]
    return shlex.join(["wordvane", "train", name, *(os.fspath(path) for path in paths), *rest])
