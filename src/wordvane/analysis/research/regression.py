"""Embedding regression (Rodriguez, Spirling and Stewart 2023): does use differ by a column?"""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.stats import false_discovery_control

from wordvane.analysis.research import linear, metadata
from wordvane.analysis.research.context_vectors import WIDTH
from wordvane.analysis.research.effects import Effect, Profile, Regression
from wordvane.analysis.research.groups import Groups, of_column
from wordvane.analysis.research.metadata import Column
from wordvane.analysis.research.permutations import shuffled
from wordvane.analysis.research.quoting import Quoter
from wordvane.analysis.research.retraining import MOST_RUNS, RunOptions, generator
from wordvane.analysis.research.uses import Method, Uses, best, find_all, too_rare
from wordvane.common.arguments import DEFAULT_SEED, whole_number
from wordvane.common.messages import counted, shown
from wordvane.errors import InputError, SettingError, WordvaneWarning
from wordvane.models import Settings
from wordvane.system.parallel import one_blas_thread
from wordvane.vectors import Vectors
from wordvane.vectors.arguments import listed
from wordvane.vectors.keys import Key

_MOST_LEVELS, _CANDIDATES, _TIE = 500, 100, 1e-9


def regress(
    corpus: Any,
    words: Key | Iterable[Key],
    *,
    on: str,
    groups: Iterable[object] | None = None,
    controls: str | Iterable[str] = (),
    sample_by: str | None = None,
    vectors: Vectors | None = None,
    settings: Settings | None = None,
    width: int = WIDTH,
    permutations: int = 999,
    neighbors: int = 8,
    passages: int = 2,
    seed: int = DEFAULT_SEED,
    threads: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Regression:
    """Estimate and test how each word's use differs between groups of documents.

    Args:
        corpus: A source to read with `options`, or a `Corpus` made with `min_count=1`.
        words: Each is studied apart, and may be a run of words or a pattern such as "immigra*".
        on: The column whose values are the groups. Each is compared with the first.
        groups: Which of its values or ranges to compare, and in what order.
        controls: Columns to hold fixed. One of numbers enters as a linear trend. Any other, such
            as the periods "year/20", enters by its values, and permutations stay within those.
        sample_by: A column, such as the author, whose documents are resampled together.
        vectors: Pretrained vectors. Default: a model of the corpus is trained with `settings`.
        width: How many words on each side are an occurrence's context.
        neighbors: How many words describe each group.
        passages: How many typical passages do.
    """
    method = Method.checked(vectors, settings, width, seed)
    permutations = whole_number("permutations", permutations, 1, MOST_RUNS)
    neighbors, passages = (
        whole_number("neighbors", neighbors),
        whole_number("passages", passages, 0),
    )
    run, controls = RunOptions.checked(threads, None, progress), listed(controls)
    parts = of_column([corpus], on, groups, run, options)
    columns = {name: parts.column(name) for name in controls}
    parts = _without_blanks(parts, columns)
    units, targets = parts.units(sample_by), find_all(parts, words)
    design = _Design.of(columns, len(units))
    quoter = Quoter(parts.corpora[0], corpus, options, columns=[sample_by] if sample_by else [])

    effects, profiles, problems = list[Effect](), list[Profile](), list[str]()
    with one_blas_thread:
        space, settings = method.space(parts, run)
        for found in targets:
            uses = Uses(found, space, parts, units)
            try:
                fits = _fit(uses, parts.names, design, sample_by, permutations, seed)
            except InputError as error:  # which must not cost the other words their results
                problems.append(f"{shown(found.name)} cannot be compared. {error}")
                continue
            effects += [effect for effect, _ in fits]
            shifts = np.array([0 * fits[0][1], *(shift for _, shift in fits)])
            profiles += _profiles(uses, parts.names, shifts, neighbors, passages, quoter)
    if not effects:
        raise InputError(problems[0])
    for problem in problems:
        warnings.warn(problem, WordvaneWarning, stacklevel=2)
    corrected = false_discovery_control([effect.p_value for effect in effects]).tolist()
    return Regression(
        effects=[replace(one, q_value=q) for one, q in zip(effects, corrected, strict=True)],
        profiles=profiles,
        on=on,
        controls={name: name in design.trends for name in controls},
        sample_by=sample_by,
        width=method.width,
        permutations=permutations,
        settings=settings,
        seed=method.seed,
    )


@dataclass(frozen=True)
class _Design:
    """The controls of all documents: columns of numbers by name, and columns of categories."""

    trends: dict[str, np.ndarray]
    factors: list[Column]
    strata: np.ndarray

    @classmethod
    def of(cls, columns: dict[str, Column], documents: int) -> "_Design":
        trends, factors = {}, []
        for name, column in columns.items():
            if (numbers := column.numbers()) is not None and len(column.values) > 2:
                trends[name] = numbers
            elif len(column.values) > _MOST_LEVELS:
                raise SettingError(
                    f"The control {name} has over {_MOST_LEVELS} values; use a coarser column, "
                    "or periods such as date/10."
                )
            else:
                factors.append(column)
        return cls(trends, factors, metadata.strata(factors, documents))

    def matrix(self, documents: np.ndarray) -> np.ndarray:
        """An intercept, the standardised numbers, and an indicator for each category."""
        columns = [np.ones(len(documents))]
        for numbers in self.trends.values():
            mine = numbers[documents]
            columns.append((mine - mine.mean()) / (mine.std() or 1))
        for factor in self.factors:
            mine = factor.which[documents]
            columns += [mine == value for value in np.unique(mine)[1:]]
        return np.column_stack(columns)


def _without_blanks(parts: Groups, columns: dict[str, Column]) -> Groups:
    for name, column in columns.items():
        if count := int(np.sum(column.blank() & (parts.group >= 0))):
            message = f"Left out {counted(count, 'document')} with no {name}."
            warnings.warn(message, WordvaneWarning, stacklevel=3)
            parts = parts._replace(group=np.where(column.blank(), -1, parts.group))
    return parts


def _fit(
    uses: Uses, names: list[str], design: _Design, sample_by: str | None, count: int, seed: int
) -> list[tuple[Effect, np.ndarray]]:
    """For each group after the first: its effect, and its coefficient."""
    for number, name in enumerate(names):
        if not uses.suffice(number):
            raise InputError(
                f"In {name} it lacks {too_rare(sample_by)}; choose other groups with --groups."
            )
    group, controls, fits = uses.row_group, design.matrix(uses.documents), []
    for number, name in enumerate(names[1:], 1):
        others = [group == other for other in range(1, len(names)) if other != number]
        model = linear.Regression(uses.rows, np.column_stack([controls, *others]))
        if model.is_confounded(group == number):
            raise InputError(f"The controls alone tell which documents are {name}; leave one out.")
        coefficient = model.coefficient(group == number)
        # Only the two groups trade documents, so that a third's effect is not taken for theirs.
        pair = (group == 0) | (group == number)
        strata = design.strata[uses.documents[pair]]
        block, labels = shuffled(group[pair], uses.rows.units[pair], strata, count, generator(seed))
        member, scores = np.zeros(len(group)), np.empty(1 + count)
        for split in range(1 + count):
            member[pair] = labels[block, split] == number
            scores[split] = model.score(member)
        p = float(np.mean(scores >= scores[0] - _TIE))
        distance = coefficient.squared_norm()
        effect = Effect(uses.found.name, name, names[0], distance.value, distance.interval, p, p)
        fits.append((effect, coefficient.value))
    return fits


def _profiles(
    uses: Uses, names: list[str], shifts: np.ndarray, neighbors: int, passages: int, quoter: Quoter
) -> Iterable[Profile]:
    """Of each group's fitted vector, with the controls at their means."""
    means = uses.vectors.mean(axis=0) - shifts[uses.group].mean(axis=0) + shifts
    words, cosines = uses.cosines(means)
    for number, name in enumerate(names):
        mine = cosines[number]
        lead = mine - np.delete(cosines, number, axis=0).mean(axis=0)
        near = np.argsort(-mine, kind="stable")[: max(_CANDIDATES, neighbors)]
        near = near[lead[near] > 0]
        members = np.flatnonzero(uses.group == number)
        typical = np.argsort(-uses.vectors[members] @ means[number], kind="stable")
        yield Profile(
            uses.found.name,
            name,
            *uses.sizes(number),
            nearest=best(words, mine, neighbors),
            distinctive=best([words[i] for i in near], lead[near], neighbors),
            passages=quoter.first_of_each_document(uses.found.only(members[typical]), passages),
        )
