"""An honest estimate of how well documents' labels can be learned."""

import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.svm import LinearSVC

from wordvane.analysis.documents.bags import as_tf_idf
from wordvane.analysis.documents.classifier import Classifier
from wordvane.analysis.documents.classifiers.calibration import decide
from wordvane.analysis.documents.classifiers.files import Fitted
from wordvane.analysis.documents.classifiers.learner import NGRAMS, Learner
from wordvane.analysis.documents.labelled import (
    Labelled,
    check_classes,
    stratified_folds,
    to_labels,
)
from wordvane.analysis.documents.labels import find_labels
from wordvane.analysis.documents.means import Means
from wordvane.analysis.documents.methods import check_any_known, check_coverage
from wordvane.analysis.documents.reading import read_documents
from wordvane.analysis.documents.scores import Classification, score
from wordvane.analysis.intervals import paired_shares
from wordvane.common.arguments import DEFAULT_SEED, whole_number
from wordvane.common.messages import listed
from wordvane.common.progress import Progress
from wordvane.errors import InputError, SettingError, WordvaneWarning
from wordvane.models.topics.bags import bags, word_weights
from wordvane.system.parallel import one_blas_thread

_USUAL_FOLDS, _NEVER_SCORED = 5, -1
_DROPPING_WORDS = ("min_count", "max_words", "vocabulary")  # options for the training documents


