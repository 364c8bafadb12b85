"""CBOW and CWindow by minibatch SGD, and the skip-grams with any loss but negative sampling."""

from typing import NamedTuple

import numpy as np

from wordvane.engine.examples.job import Hidden, Job
from wordvane.engine.examples.windows import (
    ChunkedText,
    chunk_text,
    make_windows,
    read_chunk,
    round_chunks,
)
from wordvane.engine.losses.base import Errors
from wordvane.engine.losses.hidden_layer import HiddenLayer, context_error
from wordvane.engine.runtime.rows import add_row, clear_row, copy_row, prefetch_row
from wordvane.engine.runtime.simd import aligned_zeros, row, unshared_rows
from wordvane.engine.sgd.learning_rate import INPUT_LIMIT, POSITION_LR_SCALE, linear_decay
from wordvane.engine.sgd.loss_sums import loss_mask
from wordvane.engine.sgd.minibatch import Epoch, MinibatchSGD, Task
from wordvane.engine.sgd.sparse_gradients import (
    Entries,
    SparseGradients,
    add_positions,
    apply_gradients,
    clip_gradients,
    gather_block,
    make_entries,
    make_gradients,
)
from wordvane.engine.trainers.base import Trainer, Watch
from wordvane.engine.trainers.cbow_mean import make_ring, mean_backward, mean_forward
from wordvane.engine.trainers.position_weights import (
    update_weights,
    weighted_backward,
    weighted_forward,
)
from wordvane.engine.trainers.word2vec import Word2VecTables, is_brief
from wordvane.system.jit import helper

# A minibatch has few enough positions to stay in cache, and to leave most rows alone.
_MIN_BATCH, _WORDS_FOR_A_POSITION, _MAX_BATCH_BYTES = 64, 4, 16 << 20
_AHEAD = 8  # positions between a row's prefetch and its use
_CENTER, _JOINED = int(Hidden.CENTER), int(Hidden.JOINED)


