"""What a person should be told about the reading of a corpus."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple, SupportsInt

from wordvane.common.messages import counted, listed


class Place(NamedTuple):
    """Where a file's bad bytes begin."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file} line {self.line}"


def go_on(names: list[Any], more: list[Any], lines: int) -> None:
    """Add what was met by a reader that began after so many `lines` of a file."""
    for name in more:
        if not (lines and isinstance(name, Place)):
            names.append(name)
        elif not names or names[-1].file != name.file:
            names.append(Place(name.file, lines + name.line))


@dataclass
class Report:
    """Gathered while reading. `notes` become warnings as well as lines of the summary."""

    paths: list[str] = field(default_factory=list)
    facts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _files: dict[tuple[str, bool], list[str | Place]] = field(default_factory=dict)
    _counts: Counter[tuple[str, str]] = field(default_factory=Counter)

    def list_file(self, heading: str, name: str | Place, *, warn: bool = True) -> None:
        """Add a name to the line that begins with `heading`."""
        self._files.setdefault((heading, warn), []).append(name)

    def leave_out(self, count: SupportsInt, noun: str, reason: str) -> None:
        """Add to a note such as 'Left out 3 rows with no item.'"""
        if int(count):
            self._counts[noun, reason] += int(count)

    def absorb(self, other: "Report", lines: int) -> None:
        """Add the report of a worker, which began after so many `lines` of a file."""
        self.facts += other.facts
        self.notes += other.notes
        self._counts += other._counts
        for heading, names in other._files.items():
            go_on(self._files.setdefault(heading, []), names, lines)

    def close(self) -> None:
        """Turn the lists and counts into lines, in an order that does not depend on who read."""
        for (heading, warn), names in sorted(self._files.items()):
            (self.notes if warn else self.facts).append(f"{heading}: {listed(names)}.")
        for (noun, reason), count in sorted(self._counts.items()):
            self.notes.append(f"Left out {counted(count, noun)} {reason}.")
        self._files.clear()
        self._counts.clear()
