"""Scores on analogies and rated word pairs, each with its coverage and a 95% interval."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from wordvane.analysis import intervals
from wordvane.analysis.evaluation.answers import Solver
from wordvane.analysis.evaluation.questions import Analogies, Pairs, read_questions
from wordvane.analysis.evaluation.scores import Comparison, Score
from wordvane.common.arguments import whole_number
from wordvane.errors import SettingError
from wordvane.system.files import PathLike
from wordvane.vectors import Vectors
from wordvane.vectors.arguments import checked_threads, multiplies

ANALOGY_TOP_WORDS = 30_000


class _Answers(NamedTuple):
    """Which questions a model can answer, and for each its cosine, or 1 if it is right."""

    answered: np.ndarray
    values: np.ndarray
    settings: dict[str, Any]


class _Part(NamedTuple):
    """The questions that count in a set, a section or a total of sections."""

    name: str
    chosen: np.ndarray
    total: int

    def counts(self) -> dict[str, Any]:
        answered = len(self.chosen)
        return {"coverage": answered / self.total, "answered": answered, "total": self.total}


def evaluate(
    vectors: Vectors,
    test: PathLike | Analogies | Pairs,
    *,
    top_words: int | None = None,
    method: str = "3cosadd",
    case_sensitive: bool = False,
    threads: int | None = None,
) -> Score:
    """Score vectors on a file of analogies or of rated pairs, or on a standard set by name.

    Only the first `top_words` keys take part: by default 30,000 for analogies and all for pairs.
    `method` solves analogies, by "3cosadd" or "3cosmul".

    >>> import pathlib, tempfile
    >>> vectors = Vectors(["cat", "dog", "car"], [[1, 0], [4, 3], [0, 1]])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "pairs.csv")
    ...     _ = path.write_text("cat,dog,9\\ndog,car,3\\ncat,car,1\\ncat,cow,6\\n")
    ...     result = evaluate(vectors, path)
    >>> result.score, result.coverage
    (1.0, 0.75)
    """
    questions = test if isinstance(test, Analogies | Pairs) else read_questions(test)
    answers = _answer(vectors, questions, top_words, method, case_sensitive, threads)
    if isinstance(questions, Pairs):
        (part,) = _parts(questions, answers.answered)
        rho = _rho(questions, answers, part)
        interval = None if rho is None else intervals.fisher(rho, len(part.chosen))
        return Score(
            part.name, "similarity", rho, interval, **part.counts(), settings=answers.settings
        )

    dependence, scores = _Dependence(questions), []
    for part in _parts(questions, answers.answered):
        hits, share, interval = answers.values[part.chosen], _accuracy(answers, part), None
        if share is not None:
            interval = intervals.wilson(share, len(hits) / dependence.design_effect(hits, part))
        correct = int(hits.sum())
        scores.append(
            Score(part.name, "analogy", share, interval, correct=correct, **part.counts())
        )
    return replace(scores[0], sections=tuple(scores[1:]), settings=answers.settings)


def compare_scores(
    first: Vectors,
    second: Vectors,
    test: PathLike | Analogies | Pairs,
    *,
    top_words: int | None = None,
    method: str = "3cosadd",
    case_sensitive: bool = False,
    threads: int | None = None,
) -> Comparison:
    """Compare two models on the questions that both can answer; options are as in `evaluate`.

    The interval is paired: it is of the difference, question by question. If it holds 0, this test
    set cannot tell the two models apart.
    """
    questions = test if isinstance(test, Analogies | Pairs) else read_questions(test)
    both = [
        _answer(model, questions, top_words, method, case_sensitive, threads)
        for model in (first, second)
    ]
    settings = both[0].settings
    parts = _parts(questions, both[0].answered & both[1].answered)
    if isinstance(questions, Pairs):
        (part,) = parts
        one, other = (_rho(questions, answers, part) for answers in both)
        gap = interval = None
        if one is not None and other is not None:
            columns = (questions.ratings, both[0].values, both[1].values)
            gap = one - other
            interval = intervals.paired_rhos(*(np.array(c)[part.chosen] for c in columns))
        return Comparison(
            part.name, "similarity", one, other, gap, interval, **part.counts(), settings=settings
        )

    dependence, results = _Dependence(questions), []
    for part in parts:
        one, other = (_accuracy(answers, part) for answers in both)
        gaps, gap, interval = (both[0].values - both[1].values)[part.chosen], None, None
        if len(gaps):
            gap = float(gaps.mean())
            interval = intervals.paired_shares(gaps, dependence.design_effect(gaps, part))
        results.append(Comparison(part.name, "analogy", one, other, gap, interval, **part.counts()))
    return replace(results[0], sections=tuple(results[1:]), settings=settings)


def _answer(
    vectors: Vectors,
    questions: Analogies | Pairs,
    top_words: int | None,
    method: str,
    case_sensitive: bool,
    threads: int | None,
) -> _Answers:
    if not isinstance(vectors, Vectors):
        raise SettingError(
            f"Expected Vectors (model.vectors, or from load), not {type(vectors).__name__}."
        )
    multiply, analogies = multiplies(method), isinstance(questions, Analogies)
    if multiply and not analogies:
        raise SettingError(f"3CosMul solves analogies, but {questions.name} holds rated pairs.")
    if top_words is not None:
        top_words = whole_number("top_words", top_words)
    elif analogies:
        top_words = ANALOGY_TOP_WORDS
    settings: dict[str, Any] = {"top_words": top_words, "case_sensitive": case_sensitive}
    solver = Solver(vectors, top_words or len(vectors), case_sensitive, checked_threads(threads))
    positions = solver.positions(questions.words)
    answered, values = positions.min(axis=1) >= 0, np.zeros(len(positions))
    if analogies:
        values[answered] = solver.solves(positions[answered], multiply)
        settings["method"] = method.lower()
    else:
        values[answered] = solver.cosines(positions[answered])
    return _Answers(answered, values, settings)


def _parts(questions: Analogies | Pairs, answered: np.ndarray) -> Iterator[_Part]:
    """The whole set, and then its sections and their totals."""
    yield _Part(questions.name, np.flatnonzero(answered), len(answered))
    if isinstance(questions, Pairs) or not any(questions.sections):
        return
    sections: dict[str, list[int]] = {}
    types: dict[str, list[int]] = {"semantic": [], "syntactic": []}
    for number, name in enumerate(questions.sections):
        sections.setdefault(name, []).append(number)
    for name, numbers in sections.items():
        # Mikolov's syntactic sections are named gram1-adjective-to-adverb and so on.
        syntactic = name[:4].lower() == "gram" and name[4:5].isdigit()
        types["syntactic" if syntactic else "semantic"] += numbers
    for name, numbers in [*sections.items(), *(types.items() if types["syntactic"] else ())]:
        if numbers:
            yield _Part(name, np.array(numbers)[answered[numbers]], len(numbers))


def _accuracy(answers: _Answers, part: _Part) -> float | None:
    return float(answers.values[part.chosen].mean()) if len(part.chosen) else None


def _rho(pairs: Pairs, answers: _Answers, part: _Part) -> float | None:
    rho = intervals.spearman(np.array(pairs.ratings)[part.chosen], answers.values[part.chosen])
    return None if np.isnan(rho) else rho


class _Dependence:
    """Which questions share a word pair or a section."""

    def __init__(self, questions: Analogies) -> None:
        ids: dict[object, int] = {}
        pairs = [pair for words in questions.words for pair in (words[:2], words[2:])]
        self._pairs = np.array([ids.setdefault(pair, len(ids)) for pair in pairs]).reshape(-1, 2)
        self._sections = np.array([ids.setdefault(name, len(ids)) for name in questions.sections])

    def design_effect(self, values: np.ndarray, part: _Part) -> float:
        return intervals.design_effect(
            values, self._pairs[part.chosen], self._sections[part.chosen]
        )
