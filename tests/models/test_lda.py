import numpy as np
import pytest
from corpora import topics

from wordvane import LDA, Corpus, load_model, train
from wordvane.errors import SettingError, TrainingError, WordvaneWarning
from wordvane.models.topics import lda
from wordvane.vectors.formats import wv


@pytest.fixture(scope="module")
def planted():
    """Three topics of ten words each, mixed in known shares, and word 99 everywhere."""
    random = np.random.default_rng(0)
    shares = random.dirichlet([0.3] * 3, 300)
    topics = np.array([random.choice(3, 80, p=p) for p in shares])
    documents = np.c_[10 * topics + random.integers(0, 10, topics.shape), np.full((300, 12), 99)]
    return documents.tolist(), shares, train(documents, LDA(dim=3, epochs=100, common_words=0))


def test_planted_topics_and_mixtures_are_found(planted):
    documents, shares, model = planted
    found = [{word // 10 for word, _ in model.top_words(k)} for k in range(3)]
    assert sorted(map(sorted, found)) == [[0], [1], [2]]
    order = [topic.pop() for topic in found]
    assert abs(model.embed(documents) - shares[:, order]).mean() < 0.04
    assert model.top_words(0, 1, by="probability")[0][0] == 99


def test_vectors_topics_and_mixtures_are_distributions(planted):
    documents, _, model = planted
    for matrix in (model.vectors.matrix, model.topics, model.embed(documents[:5])):
        assert matrix.min() > 0
        np.testing.assert_allclose(matrix.sum(axis=1), 1, rtol=1e-5)
    assert model.losses[-1] < model.losses[0]


def test_a_mixture_depends_on_its_own_document_alone_and_survives_saving(planted, tmp_path):
    documents, _, model = planted
    model.save(tmp_path / "m.wv")
    alone = load_model(tmp_path / "m.wv").embed([documents[7]])
    np.testing.assert_allclose(alone[0], model.embed(documents[:9])[7], rtol=1e-12)


def test_mixtures_are_the_fixed_point_of_the_plain_iteration(planted):
    documents, _, model = planted
    documents = [words[: 1 + i % 92] for i, words in enumerate(documents * 4)]  # several tasks
    for words, found in list(zip(documents, model.embed(documents), strict=True))[::37]:
        chances, shares = model.topics.T[list(map(model.vectors.get_index, words))], np.ones(3) / 3
        for _ in range(200):
            shares = (0.1 + shares * (1 / (chances @ shares) @ chances)) / (len(words) + 0.3)
        np.testing.assert_allclose(found, shares, atol=1e-3)


@pytest.mark.parametrize("sample_tokens", [None, 6000])
def test_every_token_counts_once_and_threads_change_no_bit(planted, monkeypatch, sample_tokens):
    monkeypatch.setattr(lda, "_TOKENS_AT_ONCE", 10_000)
    monkeypatch.setattr("wordvane.models.topics.inference._CELLS_FOR_A_TASK", 500)
    corpus = Corpus([*planted[0], [0, 1, 2, 500]], min_count=1)  # 500 is outside the sample
    settings = LDA(dim=3, epochs=60, sample_tokens=sample_tokens, common_words=0)
    one, three = (train(corpus, settings, threads=n) for n in (1, 3))
    counts = one.arrays["topic_counts"]
    assert np.array_equal(counts, three.arrays["topic_counts"]) and one.losses == three.losses
    np.testing.assert_allclose(counts.sum(axis=1), corpus.counts, rtol=1e-4)
    found = [{word // 10 for word, _ in one.top_words(k)} for k in range(3)]
    assert sorted(map(sorted, found)) == [[0], [1], [2]]


def test_a_sample_takes_parts_of_long_documents_and_all_of_a_short_corpus():
    lengths = np.array([100_000] * 50 + [7])
    chosen, sizes = lda.choose_sample(lengths, 50_000, seed=1)
    assert len(chosen) > 40 and 50_000 <= sizes.sum() < 52_000
    assert np.array_equal(lda.choose_sample(lengths, lengths.sum(), seed=1)[1], lengths)


def test_each_setting_and_the_seed_reach_the_sampler(planted):
    corpus, usual = Corpus(planted[0]), {"dim": 3, "epochs": 2}
    changes = [{}, {"alpha": 1e-6}, {"alpha": 1e3}, {"beta": 1e-6}, {"beta": 1e3}, {"dim": 1}]
    changes += [{"passage_tokens": 10}, {"common_words": 5}]
    models = [
        train(corpus, LDA(**usual | c)) for c in [*changes, {"sample_tokens": 1000}, {"starts": 0}]
    ]
    models += [train(corpus, LDA(**usual), seed=seed) for seed in (0, 2**32 + 1, 2**64 - 1)]
    assert len({model.losses[-1] for model in models}) == len(models)
    for model in models:
        assert np.isfinite(model.losses).all() and model.arrays["topic_counts"].min() >= 0


def test_k_means_finds_the_topics_that_a_random_start_often_merges():
    corpus = Corpus(topics(count=8, words=20, lines=160, length=30))

    def found(starts):
        settings = LDA(dim=8, epochs=10, starts=starts)
        models = [train(corpus, settings, seed=seed) for seed in range(8)]
        return sum(len({m.top_words(k, 1)[0][0][0] for k in range(8)}) == 8 for m in models)

    assert found(None) >= 7 > found(0)


@pytest.fixture(scope="module")
def prose():
    """Four themes of 200 words, between function words that are half of the text."""
    random = np.random.default_rng(0)
    lines = topics(count=4, words=200, lines=400, length=40)
    fillers = random.choice(["the", "of", "and", "to"], (400, 40)).tolist()
    return [random.permutation(a + b).tolist() for a, b in zip(lines, fillers, strict=True)]


def test_words_that_all_documents_share_are_in_no_topic_and_keep_a_vector(prose, tmp_path):
    train(prose, LDA(dim=4, epochs=20)).save(tmp_path / "m.wv")
    model = load_model(tmp_path / "m.wv")
    assert sorted(model.common_words) == ["and", "of", "the", "to"]
    assert model.settings.common_words == 4
    for by in ("distinctive", "probability", "exclusive"):
        found = [{word[0] for word, _ in model.top_words(k, by=by)} for k in range(4)]
        assert sorted(map(sorted, found)) == [["a"], ["b"], ["c"], ["d"]]
        assert len(model.top_words(0, 10_000, by)) == len(model.vectors) - 4
    np.testing.assert_allclose(model.vectors["the"], 0.25, atol=0.01)
    assert np.array_equal(*model.embed([["a0", "b1"], ["the", "a0", "of", "b1"]]))


@pytest.mark.parametrize("count", [2, 8])
def test_frequent_words_of_one_theme_are_not_common(count):
    draws = np.random.default_rng(0).zipf(1.3, (200, 50)) % 300
    corpus = draws + 1000 * (np.arange(200) % count)[:, None]
    assert train(corpus, LDA(dim=count, epochs=1)).common_words == []


def test_the_number_of_common_words_can_be_chosen(prose):
    for count in (0, 2, 9):
        assert len(train(prose, LDA(dim=4, epochs=1, common_words=count)).common_words) == count
    with pytest.raises(SettingError, match="No word would be left"):
        train(prose, LDA(common_words=2000))


def test_themes_that_every_long_document_has_are_found_in_its_passages():
    parts = topics(count=4, words=30, lines=40, length=600)
    speeches = np.reshape(parts, (10, -1)).tolist()

    def pure(passage_tokens):
        model = train(speeches, LDA(dim=4, epochs=20, passage_tokens=passage_tokens))
        return sum(len({word[0] for word, _ in model.top_words(k)}) == 1 for k in range(4))

    assert pure(None) == 4 > pure(0)
    assert train(list(map(sorted, speeches)), LDA(dim=2, epochs=1)).settings.passage_tokens == 0


def test_passages_are_equal_parts_of_their_documents():
    found = lda.in_passages(np.array([0, 3, 17, 48]), 10)
    assert found.tolist() == [0, 3, 17, 27, 37, 48]


def test_a_callback_stops_the_run(planted):
    model = train(planted[0], LDA(dim=3), callback=lambda model: len(model.losses) < 3)
    assert len(model.losses) == 3


def test_a_file_without_the_later_settings_opens(planted, tmp_path):
    documents, _, model = planted
    facts = model.facts()
    facts["settings"] = {
        name: facts["settings"][name] for name in ("dim", "alpha", "beta", "epochs")
    }
    wv.write(tmp_path / "m.wv", model.vectors, facts, model.arrays)
    assert np.array_equal(load_model(tmp_path / "m.wv").embed(documents), model.embed(documents))


def test_mistakes_get_one_sentence(planted):
    model = planted[2]
    with pytest.warns(WordvaneWarning, match="equal shares"):
        np.testing.assert_allclose(model.embed([[1234]]), 1 / 3)
    with pytest.raises(SettingError, match="give lists"):
        model.embed(["a string"])
    with pytest.raises(SettingError, match="from 0 to 2"):
        model.top_words(3)
    with pytest.raises(TrainingError, match="one document"):
        train([["only", "one"]], LDA())


def test_the_command_shows_the_topics(run, tmp_path):
    (tmp_path / "c.txt").write_text("cat dog cat dog\n" * 40 + "tax law tax\n" * 30)
    done = run(
        "train", "lda", tmp_path / "c.txt", "-o", tmp_path / "m.wv", "--dim", 2, "--epochs", 50
    )
    assert done.code == 0 and "Topic 1: tax, law" in done.err
