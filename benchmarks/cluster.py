"""Two workers of one core beside two threads, and what a round's costs imply for more machines."""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
import ray
from harness import parser, print_table, unpack
from ray import cloudpickle

import wordvane
from wordvane.backends.ray.worker import Rows, Worker
from wordvane.distributed import connection
from wordvane.distributed.local import LocalCluster
from wordvane.distributed.machines import find_places
from wordvane.engine.trainers.skipgram import SkipGramTrainer
from wordvane.engine.trainers.word2vec import Word2VecTables
from wordvane.models.training.data import TrainingData
from wordvane.models.training.epochs import EpochLoop
from wordvane.models.word2vec.fit import make_job

CORES = 2  # of a machine in the projection
TRADES = 40
SMALL = 2**17  # bytes; Ray puts less than 100 kB into its messages, and not into the object store
MODELS = {
    "skipgram": wordvane.SkipGram(epochs=4),
    "structured-skipgram": wordvane.StructuredSkipGram(epochs=2),
    "glove": wordvane.GloVe(epochs=4),
}


@contextmanager
def nodes(*cores: int) -> Iterator[str]:
    local = LocalCluster(cores)
    try:
        with patch.dict("os.environ", local.credentials):
            yield local.address
    finally:
        local.stop()


def epoch_seconds(corpus, settings, **where) -> tuple[float, float, bytes]:
    """The mean epoch after the first, the time that was no epoch's, and the vectors."""
    ends, end_epoch = [], EpochLoop._end_epoch

    def timed(*arguments):
        ends.append(time.perf_counter())
        return end_epoch(*arguments)

    with patch.object(EpochLoop, "_end_epoch", timed):
        began = time.perf_counter()
        model = wordvane.train(corpus, settings, **where)
    epoch = float(np.diff(ends).mean())
    return epoch, time.perf_counter() - began - epoch * len(ends), model.vectors.matrix.tobytes()


def compare(corpus, names: list[str], layout: list[int], repeats: int) -> Iterator[list[str]]:
    with nodes(*layout) as address:
        for name in names * repeats:
            alone, before, expected = epoch_seconds(corpus, MODELS[name], threads=2)
            split, start, bits = epoch_seconds(corpus, MODELS[name], cluster=address)
            figures = (
                f"{alone:.2f}",
                f"{split:.2f}",
                f"{alone / split:.0%}",
                f"{start - before:.1f}",
            )
            yield [name, len(layout), *figures, "same" if bits == expected else "DIFFERENT"]


def median_seconds(work: Callable[[int], object], times: int) -> float:
    marks = [time.perf_counter()]
    for index in range(times):
        work(index)
        marks.append(time.perf_counter())
    return statistics.median(np.diff(marks))


def transport_seconds(size: int) -> tuple[float, float, float]:
    """What a handover between two nodes takes at least, and for each byte; and the processor time
    that ordering one task takes here."""
    workers = [Worker.options(**place.options(1)).remote() for place in find_places(1)]

    def trades(size: int) -> tuple[float, float]:
        ray.get([w.take.remote({"rows": Rows(0, np.ones(size, np.uint8))}) for w in workers])
        given = [worker.give.remote(["rows"]) for worker in workers]
        began, used = time.perf_counter(), time.process_time()
        for _ in range(TRADES):
            pairs = zip(workers, given[::-1], strict=True)
            given, done = zip(*(w.train.remote(0, 0, g, ["rows"]) for w, g in pairs), strict=True)
        ray.get(list(done))
        return (time.perf_counter() - began) / TRADES, (time.process_time() - used) / TRADES / 2

    ray.get([worker.open.remote(cloudpickle.dumps(IdleShare()), 1) for worker in workers])
    trades(size)
    (small, order), (large, _) = trades(SMALL), trades(size)
    return small, (large - small) / (size - SMALL), order


class IdleShare:
    open = train = staticmethod(lambda *_: None)


def project(corpus) -> None:
    text, settings = TrainingData.of(corpus), MODELS["skipgram"]
    job = make_job(text, settings.for_corpus(len(text.ids), len(text.words)), 1)
    trainer = SkipGramTrainer(Word2VecTables(job), 1)
    blocks, table = len(trainer.loss_sums), trainer.tables.loss.outputs.nbytes

    def one_round(index: int) -> None:
        trainer.run(0, index, index + 1, lambda _: None)

    whole = median_seconds(one_round, min(12, trainer.rounds))
    with patch.object(trainer.runner, "_size", 0):  # no bucket is trained
        sort = median_seconds(one_round, min(12, trainer.rounds))
    with nodes(1, 1) as address, connection(address):
        small, copy, order = transport_seconds(table // 2)
    glove = epoch_seconds(corpus, wordvane.GloVe(epochs=2), threads=1)[0]
    print(
        f"\nOn one core, a round of skip-gram ({trainer.rounds} in an epoch) takes "
        f"{sort * 1e3:.0f} ms to sort and {(whole - sort) * 1e3:.0f} ms to train, and an epoch of "
        f"GloVe {glove * 1e3:.0f} ms. A table has {blocks} blocks and {table / 1e6:.1f} MB. "
        f"A handover takes {small * 1e3:.1f} ms and {copy * 1e9:.2f} ms for each MB, and "
        f"ordering a task {order * 1e3:.2f} ms.\n"
    )
    # What each worker repeats, what they divide, and the tables that are copied back.
    costs = {"skipgram": (sort, whole - sort, 2 / trainer.rounds), "glove": (0, glove, 2)}
    rows = []
    for name, machines, gigabits in product(costs, (8, 32), (10, 100)):
        repeated, divided, copied = costs[name]
        handovers = machines - 1 / machines
        size = table * (handovers / machines + copied)
        parts = (
            repeated / CORES + divided / min(machines * CORES, blocks),
            max(handovers * small, machines**2 * order),
            size * copy,
            size * 8e-9 / gigabits,
        )
        shown = [f"{seconds * 1e3:,.0f}" for seconds in (*parts, sum(parts))]
        speed = (repeated + divided) / CORES / sum(parts)
        rows.append([name, machines, gigabits, *shown, f"{speed:.2f}"])
    header = "model", "machines", "Gbit/s", "work", "orders", "copying", "link", "all, ms"
    print_table([*header, "times one machine"], rows)


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--models", nargs="*", choices=MODELS, default=list(MODELS))
    options.add_argument("--nodes", type=int, nargs="+", choices=(1, 2), default=[1, 2])
    options.add_argument("--repeats", type=int, default=1)
    options.add_argument("--no-projection", action="store_true")
    given = options.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        wiki = wordvane.Corpus(unpack(given.data, "wiki17m.txt", Path(folder)))
    layouts = [[2 // count] * count for count in given.nodes] if given.models else []
    print_table(
        ["model", "nodes", "threads, s", "workers, s", "speed", "start-up, s", "bits"],
        (row for layout in layouts for row in compare(wiki, given.models, layout, given.repeats)),
    )
    if not given.no_projection:
        project(wiki)
