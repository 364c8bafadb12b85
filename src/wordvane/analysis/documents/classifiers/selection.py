"""Fitting an `NgramModel`, with its mix of features and its penalty chosen by cross-validation."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from wordvane.analysis.documents.classifiers.calibration import (
    Calibration,
    calibrate,
    choose_thresholds,
    decide,
    f1_scores,
    to_probabilities,
)
from wordvane.analysis.documents.classifiers.features import (
    KINDS,
    Counts,
    Vocabulary,
    choose_vocabularies,
    count_ngrams,
)
from wordvane.analysis.documents.classifiers.ngram_model import NgramModel
from wordvane.analysis.documents.classifiers.svm import fit_svm
from wordvane.analysis.documents.labelled import Labelled, stratified_folds
from wordvane.analysis.documents.means import Means
from wordvane.common.progress import Progress
from wordvane.errors import InputError
from wordvane.system.memory import check_memory
from wordvane.system.parallel import one_blas_thread, parallel_map
from wordvane.vectors.search import unit

_FOLDS = 5
_ENOUGH_HELD_OUT = 15_000  # documents, after which no further fold is run
_MOST_COEFFICIENTS = 2**26
_BYTES_FOR_A_CHARACTER = 150  # of the text, at the peak of counting and weighting its n-grams
_INTERCEPT_VARIANCE = 0.1


class Settings(NamedTuple):
    """The first four are each kind of feature's share of a document's squared length."""

    words: float = 1
    bigrams: float = 1
    characters: float = 2
    vectors: float = 0
    cost: float = 1  # the SVM's C
    idf: float = 1  # the power of a feature's idf
    relevance: float = 0  # the power of what a feature says about the class


# Each step has one direction or two opposite ones, which are followed while the loss falls.
_SEARCH: list[list[list[dict[str, float]]]] = [
    [[{"characters": 8}, {"characters": 32}], [{"characters": 0.5}, {"characters": 0}]],
    [[{"vectors": 1}, {"vectors": 4}, {"vectors": 16}]],
    [[{"cost": 0.3}, {"cost": 0.1}, {"cost": 0.03}], [{"cost": 3}]],
    [[{"relevance": 0.5}, {"relevance": 1}, {"relevance": 1.5}]],
    [[{"idf": 0.5}, {"idf": 0}]],
    [[{"bigrams": 0.25}, {"bigrams": 0}]],
]


class Validation(NamedTuple):
    settings: Settings
    scores: np.ndarray  # of the held-out documents
    calibration: Calibration


def fit_ngram_model(
    data: Labelled,
    means: Means | None,
    weights: np.ndarray,
    max_features: int | None,
    seed: int,
    threads: int,
    progress: bool,
) -> NgramModel:
    """`weights` has one for each document. `max_features` prunes the n-grams, and fits again."""
    documents, classes = data.documents, len(data.classes)
    lengths = np.array([len(str(word)) + 1 for word in documents.words])
    needed = _BYTES_FOR_A_CHARACTER * lengths[documents.ids].sum() + 8 * data.targets.size
    check_memory(needed, "These documents' n-grams", "train on a sample of them")
    with one_blas_thread, Progress("Training", len(_SEARCH) + 2, "steps", progress) as bar:
        # The other kinds would let in the words that a chosen vocabulary keeps out.
        counts = count_ngrams(documents.tokens, ["words"] if data.closed else KINDS)
        most = _MOST_COEFFICIENTS // max(classes, 16)
        vocabularies = choose_vocabularies(counts, most, data.closed)
        if not vocabularies:
            raise InputError("These documents have no words to learn from.")
        problem = _Problem(data, counts, vocabularies, means, weights, seed, threads)
        for step, best in enumerate(problem.search(), 1):
            bar.update(step, f"loss {best.calibration.loss:.3f}")
        if max_features:
            vocabularies = problem.strongest(best.settings, max_features)
            problem = _Problem(data, counts, vocabularies, means, weights, seed, threads)
            best = problem.validate(best.settings)
        return problem.model(best)


class _Problem:
    """The training documents as features, whose columns are in blocks by their kind.

    Settings scale no feature. They set its coefficient's prior variance, which has that effect.
    """

    def __init__(
        self,
        data: Labelled,
        counts: dict[str, Counts],
        vocabularies: dict[str, Vocabulary],
        means: Means | None,
        weights: np.ndarray,
        seed: int,
        threads: int,
    ) -> None:
        self.data, self.vocabularies, self.means = data, vocabularies, means
        self.weights, self.seed, self.threads = weights, seed, threads
        blocks = {kind: known.tf_idf(counts[kind]) for kind, known in vocabularies.items()}
        if means:
            # Mean vectors lie close together, and tell documents apart only once centred.
            vectors = unit(means.encode(data.documents, threads).matrix)
            self.centre = vectors.mean(axis=0)
            blocks["vectors"] = csr_array(vectors - self.centre)
        ends = np.cumsum([block.shape[1] for block in blocks.values()])
        self.columns = dict(zip(blocks, map(slice, [0, *ends], ends), strict=False))
        constant = csr_array(np.ones((len(weights), 1), np.float32))
        self.features = hstack([*blocks.values(), constant], format="csr")
        self.mean_squares = np.bincount(self.features.indices, self.features.data**2) / len(weights)

        folds = stratified_folds(data.strata(), data.documents.originals(), _FOLDS, seed)
        runs = min(_FOLDS, 1 + _ENOUGH_HELD_OUT * _FOLDS // len(folds))
        # A fold's documents are scored only if the others can teach their classes.
        self.trained = [folds != fold for fold in range(runs)]
        self.held = [
            ~rows & ~data.targets[:, ~data.targets[rows].any(axis=0)].any(axis=1)
            for rows in self.trained
        ]
        self.held_rows = np.concatenate([np.flatnonzero(rows) for rows in self.held])
        self.relevances = list(parallel_map(self._relevance, self.trained, threads))

    def search(self) -> Iterator[Validation]:
        """The best so far, at the start and after each step of the search."""
        yield (best := self.validate(Settings()))
        for directions in _SEARCH:
            start = best
            for changes in directions:
                best = self._follow(start, changes) if best is start else best
            yield best

    def _follow(self, best: Validation, changes: list[dict[str, float]]) -> Validation:
        for change in changes:
            if not change.keys() & {"cost", "idf", "relevance", *self.columns}:
                break
            tried = self.validate(best.settings._replace(**change))
            if tried.calibration.loss >= best.calibration.loss:
                break
            best = tried
        return best

    def validate(self, settings: Settings) -> Validation:
        def held_out_scores(fold: int) -> np.ndarray:
            coefficients = self._fit(settings, self.trained[fold], self.relevances[fold])
            return self.features[self.held[fold]] @ coefficients

        folds = range(len(self.held))
        scores = np.vstack(list(parallel_map(held_out_scores, folds, self.threads)))
        targets, weights = self.data.targets[self.held_rows], self.weights[self.held_rows]
        calibration = calibrate(scores, targets, weights, self.data.multilabel)
        return Validation(settings, scores, calibration)

    def strongest(self, settings: Settings, count: int) -> dict[str, Vocabulary]:
        """The n-grams that add the most to the scores."""
        strengths = (self._fit_all(settings) ** 2).sum(axis=1) * self.mean_squares
        ngrams = sum(len(vocabulary.hashes) for vocabulary in self.vocabularies.values())
        kept = strengths[:ngrams] > 0
        kept[np.argsort(-strengths[:ngrams], kind="stable")[count:]] = False
        chosen = {kind: v.take(kept[self.columns[kind]]) for kind, v in self.vocabularies.items()}
        return {kind: vocabulary for kind, vocabulary in chosen.items() if len(vocabulary.hashes)}

    def model(self, best: Validation) -> NgramModel:
        """Fitted to all the documents, with the calibration taken into its coefficients."""
        (slopes, offsets, _), shares = best.calibration, self._shares(best.settings)
        fitted = self._fit_all(best.settings) * slopes.astype(np.float32)
        intercepts = fitted[-1] + slopes * offsets
        if "vectors" in shares:
            intercepts -= self.centre @ fitted[self.columns["vectors"]]
        targets, thresholds = self.data.targets[self.held_rows], None
        found = to_probabilities(slopes * (best.scores + offsets), self.data.multilabel)
        if self.data.multilabel:
            thresholds = choose_thresholds(found, targets, bool(self.data.targets.any(1).all()))
        _, micro, macro = f1_scores(targets, decide(found, thresholds))
        settings: dict[str, Any] = best.settings._asdict() | {"seed": self.seed}
        settings["validation"] = {"documents": len(targets), "micro_f1": micro, "macro_f1": macro}
        return NgramModel(
            {kind: self.vocabularies[kind] for kind in shares if kind != "vectors"},
            self.means if "vectors" in shares else None,
            np.vstack([fitted[self.columns[kind]] for kind in shares]),
            intercepts,
            thresholds,
            settings,
        )

    def _shares(self, settings: Settings) -> dict[str, float]:
        """Of the kinds that are in use. They sum to 1."""
        parts = {kind: getattr(settings, kind) for kind in self.columns}
        return {kind: part / sum(parts.values()) for kind, part in parts.items() if part}

    def _fit_all(self, settings: Settings) -> np.ndarray:
        rows = np.ones(len(self.weights), bool)
        return self._fit(settings, rows, self._relevance(rows))

    def _fit(self, settings: Settings, rows: np.ndarray, relevance: np.ndarray) -> np.ndarray:
        variances = np.zeros(self.features.shape[1])
        variances[-1] = _INTERCEPT_VARIANCE
        for kind, share in self._shares(settings).items():
            columns, scales = self.columns[kind], 1.0
            if kind != "vectors":
                idf = self.vocabularies[kind].idf[:-1]
                scales = relevance[columns] ** settings.relevance * idf ** (2 * settings.idf - 2)
            squared_length = (scales * self.mean_squares[columns]).sum()
            variances[columns] = share * scales / max(squared_length, 1e-6)
        costs = settings.cost * self.weights * rows
        return fit_svm(self.features, variances, self.data.targets, costs, self.seed)

    def _relevance(self, rows: np.ndarray) -> np.ndarray:
        """How far the classes of the documents with each feature diverge from those of all."""
        features, targets = self.features, (self.data.targets & rows[:, None]).astype(np.float32)
        present = csr_array((np.ones_like(features.data), features.indices, features.indptr))
        prior = (targets.sum(axis=0) + 1) / (targets.sum() + targets.shape[1])
        shares = present.T @ targets + prior
        shares /= shares.sum(axis=1, keepdims=True)
        return 0.02 + (shares * np.log(shares / prior)).sum(axis=1)
