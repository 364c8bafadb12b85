"""The feed-forward language model: tanh(the previous words' rows, joined, times W) feeds a loss.

A round is a minibatch of positions from all over the text, on the general schedule:

1. each chunk makes its hidden vectors, and the loss may `score` them;
2. each output block's owner lets the loss `learn`;
3. each chunk carries the errors back through the tanh and W, one slot of the context in a task;
4. each input block's owner adds a damped sum to its rows, and each slice of W takes a step of Adam.

A word that a chunk has several times in the same slot of the context goes through W only once.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from wordvane.engine.examples.windows import make_windows
from wordvane.engine.hidden import Layer
from wordvane.engine.job import Job
from wordvane.engine.losses import LOSSES, Errors, Turn
from wordvane.engine.runtime.activations import sigmoid
from wordvane.engine.runtime.blas import multiply
from wordvane.engine.runtime.rng import derive_key, fill_uniform, mix, shuffled
from wordvane.engine.runtime.rows import add_row, clear_row, copy_row, prefetch_row
from wordvane.engine.runtime.simd import (
    LANES,
    aligned,
    fma,
    load,
    onward,
    padded,
    prefetch,
    row,
    shift,
    splat,
    store,
)
from wordvane.engine.runtime.thread_pool import choose, claim, finish, locate, ready, run_team
from wordvane.engine.schedule import Span, take_mean_loss, unmeasured_in
from wordvane.engine.sgd.sparse_gradients import (
    Entries,
    Ledger,
    collect,
    damp,
    enter,
    make_entries,
    make_ledger,
    post,
    settle,
)
from wordvane.system.jit import helper, inlined, kernel, method

_CHUNK, _MIN_BATCH, _MAX_BATCH, _FEWEST_ROUNDS = 256, 32, 1024, 2000
_SLICES = 8  # of W's rows, each a task
_MOMENTUM, _MEMORY = 0.9, 0.999  # Adam's
ADAM_PACE = 0.04  # its rate, as a part of the rows' rate
_INPUT_STEP = 1.0  # a row's occurrences count in full until they and the rate multiply to this
_REACH, _COMMON = 0.1, 1000  # of a row's first numbers, for a word that is met so often in all

_score, _learn, _close = method("score"), method("learn"), method("close")

Chunk = tuple[int, int, int]  # its number, and its positions [begin, end)


class Net(NamedTuple):
    inputs: np.ndarray
    weights: np.ndarray  # W, whose row after those for the inputs is the bias
    moments: np.ndarray  # Adam's running means of W's gradient and, after those, of its square
    tally: np.ndarray


class Batch(NamedTuple):
    """A round's buffers."""

    layer: Layer
    squashed: np.ndarray  # the hidden vectors again, since a loss may overwrite its own
    distinct: np.ndarray  # by chunk and slot: the number of different words
    words: np.ndarray  # by chunk and slot: their rows, one after the other
    which: np.ndarray  # by position and slot: which of them it has
    changes: np.ndarray  # the step for each row of `words`
    gradients: np.ndarray  # by chunk: W's, times minus the rate
    targets: Ledger
    contexts: Ledger


class Stream(NamedTuple):
    """The text, in which the row `boundary` stands before each sentence and at the end."""

    rows: np.ndarray
    boundary: int
    window: int
    rounds: int
    key: int  # the epoch's
    earlier: int  # rounds in the epochs before


class Desk(NamedTuple):
    """One thread's working memory."""

    seat: tuple[int, int]
    places: np.ndarray  # in the text
    recent: np.ndarray  # input row -> its entry, if the entry there agrees
    products: np.ndarray  # for each of a slot's words: its part of a hidden vector, or its errors
    entries: Entries
    scratch: Any  # the loss's


