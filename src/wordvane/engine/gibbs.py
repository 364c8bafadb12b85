"""LDA by collapsed Gibbs sampling, on the square of word blocks and document blocks.

Each token's topic is drawn again, given all the others, by

    p(k) ∝ (its document's tokens in k + α) (its word's tokens in k + β) / (all tokens in k + V β)

A round is one step of the square, whose buckets share no word and no document. They do share the
counts of the topics: a bucket sees its own changes at once and the others' after the step.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from wordvane.engine.blocks import make_blocks
from wordvane.engine.chance import below, derive_key, mix
from wordvane.engine.rowmath import prefetch_row
from wordvane.engine.schedule import unmeasured_in
from wordvane.engine.simd import (
    LANES,
    Pointer,
    aligned,
    fma,
    load,
    onward,
    padded,
    row,
    splat,
    store,
    vec,
)
from wordvane.engine.tasks import even_cuts, for_each
from wordvane.engine.team import choose, claim, finish, ready, run_team, stopped
from wordvane.jit import inlined, kernel

# Tokens from distant parts of a long bucket are drawn together, so that their waits overlap.
_TOGETHER, _LONG_BUCKET = 4, 256
_AVERAGED = 4  # the result is the mean of the last quarter of the sweeps


class Prior(NamedTuple):
    topics: int
    alpha: float
    beta: float


class Chain(NamedTuple):
    """Document block d has word block w in the tokens from starts[d, w] up to starts[d, w + 1]."""

    tokens: np.ndarray  # (document, word's row, topic)
    starts: np.ndarray
    lengths: np.ndarray  # by document
    by_document: np.ndarray
    by_word: np.ndarray
    by_block: np.ndarray  # of words, twice: before and after the step, by turns
    tally: np.ndarray  # by word block: the loss and the tokens that it was taken on


class Desk(NamedTuple):
    """One thread's working memory."""

    seat: tuple[int, int]
    totals: np.ndarray  # by topic: its tokens
    scales: np.ndarray  # by topic: 1 / (its tokens + V beta), and 0 in the padding
    running: np.ndarray  # for each token that is being drawn: each lane's running sums of p(k)


class Sampler:
    def __init__(
        self,
        ids: np.ndarray,
        bounds: np.ndarray,
        counts: np.ndarray,
        prior: Prior,
        epochs: int,
        seed: int,
        threads: int,
    ) -> None:
        self._prior, self._seed, self._first_averaged = (
            prior,
            seed,
            epochs - 1 - epochs // _AVERAGED,
        )
        self._blocks = blocks = make_blocks(counts, crowded=True)
        self.rounds = count = len(blocks.first) - 1
        self._unmeasured = unmeasured_in(len(ids) / 2)
        width, cuts = padded(prior.topics), even_cuts(bounds, count)
        self.chain = chain = Chain(
            tokens=np.empty((len(ids), 3), np.int32),
            starts=np.zeros((count, count + 1), np.int64),
            lengths=np.diff(bounds),
            by_document=aligned(len(bounds) - 1, width).view(np.int32),
            by_word=aligned(len(counts), width).view(np.int32),
            by_block=np.zeros((2, count, width), np.int64),
            tally=np.zeros((count, 16)),
        )

        def sort(_: np.ndarray, block: int) -> None:
            first, end = cuts[block : block + 2]
            rows = blocks.row_of[ids[bounds[first] : bounds[end]]]
            owners, mine = blocks.block_of[rows], chain.tokens[bounds[first] : bounds[end]]
            order = np.argsort(owners, kind="stable")
            mine[:, 0] = np.arange(first, end, dtype=np.int32).repeat(chain.lengths[first:end])[
                order
            ]
            mine[:, 1] = rows[order]
            chain.starts[block, 1:] = np.bincount(owners, minlength=count).cumsum()
            chain.starts[block] += bounds[first]

        for_each(sort, count, threads)
        for first, end in chain.starts[:, [0, -1]]:
            _scatter(chain, first, end, prior.topics, derive_key(seed, "start"))
        chain.by_block[0] = np.add.reduceat(chain.by_word, blocks.first[:-1])
        self._summed, self._sweeps = np.zeros(chain.by_word.shape), np.zeros(1, np.int64)
        members = min(threads, count)
        self._desks = [
            Desk(
                (member, members),
                np.zeros(width, np.int64),
                aligned(width),
                aligned(_TOGETHER, width),
            )
            for member in range(members)
        ]

    def run(self, epoch: int, first: int, end: int, watch: Callable[[float], object]) -> None:
        steps = epoch * self.rounds + first, epoch * self.rounds + end
        drawing = derive_key(self._seed, "epoch", epoch), self._unmeasured
        run_team(
            lambda board, i: _run(board, self.chain, self._prior, steps, drawing, self._desks[i]),
            len(self._desks),
            lambda finished: watch(first + finished / self.rounds),
        )
        if end == self.rounds and epoch >= self._first_averaged:
            self._summed += self.chain.by_word
            self._sweeps += 1

    def topic_counts(self) -> np.ndarray:
        """Each word's tokens in each topic: the late sweeps' mean, or until then the latest."""
        counts = self._summed / self._sweeps if self._sweeps[0] else self.chain.by_word
        return counts[self._blocks.row_of, : self._prior.topics].astype(np.float32)

    def state(self) -> dict[str, np.ndarray]:
        return {**self.chain._asdict(), "summed": self._summed, "sweeps": self._sweeps}

    def take_loss(self) -> float | None:
        """The mean of -log p(a token's word | all other tokens and their topics)."""
        loss, tokens = self.chain.tally.sum(axis=0)[:2].tolist()
        self.chain.tally[:] = 0
        return loss / tokens if tokens else None


