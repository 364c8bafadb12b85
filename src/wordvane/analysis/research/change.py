"""What `drift` returns: each word's change of meaning."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from wordvane.common.messages import counted, shown, some
from wordvane.errors import UnknownWordError
from wordvane.models import Settings
from wordvane.results.result import Result
from wordvane.results.table_file import Columns
from wordvane.results.text_table import tabbed
from wordvane.vectors import Vectors
from wordvane.vectors.keys import Key, Keys
from wordvane.vectors.vectors import Neighbors

_USUAL_TOP = 20


@dataclass(frozen=True)
class Change:
    """One word's change.

    Attributes:
        score: What ranks words: `distance` less `expected`, shrunk if few documents have the word.
        distance: One less the cosine of its `Drift.vectors`; the mean over pairs of groups.
        expected: The median distance of the words that occur about as widely.
        p_value, q_value: Before and after Benjamini and Hochberg's correction.
        changed: Whether `q_value` is within the false discovery rate.
        counts: Its occurrences in each group.
    """

    word: Key
    score: float
    distance: float
    expected: float
    p_value: float
    q_value: float
    changed: bool
    counts: dict[str, int]


@dataclass(frozen=True, eq=False, repr=False)
class Drift(Result):
    """The words that could be tested, most changed first. `result[word]` finds one.

    Text and JSON have the words that changed, and then the rest of the first `top` (20). So has the
    table if `top` was given; otherwise it has all.

    Attributes:
        vectors: For each group, a word's mean context joined to its vector in a model of that
            group's text, aligned to the first group's.
        documents: How many each group has.
        distance: The median word's, between its mean contexts.
        shuffled_distances: The same in each shuffle.
        p_value: For the claim that the groups differ at all: the share of all splits, real and
            shuffled, whose median distance is at least the real one's. Longer documents in one
            group are such a difference.
    """

    words: list[Change]
    vectors: dict[str, Vectors]
    documents: dict[str, int]
    distance: float
    shuffled_distances: list[float]
    p_value: float
    fdr: float
    settings: Settings
    seed: int
    _topn: int
    _threads: int | None
    _top: int | None

    def __getitem__(self, word: Key) -> Change:
        if (row := self._keys.find_typed(word)) is None:
            raise UnknownWordError(not_tested(word, self._keys))
        return self.words[row]

    @cached_property
    def _keys(self) -> Keys:
        return Keys((one.word for one in self.words), next(iter(self.vectors.values())).tokenizer)

    @property
    def changed(self) -> list[Change]:
        return [one for one in self.words if one.changed]

    @property
    def listed(self) -> list[Change]:
        """The words that text, JSON and the figure show."""
        first = self.words[: self._top or _USUAL_TOP]
        return self.changed + [one for one in first if not one.changed]

    def headline(self) -> str:
        return f"{len(self.changed):,} of {counted(len(self.words), 'word')} changed"

    def summary(self) -> list[str]:
        """Lines for a person: what was compared, and how much of it changed."""
        sizes = (f"{name} ({counted(size, 'document')})" for name, size in self.documents.items())
        others = self.shuffled_distances
        return [
            f"Compared {', '.join(sizes)}.",
            f"The median word's contexts are {self.distance:.3f} apart, against "
            f"{min(others):.3f} to {max(others):.3f} in {len(others)} shuffles "
            f"(p = {self.p_value:.2g}).",
            f"{self.headline()}, at a false discovery rate of {100 * self.fdr:g}%."
            + ("" if self.changed else " A small corpus may hide even large changes."),
        ]

    def neighbors(self, word: Key, topn: int = 5) -> dict[str, Neighbors]:
        """The word's nearest in each group that has it."""
        if not any(word in vectors for vectors in self.vectors.values()):
            next(iter(self.vectors.values())).get_index(word)  # which suggests other spellings
        return self.neighbors_many([word], topn)[0]

    def neighbors_many(self, words: Sequence[Key], topn: int = 5) -> list[dict[str, Neighbors]]:
        """`neighbors` for each of many words, far sooner than one at a time."""
        found: list[dict[str, Neighbors]] = [{} for _ in words]
        for name, vectors in self.vectors.items():
            known = [i for i, word in enumerate(words) if word in vectors]
            asked = [words[i] for i in known]
            answers = vectors.most_similar_many(asked, topn, threads=self._threads) if known else []
            for i, answer in zip(known, answers, strict=True):
                found[i][name] = answer
        return found

    def columns(self) -> Columns:
        return self._table

    @cached_property
    def _table(self) -> Columns:
        changes = self.listed if self._top else self.words
        names = ("word", "score", "distance", "expected", "p_value", "q_value", "changed")
        table = {name: [getattr(one, name) for one in changes] for name in names}
        for group in self.vectors:
            table[f"count_{group}"] = [one.counts[group] for one in changes]
        nearest = self._nearest(changes)
        for group, vectors in self.vectors.items():
            for i in range(min(self._topn, len(vectors) - 1)):
                table[f"neighbor_{group}_{i + 1}"] = [near[group][i] for near in nearest]
        return table

    def to_dict(self) -> list[dict[str, Any]]:
        rows = zip(self.listed, self._nearest(self.listed), strict=True)
        return [asdict(one) | {"neighbors": near} for one, near in rows]

    def __str__(self) -> str:
        titles = [f"near in {group}" for group in self.vectors]
        rows: list[list[Any]] = [
            ["word", "distance", "expected", "p", "q", "changed", "counts", *titles]
        ]
        for one, near in zip(self.listed, self._nearest(self.listed), strict=True):
            figures = [f"{one.distance:.3f}", f"{one.expected:.3f}"]
            figures += [f"{one.p_value:.2g}", f"{one.q_value:.2g}"]
            counts = "/".join(map(str, one.counts.values()))
            neighbors = (", ".join(map(str, words)) for words in near.values())
            rows.append([one.word, *figures, "yes" if one.changed else "no", counts, *neighbors])
        return tabbed(rows)

    def _nearest(self, changes: list[Change]) -> list[dict[str, list[Key]]]:
        """A word that was tested has a vector in every group."""
        return [
            {group: [word for word, _ in answers] for group, answers in found.items()}
            for found in self.neighbors_many([one.word for one in changes], self._topn)
        ]


def not_tested(word: Key, keys: Keys) -> str:
    near = keys.suggestions(word)
    advice = f"did you mean {some(near)}?" if near else "follow it with wordvane trajectory."
    return f"{shown(word)} was not tested, being absent or too rare in a group; {advice}"
