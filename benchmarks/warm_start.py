"""What a model keeps and learns when it goes on with new texts, beside gensim's update.

Before going on, 200 known words are taken out of the old model. "new words" is the share of their
ten nearest neighbours afterwards that were among their 50 nearest in the whole old model.
"""

import warnings
from dataclasses import replace
from pathlib import Path

import harness
import numpy as np
from gensim.models import Word2Vec

import wordvane
from wordvane import Corpus, Model, Vectors

TESTS = ("questions-words.txt", "men3000.txt")


def words_to_hide(old: Vectors, text: Corpus, tests: list[Path]) -> list:
    tested = {word for test in tests for word in test.read_text("utf-8").lower().split()}
    well_known = {word for word, count in zip(old.words, old.counts, strict=True) if count > 100}
    counted = zip(text.words, text.counts, strict=True)
    rare = {word for word, count in counted if 10 <= count <= 200}
    return np.random.default_rng(0).choice(sorted(rare & well_known - tested), 200, False).tolist()


def without(model: Model, hidden: list) -> Model:
    old, kept = model.vectors, ~np.isin(model.vectors.words, hidden)
    words = np.array(old.words)[kept].tolist()
    vectors = Vectors(words, old.matrix[kept], counts=old.counts[kept], tokenizer=old.tokenizer)
    return replace(model, vectors=vectors, arrays={k: a[kept] for k, a in model.arrays.items()})


def gensim_update(start: Model, text: Path) -> Vectors:
    """From the same two tables and counts, at gensim's default rate and epochs."""
    old = start.vectors
    model = Word2Vec(sg=start.settings.predicts_context, min_count=1, workers=1)
    model.build_vocab_from_freq(dict(zip(old.words, old.counts.tolist(), strict=True)))
    rows = list(map(model.wv.get_index, old.words))
    model.wv.vectors[rows], model.syn1neg[rows] = old.matrix, start.output_vectors
    sentences = list(map(old.tokenizer, text.read_text("utf-8").splitlines()))
    model.min_count = 5
    model.build_vocab(sentences, update=True)
    model.train(sentences, total_examples=len(sentences), epochs=model.epochs)
    words = [*old.words, *model.wv.index_to_key[len(old) :]]
    return Vectors(words, model.wv[words])


def recovered(new: Vectors, old: Vectors, hidden: list) -> float:
    shares = []
    for word in hidden:
        true = dict(old.most_similar(word, topn=50))
        shares += [near in true for near, _ in new.most_similar(word, topn=10)]
    return float(np.mean(shares))


def rows(model: Model, texts: list[Path], tests: list[Path]):
    for text in texts:
        hidden = words_to_hide(model.vectors, Corpus(text), tests)
        start = without(model, hidden)
        plain = Vectors(start.vectors.words, start.vectors.matrix)
        results = {
            "before": start.vectors,
            "from the model": wordvane.train(text, start=start).vectors,
            "from its vectors alone": wordvane.train(text, start=plain).vectors,
            "gensim's update": gensim_update(start, text),
        }
        for name, vectors in results.items():
            analogies, men = (wordvane.evaluate(vectors, test).score for test in tests)
            new = "" if name == "before" else f"{recovered(vectors, model.vectors, hidden):.1%}"
            yield model.settings.name, text.name, name, f"{analogies:.1%}", f"{men:.3f}", new


if __name__ == "__main__":
    parser = harness.parser(__doc__)
    parser.add_argument("old", type=Path, help="a skip-gram or CBOW model with negative sampling")
    parser.add_argument("texts", type=Path, nargs="+")
    options = parser.parse_args()
    warnings.simplefilter("ignore", wordvane.WordvaneWarning)
    tests = [options.data / "eval" / name for name in TESTS]
    header = "model", "new text", "vectors", "analogies", "MEN", "new words"
    harness.print_table(header, rows(wordvane.load_model(options.old), options.texts, tests))
