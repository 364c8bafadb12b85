"""Every kind of model, by its name in the command and in saved files."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import NamedTuple

from wordvane.errors import InputError
from wordvane.models.auto.settings import Auto
from wordvane.models.counts.settings import PPMISVD, GloVe
from wordvane.models.items.settings import Recommender
from wordvane.models.model import Model
from wordvane.models.nnlm.settings import NNLM
from wordvane.models.settings import Settings
from wordvane.models.topics.settings import LDA, LSA, as_saved
from wordvane.models.word2vec.settings import CBOW, CWindow, SkipGram, StructuredSkipGram
from wordvane.system.files import PathLike
from wordvane.vectors import Vectors, left_behind, load, load_whole
from wordvane.vectors.formats import CLASSIFIER


class Kind(NamedTuple):
    """The other two parts are named and not imported, since help must not wait for Numba."""

    settings: type[Settings]
    fit: str  # a function of a corpus, the settings and a `Run`
    model: str = "model:Model"  # the class of what it returns


_WORD2VEC = "word2vec.fit:fit", "word2vec.model:Word2VecModel"
_KINDS = {
    kind.settings.name: kind
    for kind in (
        Kind(Auto, "auto.fit:fit", "auto.model:AutoModel"),
        Kind(SkipGram, *_WORD2VEC),
        Kind(CBOW, *_WORD2VEC),
        Kind(StructuredSkipGram, *_WORD2VEC),
        Kind(CWindow, *_WORD2VEC),
        Kind(GloVe, "counts.glove:fit"),
        Kind(PPMISVD, "counts.ppmi:fit"),
        Kind(LSA, "topics.lsa:fit", "topics.model:LSAModel"),
        Kind(LDA, "topics.lda:fit", "topics.model:LDAModel"),
        Kind(NNLM, "nnlm.fit:fit", "nnlm.model:NNLMModel"),
        Kind(Recommender, "items.fit:fit", "items.model:RecommenderModel"),
    )
}
MODELS = {name: kind.settings for name, kind in _KINDS.items()}


def fit_function(settings: Settings) -> Callable[..., Model]:
    return resolve_name(f"wordvane.models.{_KINDS[settings.name].fit}")


def model_class(settings: Settings) -> type[Model]:
    return resolve_name(f"wordvane.models.{_KINDS[settings.name].model}")


def load_model(path: PathLike) -> Model:
    """Open what `Model.save` wrote, whole. Its arrays are mapped from the file, read-only."""
    vectors, facts, arrays = load_whole(path)
    if facts is None:
        raise InputError(f"{path} holds vectors but no model; open it with wordvane.load.")
    if facts.get("name") == CLASSIFIER:
        raise InputError(
            f"{path} holds a classifier, not a model; open it with wordvane.load_classifier, "
            "or give it to wordvane classify."
        )
    facts = dict(facts)
    try:
        name = facts.pop("name")
        settings = MODELS[name](**as_saved(name, facts.pop("settings")))
        return model_class(settings)(settings=settings, vectors=vectors, arrays=arrays, **facts)
    except (KeyError, TypeError) as error:
        raise InputError(
            f"{path} holds a model that this wordvane does not know; upgrade wordvane, "
            "or open its vectors with wordvane.load."
        ) from error


def load_start(path: PathLike) -> Model | Vectors:
    """The model in a file if it holds one, and otherwise its vectors."""
    vectors = load(path)
    return load_model(path) if "model" in left_behind(vectors, "text") else vectors
