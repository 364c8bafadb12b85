"""Training on this machine's threads, which every model and loss can use."""

from typing import TYPE_CHECKING

from wordvane.backends.base import Backend
from wordvane.system.threads import thread_count

if TYPE_CHECKING:
    from wordvane.engine.trainers.base import Trainer
    from wordvane.engine.trainers.glove import GloVeJob
    from wordvane.engine.trainers.word2vec import Word2VecTables


class CpuBackend(Backend):
    def word2vec_trainer(self, tables: "Word2VecTables", max_positions: float) -> "Trainer":
        from wordvane.engine.losses.negative_sampling import NegativeSampling

        # Only then is an example two rows, one of each table, as block SGD needs.
        if tables.loss.layer.predicts_context and type(tables.loss) is NegativeSampling:
            from wordvane.engine.trainers.skipgram import SkipGramTrainer

            return SkipGramTrainer(tables, thread_count(self.threads), max_positions)
        from wordvane.engine.trainers.cbow import CBOWTrainer

        return CBOWTrainer(tables, thread_count(self.threads))

    def glove_trainer(self, job: "GloVeJob") -> "Trainer":
        from wordvane.engine.trainers.glove import GloVeTrainer

        return GloVeTrainer(job, thread_count(self.threads))
