"""A linear model of a document's n-grams and its mean word vector."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, hstack

from wordvane.analysis.documents.classifiers.calibration import Thresholds, to_probabilities
from wordvane.analysis.documents.classifiers.features import KINDS, Vocabulary, count_ngrams
from wordvane.analysis.documents.classifiers.stored import checked
from wordvane.analysis.documents.means import Means
from wordvane.analysis.documents.methods import one_of
from wordvane.analysis.documents.tokenized import Documents
from wordvane.vectors import Vectors
from wordvane.vectors.formats.wv import Stored
from wordvane.vectors.search import unit

PRECISIONS = ("float32", "float16", "int8")


@dataclass(frozen=True, eq=False)
class NgramModel:
    """The logits are `features @ coefficients + intercepts`.

    The features are each vocabulary's tf-idf, and then the mean vector at length 1, if any.
    """

    vocabularies: dict[str, Vocabulary]
    means: Means | None
    coefficients: np.ndarray
    intercepts: np.ndarray
    thresholds: Thresholds | None
    settings: dict[str, Any]  # what validation chose, and how that scored
    method = "ngrams"

    def probabilities(self, documents: Documents) -> tuple[np.ndarray, np.ndarray]:
        """Also each document's number of known features."""
        counts = count_ngrams(documents.tokens, self.vocabularies)
        blocks = [self.vocabularies[kind].tf_idf(counts[kind]) for kind in counts]
        if self.means:
            blocks.append(csr_array(unit(self.means.encode(documents, 1).matrix)))
        features = hstack(blocks, format="csr")
        logits = features @ self.coefficients + self.intercepts
        return to_probabilities(logits, self.thresholds is not None), np.diff(features.indptr)

    def stored(self, precision: str) -> Stored:
        arrays = _narrowed(self.coefficients, one_of("precision", precision, PRECISIONS))
        arrays["intercepts"] = self.intercepts
        for kind, vocabulary in self.vocabularies.items():
            arrays |= {kind: vocabulary.hashes, f"{kind}_idf": vocabulary.idf}
        facts: dict[str, Any] = {"settings": self.settings}
        if self.thresholds:
            arrays["thresholds"], facts["at_least_one"] = self.thresholds
        if self.means:
            return Stored(self.means.vectors, facts, arrays | self.means.arrays())
        return Stored(Vectors(["none"], [[0]]), facts, arrays)  # a .wv file needs one key

    @classmethod
    def restore(cls, vectors: Vectors, facts: Any, arrays: dict[str, np.ndarray]) -> Self:
        classes, vocabularies, means, thresholds = len(facts["classes"]), {}, None, None
        for kind in filter(arrays.__contains__, KINDS):
            hashes = checked(arrays[kind], arrays[kind].size)
            idf = checked(arrays[f"{kind}_idf"], len(hashes) + 1)
            if not len(hashes) or (np.diff(hashes) <= 0).any() or idf.min() < 0:
                raise ValueError(kind)
            vocabularies[kind] = Vocabulary(hashes, idf)
        features = sum(len(vocabulary.hashes) for vocabulary in vocabularies.values())
        if "weights" in arrays:
            means = Means(vectors, "tf-idf", checked(arrays["weights"], len(vectors) + 1))
            features += vectors.dim
        if "thresholds" in arrays:
            thresholds = Thresholds(checked(arrays["thresholds"], classes), facts["at_least_one"])
        coefficients = checked(arrays["coefficients"], features, classes)
        if coefficients.dtype != np.float32:
            coefficients = coefficients * checked(arrays["scales"], features, 1)
        intercepts = checked(arrays["intercepts"], classes)
        return cls(vocabularies, means, coefficients, intercepts, thresholds, facts["settings"])


def _narrowed(coefficients: np.ndarray, precision: str) -> dict[str, np.ndarray]:
    """Below float32, each row is stored as a multiple of a scale of its own."""
    if precision == "float32":
        return {"coefficients": coefficients}
    scales = np.abs(coefficients).max(axis=1, keepdims=True, initial=1e-30) / 127
    multiples = coefficients / scales
    if precision == "int8":
        multiples = multiples.round()
    return {"coefficients": multiples.astype(precision), "scales": scales}
