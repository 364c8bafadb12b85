"""GloVe by block SGD. An epoch visits every bucket once, and can pause after each step."""

from typing import NamedTuple

import numpy as np

from wordvane.engine.losses.glove_weighting import (
    BIAS_SUM,
    CONTEXTS,
    GROUP,
    GROWTH,
    VECTOR_SUM,
    GloVeTables,
    Side,
    adagrad_step,
)
from wordvane.engine.runtime.rng import derive_key, fill_uniform
from wordvane.engine.runtime.rows import prefetch_row
from wordvane.engine.runtime.simd import aligned_zeros, padded, prefetch, row
from wordvane.engine.runtime.thread_pool import stopped
from wordvane.engine.sgd.block import BlockSGD, Bucket, Range, Traversal
from wordvane.engine.sgd.loss_sums import make_loss_sums
from wordvane.engine.trainers.base import Trainer, Watch
from wordvane.engine.trainers.glove_cells import AHEAD, Cells


def make_tables(words: int, dim: int, lr: float, bias_lr: float, seed: int) -> GloVeTables:
    """AdaGrad's rate is 1 / √sum, so each sum starts at 1 / lr²."""

    def side(name: str) -> Side:
        vectors, scalars = aligned_zeros(words, padded(dim)), aligned_zeros(words, 4)
        fill_uniform(vectors, dim, np.full(words, 0.5 / dim), derive_key(seed, name))
        scalars[:, [VECTOR_SUM, BIAS_SUM]] = np.power((lr, bias_lr), -2.0)
        return Side(vectors, scalars)

    return GloVeTables(side("words"), side("contexts"), np.float32(GROWTH / dim))


class GloVeJob(NamedTuple):
    tables: GloVeTables
    cells: Cells
    first: np.ndarray  # block b is the rows [first[b], first[b + 1])
    dim: int
    seed: int

    def epoch_key(self, epoch: int) -> int:
        return derive_key(self.seed, epoch)

    def state(self) -> dict[str, np.ndarray]:
        words, contexts, _ = self.tables
        vectors = {"words": words.vectors, "contexts": contexts.vectors}
        return vectors | {"word scalars": words.scalars, "context scalars": contexts.scalars}


class GloVeTrainer(Trainer):
    def __init__(self, job: GloVeJob, threads: int) -> None:
        self._job, self.rounds, self._threads = job, len(job.cells.starts), threads
        self.loss_sums = make_loss_sums(self.rounds)

    def run(self, epoch: int, first: int, end: int, watch: Watch) -> None:
        job, steps = self._job, Range(first, end - first)
        model = GloVeKernels(job.tables, job.cells, job.epoch_key(epoch), self.loss_sums)
        whole = Range(0, self.rounds)
        run_steps(model, steps, whole, self._threads, lambda done: watch(first + done * steps.size))

    def state(self) -> dict[str, np.ndarray]:
        return {**self._job.state(), "loss_sums": self.loss_sums}


def run_steps(
    model: "GloVeKernels", steps: Range, blocks: Range, threads: int, watch: Watch = lambda _: None
) -> None:
    """Take some word blocks through some steps, and tell `watch` the share that is done."""
    sgd = BlockSGD([aligned_zeros(16) for _ in range(min(threads, blocks.size))])
    sgd.run(model, Traversal(len(model.cells.starts), Range(0, 1), steps, blocks), watch)


class GloVeKernels(NamedTuple):
    """For `BlockSGD`, whose first table is the words'."""

    tables: GloVeTables
    cells: Cells
    key: int
    loss_sums: np.ndarray

    def round_key(self, index: int) -> int:
        return self.key

    def prepare(self, index: int, shard: int, scratch: np.ndarray) -> None:
        pass

    def train_bucket(self, bucket: Bucket, counters: np.ndarray, scratch: np.ndarray) -> None:
        (words, contexts, _), (groups, numbers, starts) = self.tables, self.cells
        width, loss_sums = words.vectors.shape[1], row(self.loss_sums, bucket.block)
        end = starts[bucket.block, bucket.partner + 1]
        for at in range(starts[bucket.block, bucket.partner], end):
            if at & 1023 == 0 and stopped(counters):
                return
            coming = row(groups, min(at + AHEAD, end - 1))
            prefetch_row(row(words.vectors, coming[0]), width)
            prefetch(row(words.scalars, coming[0]), 0)
            for k in range(GROUP):
                prefetch_row(row(contexts.vectors, coming[CONTEXTS + k]), width)
                prefetch(row(contexts.scalars, coming[CONTEXTS + k]), 0)
            adagrad_step(self.tables, row(groups, at), row(numbers, at), row(scratch, 0), loss_sums)
