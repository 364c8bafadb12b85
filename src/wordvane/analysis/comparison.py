"""Several models trained on one reading of a corpus, with their times and scores."""

import time
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

from wordvane.analysis.evaluation import Comparison, Score, compare_scores, evaluate
from wordvane.analysis.evaluation.corpus_pairs import corpus_pairs, is_corpus_test
from wordvane.analysis.evaluation.questions import Analogies, Pairs, read_questions
from wordvane.common.arguments import DEFAULT_SEED, checked_seed, whole_number
from wordvane.common.messages import some
from wordvane.common.progress import printable, say, wanted
from wordvane.corpus.sources.strings import as_source
from wordvane.distributed.jobs import map_jobs
from wordvane.errors import SettingError, TrainingError, WordvaneError, WordvaneWarning
from wordvane.models import Model, Settings, train
from wordvane.models.catalog import fit_function
from wordvane.models.naming import Named, distinct_names, settings_of, specs_of
from wordvane.models.training.train import make_run
from wordvane.results.result import Result, by_columns, with_interval
from wordvane.results.table_file import Columns
from wordvane.results.text_table import aligned
from wordvane.system.files import PathLike
from wordvane.system.threads import thread_count
from wordvane.vectors.arguments import listed

if TYPE_CHECKING:
    from wordvane.corpus import Corpus

Test = PathLike | Analogies | Pairs

USUAL_MODELS = ("skipgram", "cbow", "glove")
MAX_MODELS = 20
MARK_NOTE = "* The best score, or one that this test cannot tell from it (paired 95% interval)."


@dataclass(frozen=True)
class Entry:
    """One model of a comparison.

    Attributes:
        seconds: From token ids to vectors, without reading, compiling or scoring.
        scores: One for each test.
        gaps: For each test, this model less the best one; None for that one.
    """

    name: str
    model: Model
    seconds: float
    threads: int
    scores: tuple[Score, ...] = ()
    gaps: tuple[Comparison | None, ...] = ()

    def leads(self, test: int) -> bool:
        """Whether it is the best on a test, or cannot be told from the best."""
        gap = self.gaps[test]
        close = gap is None or (gap.interval is not None and gap.interval[1] >= 0)
        return close and self.scores[test].score is not None

    def _rows(self) -> list[dict[str, Any]]:
        model = {
            "model": self.name,
            "words": len(self.model.vectors),
            "dim": self.model.vectors.dim,
            "epochs": getattr(self.model.settings, "epochs", None),
            "seconds": self.seconds,
        }
        tests = [
            {
                "test": score.name,
                **with_interval("score", score.score, score.interval),
                "answered": score.answered,
                "total": score.total,
                "leads": self.leads(i),
            }
            for i, score in enumerate(self.scores)
        ]
        return [model | test for test in tests] or [model]


