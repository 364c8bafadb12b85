"""Training on an NVIDIA GPU, in minibatches that repeat to the bit.

One kernel scores a batch against frozen tables and adds its gradients to integer sums, whose order
does not matter. A second gives each row a clipped step along its sum. No kernel both reads and
writes what another of its programs writes, and all work is queued on one stream.
"""

from typing import TYPE_CHECKING

from wordvane.backends.base import Backend
from wordvane.backends.cuda import gpu

if TYPE_CHECKING:
    from wordvane.engine.trainers.base import Trainer
    from wordvane.engine.trainers.glove import GloVeJob
    from wordvane.engine.trainers.word2vec import Word2VecTables


class CudaBackend(Backend):
    models = "auto", "skipgram", "cbow", "glove"
    losses, extensions = ("negative",), False
    refusal = "There is no GPU kernel for {what}; {remedy}, or leave out --device."

    def check(self, model: str, loss: str | None, extension: str | None) -> None:
        super().check(model, loss, extension)
        gpu.find_gpu()

    def word2vec_trainer(self, tables: "Word2VecTables", max_positions: float) -> "Trainer":
        from wordvane.backends.cuda.word2vec import CudaWord2VecTrainer

        return CudaWord2VecTrainer(tables)

    def glove_trainer(self, job: "GloVeJob") -> "Trainer":
        from wordvane.backends.cuda.glove import CudaGloVeTrainer

        return CudaGloVeTrainer(job)
