"""Scores on analogies and rated word pairs, each with its coverage and a 95% interval."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from wordvane.analysis import intervals
from wordvane.analysis.answers import Examinee
from wordvane.analysis.questions import Analogies, Pairs, read_questions
from wordvane.common.arguments import whole_number
from wordvane.errors import SettingError
from wordvane.system.files import PathLike
from wordvane.vectors import Vectors
from wordvane.vectors.arguments import multiplies

ANALOGY_TOP_WORDS = 30_000


@dataclass(frozen=True)
class Score:
    """Accuracy from 0 to 1 ("analogy") or Spearman's rho ("similarity").

    It is taken over the questions `answered`, those whose words all have vectors, which are the
    share `coverage` of the `total`. With too few of them, `score` and `interval` are None.
    `sections` has an analogy set's sections, then its "semantic" and "syntactic" totals.
    """

    name: str
    kind: str
    score: float | None
    interval: tuple[float, float] | None
    coverage: float
    answered: int
    total: int
    correct: int | None = None
    sections: tuple["Score", ...] = ()


@dataclass(frozen=True)
class Comparison:
    """Two models' scores on the questions that both can answer, and the first less the second."""

    name: str
    kind: str
    first: float | None
    second: float | None
    difference: float | None
    interval: tuple[float, float] | None
    coverage: float
    answered: int
    total: int
    sections: tuple["Comparison", ...] = ()


class _Sheet(NamedTuple):
    """One model's paper: which questions it can answer, and its mark (0 or 1) or cosine on each."""

    answered: np.ndarray
    values: np.ndarray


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
    sheet = _sit(vectors, questions, top_words, method, case_sensitive)
    if isinstance(questions, Pairs):
        (part,) = _parts(questions, sheet.answered)
        rho = _rho(questions, sheet, part)
        interval = None if rho is None else intervals.fisher(rho, len(part.chosen))
        return Score(part.name, "similarity", rho, interval, **part.counts())

    layout, scores = _Layout(questions), []
    for part in _parts(questions, sheet.answered):
        marks, share, interval = sheet.values[part.chosen], _accuracy(sheet, part), None
        if share is not None:
            interval = intervals.wilson(share, len(marks) / layout.design_effect(marks, part))
        correct = int(marks.sum())
        scores.append(
            Score(part.name, "analogy", share, interval, correct=correct, **part.counts())
        )
    return replace(scores[0], sections=tuple(scores[1:]))


def compare_scores(
    first: Vectors,
    second: Vectors,
    test: PathLike | Analogies | Pairs,
    *,
    top_words: int | None = None,
    method: str = "3cosadd",
    case_sensitive: bool = False,
) -> Comparison:
    """Compare two models on the questions that both can answer; options are as in `evaluate`.

    The interval is paired: it is of the difference, question by question. If it holds 0, this test
    set cannot tell the two models apart.
    """
    questions = test if isinstance(test, Analogies | Pairs) else read_questions(test)
    sheets = [
        _sit(model, questions, top_words, method, case_sensitive) for model in (first, second)
    ]
    parts = _parts(questions, sheets[0].answered & sheets[1].answered)
    if isinstance(questions, Pairs):
        (part,) = parts
        one, other = (_rho(questions, sheet, part) for sheet in sheets)
        gap = interval = None
        if one is not None and other is not None:
            columns = (questions.ratings, sheets[0].values, sheets[1].values)
            gap = one - other
            interval = intervals.paired_rhos(*(np.array(c)[part.chosen] for c in columns))
        return Comparison(part.name, "similarity", one, other, gap, interval, **part.counts())

    layout, results = _Layout(questions), []
    for part in parts:
        one, other = (_accuracy(sheet, part) for sheet in sheets)
        gaps, gap, interval = (sheets[0].values - sheets[1].values)[part.chosen], None, None
        if len(gaps):
            gap = float(gaps.mean())
            interval = intervals.paired_shares(gaps, layout.design_effect(gaps, part))
        results.append(Comparison(part.name, "analogy", one, other, gap, interval, **part.counts()))
    return replace(results[0], sections=tuple(results[1:]))


def _sit(
    vectors: Vectors,
    questions: Analogies | Pairs,
    top_words: int | None,
    method: str,
    case_sensitive: bool,
) -> _Sheet:
    if not isinstance(vectors, Vectors):
        raise SettingError(
            f"Expected Vectors (model.vectors, or from load), not {type(vectors).__name__}."
        )
    multiply, analogies = multiplies(method), isinstance(questions, Analogies)
    if multiply and not analogies:
        raise SettingError(f"3CosMul solves analogies, but {questions.name} holds rated pairs.")
    if top_words is None:
        top_words = ANALOGY_TOP_WORDS if analogies else len(vectors)
    examinee = Examinee(vectors, whole_number("top_words", top_words), case_sensitive)
    rows = examinee.rows(questions.words)
    answered, values = rows.min(axis=1) >= 0, np.zeros(len(rows))
    rows = rows[answered]
    values[answered] = examinee.solves(rows, multiply) if analogies else examinee.cosines(rows)
    return _Sheet(answered, values)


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


def _accuracy(sheet: _Sheet, part: _Part) -> float | None:
    return float(sheet.values[part.chosen].mean()) if len(part.chosen) else None


def _rho(pairs: Pairs, sheet: _Sheet, part: _Part) -> float | None:
    rho = intervals.spearman(np.array(pairs.ratings)[part.chosen], sheet.values[part.chosen])
    return None if np.isnan(rho) else rho


class _Layout:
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
