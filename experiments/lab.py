"""The data, and a cache in which each model is trained and scored once."""

import hashlib
import json
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

import wordvane
from experiments.recipes import Recipe
from wordvane import report
from wordvane.analysis.comparison import warm_up
from wordvane.system.files import replacing

TOP_WORDS = 30_000
ANALOGIES, PAIRS = "questions-words.txt", "men3000.txt"

Result = dict[str, Any]
"""The fields of a `Score` or a `Comparison`."""


@dataclass(frozen=True)
class Run:
    """A trained model, whose `stages` are the epochs that were watched, with their seconds."""

    path: Path
    seconds: float
    tokens: int
    words: int
    losses: list[float]
    held_out_losses: list[float]
    stages: list[tuple[int, float]]

    @property
    def vectors(self) -> wordvane.Vectors:
        return wordvane.load(self.path)

    def history(self) -> list["Run"]:
        """The run as it was at each stage, with only the words that analogies need."""
        return [
            replace(self, path=_stage_path(self.path, epoch), seconds=seconds, stages=[])
            for epoch, seconds in self.stages
        ]


@dataclass(frozen=True)
class Lab:
    data: Path
    output: Path
    corpus: Path | None
    seed: int
    threads: int

    def find(self, *names: str) -> Path:
        """The first of these that the data folder has."""
        for name in names:
            if (self.data / name).exists():
                return self.data / name
        raise FileNotFoundError(f"{self.data} has no {names[0]}; see docs/benchmarks.md.")

    def source(self, text: str) -> Path:
        if text == "articles":
            return self.find("bbc.tar.xz")
        return self.corpus or self.find("wiki17m.txt", "wiki17m.txt.xz")

    def train(self, recipe: Recipe) -> Run:
        key = _key(recipe, _digest(self.source(recipe.text)), self.seed, self.threads)
        path = self._cache / f"{recipe.settings.name}-{key}.wv"
        return Run(path, **self.remember(path.stem, lambda: self._train(recipe, path)))

    def train_all(self, recipes: dict[Any, Recipe]) -> dict[Any, Run]:
        self.find(f"eval/{ANALOGIES}"), self.find(f"eval/{PAIRS}")  # fail before the long work
        return {name: self.train(recipe) for name, recipe in recipes.items()}

    def analogies(self, *runs: Run, top_words: int = TOP_WORDS) -> dict[str, Result]:
        """One run's scores, or the first's less the second's: "all", and each section by name."""
        result = self._score(runs, ANALOGIES, top_words)
        return {"all": result} | {section["name"]: section for section in result["sections"]}

    def pairs(self, *runs: Run) -> Result:
        """The same for rated pairs of words."""
        return self._score(runs, PAIRS, None)

    def remember(self, name: str, work: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """The note is written last, so work that was interrupted is done again."""
        note = self._cache / f"{name}.json"
        if not note.exists():
            content = json.dumps(work())
            with replacing(note) as draft:
                draft.write_text(content)
        return json.loads(note.read_text())

    def save(self, figure: Any, name: str) -> None:
        report.save_figure(figure, path := self.output / f"experiment-{name}.png")
        print(f"Drew {path}", file=sys.stderr)

    @cached_property
    def _cache(self) -> Path:
        (self.output / "cache").mkdir(parents=True, exist_ok=True)
        return self.output / "cache"

    def _score(self, runs: tuple[Run, ...], name: str, top_words: int | None) -> Result:
        test = self.find(f"eval/{name}")
        judge: Any = wordvane.evaluate if len(runs) == 1 else wordvane.compare_scores
        return self.remember(
            "score-" + _key([run.path.name for run in runs], _digest(test), top_words),
            lambda: asdict(judge(*(run.vectors for run in runs), test, top_words=top_words)),
        )

    def _train(self, recipe: Recipe, path: Path) -> dict[str, Any]:
        print(f"Training {recipe.settings}", file=sys.stderr)
        corpus = _read(self.source(recipe.text), recipe.max_words, recipe.stride, self.threads)
        how: dict[str, Any] = {"seed": self.seed, "threads": self.threads, "progress": False}
        warm_up(recipe.settings, self.threads)
        stages, began = [], time.perf_counter()

        def watch(model: wordvane.Model) -> None:
            nonlocal began
            paused, epoch, now = time.perf_counter(), len(model.losses), model.vectors
            if recipe.watch and epoch % recipe.watch == 0:
                stages.append((epoch, paused - began))
                commonest = wordvane.Vectors(now.words[:TOP_WORDS], now.matrix[:TOP_WORDS])
                commonest.save(_stage_path(path, epoch))
            began += time.perf_counter() - paused

        how |= {"held_out": recipe.held_out, "callback": watch if recipe.watch else None}
        model = wordvane.train(corpus, recipe.settings, **how)
        seconds = time.perf_counter() - began
        model.vectors.save(path)
        return {
            "seconds": seconds,
            "tokens": len(corpus.ids),
            "words": len(model.vectors),
            "losses": model.losses,
            "held_out_losses": model.held_out_losses,
            "stages": stages,
        }


@cache
def _read(path: Path, max_words: int | None, stride: int, threads: int) -> wordvane.Corpus:
    if stride == 1:
        # One of the BBC's articles is not UTF-8.
        errors = "replace" if path.name == "bbc.tar.xz" else None
        return wordvane.Corpus(path, max_words=max_words, encoding_errors=errors, threads=threads)
    # Sentences from all over the text, with no minimum count, keep nearly all of its words.
    whole = _read(path, max_words, 1, threads)
    words = np.array(whole.words, object)
    sentences = np.split(whole.ids, whole.sentence_bounds[1:-1])
    return wordvane.Corpus((words[ids].tolist() for ids in sentences[::stride]), min_count=1)


def _stage_path(path: Path, epoch: int) -> Path:
    return path.with_stem(f"{path.stem}-{epoch}")


def _key(*facts: object) -> str:
    return hashlib.sha256(repr((wordvane.__version__, facts)).encode()).hexdigest()[:16]


@cache
def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
