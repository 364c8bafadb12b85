"""What several fits do alike: naming their run, and wrapping up what they learned."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.models.catalog import model_class
from wordvane.models.model import Model
from wordvane.models.settings import Settings
from wordvane.models.training.run import Run
from wordvane.system.mapped import pieces
from wordvane.vectors import Vectors

if TYPE_CHECKING:
    from wordvane.corpus import Corpus
    from wordvane.models.training.data import TrainingData
    from wordvane.models.training.epochs import History


def make_model(
    corpus: "Corpus",
    settings: Settings,
    run: Run,
    text: "TrainingData",
    matrix: np.ndarray,
    arrays: dict[str, np.ndarray],
    history: "History",
    kept: np.ndarray | None = None,
) -> Model:
    """`matrix` has a row for each of the text's words, of which only those `kept` are given."""
    words, counts = text.words, text.counts
    if kept is not None:
        words, counts, matrix = [words[i] for i in np.flatnonzero(kept)], counts[kept], matrix[kept]
    return model_class(settings)(
        settings=settings,
        vectors=Vectors(words, matrix, counts=counts, tokenizer=corpus.tokenizer),
        arrays=arrays,
        seed=run.seed,
        corpus=corpus.facts(),
        **asdict(history),
    )


def identity(settings: Settings, run: Run, text: "TrainingData") -> dict[str, Any]:
    """All that decides a run's result, for its checkpoint."""
    from wordvane.models.training.checkpoint import digest

    words = np.frombuffer(ascii(text.words).encode(), np.uint8)
    parts = "".join(digest(some) for array in (text.ids, text.bounds) for some in pieces(array))
    facts = {"model": settings.name, "corpus": digest(np.frombuffer(parts.encode(), "u1"), words)}
    chosen = {name: value for name, value in asdict(settings).items() if name != "memory"}
    return facts | {"seed": run.seed, "held_out": run.held_out, "device": run.device} | chosen
