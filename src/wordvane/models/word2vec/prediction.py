"""The probabilities that a trained model gives to words, whatever its loss was."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from wordvane.engine.examples.positions import position_slot
from wordvane.engine.examples.vocabulary import keep_probs
from wordvane.engine.losses import loss_class
from wordvane.errors import SettingError
from wordvane.models.model import Model

_SCORES_AT_ONCE = 2**22
_CORRECTIONS: WeakKeyDictionary[Model, np.ndarray] = WeakKeyDictionary()


def input_vectors(model: Model) -> np.ndarray:
    return model.arrays.get("input", model.vectors.matrix)


def hidden_vector(model: Model, context: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """From the input vectors of context words, which stand at `offsets` from the gap."""
    settings: Any = model.settings
    if (weights := model.arrays.get("position_weights")) is not None:
        context = context * weights[position_slot(offsets, settings.window)]
    if not settings.ordered:
        return context.mean(axis=0) if settings.context == "mean" else context.sum(axis=0)
    joined = np.zeros((2 * settings.window, settings.dim), np.float32)
    joined[position_slot(offsets, settings.window)] = context
    return joined.ravel()


def log_probs(model: Model, hidden: np.ndarray, table: int = 0) -> np.ndarray:
    """log p(word | hidden vector), a row for each hidden vector and a column for each word.

    They are probabilities in the text as it was before subsampling.
    """
    settings: Any = model.settings
    outputs = np.asarray(model.arrays["output"])  # a memmap is slower to index
    scores = hidden @ outputs.reshape(len(outputs), -1, hidden.shape[1])[:, table].T
    scores = loss_class(settings.loss).logits(scores, model.arrays, table)
    scores += _correction(model)
    scores -= scores.max(axis=1, keepdims=True)
    return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))


def _correction(model: Model) -> np.ndarray:
    """What to add to each word's score. It costs more than a prediction, so it is kept."""
    if model not in _CORRECTIONS:
        settings: Any = model.settings
        counts = model.arrays["trained_counts"]
        factors = 1 / keep_probs(counts, settings.sample)
        factors *= loss_class(settings.loss).prior(counts, settings.noise_exponent)
        _CORRECTIONS[model] = np.log(factors).astype(np.float32)
    return _CORRECTIONS[model]


def cross_entropy(model: Model, windows: tuple[np.ndarray, ...]) -> float:
    """The mean of -log p(target), in nats, over the examples of some windows."""
    settings: Any = model.settings
    words, left, right = windows
    inputs = input_vectors(model)
    hidden: list[np.ndarray] = []
    examples: list[tuple[Any, ...]] = []  # a hidden vector's number, a table and a target
    for t in np.flatnonzero(left + right):
        offsets = np.r_[-left[t] : 0, 1 : right[t] + 1]
        if not settings.predicts_context:
            examples.append((len(hidden), 0, words[t]))
            hidden.append(hidden_vector(model, inputs[words[t + offsets]], offsets))
            continue
        if settings.ordered:  # each table costs a pass over the vocabulary, so each word gives one
            offset = offsets[t % len(offsets)]
            examples.append(
                (len(hidden), position_slot(offset, settings.window), words[t + offset])
            )
        else:
            examples += [(len(hidden), 0, target) for target in words[t + offsets]]
        hidden.append(inputs[words[t]])
    if not examples:
        raise SettingError("The held-out sample has no two words together; leave out held_out.")
    number, table, target = np.array(examples).T
    vectors, total, step = np.array(hidden), 0.0, max(1, _SCORES_AT_ONCE // len(model.vectors))
    for k in np.unique(table):
        needed = np.unique(number[table == k])
        for part in np.split(needed, range(step, len(needed), step)):
            mine = np.isin(number, part)
            probs = log_probs(model, vectors[part], k)
            total -= probs[np.searchsorted(part, number[mine]), target[mine]].sum(dtype=float)
    return float(total / len(examples))
