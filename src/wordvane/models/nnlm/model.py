"""A trained neural language model: the next word's probabilities, and perplexity."""

import math
from typing import Any

import numpy as np

from wordvane.errors import InputError
from wordvane.models.model import Model
from wordvane.models.nnlm.settings import NNLM
from wordvane.models.texts import encode
from wordvane.models.word2vec.prediction import log_probs
from wordvane.system.parallel import spans
from wordvane.vectors.arguments import listed
from wordvane.vectors.keys import Key

_SCORES_AT_ONCE = 2**23


class NNLMModel(Model):
    """Besides the words it knows a sentence's boundary, which pads a short context.

    The probabilities that it gives are those of the words, given that the sentence goes on.

    >>> from wordvane import NNLM, train
    >>> model = train([["salt", "and", "pepper"], ["bread", "and", "butter"]] * 500, NNLM(dim=16))
    >>> model.predict(["salt", "and"], topn=1)[0][0]
    'pepper'
    >>> model.perplexity([["bread", "and", "butter"]]) < 1.5
    True
    """

    settings: NNLM

    @property
    def output_vectors(self) -> np.ndarray:
        """A row for each word and then the boundary, or for each inner node of the tree."""
        return self.arrays["output"]

    def predict(self, context: Any, topn: int = 10) -> list[tuple[Key, float]]:
        """The likeliest words after a list of words that begins a sentence, with probabilities."""
        window = self.settings.window
        ids = [-1] * window + [self.vectors.get_index(word) for word in listed(context)[-window:]]
        probs = np.exp(self._log_probs(np.array([ids[-window:]]))[0])
        return self._best(probs, topn)

    def perplexity(self, sentences: Any) -> float:
        """Of strings, token lists or a `Corpus`, less the words that the model does not know."""
        return math.exp(self.cross_entropy(*encode(self.vectors, sentences, by_sentence=True)))

    def cross_entropy(self, ids: np.ndarray, bounds: np.ndarray) -> float:
        """The mean of -log p(word), in nats, for word numbers and their sentences' bounds."""
        if not len(ids):
            raise InputError("The text has no word that the model knows, so it has no perplexity.")
        total = 0.0
        for span in spans(len(ids), min(_SCORES_AT_ONCE // len(self.vectors), 1024)):
            targets = np.arange(span.start, span.stop)
            starts = bounds[np.searchsorted(bounds, targets, "right") - 1]
            places = targets[:, None] + np.arange(-self.settings.window, 0)
            probs = self._log_probs(np.where(places < starts[:, None], -1, ids[places.clip(0)]))
            total -= probs[np.arange(len(targets)), ids[span]].sum(dtype=float)
        return float(total / len(ids))

    def _log_probs(self, contexts: np.ndarray) -> np.ndarray:
        """A row for each row of word numbers, among which -1 is the boundary."""
        joined = self.vectors.matrix[contexts]
        joined[contexts < 0] = self.arrays["boundary"]
        sums = joined.reshape(len(joined), -1) @ self.arrays["hidden"] + self.arrays["hidden_bias"]
        probs = log_probs(self, np.tanh(sums))[:, :-1]
        probs -= probs.max(axis=1, keepdims=True)
        return probs - np.log(np.exp(probs).sum(axis=1, keepdims=True))
