"""The feed-forward language model (Bengio et al. 2003), by minibatch SGD.

    h = tanh(the previous words' vectors, side by side, times W, plus a bias)

A minibatch has positions from all over the text. Word vectors take clipped SGD steps, and W takes
Adam's. A word that a chunk has several times in one slot of the context goes through W only once.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordvane.engine.examples.job import Hidden
from wordvane.engine.examples.vocabulary import Vocabulary
from wordvane.engine.examples.windows import make_windows
from wordvane.engine.losses import loss_class
from wordvane.engine.losses.base import Errors, OutputLayer
from wordvane.engine.losses.hidden_layer import HiddenLayer
from wordvane.engine.runtime.activations import sigmoid
from wordvane.engine.runtime.blas import multiply
from wordvane.engine.runtime.rng import derive_key, fill_uniform, shuffled
from wordvane.engine.runtime.rows import add_row, clear_row, copy_row, prefetch_row
from wordvane.engine.runtime.simd import (
    LANES,
    aligned_zeros,
    fma,
    load,
    next_column,
    padded,
    prefetch,
    row,
    shift,
    splat,
    store,
)
from wordvane.engine.sgd.learning_rate import ADAM_LR_SCALE, INPUT_LIMIT, linear_decay
from wordvane.engine.sgd.loss_sums import loss_mask
from wordvane.engine.sgd.minibatch import Epoch, MinibatchSGD, Task
from wordvane.engine.sgd.sparse_gradients import (
    Entries,
    SparseGradients,
    add_entries,
    apply_gradients,
    clip_gradients,
    gather_block,
    make_entries,
    make_gradients,
    set_entry,
)
from wordvane.engine.trainers.base import Trainer, Watch
from wordvane.system.jit import helper, inlined

_CHUNK, _MIN_BATCH, _MAX_BATCH, _FEWEST_BATCHES = 256, 32, 1024, 2000
_SLICES = 8  # of W's rows, each a task
_BETA1, _BETA2 = 0.9, 0.999  # Adam's
_BOUND, _COMMON = 0.1, 1000  # on a vector's first numbers, for a word that is seen so often in all

Chunk = tuple[int, int, int]  # its number, and its positions [begin, end)


@dataclass(frozen=True, eq=False, kw_only=True)
class NNLMJob:
    ids: np.ndarray  # the last word is the boundary, which stands before each sentence and last
    vocab: Vocabulary
    dim: int
    window: int
    hidden: int
    loss: str
    negative: int
    lr: float
    epochs: int
    seed: int


class NNLMTrainer(Trainer):
    def __init__(self, job: NNLMJob, threads: int) -> None:
        self.job, blocks, window = job, job.vocab.blocks, job.window
        positions, dim, width = len(job.ids) - 1, padded(job.dim), padded(job.hidden)
        size = min(max(positions // _FEWEST_BATCHES, _MIN_BATCH), _MAX_BATCH)
        self.rounds, chunks = -(-positions // size), -(-size // _CHUNK)
        room, text = -(-size // chunks), blocks.row_of[job.ids]
        layer = OutputLayer(vocab=job.vocab, width=width, negative=job.negative, lr=job.lr)
        self.loss = loss = loss_class(job.loss)(layer)
        self._loss_kernels = loss.kernels(chunks, room)

        inputs, weights = _initial_tables(job)
        hidden, windows = aligned_zeros(size, width, dtype=loss.buffer_dtype), make_windows(size)
        windows.left[:], windows.right[:] = 1, 0  # to a loss, each position has some context
        error = hidden if loss.errors == Errors.IN_PLACE else aligned_zeros(size, width)
        self.model = NNLMKernels(
            text=text,
            boundary=int(text[0]),
            window=window,
            batches=self.rounds,
            key=0,
            earlier=0,
            inputs=inputs,
            weights=weights,
            moments=aligned_zeros(2 * len(weights), width),
            layer=HiddenLayer(int(Hidden.MEAN), 1, 1, width, False, windows, hidden, error, error),
            activations=aligned_zeros(size, width),
            distinct=np.zeros((chunks, window), np.int64),
            words=aligned_zeros(chunks * window * room, dim),
            which=np.zeros((size, window), np.int32),
            changes=aligned_zeros(chunks * window * room, dim),
            gradients=aligned_zeros(chunks, len(weights), width),
            targets=make_gradients(chunks, room, blocks.block_of),
            contexts=make_gradients(chunks, room * window, blocks.block_of),
        )

        def scratch() -> NNLMScratch:
            places, recent = np.zeros(room, np.int64), np.zeros(len(inputs), np.int32)
            products = aligned_zeros(room, width)
            return NNLMScratch(places, recent, products, make_entries(size * window))

        threads = min(threads, chunks * window if size > 128 else 1)  # or they would mostly wait
        phases = chunks, loss.blocks, chunks * window, _SLICES + len(blocks.first) - 1
        scratches = [(scratch(), loss.scratch(chunks, room)) for _ in range(threads)]
        self._sgd = MinibatchSGD(phases, scratches)
        self.loss_sums = self._sgd.loss_sums

    def run(self, epoch: int, first: int, end: int, watch: Watch) -> None:
        job, key = self.job, derive_key(self.job.seed, "epoch", epoch)
        model = self.model._replace(key=key, earlier=epoch * self.rounds)
        decay = linear_decay(job.lr, job.epochs, self.rounds, epoch)
        this = Epoch(key, decay, loss_mask(len(job.ids)))
        self._sgd.run(model, self._loss_kernels, this, range(first, end), watch)

    def state(self) -> dict[str, np.ndarray]:
        own = {name: getattr(self.model, name) for name in ("inputs", "weights", "moments")}
        return {**own, **self.loss.state(), "loss_sums": self.loss_sums}


def _initial_tables(job: NNLMJob) -> tuple[np.ndarray, np.ndarray]:
    """The word vectors, and W."""
    dim = padded(job.dim)
    inputs = aligned_zeros(len(job.vocab), dim)
    # A rare word starts near zero, or its vector would remain mostly noise.
    bound = np.minimum(1, np.sqrt(job.vocab.counts * job.epochs / _COMMON)) * _BOUND
    fill_uniform(inputs, job.dim, job.vocab.blocks.by_row(bound), derive_key(job.seed, "start"))
    rows = np.arange(job.window * dim + 1)
    weights = aligned_zeros(len(rows), padded(job.hidden))
    used = (rows % dim < job.dim) & (rows < job.window * dim)
    bound = used * math.sqrt(6 / (job.window * job.dim))
    fill_uniform(weights, job.hidden, bound, derive_key(job.seed, "weights"))
    return inputs, weights


class NNLMScratch(NamedTuple):
    places: np.ndarray  # in the text
    recent: np.ndarray  # input row -> its entry, if the entry there agrees
    products: np.ndarray  # for each of a slot's words: its part of a hidden vector, or its errors
    entries: Entries


class NNLMKernels(NamedTuple):
    """For `MinibatchSGD`: the text, the parameters, and a minibatch's buffers."""

    text: np.ndarray  # as rows
    boundary: int
    window: int
    batches: int  # in an epoch
    key: int  # the epoch's
    earlier: int  # minibatches in the epochs before

    inputs: np.ndarray
    weights: np.ndarray  # W, whose last row is the bias
    moments: np.ndarray  # Adam's running means of W's gradient and, after those, of its square

    layer: HiddenLayer
    activations: np.ndarray  # the hidden vectors again, since a loss may overwrite its own
    distinct: np.ndarray  # by chunk and slot: the number of different words
    words: np.ndarray  # by chunk and slot: their vectors, one after the other
    which: np.ndarray  # by position and slot: which of them it has
    changes: np.ndarray  # the step for each row of `words`
    gradients: np.ndarray  # by chunk: W's, times -lr
    targets: SparseGradients
    contexts: SparseGradients

    def chunks(self, batch: int) -> int:
        return len(self.distinct)

    def forward(self, task: Task, scratch: NNLMScratch) -> tuple[int, int]:
        first, size = _batch_span(self, task.batch)
        begin, end = size * task.number // task.chunks, size * (task.number + 1) // task.chunks
        _gather(self, first, (task.number, begin, end), scratch)
        _forward(self, (task.number, begin, end), scratch)
        return begin, end

    def backward(self, task: Task, scratch: NNLMScratch) -> None:
        """A task is one slot of one chunk."""
        size, (chunk, slot) = _batch_span(self, task.batch)[1], divmod(task.number, self.window)
        begin, end = size * chunk // task.chunks, size * (chunk + 1) // task.chunks
        _backward(self, (chunk, begin, end), slot, scratch)

    def apply(self, task: Task, scratch: NNLMScratch) -> None:
        """A task is a block of word vectors, or a slice of W. Those are spaced out among them."""
        part, within = divmod(task.number, task.tasks // _SLICES)
        if within == 0 and part < _SLICES:
            size = _batch_span(self, task.batch)[1]
            _adam(self, part, size, task.lr, self.earlier + task.batch + 1)
        else:
            block = task.number - min(part + 1, _SLICES)
            count = gather_block(self.contexts, block, task.chunks, scratch.entries)
            clip_gradients(self.contexts, scratch.entries, count, INPUT_LIMIT / task.lr)
            apply_gradients(scratch.entries, count, self.inputs, self.changes)


@inlined
def _batch_span(model: NNLMKernels, batch: int) -> tuple[int, int]:
    """Where a minibatch begins in the epoch's order of positions, and its size."""
    each, spare = divmod(len(model.text) - 1, model.batches)
    return batch * each + min(batch, spare), each + (batch < spare)


@helper
def _gather(model: NNLMKernels, first: int, chunk: Chunk, scratch: NNLMScratch) -> None:
    """Fetch a chunk's targets and contexts, and list them for the blocks that hold their rows."""
    (number, begin, end), window, width = chunk, model.window, model.inputs.shape[1]
    text, places, entries = row(model.text, 0), row(scratch.places, 0), scratch.entries
    for i in range(end - begin):
        places[i] = 1 + shuffled(first + begin + i, len(model.text) - 1, model.key)
        prefetch(text, places[i] - 1)
    for i in range(end - begin):
        row(model.layer.windows.rows, begin + i)[0] = text[places[i]]
        set_entry(entries, i, text[places[i]], begin + i, 1.0)
    add_entries(model.targets, number, entries, end - begin)
    count, recent = 0, row(scratch.recent, 0)
    for slot in range(window - 1, -1, -1):
        start, first_row = count, _first_word(model, number, slot)
        for i in range(end - begin):
            places[i] -= slot == window - 1 or text[places[i]] != model.boundary
            word = text[places[i]]
            at = int(recent[word])
            if at < start or at >= count or entries.places[at, 0] != word:
                recent[word] = at = count
                set_entry(entries, at, word, first_row + at - start, 0.0)
                count += 1
            row(entries.weights, at)[0] += 1
            model.which[begin + i, slot] = at - start
        model.distinct[number, slot] = count - start
    for at in range(count):
        place = row(entries.places, at)
        prefetch_row(row(model.inputs, place[2 * 6]), width)
        copy_row(row(model.words, place[1]), row(model.inputs, place[0]), width)
    add_entries(model.contexts, number, entries, count)


@inlined
def _first_word(model: NNLMKernels, chunk: int, slot: int) -> int:
    return (chunk * model.distinct.shape[1] + slot) * model.targets.room


@helper
def _forward(model: NNLMKernels, chunk: Chunk, scratch: NNLMScratch) -> None:
    """h = tanh(bias + Σ v[slot] W[slot])"""
    (number, begin, end), dim, width = chunk, model.inputs.shape[1], model.weights.shape[1]
    for t in range(begin, end):
        copy_row(row(model.activations, t), row(model.weights, len(model.weights) - 1), width)
    for slot in range(model.distinct.shape[1]):
        words = row(model.words, _first_word(model, number, slot)), dim, False
        weights = row(model.weights, slot * dim), width, False
        multiply(
            words, weights, row(scratch.products, 0), (model.distinct[number, slot], dim, width)
        )
        for t in range(begin, end):
            add_row(
                row(model.activations, t), 1.0, row(scratch.products, model.which[t, slot]), width
            )
    activations, hidden = row(model.activations, begin), row(model.layer.hidden, begin)
    for j in range(0, (end - begin) * width, LANES):
        tanh = fma(sigmoid(load(activations, j) * splat(2.0)), splat(2.0), splat(-1.0))
        store(activations, j, tanh)
        store(hidden, j, tanh)


@helper
def _backward(model: NNLMKernels, chunk: Chunk, slot: int, scratch: NNLMScratch) -> None:
    """Fill a chunk's and a slot's part of `changes` and of `gradients`."""
    (number, begin, end), dim, width = chunk, model.inputs.shape[1], model.weights.shape[1]
    first, count = _first_word(model, number, slot), model.distinct[number, slot]
    clear_row(row(scratch.products, 0), count * width)
    for t in range(begin, end):
        total, j = row(scratch.products, model.which[t, slot]), 0
        while j < width:
            tanh, error = load(row(model.activations, t), j), load(row(model.layer.error, t), j)
            store(total, j, fma(error, splat(1.0) - tanh * tanh, load(total, j)))
            j = next_column(j)
    errors, gradient = (row(scratch.products, 0), width, False), row(model.gradients, number)
    words, weights = row(model.words, first), row(model.weights, slot * dim)
    multiply(errors, (weights, width, True), row(model.changes, first), (count, width, dim))
    multiply((words, dim, True), errors, shift(gradient, slot * dim * width), (dim, count, width))
    if slot == 0:
        bias = shift(gradient, model.weights.size - width)
        clear_row(bias, width)
        for i in range(count):
            add_row(bias, 1.0, row(scratch.products, i), width)


@helper
def _adam(model: NNLMKernels, part: int, size: int, lr: float, step: int) -> None:
    columns, width = model.weights.shape
    first, end = columns * part // _SLICES, columns * (part + 1) // _SLICES
    numbers, gradient = (end - first) * width, shift(row(model.gradients, 0), first * width)
    for chunk in range(1, len(model.gradients)):
        add_row(gradient, 1.0, shift(row(model.gradients, chunk), first * width), numbers)
    weights = row(model.weights, first)
    mean, square = row(model.moments, first), row(model.moments, columns + first)
    unbiased = math.sqrt(1 - _BETA2 ** float(step)) / (1 - _BETA1 ** float(step))
    length, scale = np.float32(lr * ADAM_LR_SCALE * unbiased), np.float32(1 / (lr * size))
    for j in range(numbers):
        downhill = gradient[j] * scale
        mean[j] += np.float32(1 - _BETA1) * (downhill - mean[j])
        square[j] += np.float32(1 - _BETA2) * (downhill * downhill - square[j])
        weights[j] += length * mean[j] / (math.sqrt(square[j]) + np.float32(1e-8))
