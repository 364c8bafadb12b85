"""Learning documents' labels from their vectors, and an honest estimate of how well that works."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.svm import LinearSVC

from wordvane.analysis.documents.bags import as_tf_idf
from wordvane.analysis.documents.classifier import Classifier, Linear
from wordvane.analysis.documents.collection import (
    CUTTING,
    Documents,
    as_vectors,
    read_documents,
    tokenizer_for,
)
from wordvane.analysis.documents.labels import Label, find_labels, number_labels
from wordvane.analysis.documents.means import Encoded, only_for
from wordvane.analysis.documents.methods import Method, check_coverage
from wordvane.analysis.documents.scores import Classification, score
from wordvane.analysis.intervals import paired_shares
from wordvane.common.arguments import whole_number
from wordvane.common.messages import counted, listed
from wordvane.common.progress import Progress, wanted
from wordvane.errors import InputError, SettingError, WordvaneWarning
from wordvane.models.topics.bags import bags, word_weights
from wordvane.system.parallel import one_blas_thread

MAX_CLASSES = 2000

_USUAL_FOLDS, _NEVER_SCORED = 5, -1


def classify(
    vectors: Any,
    documents: Any,
    labels: Any = None,
    *,
    test: Any = None,
    test_labels: Any = None,
    names: str | None = None,
    method: str = "mean",
    folds: int | None = None,
    baseline: bool = True,
    seed: int = 1,
    threads: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Classification:
    """Score a classifier of document vectors by cross-validation or on `test`, beside tf-idf.

    Weights and classifiers are fitted without the documents that they are scored on, and without
    any copy of those. The word vectors may have seen their text, but never their labels.

    Args:
        vectors: `Vectors`, a model or the path of a vector file.
        documents: A path, a table or a `Corpus`; or a list of strings or of token lists.
        labels: One for each document, or the name of a column. Default: a column with a name such
            as "label", or else each document's folder.
        test: Documents to score on, in place of folds.
        test_labels: As `labels`, for `test`.
        names: A column that names the documents.
        method: "mean", "tf-idf", "sif" or "paragraph".
        folds: Default: 5.
        baseline: False saves its time, when only vectors are being compared.
        seed: Deals the folds. The same seed gives the same result, on any number of threads.
        options: Those of `Corpus`, for paths and tables.

    >>> from wordvane import Vectors
    >>> vectors = Vectors(["cat", "dog", "tax", "law"], [[1, 0], [4, 1], [0, 1], [1, 4]])
    >>> texts = ["cat", "dog", "cat dog", "tax", "law", "tax law"]
    >>> result = classify(vectors, texts, ["pets"] * 3 + ["state"] * 3, folds=3)
    >>> result.accuracy, result.classifier.predict(["The law!"])
    (1.0, ['state'])
    """
    way = Method.of(as_vectors(vectors), method, seed, threads)
    if folds is not None:
        folds = whole_number("folds", folds, 2, 10**9)
    if test is None and test_labels is not None:
        raise SettingError("test_labels has no effect without test; leave it out.")
    if test is not None and folds is not None:
        raise SettingError("--folds has no effect with --test; leave it out.")

    texts = read_documents(documents, way.vectors, threads, **options).named_by(names)
    if texts.closed:
        way = replace(way, vectors=only_for(texts, way.vectors))
    found: Any = find_labels(texts, labels, needed=True)
    values, trained_on = found.values, len(texts)
    if test is not None:
        uncut = {name: value for name, value in options.items() if name not in CUTTING}
        others = read_documents(test, way.vectors, threads, **uncut).named_by(names)
        column = found.column if others.columns else None
        theirs: Any = find_labels(others, column if test_labels is None else test_labels, True)
        texts, values = texts.followed_by(others), [*values, *theirs.values]
    classes, truth = number_labels(values, typed=found.source != "given")
    texts.warn_of(truth < 0, "with no label were left out")
    in_test = (np.arange(len(texts)) >= trained_on)[truth >= 0]
    texts, truth = texts.take(truth >= 0), truth[truth >= 0]

    originals = texts.originals()
    if test is None:
        fold, folds = deal_to_folds(truth, originals, classes, found.source, folds, way.seed)
        usable, duplicates = np.ones(len(texts), bool), len(texts) - len(set(originals.tolist()))
    else:
        fold, usable = np.where(in_test, 0, _NEVER_SCORED), ~np.isin(originals, originals[in_test])
        duplicates = int(np.count_nonzero(~usable & ~in_test))
        _check_test(truth[usable], truth[in_test], classes, found.source, duplicates)

    guesses, rivals, known = np.zeros((3, len(texts)), np.intp)
    counts = bags(texts.ids, texts.bounds, len(texts.words)) if baseline else None
    bar = Progress("Classifying", folds or 1, "folds", wanted(progress))
    # liblinear has one random generator for the whole process, so its folds go one at a time.
    with bar, one_blas_thread, warnings.catch_warnings(), ThreadPoolExecutor(1) as aside:
        warnings.filterwarnings("ignore", "Liblinear failed to converge")
        for turn in range(folds or 1):
            taught, held = usable & (fold != turn), fold == turn
            by_words: Any = partial(_by_words, counts, truth, taught, held)
            if baseline and way.threads > 1:
                by_words = aside.submit(by_words).result
            if turn == 0 or way.name != "mean":  # which is fitted to nothing
                encoded = way.fit(texts.take(taught)).encode(texts, way.threads)
            known[held], guesses[held] = _by_vectors(encoded, truth, taught, held)
            if baseline:
                rivals[held] = by_words()
            bar.update(turn + 1)

    scored = fold != _NEVER_SCORED
    shown, right, distinct = texts.take(scored), truth[scored], len(set(originals[scored].tolist()))
    coverage = check_coverage(shown, known[scored], way.vectors, "could only be guessed")
    gains = (guesses[scored] == right).astype(int) - (rivals[scored] == right)
    return Classification(
        **vars(score(right, guesses[scored], classes, distinct)),
        classes=classes,
        method=way.name,
        labelled_by=found.source,
        baseline=score(right, rivals[scored], classes, distinct) if baseline else None,
        difference_interval=paired_shares(gains, len(right) / distinct) if baseline else None,
        majority=float(np.bincount(right).max() / len(right)),
        names=list(shown.names),
        labels=[classes[number] for number in right.tolist()],
        fold=fold[scored],
        folds=folds,
        duplicates=duplicates,
        coverage=coverage,
        no_known_words=shown.named(known[scored] == 0),
        _train=partial(_train, way, texts.take(usable), truth[usable], classes),
    )


def _train(way: Method, texts: Documents, truth: np.ndarray, classes: list[Label]) -> Classifier:
    encoder = way.fit(texts)
    linear = _fit_linear(*encoder.encode(texts, way.threads), truth)
    learned = [classes[number] for number in linear.classes]
    tokenizer = texts.tokenizer or tokenizer_for(way.vectors)
    return Classifier(learned, way.name, encoder, linear, tokenizer)


def _fit_linear(matrix: np.ndarray, known: np.ndarray, truth: np.ndarray) -> Linear:
    # Rows of zeros would only distort the scale, so they stay only if a class has nothing else.
    kept = (known > 0) | ~np.isin(truth, truth[known > 0])
    with one_blas_thread:
        return Linear.fit(matrix[kept], truth[kept])


def _by_vectors(
    encoded: Encoded, truth: np.ndarray, taught: np.ndarray, held: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each document that is `held` out: its number of known tokens, and its likeliest class."""
    matrix, known = encoded
    linear = _fit_linear(matrix[taught], known[taught], truth[taught])
    likeliest = linear.classes[linear.chances(matrix[held]).argmax(axis=1)]
    return known[held], np.where(known[held], likeliest, np.bincount(truth[taught]).argmax())


