"""The result of training."""

from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np

from wordvane.errors import OutputError
from wordvane.files import PathLike
from wordvane.models.settings import Settings
from wordvane.vectors import Vectors, check_destination
from wordvane.vectors.formats import wv


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Model:
    """Vectors, with how they were made.

    Attributes:
        settings: Those that were used, with every open value filled in.
        losses: The mean loss of an example, for each epoch.
        held_out_losses: With `held_out=True`, the cross-entropy in nats after each epoch.
        corpus: The reading options.
        arrays: What the model learned besides the vectors.
    """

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
