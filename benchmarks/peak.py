"""This CPU's peak rate of multiply-adds, and the share of it that skip-gram and CBOW reach."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from harness import parser, print_table, unpack
from numba import njit
from training import USUAL

import wordvane
from wordvane.engine.runtime.simd import LANES, fma, load, row, store
from wordvane.engine.trainers.cbow import CBOWTrainer
from wordvane.engine.trainers.skipgram import SkipGramTrainer
from wordvane.engine.trainers.word2vec import Word2VecTables
from wordvane.models.training.data import TrainingData
from wordvane.models.word2vec.fit import make_job

CHAINS, TURNS = 10, 10**8


@njit(nogil=True)
def spin(numbers, turns):
    """Independent chains in registers, enough to keep both of a core's units busy."""
    p = row(numbers, 0)
    x, y, a, b, c, d = load(p, 0), load(p, 1), load(p, 2), load(p, 3), load(p, 4), load(p, 5)
    e, f, g, h, i, j = load(p, 6), load(p, 7), load(p, 8), load(p, 9), load(p, 10), load(p, 11)
    for _ in range(turns):
        a, b, c, d, e = fma(x, y, a), fma(x, y, b), fma(x, y, c), fma(x, y, d), fma(x, y, e)
        f, g, h, i, j = fma(x, y, f), fma(x, y, g), fma(x, y, h), fma(x, y, i), fma(x, y, j)
    store(p, 0, a + b + c + d + e + f + g + h + i + j)


def peak(threads: int) -> float:
    spin(np.zeros(32, np.float32), 1)
    began = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(lambda _: spin(np.zeros(32, np.float32), TURNS), range(threads)))
    return 2 * LANES * CHAINS * TURNS * threads / (time.perf_counter() - began)


def share(text: TrainingData, kind: type, threads: int) -> list[str]:
    """Each score is a dot product and two steps."""
    job = make_job(text, kind(**USUAL).for_corpus(len(text.ids), len(text.words)), seed=1)
    if kind is wordvane.SkipGram:
        trainer, examples = (
            SkipGramTrainer(Word2VecTables(job), threads),
            job.vocab.traffic.sum() * job.mean_contexts,
        )
        groups = job.vocab.blocks.by_row(job.vocab.traffic) / trainer.groups[:, 1]
        noisy = groups.sum() * job.mean_contexts
    else:
        trainer, examples = CBOWTrainer(Word2VecTables(job), threads), job.vocab.traffic.sum()
        noisy = examples
    trainer.run(0, 0, 0, lambda _: None)
    began = time.perf_counter()
    for epoch in range(job.epochs):
        trainer.run(epoch, 0, trainer.rounds, lambda _: None)
    seconds, best = time.perf_counter() - began, max(peak(threads) for _ in range(3))
    scores = examples + noisy * job.negative, examples * (1 + job.negative)
    rates = [6 * job.dim * count * job.epochs / seconds for count in scores]
    cells = [f"{rate / 1e9:.0f} ({rate / best:.0%})" for rate in rates]
    return [kind.name, f"{seconds:.1f}", f"{best / 1e9:.0f}", *cells]


if __name__ == "__main__":
    chosen = parser(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        corpus = wordvane.Corpus(unpack(chosen.data, "wiki17m.txt", Path(folder)), min_count=5)
    print_table(
        ["model", "seconds", "peak GFLOP/s", "GFLOP/s done", "by word2vec's count"],
        (
            share(TrainingData.of(corpus), k, chosen.threads)
            for k in (wordvane.SkipGram, wordvane.CBOW)
        ),
    )
