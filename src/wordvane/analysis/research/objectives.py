"""What `tune` can maximise. Each objective splits its cases into a validation and a test half."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordvane.analysis.evaluation import compare_scores, evaluate
from wordvane.analysis.evaluation.questions import Analogies, Pairs
from wordvane.analysis.intervals import Interval, paired_shares, wilson
from wordvane.analysis.next_item import next_item_hits
from wordvane.corpus import Corpus
from wordvane.corpus.contents import NOT_HELD_OUT
from wordvane.errors import InputError
from wordvane.models import Model
from wordvane.vectors import Vectors

_FEWEST = 10  # in each half
_RECOMMENDED, _FOLDS = 10, 3


@dataclass(frozen=True)
class HeldOut:
    """The winner and the starting settings on the `size` cases that the search never saw.

    Both intervals are 95%. The second is paired, and is of `score` less `default_score`.
    """

    score: float
    interval: Interval
    default_score: float
    difference_interval: Interval
    size: int


class Objective(ABC):
    measure: str

    @abstractmethod
    def validate(self, model: Model) -> float:
        """A trial's score on the validation half."""

    @abstractmethod
    def test(self, winner: Model, default: Model) -> HeldOut:
        """The scores on the test half, which the search never sees."""


class Benchmark(Objective):
    """The score on analogies or on rated pairs."""

    def __init__(
        self,
        test: Analogies | Pairs,
        corpus: Corpus,
        random: np.random.Generator,
        threads: int | None = None,
    ) -> None:
        self._threads = threads
        rated = isinstance(test, Pairs)
        self.measure = f"{'Spearman’s rho' if rated else 'accuracy'} on {test.name}"
        # Case is ignored when scoring, and a pair counts as the same in either order.
        units = [
            {frozenset(word.upper() for word in words[i : i + 2]) for i in range(0, len(words), 2)}
            for words in test.words
        ]
        kind: Any = type(test)
        self.halves = [
            kind(test.name, *([column[i] for i in half] for column in test[1:]))
            for half in _disjoint_halves(units, random)
        ]
        known = _placeholder(corpus)
        sizes = [
            evaluate(known, half, threads=threads).answered if half.words else 0
            for half in self.halves
        ]
        _check_sizes(sizes, f"questions of {test.name} whose words are all in the corpus")
        if rated and any(len(set(half.ratings)) < 2 for half in self.halves):
            raise InputError(f"The ratings in {test.name} hardly differ, so they rank nothing.")

    def validate(self, model: Model) -> float:
        return evaluate(model.vectors, self.halves[0], threads=self._threads).score or 0.0

    def test(self, winner: Model, default: Model) -> HeldOut:
        own = evaluate(winner.vectors, self.halves[1], threads=self._threads)
        both = compare_scores(
            winner.vectors, default.vectors, self.halves[1], threads=self._threads
        )
        if own.score is None or own.interval is None or both.second is None or not both.interval:
            raise InputError(f"The half of {own.name} that was kept back gives no score.")
        return HeldOut(own.score, own.interval, both.second, both.interval, own.answered)


class HitRate(Objective):
    measure = f"hit rate of the next item in the top {_RECOMMENDED}"

    def __init__(self, corpus: Corpus, random: np.random.Generator, threads: int | None) -> None:
        self._threads = threads
        if corpus.held_out is None:
            raise InputError("This corpus holds nothing out; make it with hold_out_last=True.")
        asked = np.count_nonzero(corpus.held_out != NOT_HELD_OUT)
        self._corpus, self.halves = corpus, np.array_split(random.permutation(asked), 2)
        _check_sizes(list(map(len, self.halves)), "sequences of two items or more")

    def _hits(self, model: Model, half: int) -> np.ndarray:
        hits = next_item_hits(model, self._corpus, _RECOMMENDED, 1, self._threads)
        return hits[self.halves[half]]

    def validate(self, model: Model) -> float:
        return float(self._hits(model, 0).mean())

    def test(self, winner: Model, default: Model) -> HeldOut:
        ours, theirs = self._hits(winner, 1), self._hits(default, 1)
        return _held_out(ours, theirs, len(ours))


class Accuracy(Objective):
    """The search cross-validates within its half. A copy of a document stays with the original."""

    measure = "accuracy of classifying the documents"

    def __init__(
        self, corpus: Corpus, documents: Any, labels: Any, threads: int | None, seed: int
    ) -> None:
        from wordvane.analysis.documents.classification import assign_folds
        from wordvane.analysis.documents.labelled import Labelled
        from wordvane.analysis.documents.labels import find_labels
        from wordvane.analysis.documents.reading import read_documents

        source = corpus if documents is None else documents
        texts = read_documents(source, _placeholder(corpus), threads)
        found: Any = find_labels(texts, None if labels is True else labels, needed=True)
        data, _ = Labelled.of(texts, found.values, found.source, separator="none")
        texts, truth = data.documents, data.strata()
        sides, _ = assign_folds(data, texts.originals(), 2, seed)
        self.halves = [(texts.take(sides == n), truth[sides == n].tolist()) for n in (0, 1)]
        self._sizes = [len(np.unique(half.originals())) for half, _ in self.halves]
        _check_sizes(self._sizes, "distinct documents with a label")
        self._options: dict[str, Any] = {"method": "mean", "seed": seed, "threads": threads}

    def _classify(self, model: Model, **how: Any) -> Any:
        from wordvane.analysis.documents import classify

        options = self._options | how
        return classify(model.vectors, *self.halves[0], baseline=False, progress=False, **options)

    def validate(self, model: Model) -> float:
        return self._classify(model, folds=_FOLDS).accuracy

    def test(self, winner: Model, default: Model) -> HeldOut:
        texts, truth = self.halves[1]
        answers = (self._classify(one, test=texts, test_labels=truth) for one in (winner, default))
        ours, theirs = (np.equal(one.predicted, truth).astype(int) for one in answers)
        return _held_out(ours, theirs, self._sizes[1])


def _held_out(ours: np.ndarray, theirs: np.ndarray, distinct: int) -> HeldOut:
    score, gains = float(ours.mean()), paired_shares(ours - theirs, len(ours) / distinct)
    return HeldOut(score, wilson(score, distinct), float(theirs.mean()), gains, len(ours))


def _disjoint_halves(units: list[set[Any]], random: np.random.Generator) -> list[list[int]]:
    """Two halves of the questions that share no word pair. A question that spans both is lost."""
    order, side, half = random.permutation(len(units)).tolist(), dict[Any, int](), 0
    for question in order:
        if side.keys().isdisjoint(units[question]):
            side |= dict.fromkeys(units[question], half)
            half = 1 - half
    for question in order:
        placed = next(side[pair] for pair in units[question] if pair in side)
        side |= {pair: placed for pair in units[question] if pair not in side}
    sides = [{side[pair] for pair in pairs} for pairs in units]
    return [[i for i, mine in enumerate(sides) if mine == {half}] for half in (0, 1)]


def _placeholder(corpus: Corpus) -> Vectors:
    """Has the words that every model will have, so that a test is checked before any training."""
    return Vectors(corpus.words, np.ones((len(corpus.words), 1)), tokenizer=corpus.tokenizer)


def _check_sizes(sizes: list[int], what: str) -> None:
    if min(sizes) < _FEWEST:
        raise InputError(
            f"Tuning needs {_FEWEST} {what} to search on and {_FEWEST} more to keep back, but "
            f"the halves have {sizes[0]:,} and {sizes[1]:,}; give more."
        )
