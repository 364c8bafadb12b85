"""Learn word vectors from your own text, and put them to work."""

from typing import TYPE_CHECKING, Any

from wordvane.common.lazy import lazy_names
from wordvane.errors import WordvaneError, WordvaneWarning
from wordvane.version import __version__ as __version__

# Names are imported on first use, so that querying vectors never pays for Numba.
_HOMES = {
    "Corpus": "corpus",
    "train": "models",
    "load_model": "models",
    "Model": "models",
    "Auto": "models",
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
    "Recommender": "models",
    "evaluate_baskets": "analysis.next_item",
    "evaluate_next_item": "analysis.next_item",
    "Vectors": "vectors",
    "load": "vectors",
    "evaluate": "analysis",
    "compare_scores": "analysis",
    "corpus_pairs": "analysis.evaluation.corpus_pairs",
    "examples": "models.examples",
    "embed": "analysis.documents",
    "classify": "analysis.documents",
    "cluster": "analysis.documents",
    "train_classifier": "analysis.documents",
    "load_classifier": "analysis.documents",
    "topics": "analysis.topics",
    "choose_topics": "analysis.topics",
    "concepts": "analysis.concepts",
    "compare": "analysis.comparison",
    "stability": "analysis.research",
    "drift": "analysis.research",
    "regress": "analysis.research",
    "trajectory": "analysis.research",
    "bias": "analysis.research",
    "align": "analysis.research",
    "weat": "analysis.research",
    "project": "analysis.research",
    "contexts": "analysis.research",
    "tune": "analysis.research",
    "write_report": "report",
}

__all__ = ["WordvaneError", "WordvaneWarning", *_HOMES]

if TYPE_CHECKING:
    from wordvane.analysis import compare_scores as compare_scores
    from wordvane.analysis import evaluate as evaluate
    from wordvane.analysis.comparison import compare as compare
    from wordvane.analysis.concepts import concepts as concepts
    from wordvane.analysis.documents import classify as classify
    from wordvane.analysis.documents import cluster as cluster
    from wordvane.analysis.documents import embed as embed
    from wordvane.analysis.documents import load_classifier as load_classifier
    from wordvane.analysis.documents import train_classifier as train_classifier
    from wordvane.analysis.evaluation.corpus_pairs import corpus_pairs as corpus_pairs
    from wordvane.analysis.next_item import evaluate_baskets as evaluate_baskets
    from wordvane.analysis.next_item import evaluate_next_item as evaluate_next_item
    from wordvane.analysis.research import align as align
    from wordvane.analysis.research import bias as bias
    from wordvane.analysis.research import contexts as contexts
    from wordvane.analysis.research import drift as drift
    from wordvane.analysis.research import project as project
    from wordvane.analysis.research import regress as regress
    from wordvane.analysis.research import stability as stability
    from wordvane.analysis.research import trajectory as trajectory
    from wordvane.analysis.research import tune as tune
    from wordvane.analysis.research import weat as weat
    from wordvane.analysis.topics import choose_topics as choose_topics
    from wordvane.analysis.topics import topics as topics
    from wordvane.corpus import Corpus as Corpus
    from wordvane.models import CBOW as CBOW
    from wordvane.models import LDA as LDA
    from wordvane.models import LSA as LSA
    from wordvane.models import NNLM as NNLM
    from wordvane.models import PPMISVD as PPMISVD
    from wordvane.models import Auto as Auto
    from wordvane.models import CWindow as CWindow
    from wordvane.models import GloVe as GloVe
    from wordvane.models import Model as Model
    from wordvane.models import Recommender as Recommender
    from wordvane.models import SkipGram as SkipGram
    from wordvane.models import StructuredSkipGram as StructuredSkipGram
    from wordvane.models import load_model as load_model
    from wordvane.models import train as train
    from wordvane.models.counts.counting import cooccurrences as cooccurrences
    from wordvane.models.examples import examples as examples
    from wordvane.report import write_report as write_report
    from wordvane.vectors import Vectors as Vectors
    from wordvane.vectors import load as load

_find = lazy_names(__name__, _HOMES)
_GENSIMS = {
    "Word2Vec": "wordvane.train(sentences, wordvane.CBOW()), or wordvane.SkipGram() for sg=1",
    "FastText": "wordvane.train(sentences, wordvane.CBOW(subwords=True))",
    "KeyedVectors": "wordvane.load(path), which gives wordvane.Vectors",
    "LdaModel": "wordvane.train(texts, wordvane.LDA())",
    "LsiModel": "wordvane.train(texts, wordvane.LSA())",
}


def __getattr__(name: str) -> Any:
    if name in _GENSIMS:
        # `from wordvane import ...` would drop the message of an AttributeError.
        raise ImportError(f"wordvane has no {name}, which is gensim's; use {_GENSIMS[name]}.")
    return _find(name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
