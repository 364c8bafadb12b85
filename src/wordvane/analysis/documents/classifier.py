"""The classifier: training one, opening one, and labelling with it."""

from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass, fields, replace
from itertools import islice
from typing import Any, Self

import numpy as np

from wordvane.analysis.documents.classifiers import files
from wordvane.analysis.documents.classifiers.calibration import decide
from wordvane.analysis.documents.classifiers.files import Fitted
from wordvane.analysis.documents.labelled import Labelled, check_classes, split_cells, to_labels
from wordvane.analysis.documents.labels import Label, find_labels
from wordvane.analysis.documents.predictions import Prediction, Predictions
from wordvane.analysis.documents.reading import read_documents
from wordvane.analysis.documents.tokenized import Documents
from wordvane.common.arguments import DEFAULT_SEED, whole_number
from wordvane.common.messages import listed, shown
from wordvane.errors import InputError, SettingError
from wordvane.system.files import PathLike
from wordvane.system.parallel import parallel_map
from wordvane.system.threads import thread_count
from wordvane.text import Tokenizer
from wordvane.vectors.keys import Key

_BATCH_TOKENS = 100_000
_STREAM_TEXTS = 10_000
_MOST_EXPLAINED = 10_000  # tokens


@dataclass(eq=False, repr=False)
class Classifier:
    """Labels documents. It is a scikit-learn estimator, whose settings are `train_classifier`'s.

    Its methods take documents and reading options as `classify` does, except that a string is
    always text: only a `Path` is opened.
    """

    # Not a subclass of scikit-learn's base, whose import takes longer than most labelling.
    _estimator_type = "classifier"

    vectors: Any = None
    _: KW_ONLY
    method: str | None = None
    class_weight: Any = None
    label_separator: str | None = None
    max_features: int | None = None
    seed: int = DEFAULT_SEED
    threads: int | None = None

    def __repr__(self) -> str:
        if not hasattr(self, "fitted_"):
            return "<Classifier: not fitted>"
        return f"<Classifier: {len(self.classes):,} classes, by {self._fitted.model.method}>"

    @property
    def classes(self) -> list[Label]:
        """In the order of the columns of `predict_proba`."""
        return self._fitted.classes

    @property
    def classes_(self) -> np.ndarray:
        return np.array(self.fitted_.classes)

    @property
    def tokenizer(self) -> Tokenizer:
        return self._fitted.tokenizer

    @property
    def multilabel(self) -> bool:
        """Whether a document may get several labels, so that each prediction is a list."""
        return self._fitted.model.thresholds is not None

    @property
    def settings(self) -> dict[str, Any]:
        """The model's own. For n-grams: what validation chose, and its scores."""
        return self._fitted.model.settings

    def fit(self, X: Any, y: Any = None, *, progress: bool | None = None, **options: Any) -> Self:
        """Learn the labels `y` of the documents `X`."""
        from wordvane.analysis.documents.classifiers.learner import Learner

        settings = self.vectors, self.method, self.class_weight, self.max_features
        learner = Learner.of(*settings, self.seed, self.threads, progress)
        documents = read_documents(X, learner.vectors, self.threads, progress=progress, **options)
        found: Any = find_labels(documents, y, needed=True, several=True)
        data, _ = Labelled.of(documents, found.values, found.source, self.label_separator)
        check_classes(data.targets.sum(axis=0), 1, data.classes, data.source)
        self.fitted_ = learner.suited_to(documents).fit(data)
        return self

    def predict(self, documents: Any, **options: Any) -> list[Any]:
        """Each document's likeliest class or list of classes, or None if it has no known word."""
        return [prediction.label for prediction in self.apply(documents, **options)]

    def predict_proba(self, documents: Any, **options: Any) -> np.ndarray:
        """A row for each document, with a probability for each of `classes`.

        They are equal for a document with no known word.
        """
        batches = self._classify(documents, "got equal probabilities", **options)
        return np.vstack([probabilities for _, probabilities, _ in batches])

    def apply(self, documents: Any, **options: Any) -> Predictions:
        """Each document's name, label and the probability of that label."""
        predictions = Predictions()
        for names, probabilities, known in self._classify(documents, "got no label", **options):
            decided = decide(probabilities, self._fitted.model.thresholds)
            labels = to_labels(decided, self.classes, self.multilabel)
            if self.multilabel:
                of_labels = [
                    row[has].tolist() for row, has in zip(probabilities, decided, strict=True)
                ]
            else:
                of_labels = probabilities.max(axis=1).tolist()
            for name, label, probability, count in zip(
                names, labels, of_labels, known, strict=True
            ):
                answer = (label, probability) if count else (None, None)
                predictions.append(Prediction(name, *answer))
        return predictions

    def stream(self, texts: Iterable[str], start: int = 0, **options: Any) -> Iterator[Predictions]:
        """`apply` to one batch after another, in bounded memory. Names count up from `start`."""
        if isinstance(texts, str):
            raise SettingError("Put one text in a list, as [text].")
        texts = iter(texts)
        while batch := list(islice(texts, _STREAM_TEXTS)):
            yield self.apply(batch, names=range(start, start + len(batch)), **options)
            start += len(batch)

    def score(self, X: Any, y: Any = None, **options: Any) -> float:
        """The share of the labelled documents whose label, or whole set of labels, is right."""
        documents = read_documents(X, self, self.threads, strings_are_text=True, **options)
        found: Any = find_labels(documents, y, needed=True, several=True)
        separator = self.label_separator if self.multilabel else "none"
        pairs = zip(split_cells(found.values, separator), self.predict(documents), strict=True)
        right = [_as_set(truth) == _as_set(said) for truth, said in pairs if truth is not None]
        if not right:
            raise InputError("No document has a label.")
        return sum(right) / len(right)

    def explain(self, text: Any, label: Any = None, topn: int = 10) -> list[tuple[Key, float]]:
        """The words of one text that speak most for `label`, which is by default the likeliest.

        A word's score is what the label's log-odds lose when that word is taken out of the text.
        """
        topn = whole_number("topn", topn)
        whole = read_documents([text], self, strings_are_text=True)
        if len(whole.ids) > _MOST_EXPLAINED:
            raise SettingError(f"Explain a passage of up to {_MOST_EXPLAINED:,} words at a time.")
        if label is not None and label not in self.classes:
            raise SettingError(f"{shown(label)} is none of the classes {listed(self.classes)}.")
        words = np.unique(whole.ids).tolist()
        variants = [whole.ids, *(whole.ids[whole.ids != word] for word in words)]
        bounds = np.cumsum([0, *map(len, variants)])
        texts = replace(whole, ids=np.concatenate(variants), bounds=bounds, names=["", *words])
        found = np.vstack([found for _, found, _ in self._batches(texts, self.threads)])
        column = found[0].argmax() if label is None else self.classes.index(label)
        against = 1 - found[:, column] if self.multilabel else np.delete(found, column, 1).sum(1)
        log_odds = np.log(found[:, column] + 1e-15) - np.log(against + 1e-15)
        losses = zip(words, (log_odds[0] - log_odds[1:]).tolist(), strict=True)
        strongest = sorted(losses, key=lambda pair: -pair[1])[:topn]
        return [(whole.words[word], loss) for word, loss in strongest if loss > 0]

    def save(self, path: PathLike, precision: str = "float32") -> None:
        """Write one .wv file, whole or not at all. "float16" and "int8" shrink the coefficients."""
        files.write(path, self._fitted, precision)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        if unknown := sorted(params.keys() - self.get_params().keys()):
            raise SettingError(f"A Classifier has no setting {shown(unknown[0])}.")
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        inputs, kind = InputTags(two_d_array=False, string=True), ClassifierTags(multi_label=True)
        return Tags("classifier", TargetTags(True), classifier_tags=kind, input_tags=inputs)

    @classmethod
    def holding(cls, fitted: Fitted, **settings: Any) -> Self:
        classifier = cls(**settings)
        classifier.fitted_ = fitted
        return classifier

    @property
    def _fitted(self) -> Fitted:
        if not hasattr(self, "fitted_"):
            raise SettingError("This Classifier has learned nothing yet; call its fit first.")
        return self.fitted_

    def _classify(
        self, source: Any, outcome: str, threads: int | None = None, **options: Any
    ) -> Iterator[tuple[Any, np.ndarray, np.ndarray]]:
        threads = self.threads if threads is None else threads
        documents = read_documents(source, self, threads, strings_are_text=True, **options)
        known = []
        for batch in self._batches(documents, threads):
            known.append(batch[2])
            yield batch
        documents.warn_of(np.concatenate(known) == 0, f"with no known word {outcome}")

    def _batches(self, documents: Documents, threads: int | None) -> Iterator[Any]:
        """The names, probabilities and numbers of known features of one batch after another."""

        def classify(batch: Documents) -> tuple[Any, np.ndarray, np.ndarray]:
            probabilities, known = self._fitted.model.probabilities(batch)
            probabilities[known == 0] = 1 / len(self.classes)
            return batch.names, probabilities, known

        return parallel_map(classify, documents.batches(_BATCH_TOKENS), thread_count(threads))


