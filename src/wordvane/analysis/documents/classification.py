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
from wordvane.analysis.documents.labels import Label, find_labels, number_labels
from wordvane.analysis.documents.means import only_for
from wordvane.analysis.documents.methods import Method, check_coverage
from wordvane.analysis.documents.reading import read_documents, tokenizer_for
from wordvane.analysis.documents.scores import Classification, score
from wordvane.analysis.documents.tokenized import Documents, Encoded
from wordvane.analysis.intervals import paired_shares
from wordvane.common.arguments import DEFAULT_SEED, whole_number
from wordvane.common.messages import counted, listed
from wordvane.common.progress import Progress, wanted
from wordvane.errors import InputError, SettingError, WordvaneWarning
from wordvane.models.topics.bags import bags, word_weights
from wordvane.system.parallel import one_blas_thread

MAX_CLASSES = 2000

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
    folds: int | None = None,
    baseline: bool = True,
    seed: int = DEFAULT_SEED,
    threads: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Classification:
    """Score a classifier of document vectors by cross-validation or on `test`, beside tf-idf.

    Weights and classifiers are fitted without the documents that they are scored on, and without
    any copy of those. The word vectors may have seen their text, but never their labels.

    Args:
        vectors: `Vectors`, a model or the path of a vector file.
        documents: A path, a table or a `Corpus`; or a list of texts, token lists or `Path`s.
        labels: One for each document, or the name of a column. Default: a column with a name such
            as "label", or else each document's folder.
        test: Documents to score on, in place of folds.
        test_labels: As `labels`, for `test`.
        names: As for `embed`; with `test`, a column.
        method: As for `embed`.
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
    embedder = Method.of(vectors, method, seed, threads, progress)
    if folds is not None:
        folds = whole_number("folds", folds, 2, 10**9)
    if test is None and test_labels is not None:
        raise SettingError("test_labels has no effect without test; leave it out.")
    if test is not None and folds is not None:
        raise SettingError("--folds has no effect with --test; leave it out.")
    if test is not None and not isinstance(names, str | None):
        raise SettingError("With test, names must be a column that both sets of documents have.")

    options |= {"names": names, "progress": progress}
    texts = read_documents(documents, embedder.vectors, threads, **options)
    corpus = texts.settings
    if texts.closed:
        embedder = _restricted(embedder, texts)
    found: Any = find_labels(texts, labels, needed=True)
    values, trained_on = found.values, len(texts)
    if test is not None:
        uncut = {name: value for name, value in options.items() if name not in _DROPPING_WORDS}
        others = read_documents(test, embedder.vectors, threads, **uncut)
        column = found.column if others.columns else None
        theirs: Any = find_labels(others, column if test_labels is None else test_labels, True)
        texts, values = texts.followed_by(others), [*values, *theirs.values]
    classes, truth = number_labels(values, typed=found.source != "given")
    texts.warn_of(truth < 0, "with no label were left out")
    rows = list(zip(texts.names, (truth >= 0).tolist(), strict=True))
    in_test = (np.arange(len(texts)) >= trained_on)[truth >= 0]
    texts, truth = texts.take(truth >= 0), truth[truth >= 0]

    originals = texts.originals()
    if test is None:
        fold, folds = assign_folds(truth, originals, classes, found.source, folds, embedder.seed)
        usable, duplicates = np.ones(len(texts), bool), len(texts) - len(set(originals.tolist()))
    else:
        fold, usable = np.where(in_test, 0, _NEVER_SCORED), ~np.isin(originals, originals[in_test])
        duplicates = int(np.count_nonzero(~usable & ~in_test))
        _check_test(truth[usable], truth[in_test], classes, found.source, duplicates)

    predicted, by_words, known = _cross_predict(embedder, texts, truth, fold, usable, baseline)
    scored = fold != _NEVER_SCORED
    shown, right, distinct = texts.take(scored), truth[scored], len(set(originals[scored].tolist()))
    coverage = check_coverage(shown, known[scored], embedder.vectors, "could only be guessed")
    differences = (predicted[scored] == right).astype(int) - (by_words[scored] == right)
    return Classification(
        **vars(score(right, predicted[scored], classes, distinct)),
        classes=classes,
        method=embedder.name,
        labelled_by=found.source,
        baseline=score(right, by_words[scored], classes, distinct) if baseline else None,
        difference_interval=paired_shares(differences, len(right) / distinct) if baseline else None,
        majority=float(np.bincount(right).max() / len(right)),
        names=list(shown.names),
        labels=[classes[number] for number in right.tolist()],
        fold=fold[scored],
        folds=folds,
        duplicates=duplicates,
        coverage=coverage,
        no_known_words=shown.named(known[scored] == 0),
        seed=embedder.seed,
        corpus=corpus,
        _rows=rows if test is None else rows[trained_on:],
        _train=partial(_train, embedder, texts.take(usable), truth[usable], classes),
    )


def _restricted(embedder: Method, texts: Documents) -> Method:
    """For a vocabulary that the user chose, outside which the classifier must know no word."""
    if embedder.model is None:
        return replace(embedder, vectors=only_for(texts, embedder.vectors))
    if not set(embedder.vectors.words) <= set(texts.words):
        raise SettingError(
            f"An {embedder.name.upper()} model needs all its words; leave out --max-words and "
            "--vocabulary, or train the model with them."
        )
    return embedder


def _cross_predict(
    embedder: Method,
    texts: Documents,
    truth: np.ndarray,
    fold: np.ndarray,
    usable: np.ndarray,
    baseline: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each document's class by vectors and by the baseline, and its number of known tokens."""
    predicted, by_words, known = np.zeros((3, len(texts)), np.intp)
    counts = bags(texts.ids, texts.bounds, len(texts.words)) if baseline else None
    folds = int(fold.max()) + 1
    bar = Progress("Classifying", folds, "folds", wanted(embedder.progress))
    # liblinear has one random generator for the whole process, so its folds go one at a time.
    with bar, one_blas_thread, warnings.catch_warnings(), ThreadPoolExecutor(1) as pool:
        warnings.filterwarnings("ignore", "Liblinear failed to converge")
        for number in range(folds):
            train, held = usable & (fold != number), fold == number
            run_baseline: Any = partial(_by_words, counts, truth, train, held)
            if baseline and embedder.threads > 1:
                run_baseline = pool.submit(run_baseline).result
            if number == 0 or embedder.needs_fitting:
                encoded = embedder.fit(texts.take(train)).encode(texts, embedder.threads)
            known[held], predicted[held] = _by_vectors(encoded, truth, train, held)
            if baseline:
                by_words[held] = run_baseline()
            bar.update(number + 1)
    return predicted, by_words, known


