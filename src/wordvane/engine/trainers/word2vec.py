"""The tables of the word2vec family, which each of its trainers moves in its own way."""

import numpy as np

from wordvane.engine.examples.job import Hidden, Job
from wordvane.engine.losses import loss_class
from wordvane.engine.losses.base import OutputLayer
from wordvane.engine.runtime.rng import derive_key, fill_uniform
from wordvane.engine.runtime.simd import aligned_zeros

_BRIEF = 5e7  # multiply-adds in scoring an epoch that takes some milliseconds


class Word2VecTables:
    """The input table, in the order of `job.vocab.blocks`, and the loss with its output table."""

    def __init__(self, job: Job) -> None:
        self.job, vocab = job, job.vocab
        self.inputs = aligned_zeros(len(vocab), job.width)
        # word2vec starts within ±1 / dim. A wider start gets going sooner, but stays in a vector as
        # noise unless the word is common and the vocabulary is large enough to use every direction.
        widest = np.clip(len(vocab) / 1000, 1, 16)
        bound = np.clip(np.sqrt(vocab.traffic * job.epochs / 5), 1, widest) / job.dim
        fill_uniform(
            self.inputs, job.dim, vocab.blocks.by_row(bound), derive_key(job.seed, "start")
        )
        self.lr_scale = np.ones(len(vocab), np.float32)  # by input row; 0 freezes it
        self.position_weights = aligned_zeros(2 * job.window * job.position_weights, job.width)
        self.position_weights[:, : job.dim] = 1
        layer = OutputLayer(
            vocab=vocab,
            width=job.hidden_width,
            negative=job.negative,
            lr=job.lr,
            tables=job.tables,
            predicts_context=job.hidden == Hidden.CENTER,
            mean_contexts=job.mean_contexts,
            most_contexts=job.most_contexts,
        )
        self.loss = loss_class(job.loss)(layer)

    def state(self) -> dict[str, np.ndarray]:
        weights = {"position_weights": self.position_weights} if self.job.position_weights else {}
        return {"inputs": self.inputs, **weights, **self.loss.state()}


def is_brief(job: Job) -> bool:
    """Whether an epoch takes less time than starting threads would."""
    scores = len(job.ids) * job.mean_contexts * (job.negative or len(job.vocab))
    return scores * job.hidden_width < _BRIEF