@dataclass(frozen=True, repr=False)
class Standings(Result):
    """What `compare` gives. Printing it shows the table, and `standings["cbow"]` is an entry.

    `failed` has the reason for each model that could not be trained. `to_pandas()` has a row
    for each model and test.
    """

    entries: tuple[Entry, ...]
    failed: dict[str, str]

    def __getitem__(self, name: str) -> Entry:
        return {entry.name: entry for entry in self.entries}[name]

    def __str__(self) -> str:
        return "\n".join([*aligned(self.table()), *map(printable, self.notes())])

    def headline(self) -> str:
        return some([entry.name for entry in self.entries])

    def columns(self) -> Columns:
        rows = [row for entry in self.entries for row in entry._rows()]
        return by_columns(
            rows + [{"model": name, "error": why} for name, why in self.failed.items()]
        )

    def to_dict(self) -> list[dict[str, Any]]:
        return self.facts()

    def table(self) -> list[list[str]]:
        """A header, and a row of text for each model."""
        tests = [score.name for score in self.entries[0].scores]
        rows = [["model", "words", "dim", "epochs", "seconds", *tests]]
        for entry in self.entries:
            vectors, epochs = entry.model.vectors, getattr(entry.model.settings, "epochs", "-")
            cells = [f"{len(vectors):,}", str(vectors.dim), str(epochs), f"{entry.seconds:,.2f}"]
            for i, score in enumerate(entry.scores):
                span = f" ({interval_text(score)})" if score.interval else ""
                cells.append(f"{'*' * entry.leads(i)}{score_text(score, score.score)}{span}")
            rows.append([entry.name, *cells])
        return rows

    def notes(self) -> list[str]:
        """What a reader of the table needs besides it."""
        notes = [MARK_NOTE] if self.entries[0].scores else []
        for scores in zip(*(entry.scores for entry in self.entries), strict=True):
            least, most = (pick(score.answered for score in scores) for pick in (min, max))
            answered = f"{least:,}" if least == most else f"from {least:,} to {most:,}"
            kind = "accuracy" if scores[0].kind == "analogy" else "Spearman's rho"
            notes.append(
                f"{scores[0].name}: {kind} (95% interval) on the {answered} "
                f"of {scores[0].total:,} questions whose words have vectors."
            )
        return notes + [f"{name} was not trained. {why}" for name, why in self.failed.items()]

    def facts(self) -> list[dict[str, Any]]:
        """All but the vectors, for JSON."""
        return [
            {
                "name": entry.name,
                "seconds": entry.seconds,
                "threads": entry.threads,
                "words": len(entry.model.vectors),
                "scores": [asdict(score) for score in entry.scores],
                "gaps": [gap and asdict(gap) for gap in entry.gaps],
                "model": entry.model.facts(),
            }
            for entry in self.entries
        ] + [{"name": name, "error": why} for name, why in self.failed.items()]


def score_text(score: Score, value: float | None) -> str:
    """A value as that kind of score is written."""
    return "-" if value is None else f"{value:.1%}" if score.kind == "analogy" else f"{value:.3f}"


def interval_text(score: Score) -> str:
    return " to ".join(score_text(score, end) for end in score.interval or [None])


def list_tests(tests: Test | Iterable[Test]) -> list[Test]:
    return [tests] if isinstance(tests, Analogies | Pairs) else listed(tests)


def read_tests(tests: Test | Iterable[Test]) -> list[Any]:
    """One test or several, each read unless it has been, or has to wait for the corpus."""
    return [
        t if isinstance(t, Analogies | Pairs) or is_corpus_test(t) else read_questions(t)
        for t in list_tests(tests)
    ]


def check_top_words(top_words: int | None, tests: list[Analogies | Pairs]) -> None:
    if top_words is not None and whole_number("top_words", top_words) and not tests:
        raise SettingError("--top-words has no effect without a test; leave it out.")


def by_name(models: Any) -> dict[str, Settings]:
    """The models that `compare` was given, each under its name in the table."""
    if isinstance(models, Mapping):
        named = {str(name): settings_of(model) for name, model in models.items()}
    else:
        specs = specs_of(models)
        settings = [spec.settings for spec in specs]
        names = distinct_names([(one.name, asdict(one)) for one in settings])
        named = {spec.typed or name: spec.settings for spec, name in zip(specs, names, strict=True)}
        if len(set(settings)) < len(settings) or len(named) < len(settings):
            raise SettingError("Two of the models are the same; leave one out.")
    if not 1 <= len(named) <= MAX_MODELS:
        raise SettingError(f"Give from 1 to {MAX_MODELS} models, not {len(named):,}.")
    return named


