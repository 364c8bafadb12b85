"""Vectors for whole documents, and classifying and clustering by them."""

from typing import TYPE_CHECKING

from wordvane.common.lazy import lazy_names

# Imported on first use, so that only the names that need scikit-learn pay for it.
_HOMES = {
    "embed": "embedding",
    "classify": "classification",
    "Classification": "scores",
    "Classifier": "classifier",
    "train_classifier": "classifier",
    "load_classifier": "classifier",
    "cluster": "clustering",
    "Clustering": "clustering",
    "MeanVectors": "transformers",
    "ParagraphVectors": "transformers",
    "BagOfWords": "transformers",
    "OneHot": "transformers",
}

__all__ = [*_HOMES]

if TYPE_CHECKING:
    from wordvane.analysis.documents.classification import classify as classify
    from wordvane.analysis.documents.classifier import Classifier as Classifier
    from wordvane.analysis.documents.classifier import load_classifier as load_classifier
    from wordvane.analysis.documents.classifier import train_classifier as train_classifier
    from wordvane.analysis.documents.clustering import Clustering as Clustering
    from wordvane.analysis.documents.clustering import cluster as cluster
    from wordvane.analysis.documents.embedding import embed as embed
    from wordvane.analysis.documents.scores import Classification as Classification
    from wordvane.analysis.documents.transformers import BagOfWords as BagOfWords
    from wordvane.analysis.documents.transformers import MeanVectors as MeanVectors
    from wordvane.analysis.documents.transformers import OneHot as OneHot
    from wordvane.analysis.documents.transformers import ParagraphVectors as ParagraphVectors

__getattr__ = lazy_names(__name__, _HOMES)
