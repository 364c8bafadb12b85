"""Words' places on an axis that is made from pairs, such as he and she."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from wordvane.analysis.intervals import Interval, jackknife
from wordvane.analysis.research.lists import check_vectors, known_words
from wordvane.errors import InputError, SettingError, WordvaneWarning
from wordvane.vectors import Vectors
from wordvane.vectors.arguments import listed, whole
from wordvane.vectors.keys import Key, shown, some
from wordvane.vectors.search import unit

_FEWEST_FOR_AN_INTERVAL = 3


@dataclass(frozen=True)
class Place:
    """A word's cosine with the axis, and a 95% interval for the choice of pairs (from three up)."""

    word: Key
    score: float
    interval: Interval | None


@dataclass(frozen=True)
class Projection:
    """Words along an axis, from the pairs' first words (negative) to their second (positive).

    Attributes:
        pairs: Those that were used.
        agreement: The mean cosine between two pairs' directions. Near 0, they share no axis.
        missing: Words without a vector. A pair with such a word is left out whole.
    """

    words: list[Place]
    pairs: list[tuple[Key, Key]]
    agreement: float | None
    missing: list[Key]


def project(
    vectors: Vectors,
    pairs: Iterable[tuple[Key, Key]],
    words: Iterable[Key] | None = None,
    *,
    top: int | None = None,
) -> Projection:
    """Place `words` on the axis of `pairs`; or, with no words, the `top` (10) at each of its ends.

    The axis is the mean of the pairs' differences, taken between unit vectors.

    >>> vectors = Vectors(["he", "she", "aunt", "desk"], [[1, 0], [0, 1], [-1, 1], [1, 1]])
    >>> result = project(vectors, [("he", "she")], ["aunt", "desk"])
    >>> [(place.word, round(place.score, 3)) for place in result.words]
    [('desk', 0.0), ('aunt', 1.0)]
    """
    check_vectors(vectors)
    used, missing = _known_pairs(vectors, pairs)
    steps = np.array([np.diff(unit(vectors[pair]), axis=0)[0] for pair in used])
    total, count = steps.sum(axis=0), len(used)
    if np.linalg.norm(total) < 1e-9:
        raise InputError("These pairs cancel out; put the same side first in each.")
    if words is None:
        top, poles = whole("top", 10 if top is None else top), {w for pair in used for w in pair}
        ends = [vectors.similar_by_vector(sign * total, top + len(poles)) for sign in (-1, 1)]
        found = ([word for word, _ in end if word not in poles][:top] for end in ends)
        keys = list(dict.fromkeys(word for end in found for word in end))
    elif top is not None:
        raise SettingError("top has no effect when the words are given; leave it out.")
    else:
        keys, absent = known_words(vectors, words, "words to place")
        missing += absent

    units, places = unit(vectors[keys]), []
    axes = unit(np.vstack([total, total - steps]))
    for word, (score, *without) in zip(keys, np.einsum("wd,ad->wa", units, axes), strict=True):
        interval = None
        if count >= _FEWEST_FOR_AN_INTERVAL:
            low, high = jackknife(score, np.array(without))
            interval = max(low, -1.0), min(high, 1.0)
        places.append(Place(word, float(score), interval))
    together = np.square(unit(steps).sum(axis=0)).sum() - count
    return Projection(
        words=sorted(places, key=lambda place: place.score),
        pairs=used,
        agreement=float(together / (count * (count - 1))) if count > 1 else None,
        missing=list(dict.fromkeys(missing)),
    )


def _known_pairs(
    vectors: Vectors, pairs: Iterable[tuple[Key, Key]]
) -> tuple[list[tuple[Key, Key]], list[Key]]:
    used, missing = [], []
    for pair in listed(pairs):
        if len(two := listed(pair)) != 2:
            raise SettingError(f"pairs must be such as [('he', 'she')], not hold {shown(pair)}.")
        if absent := [word for word in two if word not in vectors]:
            missing += absent
            continue
        first, second = (vectors.words[vectors.get_index(word)] for word in two)
        if first == second:
            raise SettingError(f"The pair {shown(pair)} is one word twice; leave it out.")
        used.append((first, second))
    if not used:
        cause = f"there is none for {some(missing)}" if missing else "no pair was given"
        raise InputError(f"An axis needs a pair of words with vectors, but {cause}.")
    if missing:
        message = f"Left out the pairs of words that have no vector: {some(missing)}."
        warnings.warn(message, WordvaneWarning, stacklevel=3)
    return list(dict.fromkeys(used)), missing
