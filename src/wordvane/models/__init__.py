"""One settings class and its fit for each model. Importing this does not import Numba."""

from wordvane.models.catalog import MODELS, load_model
from wordvane.models.model import Model
from wordvane.models.settings import Settings
from wordvane.models.training import train
from wordvane.models.word2vec.settings import CBOW, CWindow, SkipGram, StructuredSkipGram

__all__ = [
    "CBOW",
    "MODELS",
    "CWindow",
    "Model",
    "Settings",
    "SkipGram",
    "StructuredSkipGram",
    "load_model",
    "train",
]
