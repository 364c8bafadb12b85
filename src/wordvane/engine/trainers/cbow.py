"""The general schedule: score a small round against frozen rows, then let owners update them.

A round has four phases, by turns in text order and by block:

1. each chunk makes its hidden vectors, and the loss may `score` them;
2. each output block's owner lets the loss `learn`;
3. each chunk carries the errors back over its windows;
4. each input block's owner adds a damped sum of the changes to its rows, and the loss may
   `close` the round.

A loss is a named tuple with those three methods, in a file of its own.
"""

from typing import Any, NamedTuple

import numpy as np

from wordvane.engine.examples.windows import Text, make_text, make_windows, read_chunk, round_span
from wordvane.engine.hidden import Layer, compose, make_ring, spread
from wordvane.engine.job import Hidden, Job
from wordvane.engine.losses import LOSSES, Errors, Turn
from wordvane.engine.runtime.rng import mix
from wordvane.engine.runtime.simd import apart, row
from wordvane.engine.runtime.thread_pool import choose, claim, finish, locate, ready
from wordvane.engine.schedule import Schedule, Span
from wordvane.engine.sgd.sparse_gradients import (
    Entries,
    Ledger,
    collect,
    damp,
    make_entries,
    make_ledger,
    post_words,
    settle,
)
from wordvane.system.jit import kernel, method

# A round's positions are few enough to stay in cache, and to leave most rows alone.
_MIN_ROUND, _WORDS_FOR_A_POSITION = 64, 4
_MAX_ROUND_BYTES = 16 << 20
# An input row's occurrences in a round count in full until they and the rate multiply to this.
_INPUT_STEP = 1.0

_score, _learn, _close = method("score"), method("learn"), method("close")


class Net(NamedTuple):
    inputs: np.ndarray
    pace: np.ndarray
    input_step: float
    layer: Layer
    ends: np.ndarray  # of each chunk's positions, which begin at chunk * ledger.room
    ledger: Ledger  # of every position, by its word's block
    tally: np.ndarray


class Desk(NamedTuple):
    """One thread's working memory."""

    seat: tuple[int, int]
    ring: np.ndarray
    entries: Entries
    scratch: Any  # the loss's


class Rounds(Schedule):
    def __init__(self, job: Job, threads: int) -> None:
        maker = LOSSES[job.loss](job)
        wide = maker.errors == Errors.BY_CONTEXT
        error_width = 2 * job.window * job.width if wide else job.hidden_width
        positions = min(
            max(len(job.counts) // _WORDS_FOR_A_POSITION, _MIN_ROUND),
            maker.most_positions,
            _MAX_ROUND_BYTES / (4 * error_width + maker.bytes_for_a_position),
        )
        text = make_text(job, positions)
        chunks, room = text.most_chunks(), text.room()
        loss = maker.make(chunks, room)
        self.outputs, self.output_row_of = maker.outputs, maker.row_of
        self._phases = (chunks, maker.blocks, chunks, len(job.blocks.first) - 1)
        self.tasks, self.members = sum(self._phases), min(threads, maker.blocks)
        contexts = job.mean_contexts if job.hidden == Hidden.CENTER else 1
        super().__init__(job, text, max(self._phases), job.traffic.sum() * contexts)
        self.extras = maker.extras

        hidden = apart(chunks * room, job.hidden_width, maker.numbers)
        in_place, by_context = maker.errors == Errors.IN_PLACE, error_width > job.width
        error = hidden if in_place else apart(len(hidden), error_width, maker.numbers)
        change = apart(len(hidden), job.width, maker.numbers) if by_context else error
        shape = int(job.hidden), job.window, job.tables, job.width, by_context
        layer = Layer(*shape, make_windows(len(hidden)), hidden, error, change)
        ledger = make_ledger(chunks, room, job.blocks.block_of)
        desks = [
            Desk((member, self.members), make_ring(job), make_entries(len(hidden)), maker.scratch())
            for member in range(self.members)
        ]
        # A row's step comes back undiluted from each hidden vector, unless that is a mean.
        step = _INPUT_STEP / (1 if job.hidden == Hidden.MEAN else job.mean_contexts)
        ends = np.zeros(chunks, np.int64)
        net = Net(self.inputs, self.pace, step, layer, ends, ledger, self.tally)
        self._working = net, loss, desks

    def _work(self, board: np.ndarray, member: int, text: Text, span: Span) -> None:
        net, loss, desks = self._working
        _run(board, text, span, self._phases, net, loss, desks[member])


@kernel
def _run(
    board: np.ndarray,
    text: Text,
    span: Span,
    phases: tuple[int, int, int, int],
    net: Net,
    loss: Any,
    desk: Desk,
) -> None:
    layer, ledger, entries = net.layer, net.ledger, desk.entries
    while True:
        ticket = claim(board)
        index, phase, task = locate(ticket, phases)
        index += span.first
        if index >= span.end or not ready(board, ticket - task):
            return
        task = choose(board, ticket - task, phases[phase], desk.seat)
        first, chunks = round_span(len(text.sentence_at), text.rounds, index)
        rate = span.rate - span.fall * (index + 0.5)
        key = mix(mix(text.key) + (index << 20) + (phase << 18) + task)
        turn = Turn(task, phases[phase], chunks, rate, key, span.unmeasured, row(net.tally, task))
        begin = task * ledger.room
        if phase == 0 and task < chunks:
            end = net.ends[task] = read_chunk(text, first + task, layer.windows, begin)
            post_words(ledger, task, layer.windows.rows, begin, end, entries)
            compose(layer, net.inputs, begin, end, desk.ring)
            _score(loss, layer, begin, end, turn, desk.scratch)
        elif phase == 1:
            _learn(loss, layer, ledger, turn, desk.scratch)
        elif phase == 2 and task < chunks:
            spread(layer, begin, net.ends[task], desk.ring)
        elif phase == 3:
            _close(loss, layer, turn)
            count = collect(ledger, task, chunks, entries)
            damp(ledger, entries, count, net.input_step / rate)
            for i in range(count):
                row(entries.gains, i)[0] *= row(net.pace, row(entries.places, i)[0])[0]
            settle(entries, count, net.inputs, layer.change)
        finish(board)
