"""The texts that the cases share. Each is made on first use, in the working folder."""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
from harness import unpack

SENTENCE = "the king spoke of war to the queen and the queen spoke of peace to the king"


class Inputs:
    def __init__(self, data: Path, work: Path, threads: int, programs: dict[str, Path]) -> None:
        self.data, self.work, self.threads = data, work, threads
        self.programs = programs
        """The peers' programs that were given, by name."""

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        """A file or folder in the working folder, made by `make(path)` unless it is there."""
        path = self.work / name
        if not path.exists():
            make(path)
        return path

    def lines(self, name: str, make: Callable[[], Iterable[Iterable[object]]]) -> Path:
        def write(path: Path) -> None:
            path.write_text("".join(" ".join(map(str, line)) + "\n" for line in make()), "utf-8")

        return self.made(name, write)

    def given(self, name: str) -> Path:
        """A corpus of the data folder, unpacked."""
        return (
            self.work / name if (self.work / name).exists() else unpack(self.data, name, self.work)
        )

    def wiki(self, words: int) -> Path:
        """The last words of wiki17m.txt, a thousand to a line."""

        def write(path: Path) -> None:
            lines = self.given("wiki17m.txt").read_bytes().splitlines(keepends=True)
            path.write_bytes(b"".join(lines[-(words // 1000) :]))

        return self.made(f"wiki-{words}.txt", write)

    @cached_property
    def sentence(self) -> Path:
        return self.lines("sentence.txt", lambda: [SENTENCE.split()])

    @cached_property
    def short_lines(self) -> Path:
        """2 M words, four to a line."""

        def make() -> Iterable[list[str]]:
            words = iter(self.wiki(2_000_000).read_text().split())
            return iter(lambda: list(islice(words, 4)), [])

        return self.lines("short-lines.txt", make)

    @cached_property
    def baskets(self) -> Path:
        """200,000 baskets of 2 to 18 items, from 30,000 items of skewed popularity."""

        def make() -> Iterable[list[str]]:
            chance = np.random.default_rng(0)
            for size in chance.integers(2, 19, 200_000):
                yield [f"sku{item}" for item in (30_000 ** chance.random(size)).astype(int)]

        return self.lines("baskets.txt", make)

    @cached_property
    def walks(self) -> Path:
        """Five walks of 40 steps from each node of a graph of 10,000, with hubs."""

        def make() -> Iterable[list[str]]:
            from graphs import make_graph, make_walks

            chance = np.random.default_rng(0)
            walks = make_walks(make_graph(10_000, "hubs", chance), chance)
            return ([f"n{node}" for node in walk] for walk in walks)

        return self.lines("walks.txt", make)

    @cached_property
    def million_words(self) -> Path:
        """5 M tokens that hold a million words: each once, and the rest by Zipf's law."""

        def make() -> Iterable[list[str]]:
            chance = np.random.default_rng(0)
            ids = np.concatenate([np.arange(10**6), 1e6 ** chance.random(4 * 10**6) - 1])
            lines = chance.permutation(ids.astype(int)).reshape(-1, 1000).tolist()
            return ([f"w{word}" for word in line] for line in lines)

        return self.lines("million-words.txt", make)
