"""PPMI-SVD: max(0, log(p(word, context) / (p(word) p(context))) - log shift), factored."""

import numpy as np
from scipy.sparse import csr_array, vstack

from wordvane.corpus import Corpus
from wordvane.engine.runtime.tasks import even_cuts, for_each
from wordvane.errors import TrainingError
from wordvane.models.counts.counting import counting
from wordvane.models.counts.settings import PPMISVD
from wordvane.models.counts.svd import truncated_svd
from wordvane.models.model import Model
from wordvane.models.training.data import TrainingData, warn_left_out
from wordvane.models.training.epochs import History
from wordvane.models.training.results import make_model
from wordvane.models.training.run import Run
from wordvane.system.memory import check_memory

_CELLS_AT_ONCE = 1 << 20
_ROUNDING = 1e-6  # counts are float32, so a PMI below this may be 0


def fit(corpus: Corpus, settings: PPMISVD, run: Run) -> Model:
    text = TrainingData.of(corpus)
    text = text.with_words(text.trainable())
    run.announce(settings)
    matrix = ppmi(text, settings, run)
    if not matrix.nnz:
        raise TrainingError(
            "No two words meet more often than by chance, so there is nothing to learn from; "
            "lower --shift, or give more text."
        )
    left, values, kept, loss = truncated_svd(matrix, settings.dim, run)
    warn_left_out(text.words, kept, "the dimensions that were found say nothing about them")
    left *= values**settings.eigenvalue_weight
    arrays = {"singular_values": values}
    return make_model(corpus, settings, run, text, left, arrays, History([loss], []), kept)


def ppmi(text: TrainingData, settings: PPMISVD, run: Run) -> csr_array:
    words = len(text.words)
    with counting(text, settings, run.threads, run.progress) as (counter, watch):
        cells = int(counter.sizes.sum())
        check_memory(
            3 * 12 * cells,  # the matrix, and the pieces that it is made of and cut into
            f"The {cells:,} cells to factor",
            "lower --window or raise --min-count",
        )
        starts, columns, values = counter.matrix(watch)
    cuts = even_cuts(starts, 1 + cells // _CELLS_AT_ONCE)
    totals = counter.totals if settings.side == "both" else np.bincount(columns, values, words)
    smoothed = totals**settings.smoothing * (totals > 0)
    expected = settings.shift * smoothed / smoothed.sum()
    parts: dict[int, csr_array] = {}

    def weigh(_: np.ndarray, task: int) -> None:
        first, end = cuts[task : task + 2]
        mine = slice(starts[first], starts[end])
        by_word = counter.totals[first:end].repeat(counter.sizes[first:end])
        pmi = np.log(values[mine] / (by_word * expected[columns[mine]]))
        pmi[pmi < _ROUNDING] = 0
        bounds = (starts[first : end + 1] - starts[first]).astype(np.int32)
        parts[task] = csr_array((pmi, columns[mine], bounds), shape=(end - first, words))
        parts[task].eliminate_zeros()
        parts[task].sort_indices()

    for_each(weigh, len(cuts) - 1, run.threads)
    return vstack([parts[task] for task in sorted(parts)], format="csr")
