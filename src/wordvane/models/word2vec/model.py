"""A trained model of the word2vec family: its two tables, and what it predicts."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from wordvane.common.arguments import whole_number
from wordvane.engine.examples.positions import position_slot
from wordvane.engine.losses import loss_class
from wordvane.errors import SettingError
from wordvane.models.recommending import Recommending
from wordvane.models.word2vec.prediction import hidden_vector, input_vectors, log_probs
from wordvane.models.word2vec.settings import Word2Vec
from wordvane.system.parallel import spans
from wordvane.vectors.keys import Key


class Word2VecModel(Recommending):
    settings: Word2Vec

    @property
    def input_vectors(self) -> np.ndarray:
        """A row for each word. They are `vectors.matrix`, unless `add_output` was set."""
        return input_vectors(self)

    @property
    def output_vectors(self) -> np.ndarray:
        """A row for each word, or with the hierarchical loss for each inner node of the tree.

        In the models with word order, a row is 2 * window vectors, from the leftmost position on.
        """
        return self.arrays["output"]

    def shares_outputs_with(self, other: Word2Vec) -> bool:
        """Whether the output vectors mean the same under other settings."""
        own = self.settings
        alike = (
            own.name == other.name
            and own.loss == other.loss
            and loss_class(own.loss).rows_are_words
        )
        weighted = [getattr(each, "position_weights", False) for each in (own, other)]
        alike &= weighted[0] == weighted[1]
        return alike and (own.window == other.window or not (own.ordered or weighted[0]))

    def predict(self, context: Iterable[Key | None], topn: int = 10) -> list[tuple[Key, float]]:
        """CBOW and CWindow: the likeliest words in a gap, with their probabilities.

        `context` lists the words around the gap, in order. None marks the gap, which is otherwise
        in the middle; only CWindow and position weights care where it is.

        >>> from wordvane import CBOW, train
        >>> model = train([["salt", "and", "pepper"], ["bread", "with", "butter"]] * 200, CBOW())
        >>> model.predict(["salt", None, "pepper"], topn=1)[0][0]
        'and'
        """
        settings = self.settings
        if settings.predicts_context:
            raise SettingError(f"{settings.name} predicts a word's context; use predict_context.")
        if isinstance(context, str) or not isinstance(context, Iterable):
            raise SettingError("context must be a list of words, such as ['the', None, 'barked'].")
        words = list(context)
        if words.count(None) > 1 or not (given := [w for w in words if w is not None]):
            raise SettingError("context needs a word at least, and at most one None for the gap.")
        ordered = settings.ordered or "position_weights" in self.arrays
        if ordered and None not in words and len(words) % 2:
            raise SettingError("An odd number of words has no middle; mark the gap with None.")
        gap = words.index(None) if None in words else len(words) // 2
        offsets = np.array([*range(-gap, 0), *range(1, len(given) - gap + 1)])
        if ordered and abs(offsets).max() > settings.window:
            raise SettingError(f"context may have {settings.window} words on each side of the gap.")
        hidden = hidden_vector(self, np.array([self._input(word) for word in given]), offsets)
        return self._best(np.exp(log_probs(self, hidden[None])[0]), topn)

    def predict_context(
        self, word: Key, topn: int = 10, position: int | None = None
    ) -> list[tuple[Key, float]]:
        """The skip-grams: the likeliest words near a word, with their probabilities.

        Structured skip-gram also takes a `position`, such as -1 for the word before.
        """
        settings = self.settings
        if not settings.predicts_context:
            raise SettingError(f"{settings.name} predicts a word from its context; use predict.")
        tables: Any = range(2 * settings.window) if settings.ordered else [0]
        if position is not None:
            if not settings.ordered:
                raise SettingError("skipgram knows no positions; train structured-skipgram.")
            if not whole_number("position", position, -settings.window, settings.window):
                raise SettingError("position 0 is the word itself; 1 is the word after it.")
            tables = [position_slot(position, settings.window)]
        hidden = self._input(word)[None]
        probs = sum(np.exp(log_probs(self, hidden, table)[0]) for table in tables)
        return self._best(np.asarray(probs) / len(tables), topn)

    def item_scores(self, baskets: Sequence[np.ndarray]) -> np.ndarray:
        """Each item's probability of being in the basket too, or with word order of coming next."""
        settings, inputs = self.settings, np.asarray(self.input_vectors)
        if not settings.predicts_context:
            ordered = settings.ordered or "position_weights" in self.arrays
            recent = [rows[-settings.window :] if ordered else rows for rows in baskets]
            hidden = [hidden_vector(self, inputs[r], np.arange(-len(r), 0)) for r in recent]
            return np.exp(log_probs(self, np.array(hidden)))
        if settings.ordered:
            last = inputs[[rows[-1] for rows in baskets]]
            return np.exp(log_probs(self, last, position_slot(1, settings.window)))
        # The mean of the items' predictions, of which few are in memory at once.
        given = np.unique(np.concatenate(baskets))
        shares = np.array([np.isin(given, rows) for rows in baskets], np.float32)
        shares /= shares.sum(axis=1, keepdims=True)
        scores = np.zeros((len(baskets), len(inputs)), np.float32)
        for span in spans(len(given), max(len(baskets), 16)):
            scores += shares[:, span] @ np.exp(log_probs(self, inputs[given[span]]))
        return scores

    def _input(self, word: Key) -> np.ndarray:
        if word in self.vectors:
            return np.asarray(self.input_vectors)[self.vectors.get_index(word)]
        return self.vectors[word]  # from n-grams, or else the error that suggests spellings
