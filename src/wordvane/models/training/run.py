"""How one training goes, as opposed to what it trains."""

from collections.abc import Callable
from dataclasses import asdict, dataclass

from wordvane.backends import Backend
from wordvane.common.progress import say
from wordvane.models.model import Model
from wordvane.models.settings import Settings
from wordvane.models.training.checkpoint import CheckpointFiles
from wordvane.vectors import Vectors


@dataclass(frozen=True, kw_only=True)
class Run:
    """The checked arguments of `train`."""

    seed: int
    threads: int
    device: str
    cluster: str | None
    backend: Backend
    progress: bool
    held_out: bool
    callback: Callable[[Model], object] | None
    checkpoint: CheckpointFiles | None
    resume: bool
    start: Model | Vectors | None
    start_weight: float
    freeze: bool

    @property
    def start_vectors(self) -> Vectors | None:
        return self.start.vectors if isinstance(self.start, Model) else self.start

    def say(self, message: str) -> None:
        if self.progress:
            say(message)

    def finish(self) -> None:
        """Remove the checkpoint, once the result is safe."""
        if self.checkpoint:
            self.checkpoint.remove_own()

    def announce(self, settings: Settings) -> None:
        """Show the values that will be used."""
        used = {**asdict(settings), "seed": self.seed, "cluster": self.cluster}
        used["threads"] = self.threads if self.cluster is None else self.backend.threads
        shown = [
            name if value is True else f"{name} {value}"
            for name, value in used.items()
            if value is not None and value is not False
        ]
        self.say(f"Training {settings.name}: {', '.join(shown).replace('_', '-')}.")
