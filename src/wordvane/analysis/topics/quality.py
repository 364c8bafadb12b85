"""How good topics are: whether their words go together, and whether they predict new text."""

import numpy as np

from wordvane.errors import InputError
from wordvane.models.topics.bags import bags, without
from wordvane.models.topics.model import LDAModel
from wordvane.system.parallel import spans

_WORDS, _PASSAGE_TOKENS = 10, 100


def coherence(model: LDAModel, ids: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Each topic's mean NPMI over the pairs of its first ten words, from -1 to 1.

    A pair meets if it shares a passage. In whole documents as long as speeches, most would.
    """
    passages = np.union1d(bounds, np.arange(0, len(ids), _PASSAGE_TOKENS))
    rows, size = model.vectors.lookup.rows, len(passages) - 1
    tops = [[rows[w] for w, _ in model.top_words(k, _WORDS)] for k in range(model.vectors.dim)]
    needed = without(ids, passages, ~np.isin(ids, tops))
    holds = bags(*needed, len(model.vectors)).sign().tocsc()
    means = []
    for top in tops:
        together = (holds[:, top].T @ holds[:, top]).toarray() / size
        first, second = np.triu_indices(len(top), 1)
        joint, alone = together[first, second], together.diagonal()
        with np.errstate(divide="ignore", invalid="ignore"):
            npmi = np.log(joint / (alone[first] * alone[second])) / -np.log(joint)
        npmi[joint == 0], npmi[joint == 1] = -1, 1
        means.append(npmi.sum() / max(len(npmi), 1))
    return np.array(means)


def log_likelihood(model: LDAModel, ids: np.ndarray, bounds: np.ndarray, threads: int) -> float:
    """Document completion: the mean log p of every other word, given the mixture of the rest.

    Common words are in no topic, and do not count.
    """
    ids, bounds = without(ids, bounds, model.is_common[ids])
    document = np.arange(len(bounds) - 1).repeat(np.diff(bounds))
    asked = (np.arange(len(ids)) - bounds[document]) % 2 == 1
    if not asked.any():
        raise InputError("No held-out document has two known words; give more or longer ones.")
    shares = model.infer(*without(ids, bounds, asked), threads)
    document, ids, total = document[asked], ids[asked], 0.0
    for part in spans(len(ids), 2**14):
        probs = np.einsum("tk,kt->t", shares[document[part]], model.topics[:, ids[part]])
        total += np.log(probs).sum()
    return float(total / len(ids))
