"""Logistic regression on document vectors, for the methods that `embed` has too."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from wordvane.analysis.documents.classifiers.calibration import to_probabilities
from wordvane.analysis.documents.classifiers.stored import checked
from wordvane.analysis.documents.means import Means
from wordvane.analysis.documents.methods import Inference
from wordvane.analysis.documents.tokenized import Documents
from wordvane.errors import SettingError
from wordvane.models.topics.model import DOCUMENT_MODELS, restore
from wordvane.system.parallel import one_blas_thread
from wordvane.vectors import Vectors
from wordvane.vectors.formats.wv import Stored
from wordvane.vectors.search import unit

_STRENGTH = 0.1  # scikit-learn's C, for features whose mean variance is 1
_LEAST_EVIDENCE = 1000  # C times the features' number; with less, the commonest class always wins


class Linear(NamedTuple):
    """Multinomial logistic regression on unit vectors."""

    classes: np.ndarray  # the number of each row's class
    coefficients: np.ndarray
    intercepts: np.ndarray

    @classmethod
    def fit(
        cls, matrix: np.ndarray, known: np.ndarray, truth: np.ndarray, weights: np.ndarray
    ) -> "Linear":
        from sklearn.linear_model import LogisticRegression

        # Rows of zeros would only distort the scale, so they stay only if a class has nothing else.
        kept = (known > 0) | ~np.isin(truth, truth[known > 0])
        # Means of word vectors lie close together, so one penalty suits all only after scaling.
        features = unit(matrix[kept])
        centre = features.mean(axis=0)
        features -= centre
        scale = max(float(features.std()), 1e-6)
        features /= scale
        strength = max(_STRENGTH, _LEAST_EVIDENCE / features.size)
        with one_blas_thread:
            model = LogisticRegression(C=strength, max_iter=1000)
            model.fit(features, truth[kept], weights[kept])
            coefficients = np.ascontiguousarray(model.coef_ / scale)  # as it will be once saved
            intercepts = model.intercept_ - coefficients @ centre
        if len(model.classes_) == 2:  # of which scikit-learn scores only the second
            coefficients, intercepts = (
                np.concatenate([0 * a, a]) for a in (coefficients, intercepts)
            )
        return cls(model.classes_, coefficients, intercepts)

    def probabilities(self, matrix: np.ndarray) -> np.ndarray:
        scores = np.einsum("ij,kj->ik", unit(matrix), self.coefficients) + self.intercepts
        return to_probabilities(scores, multilabel=False)


@dataclass(frozen=True, eq=False)
class VectorModel:
    method: str
    encoder: Means | Inference
    linear: Linear
    respell: bool = True  # version 1 finds a word only as written or in lower case
    thresholds = None

    @property
    def settings(self) -> dict[str, Any]:
        return self.encoder.settings()

    def probabilities(self, documents: Documents) -> tuple[np.ndarray, np.ndarray]:
        """Also each document's number of known tokens."""
        matrix, known = self.encoder.encode(replace(documents, respell=self.respell), 1)
        return self.linear.probabilities(matrix), known

    def stored(self, precision: str) -> Stored:
        if precision != "float32":
            raise SettingError(f"precision has no effect with the method {self.method}; omit it.")
        facts = {"settings": self.settings} | ({} if self.respell else {"version": 1})
        arrays = {"coefficients": self.linear.coefficients, "intercepts": self.linear.intercepts}
        return Stored(self.encoder.vectors, facts, arrays | self.encoder.arrays())

    @classmethod
    def restore(cls, vectors: Vectors, facts: Any, arrays: dict[str, np.ndarray]) -> Self:
        classes, words, dim = len(facts["classes"]), len(vectors), vectors.dim
        shapes = {"coefficients": (classes, dim), "intercepts": (classes,)}
        shapes |= {"weights": (words + 1,), "common": (dim,), "singular_values": (dim,)}
        shapes |= {"topic_counts": (words, dim), "word_weights": (words,)}
        arrays = {name: checked(array, *shapes[name]) for name, array in arrays.items()}
        linear = Linear(np.arange(classes), arrays.pop("coefficients"), arrays.pop("intercepts"))
        encoder = _restore_encoder(facts["method"], facts["settings"], vectors, arrays)
        return cls(facts["method"], encoder, linear, facts["version"] > 1)


def _restore_encoder(
    method: str, settings: dict[str, Any], vectors: Vectors, arrays: dict[str, np.ndarray]
) -> Means | Inference:
    if method in DOCUMENT_MODELS:
        return Inference(restore(method, settings, vectors, arrays))
    if method == "paragraph":
        from wordvane.models.paragraphs import ParagraphModel, ParagraphSettings

        return Inference(ParagraphModel(vectors, ParagraphSettings(**settings)))
    weights = None if method == "mean" else arrays["weights"]
    return Means(vectors, method, weights, arrays.get("common"))