class CBOWTrainer(Trainer):
    def __init__(self, tables: Word2VecTables, threads: int) -> None:
        self.tables, job, loss = tables, tables.job, tables.loss
        wide = loss.errors == Errors.BY_CONTEXT
        error_width = 2 * job.window * job.width if wide else job.hidden_width
        size = min(
            max(len(job.vocab) // _WORDS_FOR_A_POSITION, _MIN_BATCH),
            loss.max_batch_size,
            _MAX_BATCH_BYTES / (4 * error_width + loss.bytes_for_a_position),
        )
        text = chunk_text(job, size)
        chunks, room, self.rounds = text.most_chunks(), text.room(), text.rounds

        positions, by_context = chunks * room, error_width > job.width
        hidden = error = unshared_rows(positions, job.hidden_width, loss.buffer_dtype)
        if loss.errors != Errors.IN_PLACE:
            error = unshared_rows(positions, error_width, loss.buffer_dtype)
        change = error
        if by_context or job.position_weights:
            change = unshared_rows(positions, job.width, loss.buffer_dtype)
        shape = int(job.hidden), job.window, job.tables, job.width, by_context
        self._model = CBOWKernels(
            text=text,
            inputs=tables.inputs,
            lr_scale=tables.lr_scale,
            # A row gets the whole error of each hidden vector, but moves a mean by only its share.
            limit=INPUT_LIMIT / (1 if job.hidden == Hidden.MEAN else job.mean_contexts),
            layer=HiddenLayer(*shape, make_windows(positions), hidden, error, change),
            position_weights=tables.position_weights,
            position_steps=aligned_zeros(chunks, *tables.position_weights.shape),
            dim=job.dim,
            ends=np.zeros(chunks, np.int64),
            targets=make_gradients(chunks, room, job.vocab.blocks.block_of),
        )
        self._loss = loss.kernels(chunks, room)
        scratches = [
            (_make_scratch(job, positions), loss.scratch(chunks, room))
            for _ in range(min(threads, loss.blocks))
        ]
        phases = chunks, loss.blocks, chunks, len(job.vocab.blocks.first) - 1
        self._sgd = MinibatchSGD(phases, scratches, is_brief(job))
        self.loss_sums = self._sgd.loss_sums

    def run(self, epoch: int, first: int, end: int, watch: Watch) -> None:
        job = self.tables.job
        text = self._model.text.for_epoch(job.seed, epoch)
        decay = linear_decay(job.lr, job.epochs, self.rounds, epoch)
        this = Epoch(text.key, decay, loss_mask(job.examples))
        self._sgd.run(self._model._replace(text=text), self._loss, this, range(first, end), watch)

    def state(self) -> dict[str, np.ndarray]:
        return {**self.tables.state(), "loss_sums": self.loss_sums}

    def close(self) -> None:
        del self._model, self._loss, self._sgd


class CBOWScratch(NamedTuple):
    ring: np.ndarray
    entries: Entries
    centers: np.ndarray


def _make_scratch(job: Job, positions: int) -> CBOWScratch:
    centers = np.zeros(4 * job.window + 2, np.int64)
    return CBOWScratch(make_ring(job), make_entries(positions), centers)


class CBOWKernels(NamedTuple):
    """For `MinibatchSGD`. Chunk c has the positions from c * targets.room up to ends[c]."""

    text: ChunkedText
    inputs: np.ndarray
    lr_scale: np.ndarray
    limit: float  # on lr times a row's occurrences in a minibatch
    layer: HiddenLayer
    position_weights: np.ndarray  # with no rows if the model has none
    position_steps: np.ndarray  # by chunk
    dim: int
    ends: np.ndarray
    targets: SparseGradients  # a position's word is both its target and its input row

    def chunks(self, batch: int) -> int:
        return round_chunks(len(self.text.sentence_at), self.text.rounds, batch)[1]

    def forward(self, task: Task, scratch: CBOWScratch) -> tuple[int, int]:
        text, layer, begin = self.text, self.layer, task.number * self.targets.room
        first = round_chunks(len(text.sentence_at), text.rounds, task.batch)[0]
        end = self.ends[task.number] = read_chunk(text, first + task.number, layer.windows, begin)
        add_positions(self.targets, task.number, layer.windows.rows, begin, end, scratch.entries)
        if layer.kind in (_CENTER, _JOINED):
            _copy_inputs(layer, self.inputs, begin, end)
        elif len(self.position_weights):
            weighted_forward(layer, self.inputs, self.position_weights, begin, end)
        elif begin < end:
            mean_forward(layer, self.inputs, begin, end, scratch.ring)
        return begin, end

    def backward(self, task: Task, scratch: CBOWScratch) -> None:
        layer, begin, end = self.layer, task.number * self.targets.room, self.ends[task.number]
        if task.number >= task.chunks:
            return
        if layer.by_context:
            _sum_context_errors(layer, begin, end)
        elif len(self.position_weights):
            weights, steps = self.position_weights, self.position_steps[task.number]
            weighted_backward(layer, self.inputs, weights, steps, (begin, end), scratch.centers)
        elif layer.kind != _CENTER and begin < end:
            mean_backward(layer, begin, end, scratch.ring)

    def apply(self, task: Task, scratch: CBOWScratch) -> None:
        entries = scratch.entries
        count = gather_block(self.targets, task.number, task.chunks, entries)
        clip_gradients(self.targets, entries, count, self.limit / task.lr)
        for i in range(count):
            row(entries.weights, i)[0] *= row(self.lr_scale, row(entries.places, i)[0])[0]
        apply_gradients(entries, count, self.inputs, self.layer.change)
        weights, length = self.position_weights, POSITION_LR_SCALE * task.lr
        for slot in range(task.number, len(weights), task.tasks):
            update_weights(weights, self.position_steps, task.chunks, slot, self.dim, length)


@helper
def _copy_inputs(layer: HiddenLayer, inputs: np.ndarray, begin: int, end: int) -> None:
    """A position's input vector is skip-gram's hidden vector, or a part of CWindow's."""
    rows, width = row(layer.windows.rows, 0), inputs.shape[1]
    copies = layer.change if layer.kind == _JOINED else layer.hidden
    for t in range(begin, end):
        prefetch_row(row(inputs, rows[min(t + _AHEAD, end - 1)]), width)
        copy_row(row(copies, t), row(inputs, rows[t]), width)


@helper
def _sum_context_errors(layer: HiddenLayer, begin: int, end: int) -> None:
    """change[t] = the sum of the errors that position t has in the windows around it."""
    left, right, width = row(layer.windows.left, 0), row(layer.windows.right, 0), layer.width
    for t in range(begin, end):
        clear_row(row(layer.change, t), width)
    for t in range(begin, end):
        for offset in range(-np.int64(left[t]), right[t] + 1):
            if offset:
                prefetch_row(context_error(layer, t + 2, offset), width)
                add_row(row(layer.change, t + offset), 1.0, context_error(layer, t, offset), width)
