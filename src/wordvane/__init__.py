"""Learn word vectors from your own text, and put them to work."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wordvane.errors import WordvaneError, WordvaneWarning

__version__ = "0.1.0"

# Names are imported on first use, so that querying vectors never pays for Numba.
_HOMES = {
    "Corpus": "corpus",
    "train": "models",
    "load_model": "models",
    "Model": "models",
    "SkipGram": "models",
    "CBOW": "models",
    "StructuredSkipGram": "models",
    "CWindow": "models",
    "GloVe": "models",
    "PPMISVD": "models",
    "cooccurrences": "models.counts.counting",
    "LSA": "models",
    "LDA": "models",
    "NNLM": "models",
    "Vectors": "vectors",
    "load": "vectors",
    "evaluate": "analysis",
    "compare_scores": "analysis",
}

__all__ = ["WordvaneError", "WordvaneWarning", *_HOMES]

if TYPE_CHECKING:
    from wordvane.analysis import compare_scores as compare_scores
    from wordvane.analysis import evaluate as evaluate
    from wordvane.corpus import Corpus as Corpus
    from wordvane.models import CBOW as CBOW
    from wordvane.models import LDA as LDA
    from wordvane.models import LSA as LSA
    from wordvane.models import NNLM as NNLM
    from wordvane.models import PPMISVD as PPMISVD
    from wordvane.models import CWindow as CWindow
    from wordvane.models import GloVe as GloVe
    from wordvane.models import Model as Model
    from wordvane.models import SkipGram as SkipGram
    from wordvane.models import StructuredSkipGram as StructuredSkipGram
    from wordvane.models import load_model as load_model
    from wordvane.models import train as train
    from wordvane.models.counts.counting import cooccurrences as cooccurrences
    from wordvane.vectors import Vectors as Vectors
    from wordvane.vectors import load as load


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wordvane' has no attribute {name!r}")
    return getattr(import_module(f"wordvane.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
