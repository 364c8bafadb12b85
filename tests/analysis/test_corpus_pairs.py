import json

import numpy as np
import pytest

import wordvane
from wordvane import Corpus, Vectors
from wordvane.cli import main
from wordvane.errors import InputError


@pytest.fixture(scope="module")
def sentences():
    """Words of one kind are listed together, among filler words that are commoner."""
    random = np.random.default_rng(0)
    lines = []
    for line in range(4000):
        a, b = (f"k{line % 40}w{word}" for word in random.choice(5, 2, replace=False))
        lines.append([*(f"f{n}" for n in random.integers(149, size=5)), a, "and", b])
    return lines


def perfect(corpus):
    words = [word for word in corpus.words if word.startswith("k")]
    return Vectors(words, np.eye(40)[[int(word[1:].partition("w")[0]) for word in words]])


def test_right_vectors_score_high_and_random_ones_nothing(sentences):
    corpus = Corpus(sentences)
    pairs, right = wordvane.corpus_pairs(corpus), perfect(corpus)
    random = Vectors(right.words, np.random.default_rng(0).normal(size=right.matrix.shape))
    assert wordvane.evaluate(right, pairs).score > 0.9
    assert abs(wordvane.evaluate(random, pairs).score) < 0.15


def test_the_command_scores_beside_counts(sentences, tmp_path, capsys):
    text, vectors = tmp_path / "text.txt", tmp_path / "v.wv"
    text.write_text("\n".join(map(" ".join, sentences)), "utf-8")
    perfect(Corpus(sentences)).save(vectors)
    main(["evaluate", str(vectors), "--corpus", str(text), "--json"])
    (result,) = json.loads(capsys.readouterr().out)
    assert result["first"] > 0.9 and result["difference"] > 0


def test_compare_ranks_by_it(sentences):
    models = ["skipgram:dim=20,epochs=1,lr=0.0001", "skipgram:dim=20,epochs=10"]
    poor, good = wordvane.compare(sentences, models, "corpus").entries
    assert good.leads(0) and not poor.leads(0)


def test_a_text_with_too_few_patterns_is_refused():
    with pytest.raises(InputError, match="give more text"):
        wordvane.corpus_pairs(Corpus([["ice", "and", "snow"]]))