def compare(
    corpus: Any,
    models: Iterable[Named] | Mapping[str, Named] = USUAL_MODELS,
    tests: Test | Iterable[Test] = (),
    *,
    top_words: int | None = None,
    seed: int = DEFAULT_SEED,
    threads: int | None = None,
    cluster: str | None = None,
    progress: bool | None = None,
) -> Standings:
    """Read a corpus once, train each model on it, and score them all.

    Args:
        corpus: As for `train`, except that strings in a list are texts.
        models: Settings, or names such as "cbow:dim=50,window=10"; or those by your own names.
        tests: Files or standard sets, as for `evaluate`, which also explains `top_words`.
            "corpus" is the test that `corpus_pairs` makes.
        cluster: A Ray cluster's address, or "local". Each model then trains on a worker's cores.
            Otherwise they train one by one, so that each one's time is its own.

    >>> standings = compare([["the", "dog", "barked"]], ["skipgram:dim=4", "cbow:dim=4"])
    >>> standings["cbow:dim=4"].model
    <Model: cbow, 3 words × 4>
    """
    named, questions, shown = by_name(models), read_tests(tests), wanted(progress)
    seed = checked_seed(seed)
    check_top_words(top_words, questions)
    from wordvane.corpus import Corpus

    thread_count(threads)
    if not isinstance(corpus, Corpus):
        corpus = Corpus(as_source(corpus), threads=threads, cluster=cluster, progress=shown)
        for line in corpus.summary() if shown else ():
            say(line)
    questions = [corpus_pairs(corpus) if is_corpus_test(test) else test for test in questions]
    entries, failed, jobs = list[Entry](), dict[str, str](), list(named.items())
    shared = corpus, seed, shown and cluster is None
    results: Iterable[Entry | str] = map_jobs(
        _train, shared, jobs, threads=threads, cluster=cluster
    )
    for name, result in zip(named, results, strict=True):
        if isinstance(result, Entry):
            entries.append(result)
            if shown:
                say(f"Trained {name} in {result.seconds:,.2f} s.")
        else:
            failed[name] = result
    reasons = " ".join(f"{name} was not trained. {why}" for name, why in failed.items())
    if not entries:
        raise TrainingError(reasons)
    if failed:
        warnings.warn(reasons, WordvaneWarning, stacklevel=2)
    for test in questions:
        entries = _score(entries, test, top_words=top_words, threads=threads)
    return Standings(tuple(entries), failed)


def _train(
    shared: tuple["Corpus", int, bool], job: tuple[str, Settings], threads: int
) -> Entry | str:
    """A model that does not suit the corpus gives its reason, and costs the others nothing."""
    (corpus, seed, shown), (name, settings) = shared, job
    warm_up(settings, threads)
    plain: dict[str, Any] = dict.fromkeys(("cluster", "callback", "checkpoint", "start"))
    plain |= dict.fromkeys(("held_out", "resume", "freeze"), False)
    run = make_run(settings, seed=seed, threads=threads, device="cpu", progress=shown, **plain)
    began = time.perf_counter()
    try:
        model = fit_function(settings)(corpus, settings, run)
    except WordvaneError as error:
        return str(error)
    return Entry(name, model, time.perf_counter() - began, threads)


def warm_up(settings: Settings, threads: int) -> None:
    """Train on a toy, so that importing and compiling count in no model's time."""
    toy = [[f"w{line * step % 47}" for step in range(1, 13)] for line in range(1, 47)]
    small: dict[str, Any] = {"dim": 2, "epochs": 1}
    small |= {"buckets": 100} if getattr(settings, "subwords", False) else {}
    settings = replace(settings, **{k: v for k, v in small.items() if hasattr(settings, k)})
    with warnings.catch_warnings(), suppress(WordvaneError):
        warnings.simplefilter("ignore", WordvaneWarning)
        train(toy, settings, threads=threads, progress=False)


def _score(entries: list[Entry], test: Analogies | Pairs, **options: Any) -> list[Entry]:
    vectors = [entry.model.vectors for entry in entries]
    scores = [evaluate(own, test, **options) for own in vectors]
    values = [-2 if score.score is None else score.score for score in scores]
    best = vectors[values.index(max(values))]
    gaps = [None if own is best else compare_scores(own, best, test, **options) for own in vectors]
    return [
        replace(entry, scores=(*entry.scores, score), gaps=(*entry.gaps, gap))
        for entry, score, gap in zip(entries, scores, gaps, strict=True)
    ]