def _by_words(counts: Any, truth: np.ndarray, taught: np.ndarray, held: np.ndarray) -> np.ndarray:
    """The baseline's guesses. It knows only the words of the documents that it is `taught`."""
    matrix = counts[:, np.flatnonzero(np.bincount(counts[taught].indices))]
    if not matrix.shape[1]:
        raise SettingError("These documents have no words to learn from.")
    as_tf_idf(matrix, word_weights(matrix[taught], "tf-idf"))
    return LinearSVC(random_state=0).fit(matrix[taught], truth[taught]).predict(matrix[held])


def deal_to_folds(
    truth: np.ndarray,
    originals: np.ndarray,
    classes: list[Label],
    source: str,
    folds: int | None,
    seed: int,
) -> tuple[np.ndarray, int]:
    """Deal each class evenly to the folds, with every copy following its original."""
    distinct = np.random.default_rng(seed).permutation(np.unique(originals))
    sizes = np.bincount(truth[distinct], minlength=len(classes))
    _check_classes(sizes, 2, classes, source)
    if rare := [classes[i] for i in np.flatnonzero(sizes < 2)]:
        message = f"A class with only one distinct document is never got right: {listed(rare)}."
        warnings.warn(message, WordvaneWarning, stacklevel=3)
    if folds and folds > len(distinct):
        raise SettingError(f"There are only {len(distinct):,} distinct documents; lower --folds.")
    folds, fold = folds or min(_USUAL_FOLDS, len(distinct)), np.empty(len(truth), np.intp)
    fold[distinct[np.argsort(truth[distinct], kind="stable")]] = np.arange(len(distinct)) % folds
    return fold[originals], folds


def _check_test(
    taught: np.ndarray, held: np.ndarray, classes: list[Label], source: str, duplicates: int
) -> None:
    if not len(held):
        raise InputError("No test document has a label.")
    if duplicates and len(set(taught.tolist())) < 2:
        raise InputError("The test set holds the training documents themselves; give other ones.")
    sizes = np.bincount(taught, minlength=len(classes))
    _check_classes(sizes, 1, classes, source)
    if unseen := [classes[i] for i in np.unique(held[sizes[held] == 0])]:
        if not sizes[held].any():
            learned = listed([classes[i] for i in np.flatnonzero(sizes)])
            raise InputError(f"The test set's labels ({listed(unseen)}) are none of {learned}.")
        message = f"Classes that only the test set has are never got right: {listed(unseen)}."
        warnings.warn(message, WordvaneWarning, stacklevel=3)


def _check_classes(sizes: np.ndarray, least: int, classes: list[Label], source: str) -> None:
    """`sizes` counts each class's documents, of which two classes need `least`."""
    named = "The labels given" if source == "given" else f"The labels, from {source},"
    if len(classes) > MAX_CLASSES or len(classes) > max(20, sizes.sum() / 2):
        raise InputError(
            f"{named} have {len(classes):,} values for {counted(int(sizes.sum()), 'document')}, "
            f"too many to be classes ({listed(classes, 3)}); choose others with --label."
        )
    if np.count_nonzero(sizes >= least) < 2:
        counts = listed([f"{label} ({size:,})" for label, size in zip(classes, sizes, strict=True)])
        raise InputError(
            f"Classifying needs two classes with {counted(least, 'distinct document')} or more "
            f"each, as a folder for each or a column of labels. {named} are: {counts or 'none'}."
        )
