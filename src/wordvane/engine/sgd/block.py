"""Block-partitioned SGD (Gemulla et al. 2011), for examples that each touch a row of two tables.

Both tables are cut into n blocks, and so the examples into n × n buckets. A round visits every
bucket in n steps. At step s, block b of one table meets block b ^ s ^ mask of the other, where the
mask is random for each round. The buckets of a step share no row, so threads train them at once.

A model is a named tuple with three methods, which are compiled into the scheduler:

    round_key(round)                         the round's random bits
    prepare(round, shard, scratch)           sorts part of a round's examples, if it has shards
    train_bucket(bucket, counters, scratch)  takes the SGD steps of one bucket
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from wordvane.engine.runtime.thread_pool import (
    acquire_task,
    choose_task,
    finish_task,
    next_ticket,
    release_task,
    run_threads,
    wait_for,
)
from wordvane.system.jit import inlined, kernel, method

_round_key, _prepare, _train_bucket = map(method, ("round_key", "prepare", "train_bucket"))


def partner(block: Any, step: Any, key: int, side: int) -> Any:
    """The block of the second table that `block` meets. The key's lowest bits are the mask."""
    return block ^ step ^ (key & side - 1)


_partner = inlined(partner)


class Range(NamedTuple):
    first: int
    size: int


class Traversal(NamedTuple):
    """Which buckets to visit. One machine takes all blocks; a cluster's workers each take some."""

    side: int  # n, a power of two
    rounds: Range
    steps: Range  # of each round
    blocks: Range  # of the first table
    shards: int = 0  # tasks that `prepare` each round
    tile: int = 1  # a task is tile × tile buckets, whose rows stay in cache; no bit depends on it


class Bucket(NamedTuple):
    round: int
    step: int
    block: int
    partner: int
    key: int  # the round's


class BlockSGD:
    """Runs a thread for each of `scratches`, or if the job is `brief`, only the calling one."""

    def __init__(self, scratches: list[Any], brief: bool = False) -> None:
        self.scratches, self._brief = scratches, brief

    def run(
        self, model: Any, traversal: Traversal, watch: Callable[[float], object] = lambda _: None
    ) -> None:
        """`watch` is told how many rounds are done."""
        _, _, steps, blocks, shards, tile = traversal
        tasks = max(1, shards + steps.size * blocks.size // tile**2)
        threads = min(len(self.scratches), max(blocks.size, shards))

        def work(counters: np.ndarray, thread_id: int) -> None:
            _run(counters, (thread_id, threads), traversal, model, self.scratches[thread_id])

        run_threads(work, 0 if self._brief else threads, lambda finished: watch(finished / tasks))


@kernel
def _run(
    counters: np.ndarray, thread: tuple[int, int], traversal: Traversal, model: Any, scratch: Any
) -> None:
    side, rounds, steps, blocks, shards, tile = traversal
    phases, tasks = steps.size // tile, blocks.size // tile
    while shards or phases:
        ticket = next_ticket(counters)
        done, place = divmod(ticket, shards + phases * tasks)
        # Preparing and training wait for all of each other, since there is one set of buckets.
        earlier = ticket - place + shards * (place >= shards)
        if done >= rounds.size or not wait_for(counters, earlier):
            return
        index = rounds.first + done
        if place < shards:
            _prepare(model, index, choose_task(counters, earlier, shards, thread), scratch)
        else:
            phase = (place - shards) // tasks
            first_step = steps.first + phase * tile
            # A task takes over its partner blocks from the task whose number differs by this.
            swap = (first_step ^ first_step - tile) // tile % tasks if phase else 0
            task = acquire_task(counters, done * phases + phase, swap, tasks, thread)
            if task < 0:
                return
            key, first_block = _round_key(model, index), blocks.first + task * tile
            for step in range(first_step, first_step + tile):
                for block in range(first_block, first_block + tile):
                    bucket = Bucket(index, step, block, _partner(block, step, key, side), key)
                    _train_bucket(model, bucket, counters, scratch)
            release_task(counters, task)
        finish_task(counters)
