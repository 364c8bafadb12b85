"""Finding the words that changed: ranked by two kinds of vectors, and tested by permutation."""

import warnings
from collections.abc import Iterable
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np
from scipy.stats import false_discovery_control

from wordvane.analysis.research import metadata, retraining
from wordvane.analysis.research.change import Change, Drift, not_tested
from wordvane.analysis.research.context_vectors import (
    WIDTH,
    ContextVectors,
    shared_model,
    training_min_count,
)
from wordvane.analysis.research.groups import Groups, of_column, of_corpora
from wordvane.analysis.research.permutations import shuffled
from wordvane.analysis.research.procrustes import rotation, rows_of, shared_rows
from wordvane.analysis.research.retraining import MOST_RUNS, RunOptions, Sample
from wordvane.analysis.research.significance import mean_distance, permutation_tests, trend
from wordvane.common.arguments import DEFAULT_SEED, whole_number
from wordvane.common.messages import counted
from wordvane.errors import InputError, SettingError, WordvaneWarning
from wordvane.models import Settings
from wordvane.system.memory import check_memory
from wordvane.system.parallel import one_blas_thread
from wordvane.vectors import Vectors
from wordvane.vectors.arguments import listed
from wordvane.vectors.keys import Key, Keys
from wordvane.vectors.search import unit

_FEWEST_SHUFFLES, _FEWEST_WORDS, _USUAL_MIN_COUNT = 3, 5, 5
_TOKENS_IN_ALL_RUNS, _MOST_OWN_RUNS = 3_000_000, 5
_CONTEXTS = 1 / 4  # their share of a word's distance
_PRIOR_BLOCKS = 10  # a word in this many documents of each group keeps half of its score
_BYTES_FOR_A_TEST = 100  # of one word in one shuffle


