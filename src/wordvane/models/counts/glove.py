"""From a corpus and GloVe's settings to a model."""

import math
from typing import Any

import numpy as np

from wordvane.corpus import Corpus
from wordvane.engine.examples.blocks import Blocks, make_blocks
from wordvane.engine.losses.glove_weighting import BIAS
from wordvane.engine.runtime.rng import derive_key
from wordvane.engine.runtime.simd import padded
from wordvane.engine.trainers.glove import GloVeJob, make_tables
from wordvane.engine.trainers.glove_cells import Cells, sort_cells
from wordvane.models.counts.counting import counting
from wordvane.models.counts.settings import GloVe
from wordvane.models.counts.zero_cells import WithZeroCells
from wordvane.models.model import Model
from wordvane.models.training.data import TrainingData, warn_left_out
from wordvane.models.training.epochs import EpochLoop, History
from wordvane.models.training.results import identity, make_model
from wordvane.models.training.run import Run
from wordvane.system.memory import check_memory


def fit(corpus: Corpus, settings: GloVe, run: Run) -> Model:
    text = TrainingData.of(corpus)
    text = text.with_words(text.trainable())
    check_memory(
        5 * 4 * len(text.words) * padded(settings.dim),  # two tables, their copies and their sum
        f"The tables for {len(text.words):,} words",
        "lower --dim or raise --min-count",
    )
    cells, blocks, sizes = _examples(text, settings, run)
    settings = settings.for_corpus(int(sizes.sum()))
    run.announce(settings)
    tables = make_tables(len(sizes), settings.dim, settings.lr, settings.bias_lr or 1, run.seed)
    trainer = run.backend.glove_trainer(
        GloVeJob(tables, cells, blocks.first, settings.dim, run.seed)
    )
    kept = (sizes > 0) | (settings.vectors == "sum")
    warn_left_out(text.words, kept, "no word ever stands before them")

    def snapshot(history: History) -> Model:
        arrays, rows = {}, blocks.row_of[kept]
        for name, side in (("word", tables.words), ("context", tables.contexts)):
            arrays[name] = side.vectors[rows, : settings.dim]
            arrays[f"{name}_bias"] = side.scalars[rows, BIAS]
        matrix = np.zeros((len(kept), settings.dim), np.float32)
        matrix[kept] = arrays["word"] + (arrays["context"] if settings.vectors == "sum" else 0)
        return make_model(corpus, settings, run, text, matrix, arrays, history, kept)

    loop = EpochLoop(
        trainer=trainer,
        epochs=settings.epochs or 0,
        words=len(text.ids),
        worst_loss=math.log(2 * settings.window * len(text.ids)) ** 2,
        identify=lambda: identity(settings, run, text),
        snapshot=snapshot,
    )
    return snapshot(loop.run(run))


def _examples(text: TrainingData, settings: GloVe, run: Run) -> tuple[Cells, Blocks, np.ndarray]:
    """The cells in their blocks, and how many each word has."""
    with counting(text, settings, run.threads, run.progress) as (counter, watch):
        blocks, key = make_blocks(counter.sizes + 1.0), derive_key(run.seed, "cells")
        rows: Any = WithZeroCells(counter)  # all of a counter that sorting needs
        cells = sort_cells(rows, blocks, settings.x_max, settings.alpha, key, watch)
    return cells, blocks, counter.sizes
