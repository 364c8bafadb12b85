"""The settings that `tune` may try."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from wordvane.errors import SettingError
from wordvane.models import MODELS, Settings
from wordvane.models.naming import Named, specs_of
from wordvane.models.word2vec.settings import Word2Vec


class Range(NamedTuple):
    """Whole numbers if the ends are. It grows to take in the default."""

    low: float
    high: float
    log: bool = True
    relative: bool = False  # the ends are multiples of the default


RANGES = {
    "dim": Range(16, 300),
    "window": Range(1, 20),
    "negative": Range(2, 20),
    "noise_exponent": Range(-0.5, 1.0, log=False),
    "sample": Range(1e-5, 1e-2),
    "epochs": Range(0.2, 2, relative=True),
    "lr": Range(0.3, 3, relative=True),
}
# Recommending wants other values than words do.
ITEM_RANGES = RANGES | {"noise_exponent": Range(-1.0, 1.0, log=False), "epochs": Range(5, 150)}


@dataclass(frozen=True)
class SearchSpace:
    """A model, with those of its settings that the user left `free`."""

    base: Word2Vec
    free: list[str]
    number: int
    ranges: dict[str, Range]

    def start(self, tokens: int, words: int) -> dict[str, Any]:
        """The trial that is the model as it was given."""
        usual = self.base.for_corpus(tokens, words)
        return {self._key(name): getattr(usual, name) for name in self._searched(usual)}

    def suggest(self, trial: Any, tokens: int, words: int) -> Settings:
        usual, chosen = self.base.for_corpus(tokens, words), {}
        for name in self._searched(usual):
            (low, high, log, relative), default = self.ranges[name], getattr(usual, name)
            scale = default if relative else 1
            low, high = min(low * scale, default), max(high * scale, default)
            if isinstance(default, int):
                low, high = max(1, round(low)), round(high)
                chosen[name] = trial.suggest_int(self._key(name), low, high, log=log)
            else:  # rounded, so that the printed command is short and yet exact
                chosen[name] = float(
                    f"{trial.suggest_float(self._key(name), low, high, log=log):.2g}"
                )
        return replace(usual, **chosen)

    def _searched(self, usual: Word2Vec) -> list[str]:
        # None is a setting that this loss lacks, and 0 is the subsampling of a tiny corpus.
        return [name for name in self.free if getattr(usual, name)]

    def _key(self, name: str) -> str:
        return f"{self.number} {name}"


def search_spaces(models: Named | Iterable[Named], items: bool = False) -> list[SearchSpace]:
    spaces, ranges = [], ITEM_RANGES if items else RANGES
    for number, spec in enumerate(specs_of(models)):
        if not isinstance(base := spec.settings, Word2Vec):
            kinds = ", ".join(name for name, kind in MODELS.items() if issubclass(kind, Word2Vec))
            raise SettingError(f"tune searches the settings of {kinds}, but not of {base.name}.")
        spaces.append(
            SearchSpace(base, [name for name in RANGES if name not in spec.given], number, ranges)
        )
    if not spaces:
        raise SettingError("Name a model to tune, such as skipgram.")
    return spaces
