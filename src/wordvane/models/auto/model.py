"""The result of training with `Auto`."""

from dataclasses import dataclass

from wordvane.models.model import Model


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class AutoModel(Model):
    """Only the blend is kept, so it predicts nothing. Its `losses` are its networks' mean.

    Attributes:
        recipe: The models that were blended, as `compare` takes them, and the steps after that.
    """

    _instead = Model._instead | {
        "recommend": "wordvane.train(baskets, wordvane.Recommender()).recommend",
        "predict": "wordvane.train(corpus, wordvane.CBOW()).predict",
        "predict_context": "wordvane.train(corpus, wordvane.SkipGram()).predict_context",
    }

    recipe: list[str]
