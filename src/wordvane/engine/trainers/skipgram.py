"""Skip-gram with negative sampling, by block SGD. A round sorts up to 4 M pairs into its buckets.

A bucket's noise comes from its output block, and is scored against the inputs of another, random
bucket of the same input block. So the noise that a word gets does not depend on where its targets
fall, and in expectation the gradient is word2vec's.
"""

from typing import NamedTuple

import numpy as np

from wordvane.engine.examples.job import Job
from wordvane.engine.examples.pairs import (
    SLICE,
    Buckets,
    Slice,
    bucket_size,
    copy_pairs,
    make_buckets,
    make_slice,
    merge_inputs,
    sort_shard,
)
from wordvane.engine.examples.windows import (
    ChunkedText,
    Windows,
    chunk_text,
    make_windows,
    round_chunks,
)
from wordvane.engine.losses.negative_sampling import make_output
from wordvane.engine.losses.skipgram_gradient import (
    Batch,
    Input,
    NoiseScratch,
    Output,
    advance_noise,
    make_noise_scratch,
    negative_steps,
    positive_step,
)
from wordvane.engine.losses.tile import BATCH, NOISE
from wordvane.engine.runtime.rng import mix
from wordvane.engine.runtime.simd import row
from wordvane.engine.runtime.thread_pool import stopped
from wordvane.engine.sgd.block import BlockSGD, Bucket, Range, Traversal
from wordvane.engine.sgd.learning_rate import (
    LinearDecay,
    common_input_scale,
    crowded_input_scale,
    linear_decay,
    lr_at,
    noise_batch_size,
    noise_group_size,
)
from wordvane.engine.sgd.loss_sums import loss_mask, make_loss_sums
from wordvane.engine.trainers.base import Trainer, Watch
from wordvane.engine.trainers.word2vec import Word2VecTables, is_brief
from wordvane.system.jit import inlined, kernel

# A round has enough pairs to use a row several times while it is in cache.
_MAX_ROUND, _MIN_ROUND, _PAIRS_FOR_A_WORD = 4_000_000, 10_000, 60
_MAX_TILE = 4

# Pairs with the same input and the same noise need one score and one step between them. That makes
# the input's gradient noisier, which only a common word can afford: one that is seen n times an
# epoch forms groups of √(n / _GROUPING_COUNT).
_GROUPING_COUNT, _MAX_GROUP = 100, 6


