"""The engine's tables for one run: set up, started from an earlier model, and read out."""

from dataclasses import dataclass

import numpy as np

from wordvane.engine.examples.blocks import unpack_in_place
from wordvane.engine.examples.job import Job
from wordvane.engine.trainers.base import Trainer
from wordvane.engine.trainers.subwords import SubwordTrainer, stretch_length
from wordvane.engine.trainers.word2vec import Word2VecTables
from wordvane.errors import SettingError
from wordvane.models.model import Model
from wordvane.models.training.epochs import check_tables
from wordvane.models.training.run import Run
from wordvane.models.word2vec.model import Word2VecModel
from wordvane.models.word2vec.settings import Unordered, Word2Vec
from wordvane.system.memory import check_memory
from wordvane.text.ngrams import ngram_buckets
from wordvane.vectors import Vectors
from wordvane.vectors.keys import Key
from wordvane.vectors.subwords import Subwords


@dataclass(frozen=True)
class Learned:
    """The tables in the order of the words, without padding."""

    inputs: np.ndarray
    arrays: dict[str, np.ndarray]
    subwords: Subwords | None


class Network:
    def __init__(self, job: Job, settings: Word2Vec, words: list[Key], run: Run) -> None:
        self._job = job
        self._settings = settings if isinstance(settings, Unordered) and settings.subwords else None
        buckets = self._settings.buckets or 0 if self._settings else 0
        numbers = len(words) * (job.width + job.tables * job.hidden_width) + buckets * job.width
        check_memory(
            (8 if run.callback or run.held_out else 4) * numbers + 4 * buckets * job.dim,
            f"The tables for {len(words):,} words",
            "lower --dim or raise --min-count",
        )
        self._tables = tables = Word2VecTables(job)
        longest = stretch_length(job) if self._settings else np.inf
        self.trainer: Trainer = run.backend.word2vec_trainer(tables, longest)
        if self._settings:
            if not all(isinstance(word, str) for word in words):
                raise SettingError("Subwords need keys that are strings; leave out subwords.")
            self._sizes = self._settings.min_n or 0, self._settings.max_n or 0
            listed = ngram_buckets(words, *self._sizes, buckets)  # type: ignore[arg-type]
            self.trainer = self._ngrams = SubwordTrainer(self.trainer, tables, *listed, run.threads)
        if run.start is not None:
            self._start_from(run.start, settings, run.freeze)

    def _start_from(self, start: Model | Vectors, settings: Word2Vec, freeze: bool) -> None:
        """The first words are those of `start`, in its order."""
        tables, dim = self._tables, self._job.dim
        vectors = start.vectors if isinstance(start, Model) else start
        rows, inputs = self._job.vocab.blocks.row_of[: len(vectors)], vectors.matrix
        if isinstance(start, Word2VecModel):
            inputs = inputs if freeze else start.input_vectors
            if start.shares_outputs_with(settings):
                outputs = start.output_vectors.reshape(len(rows), -1, dim)
                if outputs.shape[1] == self._outputs().shape[1]:
                    self._outputs()[rows, :, :dim] = outputs
                    tables.loss.start_from(start.arrays)
                    tables.position_weights[:, :dim] = start.arrays.get("position_weights", 1)
        tables.inputs[rows, :dim] = inputs
        if freeze:
            tables.lr_scale[rows] = 0
        if self._settings:
            old = vectors.subwords
            if old and (old.min_n, old.max_n, len(old.table)) == (
                *self._sizes,
                self._settings.buckets,
            ):
                self._ngrams.pieces[len(tables.inputs) :, :dim] = old.table[self._ngrams.used]
            self._ngrams.start_from(rows, inputs, freeze)

    def _outputs(self) -> np.ndarray:
        tables = self._tables
        return tables.loss.outputs.reshape(len(tables.loss.row_of), -1, self._job.width)

    def read_out(self, last: bool = False) -> Learned:
        """Copy the tables, or the `last` time, use them up."""
        tables, job = self._tables, self._job
        take = unpack_in_place if last else lambda table, rows, dim: table[rows, ..., :dim]
        inputs = take(tables.inputs, job.vocab.blocks.row_of, job.dim)
        outputs = take(self._outputs(), tables.loss.row_of, job.dim)
        check_tables(inputs, outputs)
        arrays = {"output": outputs[:, 0] if outputs.shape[1] == 1 else outputs}
        arrays["trained_counts"] = job.vocab.counts
        arrays |= tables.loss.saved_arrays()
        if job.position_weights:
            arrays["position_weights"] = tables.position_weights[:, : job.dim].copy()
        subwords = None
        if self._settings:
            # A bucket that no known word has stays zero, and adds no noise to an unseen word.
            table = np.zeros((self._settings.buckets or 0, job.dim), np.float32)
            table[self._ngrams.used] = self._ngrams.pieces[len(inputs) :, : job.dim]
            subwords = Subwords(table, *self._sizes)
        return Learned(inputs, arrays, subwords)
