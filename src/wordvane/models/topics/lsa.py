"""From a corpus and LSA's settings to a model."""

from wordvane.corpus import Corpus
from wordvane.models.counts.svd import truncated_svd
from wordvane.models.model import Model
from wordvane.models.topics.bags import bags, training_bounds, weigh, word_weights
from wordvane.models.topics.model import announce_topics
from wordvane.models.topics.settings import LSA
from wordvane.models.training.data import TrainingData, warn_left_out
from wordvane.models.training.epochs import History
from wordvane.models.training.results import make_model
from wordvane.models.training.run import Run
from wordvane.system.memory import check_memory


def fit(corpus: Corpus, settings: LSA, run: Run) -> Model:
    text, bounds = TrainingData.of(corpus), training_bounds(corpus)
    check_memory(
        32 * len(text.ids),
        f"The counts of {len(text.ids):,} tokens",
        "leave out common words with --stop-words, or read a part of the corpus",
    )
    run.announce(settings)
    matrix = bags(text.ids, bounds, len(text.words))
    weights = word_weights(matrix, settings.weighting)
    weigh(matrix, weights, settings.weighting)
    matrix = matrix.T.tocsr()
    left, values, kept, loss = truncated_svd(matrix, settings.dim, run)
    warn_left_out(text.words, kept, "no concept that was found has them")
    left *= (values > 0) * values**settings.eigenvalue_weight
    arrays = {"singular_values": values, "word_weights": weights[kept]}
    model = make_model(corpus, settings, run, text, left, arrays, History([loss], []), kept)
    return announce_topics(model, run)
