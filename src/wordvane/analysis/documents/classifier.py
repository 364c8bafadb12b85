"""A trained classifier, and its file. Applying one needs no scikit-learn."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from wordvane.analysis.documents.collection import read_documents
from wordvane.analysis.documents.labels import Label
from wordvane.analysis.documents.means import Means
from wordvane.errors import InputError, OutputError
from wordvane.models.catalog import CLASSIFIER
from wordvane.results.table_file import SUFFIXES
from wordvane.system.files import PathLike, check_output
from wordvane.system.threads import thread_count
from wordvane.text import Tokenizer
from wordvane.vectors import Vectors, load_whole
from wordvane.vectors.formats import EXTENSIONS, wv
from wordvane.vectors.keys import Key
from wordvane.vectors.search import unit

if TYPE_CHECKING:
    from wordvane.analysis.documents.paragraphs import Paragraphs

VERSION = 1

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

    def chances(self, matrix: np.ndarray) -> np.ndarray:
        scores = np.einsum("ij,kj->ik", unit(matrix), self.coefficients) + self.intercepts
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


class Prediction(NamedTuple):
    """`label` and `probability` are None for a document with no known word."""

    name: Key
    label: Label | None
    probability: float | None


@dataclass(frozen=True, eq=False, repr=False)
class Classifier:
    """Labels new documents. It comes from `classify(...).classifier` or `load_classifier`.

    Its methods take documents and reading options as `classify` does.
    """

    classes: list[Label]
    method: str
    encoder: "Means | Paragraphs"
    linear: Linear
    tokenizer: Tokenizer  # that of the training documents, with their stop words

    def __repr__(self) -> str:
        return f"<Classifier: {len(self.classes):,} classes, by {self.method} vectors>"

    def predict(self, documents: Any, **options: Any) -> list[Label | None]:
        """Each document's likeliest class, or None if it has no known word."""
        return [prediction.label for prediction in self.apply(documents, **options)]

    def predict_proba(self, documents: Any, **options: Any) -> np.ndarray:
        """A row for each document, with a probability for each of `classes`.

        They are equal for a document with no known word.
        """
        return self._chances(documents, "got equal probabilities", **options)[1]

    def apply(self, documents: Any, **options: Any) -> list[Prediction]:
        """Each document's name, likeliest class and the probability of that class."""
        names, chances, known = self._chances(documents, "got no label", **options)
        rows = zip(names, chances.argmax(axis=1), chances.max(axis=1).tolist(), known, strict=True)
        return [
            Prediction(name, self.classes[best], chance) if count else Prediction(name, None, None)
            for name, best, chance, count in rows
        ]

    def _chances(
        self,
        source: Any,
        fate: str,
        names: str | None = None,
        threads: int | None = None,
        **options: Any,
    ) -> tuple[Any, np.ndarray, np.ndarray]:
        documents = read_documents(source, self, threads, **options).named_by(names)
        matrix, known = self.encoder.encode(documents, thread_count(threads))
        documents.warn_of(known == 0, f"with no known word {fate}")
        chances = self.linear.chances(matrix)
        chances[known == 0] = 1 / len(self.classes)
        return documents.names, chances, known

    def save(self, path: PathLike) -> None:
        """Write one file, whole or not at all, that holds the word vectors too."""
        check_name(path)
        facts = {
            "name": CLASSIFIER,
            "version": VERSION,
            "classes": self.classes,
            "method": self.method,
        }
        arrays = {"coefficients": self.linear.coefficients, "intercepts": self.linear.intercepts}
        same = self.tokenizer == self.encoder.vectors.tokenizer
        facts["tokenizer"] = None if same else self.tokenizer.to_dict()
        facts["settings"] = self.encoder.settings()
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
        shapes = {"coefficients": (len(classes), vectors.dim), "intercepts": (len(classes),)}
        shapes |= {"weights": (len(vectors) + 1,), "common": (vectors.dim,)}
        if any(a.shape != shapes[name] or not np.isfinite(a).all() for name, a in arrays.items()):
            raise KeyError
        linear = Linear(np.arange(len(classes)), arrays["coefficients"], arrays["intercepts"])
        tokenizer = (
            vectors.tokenizer
            if facts["tokenizer"] is None
            else Tokenizer.from_dict(facts["tokenizer"])
        )
        if tokenizer is None:
            raise KeyError
        if method == "paragraph":
            from wordvane.analysis.documents.paragraphs import Paragraphs, ParagraphSettings

            paragraphs = Paragraphs(vectors, ParagraphSettings(**facts["settings"]))
            return Classifier(classes, method, paragraphs, linear, tokenizer)
        weights = None if method == "mean" else arrays["weights"]
        means = Means(vectors, weights, arrays.get("common"))
        return Classifier(classes, method, means, linear, tokenizer)
    except (KeyError, TypeError) as error:
        raise InputError(f"The classifier in {path} is damaged; make it again.") from error