def drift(
    *corpora: Any,
    by: str | None = None,
    groups: Iterable[object] | None = None,
    names: Iterable[str] | None = None,
    sample_by: str | None = None,
    controls: str | Iterable[str] = (),
    top: int | None = None,
    words: Key | Iterable[Key] | None = None,
    neighbors: int = 5,
    settings: Settings | None = None,
    shuffles: int = 100,
    fdr: float = 0.05,
    min_count: int | None = None,
    seed: int = DEFAULT_SEED,
    threads: int | None = None,
    cluster: str | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Drift:
    """Rank words by their change of meaning between two or more corpora, or the parts of one.

    Args:
        corpora: Each is a source to read with `options`, or a `Corpus` made with `min_count=1`.
            Strings in a list are texts.
        by: The column that splits one corpus into groups. "year/50" makes periods of 50.
        groups: Which of its values or ranges to compare, as in ["1800..1899", "1990.."].
        names: For the corpora. Default: their paths.
        sample_by: A column, such as the author, whose documents are shuffled together.
        controls: Columns; documents are shuffled only among those with the same values.
        top: Show this many of the most changed words, besides all that are called changed.
        words: Test only these, chosen in advance, and correct the p-values only among them.
        neighbors: How many of a word's neighbours to show in each group.
        settings: The model. Default: `SkipGram()`. Open values are chosen for speed.
        shuffles: How often to reassign the documents to the groups at random.
        fdr: The share of the words called changed that may be expected to be wrongly called.
        min_count: How often a word must occur in every group. Default: 5.
    """
    if any(isinstance(corpus, Settings) for corpus in corpora):
        raise SettingError("Give the model by name, as in drift(a, b, settings=SkipGram()).")
    settings, random = retraining.checked_settings(settings), retraining.generator(seed)
    shuffles = whole_number("shuffles", shuffles, _FEWEST_SHUFFLES, MOST_RUNS)
    if not isinstance(fdr, Real) or not 0 < fdr < 1:
        raise SettingError(f"fdr must be a share between 0 and 1, such as 0.05, not {fdr!r}.")
    least = whole_number(
        "min_count", _USUAL_MIN_COUNT if min_count is None else min_count, 1, 10**12
    )
    if words is not None and top is not None:
        raise SettingError("--top has no effect with --words; leave it out.")
    top = None if top is None else whole_number("top", top)
    neighbors = whole_number("neighbors", neighbors)
    run = RunOptions.checked(threads, cluster, progress)
    if by is None and groups is not None:
        raise SettingError("--groups has no effect without --by; name the column.")
    if by is not None and names is not None:
        raise SettingError("names has no effect with --by, whose values name the groups.")
    parts = (
        of_corpora(corpora, names, run, options)
        if by is None
        else of_column(corpora, by, groups, run, options)
    )
    text, documents = parts.text, parts.documents
    block, labels = _shuffles(parts, by, sample_by, listed(controls), shuffles, random)
    counts = np.array([text.count(mine) for mine in documents.values()])
    tested = np.flatnonzero(counts.min(axis=0) >= least)
    _check_words(len(tested), least, shuffles)
    keys = Keys((text.words[i] for i in tested.tolist()), text.tokenizer)
    chosen = list(range(len(tested))) if words is None else _named(listed(words), keys)

    shared, settings = shared_model(text, settings, seed, run)
    models = _own_models(parts, settings, least, random, run)
    run.say(f"Comparing each word's contexts in the groups, and in {shuffles:,} shuffles.")
    with one_blas_thread:
        space = ContextVectors(text, shared, WIDTH)
        vectors = _group_vectors(space, parts, models, counts, least)
        tests = permutation_tests(space, parts, tested, block, labels, run.threads)
    distances = mean_distance(unit(np.array([v.matrix[rows_of(keys.words, v)] for v in vectors])))
    # A distance is larger for a word that is rare in some group, or bunched in a few documents.
    sizes = np.sqrt(tests.evidence / np.mean(1 / counts[:, tested], axis=0))
    expected = trend(distances, sizes)
    scores = (distances - expected) * tests.evidence / (tests.evidence + _PRIOR_BLOCKS)
    # The slightest shift of a very common word is significant, but is no change of meaning.
    p = np.where(distances > expected, tests.p, 1)
    figures = np.column_stack([scores, distances, expected, p])
    changes = [
        Change(keys.words[row], *numbers, q, q <= fdr, dict(zip(documents, mine, strict=True)))
        for row, numbers, q, mine in zip(
            chosen,
            figures[chosen].tolist(),
            false_discovery_control(p[chosen]).tolist(),
            counts[:, tested[chosen]].T.tolist(),
            strict=True,
        )
    ]
    return Drift(
        words=sorted(changes, key=lambda one: -one.score),
        vectors=dict(zip(documents, vectors, strict=True)),
        documents={name: len(mine) for name, mine in documents.items()},
        distance=float(tests.medians[0]),
        shuffled_distances=tests.medians[1:].tolist(),
        p_value=float(np.mean(tests.medians >= tests.medians[0])),
        fdr=float(fdr),
        settings=settings,
        seed=int(seed),
        _topn=neighbors,
        _threads=threads,
        _top=top if words is None else len(changes),
    )


def _shuffles(
    parts: Groups,
    by: str | None,
    sample_by: str | None,
    controls: list[str],
    count: int,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """As `shuffled`, with a block for every document of the text."""
    units, inside = parts.units(sample_by), parts.group >= 0
    for name, mine in parts.documents.items():
        owner, remedy = (f"{by} {name}", "choose others with --groups, or ") if by else (name, "")
        retraining.check_documents(len(mine), owner, remedy)
        retraining.check_units(units[mine], owner, sample_by, 2)
    strata = metadata.strata([parts.column(name) for name in controls], len(units))
    block = np.zeros(len(units), np.int64)
    block[inside], labels = shuffled(
        parts.group[inside], units[inside], strata[inside], count, random
    )
    return block, labels


def _check_words(words: int, least: int, shuffles: int) -> None:
    if words < _FEWEST_WORDS:
        raise InputError(
            f"Only {counted(words, 'word')} can be compared, occurring {counted(least, 'time')} "
            "in every group; give more text, or lower --min-count."
        )
    check_memory(_BYTES_FOR_A_TEST * words * shuffles, f"{shuffles:,} shuffles", "ask for fewer")


def _named(words: list[Key], keys: Keys) -> list[int]:
    rows = {word: keys.find_typed(word) for word in words}
    problems = [not_tested(word, keys) for word, row in rows.items() if row is None]
    if len(problems) == len(rows):
        raise InputError(problems[0] if problems else "The list of words is empty.")
    for problem in problems:
        warnings.warn(problem, WordvaneWarning, stacklevel=3)
    return [row for row in dict.fromkeys(rows.values()) if row is not None]


def _own_models(
    parts: Groups, settings: Settings, least: int, random: np.random.Generator, run: RunOptions
) -> list[list[Vectors]]:
    """For each run, a model of each group. A small text has several runs, since each is noisy."""
    text, documents = parts.text, parts.documents.values()
    runs = min(max(_TOKENS_IN_ALL_RUNS // len(text.ids), 1), _MOST_OWN_RUNS)
    least = min(least, training_min_count(text.counts))
    samples = [
        Sample(random.permutation(mine), least, retraining.next_seed(random))
        for _ in range(runs)
        for mine in documents
    ]
    run.say(f"Training {counted(runs, 'model')} of each group.")
    with retraining.retrained(text, settings, samples, run) as models:
        return [list(islice(models, len(documents))) for _ in range(runs)]


def _group_vectors(
    space: ContextVectors, parts: Groups, runs: list[list[Vectors]], counts: np.ndarray, least: int
) -> list[Vectors]:
    """In each group, a word's mean context joined to its aligned vectors in the group's models.

    Each part has a fixed length, so the cosine of two joined vectors is a weighted mean of the
    parts' cosines. People's ratings of change agree better with that than with any one part.
    """
    text, result = space.text, []
    for number, mine in enumerate(counts):
        ids = np.argsort(-mine, kind="stable")[: np.count_nonzero(mine >= least)]
        words = [text.words[i] for i in ids.tolist()]
        sums = space.word_sums(parts.places(number), ids)
        contexts = unit(sums / mine[ids, None] - sums.sum(axis=0) / mine[ids].sum())
        own = np.hstack([_aligned(models[number], models[0], words) for models in runs])
        joined = np.hstack([contexts * _CONTEXTS**0.5, unit(own) * (1 - _CONTEXTS) ** 0.5])
        result.append(Vectors(words, joined, counts=mine[ids], tokenizer=text.tokenizer))
    return result


def _aligned(model: Vectors, reference: Vectors, words: list[Key]) -> np.ndarray:
    """The words' centred unit vectors, rotated to the reference; zeros for one that is missing."""
    ours, theirs = (unit(one.matrix - one.matrix.mean(axis=0)) for one in (model, reference))
    our_rows, their_rows = shared_rows(model, reference)
    rows = rows_of(words, model)
    return ours[rows] @ rotation(ours[our_rows].T @ theirs[their_rows]) * (rows >= 0)[:, None]
