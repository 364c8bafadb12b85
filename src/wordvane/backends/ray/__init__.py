"""One run of block SGD, split between the machines of a Ray cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from wordvane.backends.base import Backend

if TYPE_CHECKING:
    from wordvane.engine.trainers.base import Trainer
    from wordvane.engine.trainers.glove import GloVeJob
    from wordvane.engine.trainers.word2vec import Word2VecTables


@dataclass(frozen=True, kw_only=True)
class RayBackend(Backend):
    """`threads` is the most on each machine."""

    models = "auto", "skipgram", "structured-skipgram", "glove"
    losses, extensions = ("negative",), False
    refusal = (
        "One run of {what} cannot be split between machines; {remedy}, or leave out --cluster "
        "(stability, tune and compare spread whole runs of any model)."
    )

    cluster: str

    @contextmanager
    def session(self) -> Iterator[None]:
        from wordvane.distributed import check_machines, connection

        with connection(self.cluster):
            check_machines()
            yield

    def word2vec_trainer(self, tables: "Word2VecTables", max_positions: float) -> "Trainer":
        from wordvane.backends.ray.skipgram import SplitSkipGram

        return SplitSkipGram(tables, self.threads, self.say)

    def glove_trainer(self, job: "GloVeJob") -> "Trainer":
        from wordvane.backends.ray.glove import SplitGloVe

        return SplitGloVe(job, self.threads, self.say)
