"""The checked settings of training, which fit a model to labelled documents."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from wordvane.analysis.documents.classifiers.files import Fitted
from wordvane.analysis.documents.classifiers.logistic import Linear, VectorModel
from wordvane.analysis.documents.classifiers.ngram_model import NgramModel
from wordvane.analysis.documents.classifiers.selection import fit_ngram_model
from wordvane.analysis.documents.labelled import Labelled
from wordvane.analysis.documents.means import only_for
from wordvane.analysis.documents.methods import METHODS, Method, one_of
from wordvane.analysis.documents.reading import tokenizer_for
from wordvane.analysis.documents.tokenized import Documents
from wordvane.common.arguments import checked_seed, real_number, whole_number
from wordvane.common.messages import listed, shown
from wordvane.common.progress import wanted
from wordvane.errors import SettingError
from wordvane.system.threads import thread_count
from wordvane.vectors import Vectors

NGRAMS = NgramModel.method


@dataclass(frozen=True)
class Learner:
    method: str
    embedder: Method | None  # for n-grams, of the mean vector that may join them
    class_weight: Any
    max_features: int | None
    seed: int
    threads: int
    progress: bool

    @classmethod
    def of(
        cls,
        vectors: Any,
        method: str | None,
        class_weight: Any,
        max_features: int | None,
        seed: int,
        threads: int | None,
        progress: bool | None,
    ) -> Self:
        """With no `method`, LSA and LDA use their own, and all else uses n-grams."""
        method = None if method is None else one_of("method", method, (NGRAMS, *METHODS))
        if vectors is None:
            if method not in (None, NGRAMS):
                raise SettingError(f"The method {method} needs vectors.")
            method, embedder = NGRAMS, None
        elif method == NGRAMS:
            embedder = Method.of(vectors, "tf-idf", seed, threads)
        else:
            embedder = Method.of(vectors, method, seed, threads, progress, default="tf-idf")
            method = embedder.name if method or embedder.model else NGRAMS
        if max_features is not None:
            max_features = whole_number("--max-features", max_features)
            if method != NGRAMS:
                raise SettingError(f"--max-features has no effect with {method}; leave it out.")
        if not (class_weight is None or isinstance(class_weight, Mapping)):
            class_weight = one_of("class_weight, unless it is a dict,", class_weight, ("balanced",))
        running = checked_seed(seed), thread_count(threads), wanted(progress)
        return cls(method, embedder, class_weight, max_features, *running)

    @property
    def vectors(self) -> Vectors | None:
        return self.embedder.vectors if self.embedder else None

    def suited_to(self, documents: Documents) -> Self:
        """If the user chose the vocabulary, the classifier must know no word outside it."""
        embedder = self.embedder
        if not (embedder and documents.closed):
            return self
        if embedder.model is None:
            vectors = only_for(documents, embedder.vectors)
            return replace(self, embedder=replace(embedder, vectors=vectors))
        if not set(embedder.vectors.words) <= set(documents.words):
            raise SettingError(
                f"An {embedder.name.upper()} model needs all its words; leave out --max-words and "
                "--vocabulary, or train the model with them."
            )
        return self

    def weights(self, data: Labelled) -> np.ndarray:
        """Each document's, with a mean of 1. Refuses labels that the settings cannot learn."""
        if data.multilabel and self.method != NGRAMS:
            raise SettingError("Several labels to a document need --method ngrams.")
        if self.class_weight is None:
            return np.ones(len(data.targets))
        if data.multilabel:
            raise SettingError(
                "With several labels to a document, each class gets its own threshold; leave out "
                "--class-weight."
            )
        if self.class_weight == "balanced":
            by_class = 1 / np.maximum(data.targets.sum(axis=0), 1)
        elif unknown := [label for label in self.class_weight if label not in data.classes]:
            raise SettingError(
                f"class_weight names {shown(unknown[0])}, but the classes are "
                f"{listed(list(map(repr, data.classes)))}."
            )
        else:
            given = (self.class_weight.get(label, 1) for label in data.classes)
            by_class = np.array([real_number("A class's weight", weight) for weight in given])
            if by_class.min() <= 0:
                raise SettingError("A class's weight must be above 0.")
        weights = by_class[data.targets.argmax(axis=1)]
        return weights / weights.mean()

    def fit(self, data: Labelled) -> Fitted:
        """A model of the classes that the documents have."""
        weights, data = self.weights(data), data.without_empty_classes()
        encoder: Any = self.embedder and self.embedder.fit(data.documents)
        model: NgramModel | VectorModel
        if self.method == NGRAMS:
            running = self.seed, self.threads, self.progress
            model = fit_ngram_model(data, encoder, weights, self.max_features, *running)
        else:
            matrix, known = encoder.encode(data.documents, self.threads)
            linear = Linear.fit(matrix, known, data.strata(), weights)
            model = VectorModel(self.method, encoder, linear)
        return Fitted(model, data.classes, data.documents.tokenizer or tokenizer_for(self.vectors))
