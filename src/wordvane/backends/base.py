"""What a back end says of itself, and what it makes. Importing this loads no Numba."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from wordvane.errors import SettingError

if TYPE_CHECKING:
    from wordvane.engine.trainers.base import Trainer
    from wordvane.engine.trainers.glove import GloVeJob
    from wordvane.engine.trainers.word2vec import Word2VecTables


@dataclass(frozen=True, kw_only=True)
class Backend(ABC):
    models: ClassVar[tuple[str, ...] | None] = None  # None is all
    losses: ClassVar[tuple[str, ...] | None] = None
    extensions: ClassVar[bool] = True  # subwords and position weights
    refusal: ClassVar[str] = ""  # a sentence with {what} and {remedy}

    threads: int | None  # as the user gave them
    say: Callable[[str], None]

    @classmethod
    def trains(cls, model: str) -> bool:
        return cls.models is None or model in cls.models

    def check(self, model: str, loss: str | None, extension: str | None) -> None:
        """Refuse, before the corpus is read, what cannot run here. Nothing falls back."""
        if not self.trains(model):
            what, remedy = model, f"train one of {', '.join(self.models or ())}"
        elif self.losses and loss and loss not in self.losses:
            what, remedy = (
                f"{model} with the {loss} loss",
                f"use the {' or '.join(self.losses)} loss",
            )
        elif extension and not self.extensions:
            what, remedy = f"{model} with {extension}", "train without them"
        else:
            return
        raise SettingError(self.refusal.format(what=what, remedy=remedy))

    def session(self) -> AbstractContextManager[None]:
        """Holds what the back end needs from reading the corpus to the end of training."""
        return nullcontext()

    @abstractmethod
    def word2vec_trainer(self, tables: "Word2VecTables", max_positions: float) -> "Trainer":
        """`max_positions` bounds a round, for a trainer of subwords that will wrap this one."""

    @abstractmethod
    def glove_trainer(self, job: "GloVeJob") -> "Trainer": ...
