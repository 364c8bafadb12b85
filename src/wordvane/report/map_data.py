"""What a page's script needs: words, vectors, clusters and a map for each model."""

import string
from dataclasses import dataclass
from itertools import compress, zip_longest
from typing import Any, NamedTuple, Self

import numpy as np

from wordvane.analysis.research.procrustes import rotation
from wordvane.common.arguments import checked_seed, whole_number
from wordvane.common.messages import shown
from wordvane.errors import SettingError
from wordvane.report.flattening import check_size, flatten, method_name
from wordvane.report.style import COLORS, legible
from wordvane.system.threads import thread_count
from wordvane.vectors import Vectors
from wordvane.vectors.keys import Key
from wordvane.vectors.search import unit

MAX_MAPPED, MAX_NUMBERS = 100_000, 50_000_000

_USUAL_BYTES, _USUAL_SEARCHED = 7_200_000, 100_000  # of vectors, and words
_BASE_64 = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
_WIDE, _NARROW = 3, 2  # digits of base 64 for a number
_USUAL_CLUSTERS, _ROWS_FOR_A_CLUSTER, _TYPICAL = 12, 15, 6
_LONGEST_EXAMPLE = 14
_SPLITTING = ("rule", "keep_case", "symbols", "language")  # but not the stop words
_ANALOGIES = (("he", "his", "she"), ("man", "king", "woman"))  # the first works on less text


@dataclass(frozen=True)
class MapOptions:
    """The checked options of a page."""

    top_words: int
    search_words: int | None
    clusters: int | None
    method: str
    seed: int
    threads: int

    @classmethod
    def of(
        cls,
        top_words: int,
        search_words: int | None = None,
        clusters: int | None = None,
        method: str = "tsne",
        seed: int = 1,
        threads: int | None = None,
    ) -> Self:
        check_size(top_words := whole_number("top_words", top_words, 2, MAX_MAPPED), method)
        if search_words is not None and whole_number("search_words", search_words) < top_words:
            raise SettingError(
                f"The search must cover the {top_words:,} mapped words; "
                "raise --search-words or lower --top-words."
            )
        if clusters is not None:
            clusters = whole_number("clusters", clusters, 1, len(COLORS))
        seed, threads = checked_seed(seed), thread_count(threads)
        return cls(top_words, search_words, clusters, method_name(method), seed, threads)


class Cluster(NamedTuple):
    size: int
    words: list[Key]


class View(NamedTuple):
    name: str
    caption: str
    points: np.ndarray  # about the origin, within -1..1, with y upwards
    units: np.ndarray