def _as_set(label: Any) -> set[Any]:
    return set(label) if isinstance(label, list) else {label}


def train_classifier(
    texts: Any,
    labels: Any = None,
    vectors: Any = None,
    *,
    method: str | None = None,
    class_weight: Any = None,
    label_separator: str | None = None,
    max_features: int | None = None,
    seed: int = DEFAULT_SEED,
    threads: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Classifier:
    """Learn to label texts from their words and character n-grams, with nothing to tune.

    Args:
        texts: A list of texts, token lists or `Path`s; or a path, a table or a `Corpus`.
        labels: A label or a list of labels for each text, or the name of a column. Default: a
            column with a name such as "label", each text's `__label__`, or else its folder.
        vectors: Word vectors, a model or a file, which are used if they help in validation.
        method: "ngrams", or one of `embed`'s to learn from the vectors alone. Default: an LSA or
            LDA model's own, and otherwise "ngrams".
        class_weight: "balanced", or a dict from a class to what its documents count for.
        label_separator: What stands between the labels in one string, or "none". Default: a comma,
            semicolon or bar, where that is unambiguous.
        max_features: Keep only this many n-grams, for a smaller file.
        seed: The same seed gives the same bits on any number of threads.
        progress: True also prints the summary of what was read.
        options: Those of `Corpus`, for paths and tables.

    >>> texts = ["What a great film!", "Great acting.", "A dull film.", "Dull, dull, dull."]
    >>> classifier = train_classifier(texts, ["good", "good", "bad", "bad"])
    >>> classifier.predict(["The greatest!", "The dullest."])
    ['good', 'bad']
    """
    classifier = Classifier(
        vectors,
        method=method,
        class_weight=class_weight,
        label_separator=label_separator,
        max_features=max_features,
        seed=seed,
        threads=threads,
    )
    return classifier.fit(texts, labels, progress=progress, **options)


def load_classifier(path: PathLike) -> Classifier:
    """Open a saved classifier, or a supervised model of fastText (.bin, .ftz). It runs no code."""
    fitted = files.read(path)
    return Classifier.holding(fitted, method=fitted.model.method)
