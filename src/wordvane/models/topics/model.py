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
from wordvane.models.topics.settings import LDA, LSA, as_saved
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
    """The weighted word-by-document matrix is about U Σ Vᵀ, and the word vectors are U Σ^0.5.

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

    @property
    def _scales(self) -> np.ndarray:
        """What U's columns were multiplied by."""
        values = self.singular_values
        return np.where(values > 0, values, 1) ** self.settings.eigenvalue_weight

    def top_words(self, topic: int, topn: int = 10) -> list[tuple[Key, float]]:
        """The words that weigh most in a concept (from 0), with their signed entries of U."""
        rank = int(np.count_nonzero(self.singular_values))
        topic = whole_number("The concept", topic, 0, rank - 1)
        loadings = self.vectors.matrix[:, topic] / self._scales[topic]
        return self._best(loadings, topn, by=abs(loadings))

    def embed(self, documents: Any, threads: int | None = None) -> np.ndarray:
        """For each string, token list or document of a `Corpus`: its weighted words times U."""
        return self._embed(documents, threads, "zeros")

    def infer(self, ids: np.ndarray, bounds: np.ndarray, threads: int) -> np.ndarray:
        from wordvane.models.topics.bags import bags, weigh

        matrix = bags(ids, bounds, len(self.vectors))
        weigh(matrix, self.arrays["word_weights"], self.settings.weighting)
        matrix.data = matrix.data.astype(np.float32)
        return matrix @ self.vectors.matrix / self._scales.astype(np.float32)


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

    @cached_property
    def is_common(self) -> np.ndarray:
        """For each word, whether it is in no topic because all documents share it."""
        in_a_topic: Any = self.arrays["topic_counts"].any(axis=1)
        return ~in_a_topic & bool(self.settings.common_words)

    @property
    def common_words(self) -> list[Key]:
        """Those words, commonest first."""
        return [self.vectors.words[i] for i in np.flatnonzero(self.is_common)]

    def top_words(
        self, topic: int, topn: int = 10, by: str = "distinctive"
    ) -> list[tuple[Key, float]]:
        """A topic's words, with p(word | topic).

        By "probability" they are the likeliest. By "distinctive" they are those that add most to
        the topic's divergence from the whole corpus. By "exclusive" they are frequent here and
        rare in the other topics (FREX; Bischof and Airoldi 2012).
        """
        probs = self.topics[whole_number("The topic", topic, 0, self.vectors.dim - 1)]
        counts: Any = self.vectors.counts
        if by == "probability":
            scores = probs
        elif by == "distinctive":
            scores = probs * np.log(probs * counts[~self.is_common].sum() / counts)
        elif by == "exclusive":
            scores = 2 / (1 / _ecdf(probs) + 1 / _ecdf(probs / self._summed_topics))
        else:
            raise SettingError(
                f"by must be 'distinctive', 'probability' or 'exclusive', not {by!r}."
            )
        topn = min(whole_number("topn", topn), int(np.sum(~self.is_common)))
        return self._best(probs, topn, by=np.where(self.is_common, -np.inf, scores))

    @cached_property
    def _summed_topics(self) -> np.ndarray:
        return self.topics.sum(axis=0)

    def embed(self, documents: Any, threads: int | None = None) -> np.ndarray:
        """p(topic | document), with a row for each string, token list or document of a `Corpus`."""
        return self._embed(documents, threads, "equal shares")

    def infer(self, ids: np.ndarray, bounds: np.ndarray, threads: int) -> np.ndarray:
        from wordvane.models.topics.bags import bags, without
        from wordvane.models.topics.inference import Bags

        counts = bags(*without(ids, bounds, self.is_common[ids]), len(self.vectors))
        cells = Bags(counts.indptr, counts.indices, counts.data)
        return self._mixer.mix(cells, _TOLERANCE, threads)[0].astype(np.float64)

    @cached_property
    def _mixer(self) -> "Mixer":
        from wordvane.models.topics.inference import Mixer

        return Mixer(self.arrays["topic_counts"] + self.settings.beta, self.settings.alpha)


def _ecdf(values: np.ndarray) -> np.ndarray:
    """For each value, the share of the values that are no greater."""
    return np.searchsorted(np.sort(values), values, side="right") / len(values)


def restore(
    name: str, settings: dict[str, Any], vectors: Vectors, arrays: dict[str, np.ndarray]
) -> Any:
    """A model that can infer, from the saved parts that inference needs."""
    try:
        used = DOCUMENT_MODELS[name](**as_saved(name, settings))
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