class MapData:
    """The words with a vector in all models, in the first one's order. `mapped` are drawn."""

    def __init__(self, models: dict[str, Vectors], options: MapOptions, word: Key | None) -> None:
        first, *others = models.values()
        shared, dims = _with_vectors(first), sum(vectors.dim for vectors in models.values())
        for other in others:
            shared = list(filter(set(_with_vectors(other)).__contains__, shared))
        self.total, self.mapped = len(shared), min(options.top_words, len(shared))
        fitting = min(_USUAL_BYTES // (_NARROW * dims), _USUAL_SEARCHED)
        usual = max(self.mapped, round(fitting, -2))
        self.words = shared[: options.search_words or usual]
        check_size(self.mapped, options.method)
        if len(self.words) * dims > MAX_NUMBERS:
            raise SettingError(
                f"A page holds up to {MAX_NUMBERS:,} numbers, which is {MAX_NUMBERS // dims:,} of "
                "these words; lower --top-words or --search-words."
            )
        self.digits = _WIDE if len(self.words) * dims * _WIDE <= _USUAL_BYTES else _NARROW
        saved = first.tokenizer.to_dict() if first.tokenizer else {}
        self.splitting = {name: saved.get(name) for name in _SPLITTING}
        rows = [first.get_index(word) for word in self.words]
        self.opening = [] if word is None else [self._row(first.words[first.get_index(word)])]
        self.counts = None if first.counts is None else first.counts[rows]
        self.labels, self.clusters = _cluster(first, self.words[: self.mapped], options)
        self.views: list[View] = []
        for name, vectors in models.items():
            units = unit(vectors[self.words])
            points, caption = flatten(
                units[: self.mapped], options.method, seed=options.seed, threads=options.threads
            )
            points = _aligned(points, self.views[0].points) if self.views else points
            self.views.append(View(name, caption, centred(points), units))

    def _row(self, word: Key) -> int:
        if word not in self.words:
            raise SettingError(
                f"{shown(word)} is not among the {len(self.words):,} words that the page searches; "
                "choose a commoner one, or raise --search-words."
            )
        return self.words.index(word)

    def describe(self, count: int) -> str:
        """The first so many words, for a sentence."""
        if count == self.total:
            return f"all {count:,} {'shared ' * (len(self.views) > 1)}words"
        return f"the {'first' if self.counts is None else 'commonest'} {count:,} words"

    def data(self) -> dict[str, Any]:
        words = list(map(str, self.words))
        row_of = {word: row for row, word in enumerate(self.words[: self.mapped])}
        typical = [[row_of[word] for word in cluster.words] for cluster in self.clusters]
        # Typical words are labelled first, and the very commonest, which tell least, come later.
        first = [row for rows in zip_longest(*typical) for row in rows if row is not None]
        common = self.mapped // 50
        order = [*first, *range(common, 10 * common), *range(self.mapped)]
        # The longest come first, since they are seldom initials or function words.
        examples = [row for row in first if _is_word(words[row])] or first
        examples = sorted(examples[: len(typical)], key=lambda row: -len(words[row]))
        return {
            "words": words,
            "labels": {
                i: label for i, word in enumerate(words) if (label := legible(word)) != word
            },
            "counts": None if self.counts is None else self.counts.tolist(),
            "unsearched": self.total - len(words),
            "tokenizer": self.splitting,
            "clusters": self.labels.tolist(),
            "colors": COLORS,
            "order": list(dict.fromkeys(order)),
            "suggestions": list(dict.fromkeys([*self.opening, *examples]))[:4],
            "analogy": next((three for three in _ANALOGIES if set(three) <= set(words)), ()),
            "models": [
                {
                    "dim": view.units.shape[1],
                    "digits": self.digits,
                    "vectors": _packed(view.units, self.digits),
                    "points": coordinates(view.points),
                }
                for view in self.views
            ],
        }


def centred(points: np.ndarray) -> np.ndarray:
    """About the origin, and within -1..1."""
    points = points - (points.min(axis=0) + points.max(axis=0)) / 2
    return points / (abs(points).max() or 1)


def coordinates(points: np.ndarray) -> list[float]:
    """x, y, x, y... with y downwards, as on a canvas."""
    return (points * (1, -1)).round(5).ravel().tolist()


def usual_clusters(matrix: np.ndarray, wanted: int | None = None) -> int:
    """As many as are `wanted` or usual, unless there are too few distinct rows."""
    distinct = len(np.unique(unit(matrix).round(3), axis=0))
    if wanted:
        return min(wanted, distinct)
    return min(max(distinct // _ROWS_FOR_A_CLUSTER, 1), _USUAL_CLUSTERS)


def _is_word(key: str) -> bool:
    return len(key) <= _LONGEST_EXAMPLE and key[:1].isalpha() and not any(map(str.isdigit, key))


def _with_vectors(vectors: Vectors) -> list[Key]:
    """A row of zeros marks a word that has none."""
    return list(compress(vectors.words, vectors.norms.tolist()))


def _cluster(
    vectors: Vectors, words: list[Key], options: MapOptions
) -> tuple[np.ndarray, list[Cluster]]:
    from wordvane.analysis.documents import cluster

    matrix = vectors[words]
    k = options.clusters or usual_clusters(matrix)
    found = cluster(
        Vectors(words, matrix), k=k, typical=_TYPICAL, seed=options.seed, threads=options.threads
    )
    return found.labels, list(map(Cluster, found.sizes, found.typical_words))


def _aligned(points: np.ndarray, like: np.ndarray) -> np.ndarray:
    """A map's orientation means nothing, so rotate or mirror it to lie as another does."""
    return points @ rotation(np.einsum("ni,nj->ij", points - points.mean(axis=0), like))


def _packed(units: np.ndarray, digits: int) -> str:
    """Each number as so many digits of base 64, offset by half their range.

    Each row has its own scale, which a cosine ignores.
    """
    half = 64**digits // 2
    largest = abs(units).max(axis=1, keepdims=True)
    numbers = np.rint(units * ((half - 1) / largest)).astype(np.int32) + half
    alphabet = np.frombuffer(_BASE_64.encode(), np.uint8)
    places = [alphabet[numbers >> 6 * place & 63] for place in reversed(range(digits))]
    return np.stack(places, axis=-1).tobytes().decode()
