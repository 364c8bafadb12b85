import pickle
from dataclasses import replace

import numpy as np
import pytest
from corpora import topic_purity, topics

from wordvane import (
    CBOW,
    Corpus,
    CWindow,
    SkipGram,
    StructuredSkipGram,
    Vectors,
    WordvaneWarning,
    load,
    train,
)
from wordvane.errors import SettingError

OLD = topics(words=20, lines=1000)
NEW = [line for line in topics(words=30, lines=1200, seed=1) if not line[0].startswith("h")]
OPTIONS = [{}, {"loss": "hierarchical"}, {"loss": "sampled-softmax"}, {"subwords": True}]


@pytest.mark.parametrize("freeze", [False, True])
@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("kind", [SkipGram, CBOW])
def test_new_words_join_the_old(kind, options, freeze):
    settings = kind(dim=12, epochs=6, **options)
    old = train(OLD, settings)
    matrix, outputs = old.vectors.matrix.copy(), old.output_vectors.copy()
    new = train(NEW, settings, start=old, freeze=freeze)
    assert new.vectors.words[:160] == old.vectors.words
    assert len(new.vectors) == 160 + 7 * 10
    assert topic_purity(new.vectors) > 0.95
    assert np.array_equal(new.vectors.matrix[:160], matrix) == freeze
    assert np.array_equal(old.vectors.matrix, matrix)
    assert np.array_equal(old.output_vectors, outputs)


def test_a_model_goes_on_where_it_stopped():
    old = train(OLD, CBOW(dim=12, epochs=6))
    assert train(OLD, CBOW(dim=12, epochs=1), start=old).losses[0] < old.losses[1]


def test_any_vectors_can_be_the_start(tmp_path):
    train(OLD, SkipGram(dim=12, epochs=6)).vectors.save(tmp_path / "old.bin")
    old = load(tmp_path / "old.bin")
    new = train(NEW, SkipGram(dim=12, epochs=6), start=old).vectors
    assert topic_purity(new) > 0.95
    assert np.array_equal(new["h0"], old["h0"]), "a word that the new text lacks stays"


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize(
    "settings",
    [
        *(kind(**options) for kind in (SkipGram, CBOW) for options in OPTIONS),
        SkipGram(add_output=True),
        StructuredSkipGram(window=2),
        CWindow(window=2, loss="softmax"),
    ],
    ids=lambda settings: "-".join([settings.name, *sorted(settings.named)]),
)
def test_rare_new_uses_change_little_and_a_frequent_one_moves_its_word(settings, plain):
    old = train(topics(words=20, lines=4000), replace(settings, dim=12, epochs=6))
    random = np.random.default_rng(0)
    jumbled = random.choice(old.vectors.words, (80, 12)).tolist()
    moved = [["a19" if word == "b1" else word for word in line if word != "a19"] for line in OLD]
    start = Vectors(old.vectors.words, old.vectors.matrix) if plain else old

    kept = train(jumbled, replace(old.settings, epochs=50), start=start).vectors
    assert topic_purity(kept) > 0.95
    new = train(moved * 6, replace(old.settings, sample=0), start=start).vectors
    assert new.most_similar("a19", topn=1)[0][0].startswith("b")


def test_the_old_text_counts_as_much_as_it_is_told_to():
    old = train(OLD, SkipGram(dim=12, epochs=6))
    before = old.vectors["a0"]
    free, once, thrice = (train(NEW, start=old, start_weight=w).vectors["a0"] for w in (0, 1, 3))
    m, n = (sum(line.count("a0") for line in text) for text in (OLD, NEW))
    np.testing.assert_allclose(once, (m * before + n * free) / (m + n), atol=1e-6)
    np.testing.assert_allclose(thrice, (3 * m * before + n * free) / (3 * m + n), atol=1e-6)
    for arguments in ({}, {"start": old, "freeze": True}):
        with pytest.raises(SettingError, match="start_weight has no effect"):
            train(NEW, start_weight=0, **arguments)


