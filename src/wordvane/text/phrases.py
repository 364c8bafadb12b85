"""Joining known phrases in a list of words. `corpus/encoding/phrases.py` finds them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self


@dataclass(frozen=True)
class Phrases:
    """For each pass, the key that stands for each run of words.

    A phrase is two words with any connectors between them. Each is kept as its parts, never
    recovered from its key, so an underscore in a word means nothing special.

    >>> phrases = Phrases(({("bank", "of", "england"): "bank_of_england"},), frozenset({"of"}))
    >>> phrases.apply(["the", "bank", "of", "england"])
    ['the', 'bank_of_england']
    """

    passes: tuple[Mapping[tuple[str, ...], str], ...] = field(default=(), hash=False, repr=False)
    connectors: frozenset[str] = frozenset()

    def __len__(self) -> int:
        return len({key for keys in self.passes for key in keys.values()})

    def __bool__(self) -> bool:
        return any(self.passes)

    def apply(self, words: list[str]) -> list[str]:
        """Join phrases from left to right, once for each pass."""
        for keys in self.passes:
            joined, start = [], 0
            while start < len(words):
                last = start + 1
                if words[start] not in self.connectors:
                    while last < len(words) and words[last] in self.connectors:
                        last += 1
                key = keys.get(tuple(words[start : last + 1]))
                joined.append(key or words[start])
                start = last + 1 if key else start + 1
            words = joined
        return words

    def to_dict(self) -> dict[str, Any]:
        """Each phrase is a list of its key and then its parts."""
        passes = [[[key, *parts] for parts, key in keys.items()] for keys in self.passes]
        return {"connectors": sorted(self.connectors), "passes": passes}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        passes = ({tuple(row[1:]): row[0] for row in rows} for rows in saved["passes"])
        return cls(tuple(passes), frozenset(saved["connectors"]))
