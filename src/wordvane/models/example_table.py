"""Training examples as text, JSON and a table."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from wordvane.common.messages import counted
from wordvane.models.examples import Example
from wordvane.results.result import Result
from wordvane.results.table_file import Columns
from wordvane.results.text_table import aligned


@dataclass(frozen=True, repr=False)
class ExampleTable(Result):
    """The table has a row for each word of each example: an input, the target or noise."""

    examples: list[Example]
    predicts_context: bool

    def headline(self) -> str:
        return counted(len(self.examples), "example")

    def columns(self) -> Columns:
        names = ("example", "role", "word", "position", "code")
        table: dict[str, list[Any]] = {name: [] for name in names}
        for number, example in enumerate(self.examples, 1):
            for row in self._words(example):
                for name, cell in zip_longest(names, (number, *row)):
                    table[name].append(cell)
        return table

    def _words(self, example: Example) -> Iterator[tuple[Any, ...]]:
        """A position stands beside the context word, which is a skip-gram's target."""
        positions = iter(example.positions)
        for word in example.inputs:
            yield "input", word, None if self.predicts_context else next(positions, None)
        yield "target", example.target, next(positions, None), example.code or None
        for word in example.noise:
            yield "noise", word

    def to_dict(self) -> list[dict[str, Any]]:
        return [example._asdict() for example in self.examples]

    def __str__(self) -> str:
        if not self.examples:
            return ""
        inputs, targets, positions, noise, codes = zip(*self.examples, strict=True)
        signed = {some: " ".join(f"{p:+}" for p in some) for some in set(positions)}
        columns = [
            ["input" if self.predicts_context else "context", *map(_joined, inputs)],
            ["target", *map(str, targets)],
            [
                "position" if self.predicts_context else "positions",
                *map(signed.__getitem__, positions),
            ],
            ["noise", *map(_joined, noise)],
            ["code", *codes],
        ]
        used = [column for column in columns if column[1]]
        return "\n".join(aligned(list(zip(*used, strict=True)), left=len(used)))


def _joined(keys: Iterable[object]) -> str:
    return " ".join(map(str, keys))