class SkipGramTrainer(Trainer):
    def __init__(self, tables: Word2VecTables, threads: int, max_positions: float = np.inf) -> None:
        self.tables, job = tables, tables.job
        vocab, side = job.vocab, tables.loss.blocks
        self.text = round_text(job, max_positions)
        self.rounds, self.loss_sums = self.text.rounds, make_loss_sums(side)
        self.output = make_output(tables.loss.layer, tables.loss.outputs, vocab.blocks, 1 / side)
        traffic = vocab.blocks.by_row(vocab.traffic)
        tables.lr_scale[:] = np.minimum(
            common_input_scale(traffic),
            crowded_input_scale(vocab.blocks.crowding(vocab.traffic), job.lr),
        )
        most = min(_MAX_GROUP, max(1, len(vocab) // 50))  # few words repeat in a batch anyway
        sizes = np.clip(np.sqrt(traffic / _GROUPING_COUNT), 1, most)
        self.groups = np.stack([np.zeros_like(sizes), sizes], axis=1).astype(np.uint8)
        self.runner = SkipGramRunner(job, self.text, min(threads, side), side)

    def run(self, epoch: int, first: int, end: int, watch: Watch) -> None:
        inputs = Input(self.tables.inputs, self.tables.lr_scale, self.tables.inputs)
        model = self.runner.model(epoch, inputs, self.output, self.groups, self.loss_sums)
        self.runner.run(model, Range(first, end - first), watch=lambda done: watch(first + done))

    def state(self) -> dict[str, np.ndarray]:
        return {**self.tables.state(), "groups": self.groups, "loss_sums": self.loss_sums}

    def close(self) -> None:
        del self.runner


def round_text(job: Job, max_positions: float = np.inf) -> ChunkedText:
    largest = _MAX_ROUND * max(1, (len(job.vocab.blocks.first) - 1) // 32) ** 2
    pairs = min(max(len(job.vocab) * _PAIRS_FOR_A_WORD, _MIN_ROUND), largest)
    return chunk_text(job, min(pairs / job.mean_contexts, max_positions))


class SkipGramRunner:
    """The buckets and threads of one machine, which trains `size` output blocks at a time."""

    def __init__(self, job: Job, text: ChunkedText, threads: int, size: int) -> None:
        self._job, self._text, self._size = job, text, size
        shards = min(text.most_chunks(), max(8, 2 * threads))
        chunks = -(-text.most_chunks() // shards)
        self._tile = 1 << max(0, min(_MAX_TILE, size // (4 * threads)).bit_length() - 1)
        self.buckets = make_buckets(job, shards, chunks * text.chunk * job.most_contexts)
        scratches = [_make_scratch(chunks * text.room()) for _ in range(threads)]
        self.sgd = BlockSGD(scratches, is_brief(job))

    def model(
        self, epoch: int, inputs: Input, output: Output, groups: np.ndarray, loss_sums: np.ndarray
    ) -> "SkipGramKernels":
        job, text = self._job, self._text.for_epoch(self._job.seed, epoch)
        decay, mask = linear_decay(job.lr, job.epochs, text.rounds, epoch), loss_mask(job.examples)
        return SkipGramKernels(text, self.buckets, inputs, output, groups, decay, mask, loss_sums)

    def run(
        self,
        model: "SkipGramKernels",
        rounds: Range,
        step: int = 0,
        block: int = 0,
        watch: Watch = lambda done: None,
    ) -> None:
        """Take the blocks from `block` on through as many steps. Step 0 sorts the round's pairs."""
        traversal = Traversal(
            side=self.buckets.blocks,
            rounds=rounds,
            steps=Range(step, self._size),
            blocks=Range(block, self._size),
            shards=0 if step else len(self.buckets.starts),
            tile=self._tile,
        )
        self.sgd.run(model, traversal, watch)


class SkipGramScratch(NamedTuple):
    windows: Windows
    blocks: np.ndarray  # of each position's word
    positives: Slice
    negatives: Slice  # inputs that are to be scored against noise
    noise: NoiseScratch


def _make_scratch(positions: int) -> SkipGramScratch:
    positives, negatives = make_slice(padding=4 * BATCH), make_slice(padding=4 * BATCH)
    blocks = np.empty(positions, np.uint8)
    return SkipGramScratch(
        make_windows(positions), blocks, positives, negatives, make_noise_scratch()
    )


@kernel
def round_key(epoch_key: int, index: int) -> int:
    return mix(mix(epoch_key) + index)


class SkipGramKernels(NamedTuple):
    """For `BlockSGD`, whose first table is the output table."""

    text: ChunkedText
    buckets: Buckets
    inputs: Input
    output: Output
    groups: np.ndarray  # see `merge_inputs`
    decay: LinearDecay  # by round
    loss_mask: int
    loss_sums: np.ndarray

    def round_key(self, index: int) -> int:
        return round_key(self.text.key, index)

    def prepare(self, index: int, shard: int, scratch: SkipGramScratch) -> None:
        text, shards = self.text, len(self.buckets.starts)
        first, count = round_chunks(len(text.sentence_at), text.rounds, index)
        chunks = first + count * shard // shards, first + count * (shard + 1) // shards
        sort_shard(text, chunks, scratch.windows, scratch.blocks, self.buckets, shard)

    def train_bucket(self, bucket: Bucket, counters: np.ndarray, scratch: SkipGramScratch) -> None:
        buckets, side = self.buckets, self.buckets.blocks
        lr = lr_at(self.decay, bucket.round + (bucket.step + 0.5) / side)
        random_block = bucket.block ^ (bucket.key >> 32 & side - 1)
        for table in range(buckets.tables):
            own = (bucket.block * side + bucket.partner) * buckets.tables + table
            other = (random_block * side + bucket.partner) * buckets.tables + table
            size, other_size = bucket_size(buckets, own), bucket_size(buckets, other)
            slices = -(-max(size, other_size) // SLICE)
            for part in range(slices):
                if stopped(counters):
                    return
                begin, end = size * part // slices, size * (part + 1) // slices
                positives = copy_pairs(buckets, own, begin, end, scratch.positives)
                begin, end = other_size * part // slices, other_size * (part + 1) // slices
                copied = copy_pairs(buckets, other, begin, end, scratch.negatives)
                merged = merge_inputs(scratch.negatives, copied, self.groups, noise_group_size(lr))
                noise_stride = noise_batch_size(lr * max(copied, 1) / max(merged, 1), BATCH)
                place = bucket.block, table, mix(mix(bucket.key + own) + part)
                _train_slices(self, place, (positives, merged, noise_stride), lr, scratch)


@inlined
def _train_slices(
    model: SkipGramKernels,
    place: tuple[int, int, int],
    counts: tuple[int, int, int],
    lr: float,
    scratch: SkipGramScratch,
) -> None:
    """Interleave positive and negative steps, so that both slices end together."""
    (block, table, key), (positives, negatives, noise_stride) = place, counts
    inputs, output, sums = model.inputs, model.output, row(model.loss_sums, block)
    advance_noise(output, block, table, key - NOISE, row(scratch.noise.noise, 0))
    stride, coefs = noise_batch_size(lr, BATCH), row(scratch.noise.coefs, 0)
    p = n = draws = 0
    while p < positives or n < negatives:
        if n >= negatives or (p < positives and p * negatives <= n * positives):
            batch = _batch(scratch.positives, p, min(stride, positives - p))
            measured = (key + p // stride) & model.loss_mask == 0
            positive_step(inputs, output, batch, np.float32(lr), coefs, sums, measured)
            p += stride
        else:
            batch = _batch(scratch.negatives, n, min(noise_stride, negatives - n))
            measured = (key + draws) & model.loss_mask == 0
            where = block, table, key + draws * NOISE * output.draws
            negative_steps(inputs, output, batch, where, lr, scratch.noise, sums, measured)
            n, draws = n + noise_stride, draws + 1


@inlined
def _batch(pairs: Slice, at: int, count: int) -> Batch:
    return row(pairs.pairs, at), row(pairs.weight, at), count
