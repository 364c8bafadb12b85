"""Minibatch SGD, for a hidden vector that is made of several rows, under any loss.

A minibatch is cut into chunks of positions, and each table into blocks of rows. It has four
phases, with a barrier after each:

    FORWARD   by chunk         `model.forward` makes hidden vectors, and `loss.score` may use them
    LOSS      by output block  `loss.learn` moves output rows, and completes the hidden errors
    BACKWARD  by chunk         `model.backward` turns those errors into gradients of input rows
    APPLY     by input block   `loss.close`, and `model.apply`, which adds the clipped gradients

The model and the loss are named tuples, whose methods are compiled into the scheduler. A model also
has `chunks(batch)`, a hidden `layer`, and `targets`, which lists the positions by their words.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from wordvane.engine.runtime.rng import mix
from wordvane.engine.runtime.simd import Pointer, row
from wordvane.engine.runtime.thread_pool import (
    choose_task,
    finish_task,
    next_ticket,
    run_threads,
    wait_for,
)
from wordvane.engine.sgd.learning_rate import LinearDecay, lr_at
from wordvane.engine.sgd.loss_sums import make_loss_sums
from wordvane.system.jit import kernel, method

FORWARD, LOSS, BACKWARD, APPLY = range(4)

_chunks, _forward, _backward, _apply = map(method, ("chunks", "forward", "backward", "apply"))
_score, _learn, _close = map(method, ("score", "learn", "close"))


class Task(NamedTuple):
    batch: int  # the minibatch's number in its epoch
    chunks: int  # in this minibatch
    number: int  # the chunk or the block
    tasks: int  # in this phase
    lr: float
    key: int  # random bits of its own
    loss_mask: int
    loss_sums: Pointer


class Epoch(NamedTuple):
    key: int
    decay: LinearDecay  # by minibatch
    loss_mask: int


class MinibatchSGD:
    """Runs a thread for each of `scratches`, or if the job is `brief`, only the calling one.

    `phases` counts the tasks of each phase. A scratch is the model's and then the loss's.
    """

    def __init__(
        self, phases: tuple[int, ...], scratches: list[tuple[Any, Any]], brief: bool = False
    ) -> None:
        self._phases, self._scratches, self._brief = phases, scratches, brief
        self.loss_sums = make_loss_sums(max(phases))

    def run(
        self, model: Any, loss: Any, epoch: Epoch, batches: range, watch: Callable[[float], object]
    ) -> None:
        """`watch` is told the minibatch that has been reached."""
        threads, tasks = len(self._scratches), sum(self._phases)
        shared = self._phases, (batches.start, batches.stop), epoch, self.loss_sums, model, loss

        def work(counters: np.ndarray, thread_id: int) -> None:
            _run(counters, (thread_id, threads), *shared, *self._scratches[thread_id])

        run_threads(
            work, 0 if self._brief else threads, lambda done: watch(batches.start + done / tasks)
        )


@kernel
def _run(
    counters: np.ndarray,
    thread: tuple[int, int],
    phases: tuple[int, ...],
    batches: tuple[int, int],
    epoch: Epoch,
    loss_sums: np.ndarray,
    model: Any,
    loss: Any,
    model_scratch: Any,
    loss_scratch: Any,
) -> None:
    while True:
        ticket = next_ticket(counters)
        done, place = divmod(ticket, sum(phases))
        batch, phase = batches[0] + done, FORWARD
        while place >= phases[phase]:
            place, phase = place - phases[phase], phase + 1
        if batch >= batches[1] or not wait_for(counters, ticket - place):
            return
        number = choose_task(counters, ticket - place, phases[phase], thread)
        task = Task(
            batch,
            _chunks(model, batch),
            number,
            phases[phase],
            lr_at(epoch.decay, batch + 0.5),
            mix(mix(epoch.key) + (batch << 20) + (phase << 18) + number),
            epoch.loss_mask,
            row(loss_sums, number),
        )
        if phase == FORWARD:
            if number < task.chunks:
                begin, end = _forward(model, task, model_scratch)
                _score(loss, model.layer, begin, end, task, loss_scratch)
        elif phase == LOSS:
            _learn(loss, model.layer, model.targets, task, loss_scratch)
        elif phase == BACKWARD:
            _backward(model, task, model_scratch)
        else:
            _close(loss, model.layer, task)
            _apply(model, task, model_scratch)
        finish_task(counters)
