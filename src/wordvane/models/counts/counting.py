"""Co-occurrence counts, for the models and for users."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal

import numpy as np

from wordvane.common.progress import Progress, wanted
from wordvane.corpus import Corpus
from wordvane.engine.examples.cooccurrence import Counter
from wordvane.errors import SettingError
from wordvane.models.counts.settings import Counted, GloVe
from wordvane.models.training.data import TrainingData
from wordvane.system.spill import Budget
from wordvane.system.threads import thread_count

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Watch = Callable[[float], object]


def cooccurrences(
    corpus: Corpus,
    *,
    window: int = 10,
    side: Literal["both", "left"] = "both",
    weighting: Literal["harmonic", "flat"] = "harmonic",
    memory: float | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> "csr_array":
    """How often each word (a row) has each context (a column), in the order of `corpus.words`.

    Args:
        window: How many words on each side are context. It stops at a sentence's end.
        side: Count the words on both sides, or only those before.
        weighting: A word at distance d counts 1/d, or 1.
        memory: Gigabytes to use; a larger matrix is mapped from temporary files.

    The values are summed in float64 and given as float32.

    >>> cooccurrences(Corpus([["a", "b", "c"]]), side="left").toarray().tolist()
    [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.5, 1.0, 0.0]]
    """
    from scipy.sparse import csr_array

    if not isinstance(corpus, Corpus):
        raise SettingError("Give a wordvane.Corpus, whose words then name the rows and columns.")
    settings = GloVe(window=window, side=side, weighting=weighting, memory=memory)
    text, words = TrainingData.of(corpus), len(corpus.words)
    with counting(text, settings, thread_count(threads), wanted(progress)) as (counter, watch):
        starts, columns, values = counter.matrix(watch)
    # SciPy copies the columns unless they have the type of the starts.
    starts = starts.astype(np.int32) if len(columns) < 2**31 else starts
    matrix = csr_array((values, columns, starts), shape=(words, words))
    matrix.sort_indices()
    return matrix


@contextmanager
def counting(
    text: TrainingData, settings: Counted, threads: int, shown: bool
) -> Iterator[tuple[Counter, Watch]]:
    """A counter, and a function to tell what share of its rows has been fetched."""
    distances, tokens = np.arange(1.0, settings.window + 1), len(text.ids)
    weights = 1 / distances if settings.weighting == "harmonic" else np.ones_like(distances)
    symmetric, budget = settings.side == "both", Budget(settings.memory)
    with Progress("Counting", tokens, "words", shown) as bar:

        def watch(share: float) -> None:
            bar.update(tokens * share / 2)

        counter = Counter(
            text.ids, text.bounds, text.counts, weights, symmetric, budget, threads, watch
        )
        yield counter, lambda share: watch(1 + share)
        bar.say(f"Counted {counter.sizes.sum():,} distinct pairs of a word and a context.")
