"""The result of training with `Auto`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NoReturn

from wordvane.models.model import Model

_MODELS_WITH = {
    "predict": "CBOW",
    "predict_context": "SkipGram",
    "output_vectors": "SkipGram",
    "recommend": "Recommender",
}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class AutoModel(Model):
    """Only the blend is kept, so it predicts nothing. Its `losses` are its networks' mean.

    Attributes:
        recipe: The models that were blended, as `compare` takes them, and the steps after that.
    """

    recipe: list[str]

    if not TYPE_CHECKING:  # or else type checkers would allow every name

        def __getattr__(self, name: str) -> NoReturn:
            if name in _MODELS_WITH:
                raise AttributeError(
                    f"Auto's blend has no {name}; train wordvane.{_MODELS_WITH[name]}() for that."
                )
            super().__getattr__(name)