def classify(
    vectors: Any,
    documents: Any,
    labels: Any = None,
    *,
    test: Any = None,
    test_labels: Any = None,
    names: Any = None,
    method: str | None = None,
    class_weight: Any = None,
    label_separator: str | None = None,
    max_features: int | None = None,
    folds: int | None = None,
    baseline: bool = True,
    seed: int = DEFAULT_SEED,
    threads: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Classification:
    """Score `train_classifier` by cross-validation or on `test`, beside tf-idf.

    Weights and classifiers are fitted without the documents that they are scored on, and without
    any copy of those. The word vectors may have seen their text, but never their labels.

    Args:
        vectors: `Vectors`, a model or the path of a vector file; or None for n-grams alone.
        documents: A path, a table or a `Corpus`; or a list of texts, token lists or `Path`s.
        labels: As for `train_classifier`, as are `method`, `class_weight`, `label_separator` and
            `max_features`.
        test: Documents to score on, in place of folds.
        test_labels: As `labels`, for `test`.
        names: As for `embed`; with `test`, a column.
        folds: Default: 5.
        baseline: False saves its time, when only vectors are being compared.
        seed: Assigns the folds. The same seed gives the same result on any number of threads.
        progress: True also prints the summary of what was read.
        options: Those of `Corpus`, for paths and tables.

    >>> from wordvane import Vectors
    >>> vectors = Vectors(["cat", "dog", "tax", "law"], [[1, 0], [4, 1], [0, 1], [1, 4]])
    >>> texts = ["cat", "dog", "cat dog", "tax", "law", "tax law"]
    >>> result = classify(vectors, texts, ["pets"] * 3 + ["state"] * 3, folds=3)
    >>> result.accuracy, result.classifier.predict(["The law!"])
    (1.0, ['state'])
    """
    learner = Learner.of(vectors, method, class_weight, max_features, seed, threads, progress)
    if folds is not None:
        folds = whole_number("folds", folds, 2, 10**9)
    if test is None and test_labels is not None:
        raise SettingError("test_labels has no effect without test; leave it out.")
    if test is not None and folds is not None:
        raise SettingError("--folds has no effect with --test; leave it out.")
    if test is not None and not isinstance(names, str | None):
        raise SettingError("With test, names must be a column that both sets of documents have.")

    options |= {"names": names, "progress": progress}
    texts = read_documents(documents, learner.vectors, threads, **options)
    corpus, learner = texts.settings, learner.suited_to(texts)
    found: Any = find_labels(texts, labels, needed=True, several=True)
    values, trained_on, closed = found.values, len(texts), texts.closed
    if test is not None:
        uncut = {name: value for name, value in options.items() if name not in _DROPPING_WORDS}
        others = read_documents(test, learner.vectors, threads, **uncut)
        column = found.column if others.columns else None
        wanted = column if test_labels is None else test_labels
        theirs: Any = find_labels(others, wanted, needed=True, several=True)
        texts, values = texts.followed_by(others), [*values, *theirs.values]
    data, labelled = Labelled.of(texts, values, found.source, label_separator)
    data, rows = (
        replace(data, closed=closed),
        list(zip(texts.names, labelled.tolist(), strict=True)),
    )

    originals = data.documents.originals()
    if test is None:
        fold, folds = assign_folds(data, originals, folds, learner.seed)
        usable, duplicates = np.ones(len(fold), bool), len(fold) - len(set(originals.tolist()))
    else:
        in_test = (np.arange(len(texts)) >= trained_on)[labelled]
        fold, usable = np.where(in_test, 0, _NEVER_SCORED), ~np.isin(originals, originals[in_test])
        duplicates = int(np.count_nonzero(~usable & ~in_test))
        _check_test(data, usable, in_test, duplicates)

    predicted, by_words, known, last = _cross_predict(learner, data, fold, usable, baseline)
    scored = fold != _NEVER_SCORED
    shown, distinct = data.take(scored), len(set(originals[scored].tolist()))
    predicted, by_words, known = predicted[scored], by_words[scored], known[scored]
    ours, theirs = ((one == shown.targets).all(axis=1).astype(int) for one in (predicted, by_words))
    fit: Callable[[], Fitted] = partial(learner.fit, data) if test is None else lambda: last
    settings = {"class_weight": class_weight, "max_features": max_features, "threads": threads}
    settings |= {"vectors": vectors, "method": learner.method, "seed": learner.seed}
    return Classification(
        **vars(score(shown, predicted, distinct)),
        classes=data.classes,
        method=learner.method,
        labelled_by=found.source,
        baseline=score(shown, by_words, distinct) if baseline else None,
        difference_interval=paired_shares(ours - theirs, len(ours) / distinct)
        if baseline
        else None,
        majority=float(shown.targets.mean(axis=0).max()),
        names=list(shown.documents.names),
        labels=to_labels(shown.targets, data.classes, data.multilabel),
        fold=fold[scored],
        folds=folds,
        duplicates=duplicates,
        coverage=_coverage(learner, shown, known),
        no_known_words=shown.documents.named(known == 0),
        seed=learner.seed,
        corpus=corpus,
        _rows=rows if test is None else rows[trained_on:],
        _train=lambda: Classifier.holding(fit(), label_separator=label_separator, **settings),
    )


def _cross_predict(
    learner: Learner, data: Labelled, fold: np.ndarray, usable: np.ndarray, baseline: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray, Fitted]:
    """Both sides' predicted `targets`, the numbers of known features, and the last classifier."""
    texts, folds = data.documents, int(fold.max()) + 1
    predicted, by_words = np.zeros((2, *data.targets.shape), bool)
    known = np.zeros(len(texts), np.intp)
    counts = bags(texts.ids, texts.bounds, len(texts.words)) if baseline else None
    bar = Progress("Classifying", folds, "folds", learner.progress and folds > 1)
    learner = replace(learner, progress=learner.progress and folds == 1)  # one bar at a time
    # liblinear has one random generator for the whole process, so its folds go one at a time.
    with bar, one_blas_thread, warnings.catch_warnings(), ThreadPoolExecutor(1) as pool:
        warnings.filterwarnings("ignore", "Liblinear failed to converge")
        for number in range(folds):
            train, held = usable & (fold != number), fold == number
            run_baseline: Any = partial(_by_words, counts, data, train, held)
            if baseline and learner.threads > 1:
                run_baseline = pool.submit(run_baseline).result
            fitted, sizes = learner.fit(data.take(train)), data.targets[train].sum(axis=0)
            probabilities, known[held] = fitted.model.probabilities(texts.take(held))
            probabilities[known[held] == 0] = sizes[sizes > 0] / train.sum()
            predicted[np.ix_(held, sizes > 0)] = decide(probabilities, fitted.model.thresholds)
            if baseline:
                by_words[held] = run_baseline()
            bar.update(number + 1)
    return predicted, by_words, known, fitted


def _by_words(counts: Any, data: Labelled, train: np.ndarray, held: np.ndarray) -> np.ndarray:
    """The baseline's predictions. It knows only the words of the `train` documents."""
    matrix = counts[:, np.flatnonzero(np.bincount(counts[train].indices))]
    if not matrix.shape[1]:
        raise SettingError("These documents have no words to learn from.")
    as_tf_idf(matrix, word_weights(matrix[train], "tf-idf"))
    svm, seen, unseen = LinearSVC(random_state=0), matrix[train], matrix[held]
    if not data.multilabel:
        numbers = svm.fit(seen, data.strata()[train]).predict(unseen)
        return numbers[:, None] == np.arange(len(data.classes))
    scores = np.empty((unseen.shape[0], len(data.classes)))
    for number, has in enumerate(data.targets[train].T):
        constant = has.all() or not has.any()
        scores[:, number] = (
            2 * has[0] - 1 if constant else svm.fit(seen, has).decision_function(unseen)
        )
    return (scores > 0) | (decide(scores, None) & data.targets[train].any(axis=1).all())


def _coverage(learner: Learner, scored: Labelled, known: np.ndarray) -> float | None:
    """The share of tokens that have a vector. Names the documents that had nothing to go by."""
    texts, vectors, outcome = scored.documents, learner.vectors, "could only be guessed"
    if vectors is not None and learner.method != NGRAMS:
        return check_coverage(texts, known, vectors, outcome)
    share = None
    if vectors is not None:
        with_vector = Means(vectors).encode(texts, learner.threads).known
        check_any_known(texts, with_vector, vectors)
        share = float(with_vector.sum() / len(texts.ids))
    texts.warn_of(known == 0, f"with no known word {outcome}")
    return share


def assign_folds(
    data: Labelled, originals: np.ndarray, folds: int | None, seed: int
) -> tuple[np.ndarray, int]:
    """Stratified folds and their number, for documents that have enough of each class."""
    distinct, classes = np.unique(originals), data.classes
    sizes = data.targets[distinct].sum(axis=0)
    check_classes(sizes, 2, classes, data.source)
    if rare := [classes[i] for i in np.flatnonzero(sizes < 2)]:
        message = f"A class with only one distinct document is never got right: {listed(rare)}."
        warnings.warn(message, WordvaneWarning, stacklevel=3)
    if folds and folds > len(distinct):
        raise SettingError(f"There are only {len(distinct):,} distinct documents; lower --folds.")
    folds = folds or min(_USUAL_FOLDS, len(distinct))
    return stratified_folds(data.strata(), originals, folds, seed), folds


def _check_test(data: Labelled, train: np.ndarray, held: np.ndarray, duplicates: int) -> None:
    classes, sizes, tested = data.classes, data.targets[train].sum(0), data.targets[held].any(0)
    if not held.any():
        raise InputError("No test document has a label.")
    if duplicates and np.count_nonzero(sizes) < 2:
        raise InputError("The test set holds the training documents themselves; give other ones.")
    check_classes(sizes, 1, classes, data.source)
    if unseen := [classes[i] for i in np.flatnonzero(tested & (sizes == 0))]:
        if not sizes[tested].any():
            learned = listed([classes[i] for i in np.flatnonzero(sizes)])
            raise InputError(f"The test set's labels ({listed(unseen)}) are none of {learned}.")
        message = f"Classes that only the test set has are never got right: {listed(unseen)}."
        warnings.warn(message, WordvaneWarning, stacklevel=3)
