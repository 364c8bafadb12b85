"""Words' places on an axis that is made from pairs, such as he and she."""

import warnings
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from wordvane.analysis.intervals import Interval
from wordvane.analysis.research.lists import check_vectors, known_rows, with_hint
from wordvane.common.arguments import whole_number
from wordvane.common.messages import counted, shown
from wordvane.errors import InputError, SettingError, WordvaneWarning
from wordvane.results.result import Result, by_columns, with_interval
from wordvane.results.table_file import Columns
from wordvane.results.text_table import between, tabbed
from wordvane.vectors import Vectors
from wordvane.vectors.arguments import listed
from wordvane.vectors.keys import Key
from wordvane.vectors.search import unit

_FEWEST_FOR_AN_INTERVAL = 3


@dataclass(frozen=True)
class Place:
    """A word's cosine with the axis, and a 95% interval for the choice of pairs (from three up)."""

    word: Key
    score: float
    interval: Interval | None


@dataclass(frozen=True, repr=False)
class Projection(Result):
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

    def headline(self) -> str:
        first, second = map(shown, self.pairs[0])
        return f"{counted(len(self.words), 'word')} from {first} to {second}"

    def summary(self) -> str:
        """How to read the scores."""
        first, second = self.pairs[0]
        agreement = "" if self.agreement is None else f" The pairs agree by {self.agreement:.2f}."
        return f"Negative is towards {first}, and positive towards {second}.{agreement}"

    def columns(self) -> Columns:
        return by_columns(
            {"word": place.word, **with_interval("score", place.score, place.interval)}
            for place in self.words
        )

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        rows = ([p.word, f"{p.score:+.3f}", between(p.interval, "+.3f")] for p in self.words)
        return tabbed([["word", "score", "95% interval"], *rows])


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
    used, missing = known_pairs(vectors, pairs)
    steps = np.diff(unit(vectors.matrix[np.array(used)]), axis=1)[:, 0]
    total, count = steps.sum(axis=0), len(used)
    if np.linalg.norm(total) < 1e-9:
        raise InputError("These pairs cancel out; put the same side first in each.")
    if words is None:
        top = whole_number("top", 10 if top is None else top)
        poles = {row for pair in used for row in pair}
        rows = []
        for sign in (-1, 1):
            end = vectors.similar_by_vector(sign * total, top + len(poles))
            found = (vectors.get_index(word) for word, _ in end)
            rows += [row for row in found if row not in poles][:top]
        if not (rows := list(dict.fromkeys(rows))):
            raise InputError("These vectors have no words to place but those of the pairs.")
    elif top is not None:
        raise SettingError("top has no effect when the words are given; leave it out.")
    else:
        rows, absent = known_rows(vectors, words, "words to place")
        missing += absent

    axes = unit(np.vstack([total, total - steps]))  # of all the pairs, and without each in turn
    scores = np.einsum("wd,ad->wa", unit(vectors.matrix[rows]), axes)
    order = np.argsort(scores[:, 0], kind="stable")
    keys, scores = [vectors.words[rows[i]] for i in order.tolist()], scores[order]
    together = np.square(unit(steps).sum(axis=0)).sum() - count
    return Projection(
        words=list(map(Place, keys, scores[:, 0].tolist(), _jackknife(scores))),
        pairs=[(vectors.words[first], vectors.words[second]) for first, second in used],
        agreement=float(together / (count * (count - 1))) if count > 1 else None,
        missing=list(dict.fromkeys(missing)),
    )


def _jackknife(scores: np.ndarray) -> Iterable[Interval | None]:
    """By Student's t, for rows of a cosine and then its values without each pair."""
    if (pairs := scores.shape[1] - 1) < _FEWEST_FOR_AN_INTERVAL:
        return [None] * len(scores)
    from scipy.special import stdtrit

    half = stdtrit(pairs - 1, 0.975) * np.sqrt((pairs - 1) * scores[:, 1:].var(axis=1))
    return zip(*(scores[:, 0] + [-half, half]).clip(-1, 1).tolist(), strict=True)


def known_pairs(
    vectors: Vectors, pairs: Iterable[tuple[Key, Key]]
) -> tuple[list[tuple[int, int]], list[Key]]:
    """The rows of the pairs that have vectors, and the words that have none."""
    used, missing = [], []
    for pair in listed(pairs):
        if len(two := listed(pair)) != 2:
            raise SettingError(f"pairs must be such as [('he', 'she')], not hold {shown(pair)}.")
        if absent := [word for word in two if word not in vectors]:
            missing += absent
            continue
        first, second = map(vectors.get_index, two)
        if first == second:
            raise SettingError(f"The pair {shown(pair)} is one word twice; leave it out.")
        used.append((first, second))
    unknown = with_hint(missing, vectors.lookup)
    if not used:
        cause = f"there is none for {unknown}" if missing else "no pair was given."
        raise InputError(f"An axis needs a pair of words with vectors, but {cause}")
    if missing:
        message = f"Left out the pairs of words that have no vector: {unknown}"
        warnings.warn(message, WordvaneWarning, stacklevel=3)
    return list(dict.fromkeys(used)), missing