class NNLMTrainer:
    """`job` describes the output layer; its last word is the boundary, with which its ids begin."""

    def __init__(self, job: Job, dim: int, window: int, threads: int) -> None:
        self.job, self.maker, blocks = job, LOSSES[job.loss](job), job.blocks
        positions, width = len(job.ids) - 1, padded(dim)
        size = min(max(positions // _FEWEST_ROUNDS, _MIN_BATCH), _MAX_BATCH)
        self.rounds, chunks = -(-positions // size), -(-size // _CHUNK)
        room, columns = -(-size // chunks), window * width + 1
        rows = blocks.row_of[job.ids]
        self._stream = Stream(rows, int(rows[0]), window, self.rounds, 0, 0)
        self._loss = self.maker.make(chunks, room)
        owners = len(blocks.first) - 1
        self._phases = (chunks, self.maker.blocks, chunks * window, _SLICES + owners)

        inputs, weights = aligned(len(job.counts), width), aligned(columns, job.width)
        # A rare word starts near zero, or its vector would remain mostly noise.
        reach = np.minimum(1, np.sqrt(job.counts * job.epochs / _COMMON)) * _REACH
        fill_uniform(inputs, dim, blocks.by_row(reach), derive_key(job.seed, "start"))
        used = (np.arange(columns) % width < dim) & (np.arange(columns) < window * width)
        reach = used * math.sqrt(6 / (window * dim))
        fill_uniform(weights, job.dim, reach, derive_key(job.seed, "weights"))
        tally = np.zeros((max(self._phases), 16))
        self.net = Net(inputs, weights, aligned(2 * columns, job.width), tally)

        hidden, windows = aligned(size, job.width, dtype=self.maker.numbers), make_windows(size)
        windows.left[:], windows.right[:] = 1, 0  # to a loss, each position has some context
        error = hidden if self.maker.errors == Errors.IN_PLACE else aligned(size, job.width)
        self._batch = Batch(
            layer=Layer(int(job.hidden), 1, 1, job.width, False, windows, hidden, error, error),
            squashed=aligned(size, job.width),
            distinct=np.zeros((chunks, window), np.int64),
            words=aligned(chunks * window * room, width),
            which=np.zeros((size, window), np.int32),
            changes=aligned(chunks * window * room, width),
            gradients=aligned(chunks, columns, job.width),
            targets=make_ledger(chunks, room, blocks.block_of),
            contexts=make_ledger(chunks, room * window, blocks.block_of),
        )
        members = min(threads, chunks * window if size > 128 else 1)  # or they would mostly wait
        self._desks = [
            Desk(
                (member, members),
                np.zeros(room, np.int64),
                np.zeros(len(inputs), np.int32),
                aligned(room, job.width),
                make_entries(size * window),
                self.maker.scratch(),
            )
            for member in range(members)
        ]

    def run(self, epoch: int, first: int, end: int, watch: Callable[[float], object]) -> None:
        job, desks, key = self.job, self._desks, derive_key(self.job.seed, "epoch", epoch)
        stream = self._stream._replace(key=key, earlier=epoch * self.rounds)
        unmeasured = unmeasured_in(len(job.ids))
        fall = job.lr / job.epochs / self.rounds
        span = Span(first, end, job.lr * (1 - epoch / job.epochs), fall, unmeasured)
        shared = stream, span, self._phases, self.net, self._batch, self._loss
        run_team(
            lambda board, member: _run(board, *shared, desks[member]),
            len(desks),
            lambda finished: watch(first + finished / sum(self._phases)),
        )

    def state(self) -> dict[str, np.ndarray]:
        own = {name: getattr(self.net, name) for name in ("inputs", "weights", "moments", "tally")}
        return {**own, "outputs": self.maker.outputs, **self.maker.extras}

    def take_loss(self) -> float | None:
        return take_mean_loss(self.net.tally)


@kernel
def _run(
    board: np.ndarray,
    stream: Stream,
    span: Span,
    phases: tuple[int, int, int, int],
    net: Net,
    batch: Batch,
    loss: Any,
    desk: Desk,
) -> None:
    chunks, every = phases[0], phases[3] // _SLICES
    each, spare = divmod(len(stream.rows) - 1, stream.rounds)
    while True:
        ticket = claim(board)
        index, phase, task = locate(ticket, phases)
        index += span.first
        if index >= span.end or not ready(board, ticket - task):
            return
        task = choose(board, ticket - task, phases[phase], desk.seat)
        first, size = index * each + min(index, spare), each + (index < spare)
        chunk, slot = divmod(task, stream.window) if phase == 2 else (task, 0)
        begin, end = size * chunk // chunks, size * (chunk + 1) // chunks
        rate = span.rate - span.fall * (index + 0.5)
        key = mix(mix(stream.key) + (index << 20) + (phase << 18) + task)
        turn = Turn(task, phases[phase], chunks, rate, key, span.unmeasured, row(net.tally, task))
        if phase == 3:
            _close(loss, batch.layer, turn)
        if phase == 0:
            _gather(stream, first, (task, begin, end), net, batch, desk)
            _forward(net, batch, (task, begin, end), desk)
            _score(loss, batch.layer, begin, end, turn, desk.scratch)
        elif phase == 1:
            _learn(loss, batch.layer, batch.targets, turn, desk.scratch)
        elif phase == 2:
            _backward(net, batch, (chunk, begin, end), slot, desk)
        elif task % every == 0 and task // every < _SLICES:  # spread out, so threads share them
            _adam(net, batch, task // every, size, rate, stream.earlier + index + 1)
        else:
            block = task - min(task // every + 1, _SLICES)
            count = collect(batch.contexts, block, chunks, desk.entries)
            damp(batch.contexts, desk.entries, count, _INPUT_STEP / rate)
            settle(desk.entries, count, net.inputs, batch.changes)
        finish(board)


@helper
def _gather(stream: Stream, first: int, chunk: Chunk, net: Net, batch: Batch, desk: Desk) -> None:
    """Fetch a chunk's targets and contexts, and tell their rows' owners."""
    (task, begin, end), window, width = chunk, stream.window, net.inputs.shape[1]
    text, places, entries = row(stream.rows, 0), row(desk.places, 0), desk.entries
    for i in range(end - begin):
        places[i] = 1 + shuffled(first + begin + i, len(stream.rows) - 1, stream.key)
        prefetch(text, places[i] - 1)
    for i in range(end - begin):
        row(batch.layer.windows.rows, begin + i)[0] = text[places[i]]
        enter(entries, i, text[places[i]], begin + i, 1.0)
    post(batch.targets, task, entries, end - begin)
    count, recent = 0, row(desk.recent, 0)
    for slot in range(window - 1, -1, -1):
        start, first_row = count, _first_word(batch, task, slot)
        for i in range(end - begin):
            places[i] -= slot == window - 1 or text[places[i]] != stream.boundary
            word = text[places[i]]
            at = int(recent[word])
            if at < start or at >= count or entries.places[at, 0] != word:
                recent[word] = at = count
                enter(entries, at, word, first_row + at - start, 0.0)
                count += 1
            row(entries.gains, at)[0] += 1
            batch.which[begin + i, slot] = at - start
        batch.distinct[task, slot] = count - start
    for at in range(count):
        place = row(entries.places, at)
        prefetch_row(row(net.inputs, place[2 * 6]), width)
        copy_row(row(batch.words, place[1]), row(net.inputs, place[0]), width)
    post(batch.contexts, task, entries, count)


@inlined
def _first_word(batch: Batch, chunk: int, slot: int) -> int:
    return (chunk * batch.distinct.shape[1] + slot) * batch.targets.room


@helper
def _forward(net: Net, batch: Batch, chunk: Chunk, desk: Desk) -> None:
    (task, begin, end), dim, width = chunk, net.inputs.shape[1], net.weights.shape[1]
    for t in range(begin, end):
        copy_row(row(batch.squashed, t), row(net.weights, len(net.weights) - 1), width)
    for slot in range(batch.distinct.shape[1]):
        words = row(batch.words, _first_word(batch, task, slot)), dim, False
        weights = row(net.weights, slot * dim), width, False
        multiply(words, weights, row(desk.products, 0), (batch.distinct[task, slot], dim, width))
        for t in range(begin, end):
            add_row(row(batch.squashed, t), 1.0, row(desk.products, batch.which[t, slot]), width)
    squashed, hidden = row(batch.squashed, begin), row(batch.layer.hidden, begin)
    for j in range(0, (end - begin) * width, LANES):
        tanh = fma(sigmoid(load(squashed, j) * splat(2.0)), splat(2.0), splat(-1.0))
        store(squashed, j, tanh)
        store(hidden, j, tanh)


@helper
def _backward(net: Net, batch: Batch, chunk: Chunk, slot: int, desk: Desk) -> None:
    """Fill a chunk's and a slot's part of `changes` and of `gradients`."""
    (task, begin, end), dim, width = chunk, net.inputs.shape[1], net.weights.shape[1]
    first, count = _first_word(batch, task, slot), batch.distinct[task, slot]
    clear_row(row(desk.products, 0), count * width)
    for t in range(begin, end):
        total, j = row(desk.products, batch.which[t, slot]), 0
        while j < width:
            tanh, error = load(row(batch.squashed, t), j), load(row(batch.layer.error, t), j)
            store(total, j, fma(error, splat(1.0) - tanh * tanh, load(total, j)))
            j = onward(j)
    errors, gradient = (row(desk.products, 0), width, False), row(batch.gradients, task)
    words, weights = row(batch.words, first), row(net.weights, slot * dim)
    multiply(errors, (weights, width, True), row(batch.changes, first), (count, width, dim))
    multiply((words, dim, True), errors, shift(gradient, slot * dim * width), (dim, count, width))
    if slot == 0:
        bias = shift(gradient, net.weights.size - width)
        clear_row(bias, width)
        for i in range(count):
            add_row(bias, 1.0, row(desk.products, i), width)


@helper
def _adam(net: Net, batch: Batch, part: int, size: int, rate: float, step: int) -> None:
    columns, width = net.weights.shape
    first, end = columns * part // _SLICES, columns * (part + 1) // _SLICES
    numbers, gradient = (end - first) * width, shift(row(batch.gradients, 0), first * width)
    for chunk in range(1, len(batch.gradients)):
        add_row(gradient, 1.0, shift(row(batch.gradients, chunk), first * width), numbers)
    weights = row(net.weights, first)
    mean, square = row(net.moments, first), row(net.moments, columns + first)
    unbiased = math.sqrt(1 - _MEMORY ** float(step)) / (1 - _MOMENTUM ** float(step))
    length, scale = np.float32(rate * ADAM_PACE * unbiased), np.float32(1 / (rate * size))
    for j in range(numbers):
        descent = gradient[j] * scale
        mean[j] += np.float32(1 - _MOMENTUM) * (descent - mean[j])
        square[j] += np.float32(1 - _MEMORY) * (descent * descent - square[j])
        weights[j] += length * mean[j] / (math.sqrt(square[j]) + np.float32(1e-8))
