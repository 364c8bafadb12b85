"""PV-DBOW (Le and Mikolov 2014): a document's vector predicts its words, by negative sampling.

It is block SGD as for skip-gram, with blocks of documents for inputs and an epoch for a round. The
pairs never change, so they are sorted into buckets once, and shuffled there.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordvane.engine.examples.blocks import Blocks
from wordvane.engine.examples.vocabulary import Vocabulary
from wordvane.engine.losses.base import OutputLayer
from wordvane.engine.losses.negative_sampling import make_output
from wordvane.engine.losses.skipgram_gradient import (
    Input,
    NoiseScratch,
    Output,
    advance_noise,
    make_noise_scratch,
    negative_steps,
    positive_step,
)
from wordvane.engine.losses.tile import BATCH, NOISE
from wordvane.engine.runtime.counting_sort import counts_to_cursors, next_place
from wordvane.engine.runtime.rng import below, derive_key, fill_uniform, mix
from wordvane.engine.runtime.simd import Pointer, aligned_zeros, padded, read_only, row
from wordvane.engine.runtime.tasks import even_cuts, for_each
from wordvane.engine.runtime.thread_pool import stopped
from wordvane.engine.sgd.block import BlockSGD, Bucket, Range, Traversal
from wordvane.engine.sgd.learning_rate import (
    LinearDecay,
    crowded_input_scale,
    linear_decay,
    lr_at,
    noise_batch_size,
)
from wordvane.engine.sgd.loss_sums import loss_mask, make_loss_sums, take_mean_loss
from wordvane.engine.trainers.base import Watch
from wordvane.system.jit import inlined, kernel

_MIN_BUCKET = 8192  # pairs: enough to repay bringing a bucket's rows into the cache
_MIN_BLOCK = 16  # documents
_SLICE = 1024  # pairs that are subsampled at once
_LOSS_SAMPLE = 50_000


@dataclass(frozen=True, eq=False, kw_only=True)
class ParagraphJob:
    ids: np.ndarray
    bounds: np.ndarray  # document d is ids[bounds[d]:bounds[d + 1]]
    vocab: Vocabulary
    dim: int
    negative: int
    lr: float
    epochs: int
    seed: int

    def word_blocks(self) -> Blocks:
        """The vocabulary's, merged until there are enough documents and pairs for them."""
        row_of, block_of, first = self.vocab.blocks
        most = min((len(self.ids) / _MIN_BUCKET) ** 0.5, (len(self.bounds) - 1) / _MIN_BLOCK)
        merged = max(1, (len(first) - 1) >> max(0, int(most).bit_length() - 1))
        return Blocks(row_of, block_of // merged, first[::merged].copy())


class ParagraphTables(NamedTuple):
    documents: np.ndarray
    outputs: np.ndarray
    losses: list[float]


def train(job: ParagraphJob, threads: int, watch: Watch) -> ParagraphTables:
    """`watch` is told the share of the work that is done."""
    blocks, lengths, width = job.word_blocks(), np.diff(job.bounds), padded(job.dim)
    side = len(blocks.first) - 1
    # Documents often come sorted by their kind, and a block must be a fair sample.
    order = np.random.default_rng(derive_key(job.seed, "groups")).permutation(len(lengths))
    totals = np.append(0, lengths[order].cumsum())
    cuts = even_cuts(totals, side)

    documents = aligned_zeros(len(order), width)
    bound = np.where(lengths[order] > 0, 0.5 / job.dim**0.5, 0)
    fill_uniform(documents, job.dim, bound, derive_key(job.seed, "start"))
    crowding = lengths[order] / np.maximum(np.diff(totals[cuts]), 1).repeat(np.diff(cuts))
    lr_scale = crowded_input_scale(crowding, job.lr).astype(np.float32)
    layer = OutputLayer(vocab=job.vocab, width=width, negative=job.negative, lr=job.lr)
    model = ParagraphKernels(
        *_sort_pairs(job, order, cuts, totals, threads),
        keep_probs=(blocks.by_row(job.vocab.keep_probs) * (2**32 - 1)).astype(np.uint32),
        inputs=Input(documents, lr_scale, documents),
        output=make_output(layer, aligned_zeros(len(job.vocab), width), blocks, 1 / side),
        key=derive_key(job.seed, "epochs"),
        decay=linear_decay(job.lr, job.epochs, side),
        loss_mask=loss_mask(len(job.ids), _LOSS_SAMPLE),
        loss_sums=make_loss_sums(job.epochs * side),
    )
    sgd = BlockSGD([_make_scratch() for _ in range(min(threads, side))])
    traversal = Traversal(side, Range(0, job.epochs), Range(0, side), Range(0, side))
    sgd.run(model, traversal, lambda epochs: watch(epochs / job.epochs))
    losses = map(take_mean_loss, model.loss_sums.reshape(job.epochs, side, -1))
    return ParagraphTables(
        documents[np.argsort(order), : job.dim],
        model.output.table[blocks.row_of, : job.dim],
        [loss for loss in losses if loss is not None],
    )


def _sort_pairs(
    job: ParagraphJob, order: np.ndarray, cuts: np.ndarray, totals: np.ndarray, threads: int
) -> tuple[np.ndarray, np.ndarray]:
    """The `pairs` and `starts` of `ParagraphKernels`. Block d is order[cuts[d]:cuts[d + 1]]."""
    side, blocks = len(cuts) - 1, job.word_blocks()
    pairs, starts = np.empty((len(job.ids), 2), np.uint32), np.zeros((side, side + 1), np.int64)
    words = np.stack([blocks.row_of, blocks.block_of[blocks.row_of]], axis=1)
    text = read_only(job.ids), read_only(job.bounds), order, words

    def sort(_: np.ndarray, block: int) -> None:
        span = cuts[block], cuts[block + 1], totals[cuts[block]]
        _sort_block(*text, span, pairs, starts[block], derive_key(job.seed, "order"))

    for_each(sort, side, threads)
    return pairs, starts


@kernel
def _sort_block(
    ids: np.ndarray,
    bounds: np.ndarray,
    order: np.ndarray,
    words: np.ndarray,
    span: tuple[int, int, int],
    pairs: np.ndarray,
    starts: np.ndarray,
    key: int,
) -> None:
    """`span` is the block's first row, its end, and its first pair. `words` has rows and blocks."""
    first, end, first_pair = span
    cursors = row(starts, 0)
    for at in range(first, end):
        for token in range(bounds[order[at]], bounds[order[at] + 1]):
            next_place(cursors, row(words, ids[token])[1])
    counts_to_cursors(cursors, len(starts), first_pair)
    for at in range(first, end):
        for token in range(bounds[order[at]], bounds[order[at] + 1]):
            word = row(words, ids[token])
            pair = row(pairs, next_place(cursors, word[1]))
            pair[0], pair[1] = at, word[0]
    for block in range(len(starts) - 1):  # Fisher-Yates
        begin = starts[block]
        for last in range(begin + 1, starts[block + 1]):
            one = row(pairs, last)
            other = row(pairs, begin + below(mix(key + last), last - begin + 1))
            one[0], one[1], other[0], other[1] = other[0], other[1], one[0], one[1]


class ParagraphScratch(NamedTuple):
    positives: np.ndarray
    negatives: np.ndarray  # documents that are to be scored against noise
    ones: np.ndarray
    noise: NoiseScratch


def _make_scratch() -> ParagraphScratch:
    positives, negatives = np.zeros((2, _SLICE + 3 * BATCH, 2), np.uint32)
    return ParagraphScratch(positives, negatives, np.ones(BATCH, np.float32), make_noise_scratch())


class ParagraphKernels(NamedTuple):
    """For `BlockSGD`, whose first table is the words'."""

    pairs: np.ndarray  # (document's row, word's row)
    starts: np.ndarray  # document block d has with word block b those from [d, b] up to [d, b + 1]
    keep_probs: np.ndarray  # by word's row, times 2^32
    inputs: Input
    output: Output
    key: int
    decay: LinearDecay  # by step, over the whole run
    loss_mask: int
    loss_sums: np.ndarray  # by epoch and block

    def round_key(self, epoch: int) -> int:
        return mix(self.key + epoch)

    def prepare(self, epoch: int, shard: int, scratch: ParagraphScratch) -> None:
        pass

    def train_bucket(self, bucket: Bucket, counters: np.ndarray, scratch: ParagraphScratch) -> None:
        side, block, key = len(self.starts), bucket.block, bucket.key
        starts, step = row(self.starts, bucket.partner), bucket.round * side + bucket.step
        other = block ^ (key >> 32 & side - 1)  # so that noise does not follow a document's words
        size, other_size = starts[block + 1] - starts[block], starts[other + 1] - starts[other]
        slices = -(-max(size, other_size) // _SLICE)
        for part in range(slices):
            if stopped(counters):
                return
            which = part, slices
            counts = (
                _subsample(self, starts[block], size, which, key, row(scratch.positives, 0)),
                _subsample(self, starts[other], other_size, which, key, row(scratch.negatives, 0)),
            )
            lr = lr_at(self.decay, step + (part + 0.5) / slices)
            place = block, mix(mix(key + step * side + block) + part)
            sums = row(self.loss_sums, bucket.round * side + block)
            _train_slices(self, place, counts, lr, sums, scratch)


@inlined
def _subsample(
    model: ParagraphKernels, first: int, size: int, which: tuple[int, int], key: int, to: Pointer
) -> int:
    """Copy the pairs that are kept in one of a bucket's slices, and return their number."""
    (part, slices), count = which, 0
    for at in range(first + size * part // slices, first + size * (part + 1) // slices):
        pair = row(model.pairs, at)
        to[2 * count], to[2 * count + 1] = pair[0], pair[1]
        count += (mix(key + at) & 0xFFFFFFFF) <= row(model.keep_probs, pair[1])[0]
    return count


@inlined
def _train_slices(
    model: ParagraphKernels,
    place: tuple[int, int],
    counts: tuple[int, int],
    lr: float,
    sums: Pointer,
    scratch: ParagraphScratch,
) -> None:
    """Cut both slices into as many batches, and alternate between them."""
    (block, key), (positives, negatives) = place, counts
    inputs, output = model.inputs, model.output
    ones, coefs = row(scratch.ones, 0), row(scratch.noise.coefs, 0)
    advance_noise(output, block, 0, key - NOISE, row(scratch.noise.noise, 0))
    batches = -(-max(positives, negatives) // noise_batch_size(lr, BATCH))
    for i in range(batches):
        measured = (key + i) & model.loss_mask == 0
        at, end = positives * i // batches, positives * (i + 1) // batches
        batch = row(scratch.positives, at), ones, end - at
        positive_step(inputs, output, batch, np.float32(lr), coefs, sums, measured)
        at, end = negatives * i // batches, negatives * (i + 1) // batches
        batch = row(scratch.negatives, at), ones, end - at
        where = block, 0, key + i * NOISE * output.draws
        negative_steps(inputs, output, batch, where, lr, scratch.noise, sums, measured)