def test_predictions_and_unseen_words_are_kept_too():
    old = train(OLD, CBOW(dim=12, epochs=20, subwords=True, sample=0))
    new = train([[f"{word}x" for word in line] + ["a0"] for line in NEW[:50]], start=old)
    assert all(word.startswith("h") for word, _ in new.predict(["h1", "h2"], topn=3))
    np.testing.assert_allclose(new.vectors["h19"], old.vectors["h19"])
    np.testing.assert_allclose(new.vectors["h199"], old.vectors["h199"], atol=0.05)


def test_settings_that_are_not_named_come_from_the_old_model():
    old = train(OLD, CBOW(dim=12, window=2, negative=3, lr=0.02, sample=0.01, epochs=2))
    assert train(NEW, start=old).settings == old.settings
    told = pickle.loads(pickle.dumps(CBOW(window=5)))
    assert train(NEW, told, start=old).settings == replace(old.settings, window=5)
    tree = train(NEW, CBOW(loss="hierarchical", epochs=1), start=old).settings
    assert (tree.dim, tree.window, tree.negative, tree.lr) == (12, 2, None, 0.05)
    other = train(NEW, SkipGram(epochs=1), start=old).settings
    assert (other.name, other.dim, other.window, other.lr) == ("skipgram", 12, 2, 0.03)


def test_a_few_sentences_are_not_subsampled_like_the_old_text():
    old = train(OLD, CBOW(dim=12))
    for settings in (None, old.settings):
        new = train([["a0", "novel", "a1", "a2"]] * 9, settings, start=old)
        assert new.settings == replace(old.settings, sample=0)
        assert new.vectors.most_similar("novel", topn=1)[0][0].startswith("a")


@pytest.mark.parametrize("form", ["file", "token lists", "corpus"])
def test_the_old_tokenizer_and_phrases_are_kept(form, tmp_path):
    texts = [f"The King of New York {' '.join(line)}" for line in OLD[:200]]
    reading = {"phrases": True, "phrase_score": "npmi", "stop_words": ["of"]}
    old = train(Corpus.from_texts(texts, **reading), SkipGram(dim=4, epochs=1))
    line = "New York greets King"
    (tmp_path / "new.txt").write_text(f"{line}\n" * 7, "utf-8")
    sources = {
        "file": tmp_path / "new.txt",
        "token lists": [["new", "york", "greets", "king"]] * 7,
        "corpus": Corpus.from_texts([line] * 7, stop_words=["of"]),
    }
    new = train(sources[form], start=old).vectors
    assert new.tokenizer == old.vectors.tokenizer
    assert new.counts[new.get_index("new_york")] == 207
    assert "Greets" in new and "york" not in new.words


@pytest.mark.parametrize("ready", [False, True])
def test_cased_vectors_go_on_in_their_case(ready, tmp_path):
    old = Vectors(["the", "Paris", "city"], np.eye(3))
    (tmp_path / "new.txt").write_text("the city Paris glows\n" * 9, "utf-8")
    new = train(Corpus(tmp_path / "new.txt") if ready else tmp_path / "new.txt", start=old).vectors
    assert new.words == ["the", "Paris", "city", "glows"]
    assert not np.array_equal(new["Paris"], old["Paris"])
    assert new.tokenizer.keep_case and new.counts is None


def test_a_start_that_does_not_fit_is_refused():
    with pytest.raises(SettingError, match="set dim to 2"):
        train(NEW, SkipGram(dim=100), start=Vectors(["a0"], [[1, 2]]))
    with pytest.raises(SettingError, match="shares no word"):
        train(NEW, SkipGram(dim=2), start=Vectors(["A0"], [[1, 2]]))
    with pytest.warns(WordvaneWarning, match="n-grams"):
        train(NEW, SkipGram(subwords=False), start=train(OLD, CBOW(dim=2, subwords=True, epochs=1)))
