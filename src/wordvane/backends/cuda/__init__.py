"""Training on an NVIDIA GPU, in minibatches that repeat to the bit.

One kernel scores a batch against frozen tables and adds its gradients to integer sums, whose order
does not matter. A second gives each row a damped step along its sum. No kernel both reads and
writes what another of its programs writes, and all work is queued on one stream.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wordvane.engine.job import Job
    from wordvane.engine.schedule import Schedule
    from wordvane.engine.trainers.glove import GloVeTrainer


def word2vec_schedule(job: "Job") -> "Schedule":
    """For skip-gram or CBOW with negative sampling."""
    from wordvane.backends.cuda.word2vec import Batches

    return Batches(job)


def glove_trainer() -> type["GloVeTrainer"]:
    from wordvane.backends.cuda.glove import GloVeBatches

    return GloVeBatches
