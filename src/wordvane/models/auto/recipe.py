"""Which models `Auto` blends, from the corpus's size and kind and where it is trained."""

from typing import NamedTuple

from wordvane.backends import Backend
from wordvane.corpus import Corpus
from wordvane.models.auto.settings import Auto
from wordvane.models.items.events import is_events
from wordvane.models.items.settings import Recommender
from wordvane.models.settings import Settings
from wordvane.models.training.data import TrainingData
from wordvane.models.word2vec.settings import CBOW, SkipGram

_LEAST_DIM = 100  # fewer are better cut from a blend than trained
# Counts are steadier than SGD where text is scarce, and slow to factor where it is not.
_MOST_COUNTED_TOKENS = 4_000_000
_LEAST_COUNTED_WORDS = 5  # for each dimension
_WORDS_FOR_CBOW, _WORDS_FOR_WIDE_WINDOWS = 50, 1000
_WALK_LENGTH = 80


class Recipe(NamedTuple):
    """Models are named as in `models.naming`. The first network is a skip-gram."""

    dim: int
    networks: list[str]
    counts: list[str]
    spelling: bool

    def steps(self) -> list[str]:
        return [*self.networks, *self.counts, *["affix-rules"] * self.spelling]

    def describe(self) -> str:
        models = [
            name.partition(":")[0] + " with position weights" * name.endswith("position-weights")
            for name in (*self.networks, *self.counts)
        ]
        return f"a blend of {', '.join(models)}" + "; refined by affix rules" * self.spelling


def single_model(settings: Auto, corpus: Corpus) -> Settings | None:
    """The one model that suits a corpus better than a blend, if it holds events or a graph."""
    if is_events(corpus):
        return Recommender(dim=settings.dim, epochs=settings.epochs)
    if corpus.mean_degree is None:
        return None
    # One pass over the default walks is best, so fewer walks get more passes.
    steps = _WALK_LENGTH * min(max(corpus.mean_degree, 10), 100) * len(corpus.words)
    epochs = settings.epochs or min(max(round(steps / len(corpus.ids)), 1), 50)
    return SkipGram(dim=settings.dim, lr=0.01, sample=0, epochs=epochs)


def choose_recipe(settings: Auto, text: TrainingData, backend: Backend) -> Recipe:
    """`settings` has no open value."""
    tokens, words, dim = len(text.ids), len(text.words), max(settings.dim, _LEAST_DIM)
    sample = CBOW().for_corpus(tokens, words).sample
    shared = f"dim={dim},epochs={settings.epochs},sample={sample}"
    networks = [f"skipgram:{shared}"]
    # Where most words are in most windows, CBOW's steps add up and diverge.
    plain, weighted = ("negative=10,window=12", "negative=10,window=10")
    if words < _WORDS_FOR_WIDE_WINDOWS:
        plain = weighted = "window=5"
    if backend.trains("cbow") and words >= _WORDS_FOR_CBOW:
        networks.append(f"cbow:{shared},{plain}")
        if backend.extensions:
            networks.append(f"cbow:{shared},{weighted},position-weights")
    counted = tokens <= _MOST_COUNTED_TOKENS and words >= _LEAST_COUNTED_WORDS * dim
    return Recipe(dim, networks, [f"ppmi-svd:dim={dim}"] * counted, _are_words(text))


def _are_words(text: TrainingData) -> bool:
    """As opposed to keys, such as numbers and product codes, whose spelling means nothing."""
    if not all(isinstance(key, str) for key in text.words):
        return False
    lettered = [not any(map(str.isdigit, str(key))) for key in text.words]
    return 2 * int(text.counts[lettered].sum()) > len(text.ids)
