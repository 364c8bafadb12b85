"""What `regress`, `trajectory` and `bias` share: a word's occurrences as vectors, by group."""

from typing import Any, NamedTuple

import numpy as np

from wordvane.analysis.research.context_vectors import ContextVectors, shared_model
from wordvane.analysis.research.groups import Groups
from wordvane.analysis.research.linear import Rows, sums_by
from wordvane.analysis.research.lists import check_vectors
from wordvane.analysis.research.occurrences import Occurrences, documents_of, find
from wordvane.analysis.research.retraining import RunOptions, checked_settings
from wordvane.common.arguments import checked_seed, whole_number
from wordvane.common.messages import shown
from wordvane.errors import SettingError
from wordvane.models import Settings
from wordvane.system.memory import check_memory
from wordvane.vectors import Vectors
from wordvane.vectors.arguments import listed
from wordvane.vectors.keys import Key, Keys

FEWEST_OCCURRENCES, FEWEST_UNITS = 10, 3
_MOST_WIDTH, _BYTES_FOR_A_NUMBER = 1000, 24


class Method(NamedTuple):
    """How occurrences become vectors: in `vectors`, or else in a model that is trained."""

    vectors: Vectors | None
    settings: Settings | None
    width: int
    seed: int

    @classmethod
    def checked(cls, vectors: Any, settings: Any, width: Any, seed: Any) -> "Method":
        checked_settings(settings)
        if vectors is not None:
            check_vectors(vectors)
            if settings is not None:
                raise SettingError("A model's settings have no effect with --vectors; give one.")
        width = whole_number("width", width, 1, _MOST_WIDTH)
        return cls(vectors, settings, width, checked_seed(seed))

    def space(self, parts: Groups, run: RunOptions) -> tuple[ContextVectors, Settings | None]:
        """With the settings that were used, if a model was trained."""
        if self.vectors is not None:
            return ContextVectors(parts.text, self.vectors, self.width), None
        vectors, settings = shared_model(parts.text, self.settings, self.seed, run)
        return ContextVectors(parts.text, vectors, self.width), settings


def find_all(parts: Groups, words: Any) -> list[Occurrences]:
    """Of each distinct word. This comes before any training, so that a misspelling costs none."""
    keys = Keys(parts.text.words, parts.text.tokenizer)
    found = [find(parts.text, word, keys) for word in listed(words)]
    if not found:
        raise SettingError("Name a word to study.")
    return list({one.name: one for one in found}.values())


class Uses:
    """A word's occurrences that are in a group and have a context.

    Attributes:
        vectors, group: For each of `found`.
        documents: Those that hold any, in order. `rows` and `row_group` have an entry for each.
    """

    def __init__(
        self, found: Occurrences, space: ContextVectors, parts: Groups, units: np.ndarray
    ) -> None:
        found = found.only(parts.group[documents_of(parts.text, found.places)] >= 0)
        needed = len(found.places) * space.vectors.dim * _BYTES_FOR_A_NUMBER
        check_memory(needed, f"The uses of {shown(found.name)}", "read less with --where")
        vectors = space.embed(found)
        kept = np.flatnonzero(vectors.any(axis=1))
        self.found, self.vectors, self._space = found.only(kept), vectors[kept], space
        homes = documents_of(parts.text, self.found.places)
        sums, self.documents = sums_by(homes, self.vectors)
        counts = np.bincount(homes)[self.documents]
        self.rows = Rows(sums / counts[:, None], counts, units[self.documents])
        self.group, self.row_group = parts.group[homes], parts.group[self.documents]

    def in_group(self, number: int) -> Rows:
        return self.rows.only(self.row_group == number)

    def sizes(self, number: int) -> tuple[int, int]:
        """How many occurrences a group has, and in how many units."""
        rows = self.in_group(number)
        return int(rows.counts.sum()), len(np.unique(rows.units))

    def suffice(self, number: int) -> bool:
        occurrences, units = self.sizes(number)
        return occurrences >= FEWEST_OCCURRENCES and units >= FEWEST_UNITS

    def cosines(self, means: np.ndarray) -> tuple[list[Key], np.ndarray]:
        """The common words, without the word's own forms, and each mean's cosines with them."""
        return self._space.cosines(means, [i for forms in self.found.forms for i in forms])


def best(words: list[Key], values: np.ndarray, count: int) -> list[Key]:
    return [words[i] for i in np.argsort(-values, kind="stable")[:count].tolist()]


def too_rare(sample_by: str | None) -> str:
    """What a word needs in a group, to end a sentence."""
    units = "documents" if sample_by is None else f"values of {sample_by}"
    return f"{FEWEST_OCCURRENCES} occurrences in {FEWEST_UNITS} {units}"
