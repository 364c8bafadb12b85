"""The result of training."""

from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np

from wordvane.common.arguments import whole_number
from wordvane.errors import OutputError
from wordvane.models.gensim_names import ATTRIBUTES
from wordvane.models.settings import Settings
from wordvane.system.files import PathLike
from wordvane.vectors import Vectors, check_destination
from wordvane.vectors.formats import wv
from wordvane.vectors.gensim_names import GensimHints
from wordvane.vectors.keys import Key


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Model(GensimHints):
    """Vectors, with how they were made.

    Attributes:
        settings: Those that were used, with every open value filled in.
        losses: The mean loss of an example, for each epoch.
        held_out_losses: With `held_out=True`, the cross-entropy in nats after each epoch.
        corpus: The reading options, with the text's name and number of documents.
        arrays: What the model learned besides the vectors.
    """

    _instead = ATTRIBUTES

    settings: Settings
    vectors: Vectors
    seed: int
    losses: list[float]
    held_out_losses: list[float] = field(default_factory=list)
    corpus: dict[str, Any]
    arrays: dict[str, np.ndarray]

    def __repr__(self) -> str:
        return f"<Model: {self.settings.name}, {len(self.vectors):,} words × {self.vectors.dim}>"

    def save(self, path: PathLike) -> None:
        """Write a .wv file, whole or not at all, for `load_model` and for `load`."""
        if Path(path).suffix.lower() != ".wv":
            raise OutputError(
                f"Only a .wv file holds a whole model, not {path}; for other formats, "
                "use model.vectors.save."
            )
        check_destination(path)
        wv.write(path, self.vectors, self.facts(), self.arrays)

    def facts(self) -> dict[str, Any]:
        """All but the arrays, for JSON."""
        facts = {"name": self.settings.name, "settings": asdict(self.settings)}
        rest = [
            part.name for part in fields(self) if part.name not in (*facts, "vectors", "arrays")
        ]
        return facts | {name: getattr(self, name) for name in rest}

    def _best(
        self, values: np.ndarray, topn: int, by: np.ndarray | None = None
    ) -> list[tuple[Key, float]]:
        """The words with the highest `by`, or else values, with their values; ties keep order."""
        by, topn = values if by is None else by, whole_number("topn", topn)
        near = np.flatnonzero(by >= np.partition(by, at := -min(topn, len(by)))[at])
        best = near[np.argsort(-by[near], kind="stable")[:topn]]
        words = self.vectors.words
        return [(words[i], v) for i, v in zip(best.tolist(), values[best].tolist(), strict=True)]