def _train(
    embedder: Method, texts: Documents, truth: np.ndarray, classes: list[Label]
) -> Classifier:
    encoder = embedder.fit(texts)
    linear = _fit_linear(*encoder.encode(texts, embedder.threads), truth)
    learned = [classes[number] for number in linear.classes]
    tokenizer = texts.tokenizer or tokenizer_for(embedder.vectors)
    return Classifier(learned, embedder.name, encoder, linear, tokenizer)


def _fit_linear(matrix: np.ndarray, known: np.ndarray, truth: np.ndarray) -> Linear:
    # Rows of zeros would only distort the scale, so they stay only if a class has nothing else.
    kept = (known > 0) | ~np.isin(truth, truth[known > 0])
    with one_blas_thread:
        return Linear.fit(matrix[kept], truth[kept])


def _by_vectors(
    encoded: Encoded, truth: np.ndarray, train: np.ndarray, held: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each document that is `held` out: its number of known tokens, and its likeliest class."""
    matrix, known = encoded
    linear = _fit_linear(matrix[train], known[train], truth[train])
    likeliest = linear.classes[linear.probabilities(matrix[held]).argmax(axis=1)]
    return known[held], np.where(known[held], likeliest, np.bincount(truth[train]).argmax())


def _by_words(counts: Any, truth: np.ndarray, train: np.ndarray, held: np.ndarray) -> np.ndarray:
    """The baseline's predictions. It knows only the words of the `train` documents."""
    matrix = counts[:, np.flatnonzero(np.bincount(counts[train].indices))]
    if not matrix.shape[1]:
        raise SettingError("These documents have no words to learn from.")
    as_tf_idf(matrix, word_weights(matrix[train], "tf-idf"))
    return LinearSVC(random_state=0).fit(matrix[train], truth[train]).predict(matrix[held])


def assign_folds(
    truth: np.ndarray,
    originals: np.ndarray,
    classes: list[Label],
    source: str,
    folds: int | None,
    seed: int,
) -> tuple[np.ndarray, int]:
    """Stratified folds, in which every copy of a document is with its original."""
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
    train: np.ndarray, held: np.ndarray, classes: list[Label], source: str, duplicates: int
) -> None:
    if not len(held):
        raise InputError("No test document has a label.")
    if duplicates and len(set(train.tolist())) < 2:
        raise InputError("The test set holds the training documents themselves; give other ones.")
    sizes = np.bincount(train, minlength=len(classes))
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
