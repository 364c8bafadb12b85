"""A trained classifier, and its file. Applying one needs no scikit-learn."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wordvane.analysis.documents.labels import Label
from wordvane.analysis.documents.means import Means
from wordvane.analysis.documents.methods import Inference
from wordvane.analysis.documents.reading import read_documents
from wordvane.common.messages import counted
from wordvane.common.progress import printable
from wordvane.errors import InputError, OutputError
from wordvane.models.topics.model import DOCUMENT_MODELS, restore
from wordvane.results.result import Result
from wordvane.results.table_file import SUFFIXES, Columns
from wordvane.system.files import PathLike, check_output
from wordvane.system.threads import thread_count
from wordvane.text import Tokenizer
from wordvane.vectors import Vectors, load_whole
from wordvane.vectors.formats import CLASSIFIER, EXTENSIONS, wv
from wordvane.vectors.keys import Key
from wordvane.vectors.search import unit

VERSION = 2  # version 1 has no LSA or LDA, and finds a word only as written or in lower case

_STRENGTH = 0.1  # scikit-learn's C, for features whose mean variance is 1
_LEAST_EVIDENCE = 1000  # C times the features' number; with less, the commonest class always wins


class Linear(NamedTuple):
    """Multinomial logistic regression on unit vectors."""

    classes: np.ndarray  # the number of each row's class
    coefficients: np.ndarray
    intercepts: np.ndarray

    @classmethod
    def fit(cls, matrix: np.ndarray, truth: np.ndarray) -> "Linear":
        from sklearn.linear_model import LogisticRegression

        # Means of word vectors lie close together, so one penalty suits all only after scaling.
        features = unit(matrix)
        centre = features.mean(axis=0)
        features -= centre
        scale = max(float(features.std()), 1e-6)
        features /= scale
        strength = max(_STRENGTH, _LEAST_EVIDENCE / features.size)
        model = LogisticRegression(C=strength, max_iter=1000).fit(features, truth)
        coefficients = np.ascontiguousarray(model.coef_ / scale)  # as it will be once saved
        intercepts = model.intercept_ - coefficients @ centre
        if len(model.classes_) == 2:  # of which scikit-learn scores only the second
            coefficients, intercepts = (
                np.concatenate([0 * a, a]) for a in (coefficients, intercepts)
            )
        return cls(model.classes_, coefficients, intercepts)

    def probabilities(self, matrix: np.ndarray) -> np.ndarray:
        scores = np.einsum("ij,kj->ik", unit(matrix), self.coefficients) + self.intercepts
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


class Prediction(NamedTuple):
    """`label` and `probability` are None for a document with no known word."""

    name: Key
    label: Label | None
    probability: float | None


class Predictions(Result, list[Prediction]):
    """A list with each document's name, label and probability."""

    def headline(self) -> str:
        return f"the labels of {counted(len(self), 'document')}"

    def columns(self) -> Columns:
        return {
            "name": [one.name for one in self],
            "label": [one.label for one in self],
            "probability": np.array([one.probability for one in self], float),
        }

    def to_dict(self) -> list[dict[str, Any]]:
        return [prediction._asdict() for prediction in self]

    def __str__(self) -> str:
        rows = (
            (name, "", "") if p is None else (name, label, f"{p:.3f}") for name, label, p in self
        )
        return "\n".join("\t".join(map(printable, row)) for row in rows)


