"""Trained models of documents: their concepts or topics, and new documents in those terms."""

import warnings
from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.common.arguments import whole_number
from wordvane.common.messages import some
from wordvane.errors import InputError, SettingError, WordvaneWarning
from wordvane.models.catalog import model_class
from wordvane.models.model import Model
from wordvane.models.texts import encode
from wordvane.models.topics.settings import LDA, LSA
from wordvane.models.training.run import Run
from wordvane.system.threads import thread_count
from wordvane.vectors import Vectors
from wordvane.vectors.keys import Key

if TYPE_CHECKING:
    from wordvane.models.topics.inference import Mixer

DOCUMENT_MODELS = {"lsa": LSA, "lda": LDA}

_TOPICS_SHOWN, _WORDS_SHOWN = 20, 8
_TOLERANCE = 1e-5


class DocumentModel(Model, ABC):
    @abstractmethod
    def top_words(self, topic: int, topn: int = 10) -> list[tuple[Key, float]]: ...

    @abstractmethod
    def infer(self, ids: np.ndarray, bounds: np.ndarray, threads: int) -> np.ndarray:
        """As `embed`, for word numbers and their documents' bounds."""

    def _embed(self, documents: Any, threads: int | None, if_empty: str) -> np.ndarray:
        ids, bounds = encode(self.vectors, documents, threads=threads)
        if empty := np.flatnonzero(np.diff(bounds) == 0).tolist():
            message = f"These documents have no known word, and get {if_empty}: {some(empty)}."
            warnings.warn(message, WordvaneWarning, stacklevel=3)
        return self.infer(ids, bounds, thread_count(threads))


class LSAModel(DocumentModel):
    """The weighted word-by-document matrix is about U Σ Vᵀ, and the word vectors are U Σ.

    >>> from wordvane import LSA, train
    >>> model = train([["cat", "cat", "dog"]] * 3 + [["tax", "law"]] * 2, LSA(dim=2))
    >>> [word for word, loading in model.top_words(0, topn=2)]
    ['cat', 'dog']
    >>> abs(model.embed([["law", "tax"]])).round(3).tolist()
    [[0.0, 1.0]]
    """

    settings: LSA

    @property
    def singular_values(self) -> np.ndarray:
        """One for each concept, largest first."""
        return self.arrays["singular_values"]

    def top_words(self, topic: int, topn: int = 10) -> list[tuple[Key, float]]:
        """The words that weigh most in a concept (from 0), with their signed entries of U."""
        rank = int(np.count_nonzero(self.singular_values))
        topic = whole_number("The concept", topic, 0, rank - 1)
        loadings = self.vectors.matrix[:, topic] / self.singular_values[topic]
        return self._best(loadings, topn, by=abs(loadings))

    def embed(self, documents: Any, threads: int | None = None) -> np.ndarray:
        """For each string, token list or document of a `Corpus`: its weighted words times U."""
        return self._embed(documents, threads, "zeros")

    def infer(self, ids: np.ndarray, bounds: np.ndarray, threads: int) -> np.ndarray:
        from wordvane.models.topics.bags import bags, weigh

        matrix, values = bags(ids, bounds, len(self.vectors)), self.singular_values
        weigh(matrix, self.arrays["word_weights"], self.settings.weighting)
        matrix.data = matrix.data.astype(np.float32)
        scaled = matrix @ self.vectors.matrix
        return scaled / np.where(values > 0, values, 1).astype(np.float32)


class LDAModel(DocumentModel):
    """A word's vector is p(topic | word). Topics are numbered from 0, the largest first.

    >>> from wordvane import LDA, train
    >>> model = train([["cat", "cat", "dog"] * 3] * 30 + [["tax", "law"] * 3] * 20, LDA(dim=2))
    >>> [word for word, probability in model.top_words(0, topn=2)]
    ['cat', 'dog']
    >>> model.embed([["law", "tax", "tax"]]).argmax(axis=1).tolist()
    [1]
    """

    settings: LDA

    @cached_property
    def topics(self) -> np.ndarray:
        """p(word | topic), with a row for each topic."""
        counts = self.arrays["topic_counts"].astype(np.float64) + self.settings.beta
        return (counts / counts.sum(axis=0)).T

    def top_words(
        self, topic: int, topn: int = 10, by: str = "distinctive"
    ) -> list[tuple[Key, float]]:
        """A topic's words, with p(word | topic).

        By "probability" they are the likeliest. By "distinctive" they are those that add most to
        the topic's divergence from the whole corpus, which keeps out words that all topics use.
        """
        if by not in ("distinctive", "probability"):
            raise SettingError(f"by must be 'distinctive' or 'probability', not {by!r}.")
        probs = self.topics[whole_number("The topic", topic, 0, self.vectors.dim - 1)]
        if by == "probability":
            return self._best(probs, topn)
        counts: Any = self.vectors.counts
        return self._best(probs, topn, by=probs * np.log(probs * counts.sum() / counts))

    def embed(self, documents: Any, threads: int | None = None) -> np.ndarray:
        """p(topic | document), with a row for each string, token list or document of a `Corpus`."""
        return self._embed(documents, threads, "equal shares")

    def infer(self, ids: np.ndarray, bounds: np.ndarray, threads: int) -> np.ndarray:
        from wordvane.models.topics.bags import bags
        from wordvane.models.topics.inference import Bags

        counts = bags(ids, bounds, len(self.vectors))
        cells = Bags(counts.indptr, counts.indices, counts.data)
        return self._mixer.mix(cells, _TOLERANCE, threads)[0].astype(np.float64)

    @cached_property
    def _mixer(self) -> "Mixer":
        from wordvane.models.topics.inference import Mixer

        return Mixer(self.arrays["topic_counts"] + self.settings.beta, self.settings.alpha)


def restore(
    name: str, settings: dict[str, Any], vectors: Vectors, arrays: dict[str, np.ndarray]
) -> Any:
    """A model that can infer, from the saved parts that inference needs."""
    try:
        used = DOCUMENT_MODELS[name](**settings)
    except TypeError as error:
        raise InputError("The model has settings that this wordvane lacks; upgrade it.") from error
    history: dict[str, Any] = {"seed": 0, "losses": [], "corpus": {}}
    return model_class(used)(settings=used, vectors=vectors, arrays=arrays, **history)


def announce_topics(model: Any, run: Run) -> Model:
    """Show the words of the first concepts or topics."""
    noun = "Concept" if isinstance(model, LSAModel) else "Topic"
    used = model.vectors.matrix[:, :_TOPICS_SHOWN].any(axis=0) if run.progress else []
    for topic in np.flatnonzero(used):
        words = (str(word) for word, _ in model.top_words(topic, _WORDS_SHOWN))
        run.say(f"{noun} {topic}: {', '.join(words)}")
    return model
