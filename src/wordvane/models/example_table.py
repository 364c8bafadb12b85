"""Training examples as text, JSON and a table."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from wordvane.common.messages import counted
from wordvane.results.result import Result
from wordvane.results.table_file import Columns
from wordvane.results.text_table import aligned
from wordvane.vectors.keys import Key


class Example(NamedTuple):
    """From the vectors of `inputs`, the model learns to prefer `target` to `noise`.

    Attributes:
        inputs: One word in the skip-grams, and the context in CBOW and CWindow.
        positions: Of a skip-gram's target from its input, or of each context word from the
            target; -1 is just before. Baskets have none.
        code: With the hierarchical loss, the branches from the tree's root to the target.
    """

    inputs: tuple[Key, ...]
    target: Key
    positions: tuple[int, ...]
    noise: tuple[Key, ...]
    code: str = ""


class Examples(Result, list[Example]):
    """A list, whose table has a row for each word of each example: input, target or noise."""

    def __init__(self, examples: Iterable[Example], predicts_context: bool) -> None:
        super().__init__(examples)
        self.predicts_context = predicts_context

    def headline(self) -> str:
        return counted(len(self), "example")

    def columns(self) -> Columns:
        names = ("example", "role", "word", "position", "code")
        table: dict[str, list[Any]] = {name: [] for name in names}
        for number, example in enumerate(self, 1):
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
        return [example._asdict() for example in self]

    def __str__(self) -> str:
        if not self:
            return ""
        inputs, targets, positions, noise, codes = zip(*self, strict=True)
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