@dataclass(frozen=True, eq=False, repr=False)
class Classifier:
    """Labels new documents. It comes from `classify(...).classifier` or `load_classifier`.

    Its methods take documents and reading options as `classify` does, except that a string is
    always text: only a `Path` is opened.
    """

    classes: list[Label]
    method: str
    encoder: Means | Inference
    linear: Linear
    tokenizer: Tokenizer  # that of the training documents, with their stop words
    version: int = VERSION

    def __repr__(self) -> str:
        return f"<Classifier: {len(self.classes):,} classes, by {self.method} vectors>"

    def predict(self, documents: Any, **options: Any) -> list[Label | None]:
        """Each document's likeliest class, or None if it has no known word."""
        return [prediction.label for prediction in self.apply(documents, **options)]

    def predict_proba(self, documents: Any, **options: Any) -> np.ndarray:
        """A row for each document, with a probability for each of `classes`.

        They are equal for a document with no known word.
        """
        return self._classify(documents, "got equal probabilities", **options)[1]

    def apply(self, documents: Any, **options: Any) -> Predictions:
        """Each document's name, likeliest class and the probability of that class."""
        names, probs, known = self._classify(documents, "got no label", **options)
        rows = zip(names, probs.argmax(axis=1), probs.max(axis=1).tolist(), known, strict=True)
        return Predictions(
            Prediction(name, self.classes[best], prob) if count else Prediction(name, None, None)
            for name, best, prob, count in rows
        )

    def _classify(
        self, source: Any, outcome: str, threads: int | None = None, **options: Any
    ) -> tuple[Any, np.ndarray, np.ndarray]:
        documents = read_documents(source, self, threads, strings_are_text=True, **options)
        documents = replace(documents, respell=self.version > 1)
        matrix, known = self.encoder.encode(documents, thread_count(threads))
        documents.warn_of(known == 0, f"with no known word {outcome}")
        probs = self.linear.probabilities(matrix)
        probs[known == 0] = 1 / len(self.classes)
        return documents.names, probs, known

    def save(self, path: PathLike) -> None:
        """Write one file, whole or not at all, that holds the word vectors too."""
        check_name(path)
        same = self.tokenizer == self.encoder.vectors.tokenizer
        facts = {
            "name": CLASSIFIER,
            "version": self.version,
            "classes": self.classes,
            "method": self.method,
            "tokenizer": None if same else self.tokenizer.to_dict(),
            "settings": self.encoder.settings(),
        }
        arrays = {"coefficients": self.linear.coefficients, "intercepts": self.linear.intercepts}
        wv.write(path, self.encoder.vectors, facts, arrays | self.encoder.arrays())


def check_name(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any long work, a path that cannot be written or promises another format."""
    if Path(path).suffix.lower() in {*EXTENSIONS, *SUFFIXES, ".wvc"} - {".wv"}:
        raise OutputError(f"A classifier is a .wv file; choose another ending than that of {path}.")
    check_output(path, inputs)


def holds_classifier(vectors: Vectors) -> bool:
    """Whether loaded vectors came from a classifier's file."""
    return bool(vectors.origin and (vectors.origin.model or {}).get("name") == CLASSIFIER)


def load_classifier(path: PathLike) -> Classifier:
    """Open what `Classifier.save` or `wordvane classify --save` wrote. It runs no code."""
    vectors, facts, arrays = load_whole(path)
    if not facts or facts.get("name") != CLASSIFIER:
        raise InputError(f"{path} holds no classifier; make one with wordvane classify --save.")
    try:
        if facts["version"] > VERSION:
            raise InputError(
                f"{path} is a classifier of version {facts['version']}, but this wordvane reads up "
                f"to version {VERSION}; upgrade wordvane."
            )
        classes, method = list(facts["classes"]), facts["method"]
        _check_shapes(arrays, len(classes), len(vectors), vectors.dim)
        linear = Linear(
            np.arange(len(classes)), arrays.pop("coefficients"), arrays.pop("intercepts")
        )
        saved = facts["tokenizer"]
        tokenizer = vectors.tokenizer if saved is None else Tokenizer.from_dict(saved)
        if tokenizer is None:
            raise KeyError("tokenizer")
        encoder = _load_encoder(method, facts["settings"], vectors, arrays)
        return Classifier(classes, method, encoder, linear, tokenizer, facts["version"])
    except (KeyError, TypeError) as error:
        raise InputError(f"The classifier in {path} is damaged; make it again.") from error


def _check_shapes(arrays: dict[str, np.ndarray], classes: int, words: int, dim: int) -> None:
    shapes = {"coefficients": (classes, dim), "intercepts": (classes,)}
    shapes |= {"weights": (words + 1,), "common": (dim,)}
    shapes |= {"topic_counts": (words, dim), "word_weights": (words,), "singular_values": (dim,)}
    for name, array in arrays.items():
        if array.shape != shapes[name] or not np.isfinite(array).all():
            raise KeyError(name)


def _load_encoder(
    method: str, settings: dict[str, Any], vectors: Vectors, arrays: dict[str, np.ndarray]
) -> Means | Inference:
    if method in DOCUMENT_MODELS:
        return Inference(restore(method, settings, vectors, arrays))
    if method == "paragraph":
        from wordvane.models.paragraphs import ParagraphModel, ParagraphSettings

        return Inference(ParagraphModel(vectors, ParagraphSettings(**settings)))
    weights = None if method == "mean" else arrays["weights"]
    return Means(vectors, method, weights, arrays.get("common"))