@intrinsic
def _load_counts(_: Any, pointer: Any, offset: Any) -> Any:
    """A register of int32 counts, as float32."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        whole = ir.VectorType(ir.IntType(32), LANES).as_pointer()
        counts = builder.load(builder.bitcast(builder.gep(args[0], args[1:]), whole), align=4)
        return builder.sitofp(counts, ir.VectorType(ir.FloatType(), LANES))

    return vec(pointer, types.intp), emit


@kernel
def _scatter(chain: Chain, first: int, end: int, topics: int, key: int) -> None:
    for at in range(first, end):
        token = row(chain.tokens, at)
        token[2] = below(mix(key + at), topics)
        row(chain.by_document, token[0])[token[2]] += 1
        row(chain.by_word, token[1])[token[2]] += 1


@kernel
def _run(
    board: np.ndarray,
    chain: Chain,
    prior: Prior,
    steps: tuple[int, int],
    drawing: tuple[int, int],
    desk: Desk,
) -> None:
    blocks, smoothing = len(chain.starts), len(chain.by_word) * prior.beta
    while True:
        ticket = claim(board)
        step, block = steps[0] + ticket // blocks, ticket % blocks
        if step >= steps[1] or not ready(board, ticket - block):
            return
        block = choose(board, ticket - block, blocks, desk.seat)
        before, after = step & 1, ~step & 1
        for k in range(prior.topics):
            total = 0
            for other in range(blocks):
                total += chain.by_block[before, other, k]
            desk.totals[k], desk.scales[k] = total, 1 / (total + smoothing)
            chain.by_block[after, block, k] = chain.by_block[before, block, k] - total
        starts = row(chain.starts, block ^ (step % blocks))
        bucket = starts[block], starts[block + 1]
        _sweep(board, chain, prior, bucket, drawing, desk, row(chain.tally, block))
        for k in range(prior.topics):
            chain.by_block[after, block, k] += desk.totals[k]
        finish(board)


@inlined
def _sweep(
    board: np.ndarray,
    chain: Chain,
    prior: Prior,
    bucket: tuple[int, int],
    drawing: tuple[int, int],
    desk: Desk,
    tally: Pointer,
) -> None:
    (first, end), (key, unmeasured), width = bucket, drawing, len(desk.scales)
    stride = end - first if end - first < _LONG_BUCKET else -((first - end) // _TOGETHER)
    smoothing = np.float32(len(chain.by_word) * prior.beta)
    for lead in range(first, first + stride):
        if lead & 255 == 0 and stopped(board):
            return
        together = (
            1 if stride == end - first else _TOGETHER - (lead + (_TOGETHER - 1) * stride >= end)
        )
        for i in range(together):
            at = lead + i * stride
            prefetch_row(row(chain.by_word, row(chain.tokens, min(at + 2, end - 1))[1]), width)
            _count(chain, row(chain.tokens, at), -1, smoothing, desk)
        for i in range(together):
            _weigh(chain, row(chain.tokens, lead + i * stride), prior, desk, row(desk.running, i))
        for i in range(together):
            at = lead + i * stride
            token = row(chain.tokens, at)
            topic, total = _draw(row(desk.running, i), width, mix(key + at))
            if topic < prior.topics:  # rounding can reach the padding
                token[2] = topic
            if at & unmeasured == 0:
                others = chain.lengths[token[0]] - 1 + prior.topics * prior.alpha
                tally[0] -= math.log(total / others)
                tally[1] += 1
        for i in range(together):
            _count(chain, row(chain.tokens, lead + i * stride), 1, smoothing, desk)


@inlined
def _count(chain: Chain, token: Pointer, change: int, smoothing: float, desk: Desk) -> None:
    topic = token[2]
    total = row(desk.totals, topic)
    row(chain.by_document, token[0])[topic] += change
    row(chain.by_word, token[1])[topic] += change
    total[0] += change
    row(desk.scales, topic)[0] = np.float32(1) / (np.float32(total[0]) + smoothing)


@inlined
def _weigh(chain: Chain, token: Pointer, prior: Prior, desk: Desk, running: Pointer) -> None:
    document, word = row(chain.by_document, token[0]), row(chain.by_word, token[1])
    alpha, beta, total = splat(prior.alpha), splat(prior.beta), splat(0.0)
    j = 0
    while j < len(desk.scales):
        chances = (_load_counts(word, j) + beta) * load(row(desk.scales, 0), j)
        total = fma(_load_counts(document, j) + alpha, chances, total)
        store(running, j, total)
        j = onward(j)


@inlined
def _draw(running: Pointer, width: int, bits: int) -> tuple[int, np.float32]:
    """Choose a lane by its total, then a place in it. Give the topic and the sum of all p(k)."""
    last, total = width - LANES, np.float32(0)
    for k in range(LANES):
        total += running[last + k]
    goal = total * np.float32(bits >> 40 & 0xFFFFFF) * np.float32(2.0**-24)
    topic, passed = 0, np.float32(0)
    for k in range(LANES - 1):
        passed += running[last + k]
        topic += passed <= goal
    lane, j = topic, 0
    goal = running[last + lane] * np.float32(bits & 0xFFFFFF) * np.float32(2.0**-24)
    while j < last:
        topic += LANES * (running[j + lane] <= goal)
        j = onward(j)
    return topic, total
