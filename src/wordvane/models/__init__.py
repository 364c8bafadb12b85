"""One settings class and its fit for each model. Importing this does not import Numba."""

from wordvane.models.auto.settings import Auto
from wordvane.models.catalog import MODELS, load_model
from wordvane.models.counts.settings import PPMISVD, GloVe
from wordvane.models.items.settings import Recommender
from wordvane.models.model import Model
from wordvane.models.nnlm.settings import NNLM
from wordvane.models.settings import Settings
from wordvane.models.topics.settings import LDA, LSA
from wordvane.models.training.train import train
from wordvane.models.word2vec.settings import CBOW, CWindow, SkipGram, StructuredSkipGram

__all__ = [
    "CBOW",
    "LDA",
    "LSA",
    "MODELS",
    "NNLM",
    "PPMISVD",
    "Auto",
    "CWindow",
    "GloVe",
    "Model",
    "Recommender",
    "Settings",
    "SkipGram",
    "StructuredSkipGram",
    "load_model",
    "train",
]
