import numpy as np
import pyarrow as pa
import pytest

import wordvane
from wordvane import CBOW, Corpus, CWindow, SkipGram, StructuredSkipGram, WordvaneWarning, train
from wordvane.errors import WordvaneError
from wordvane.models.items import linear
from wordvane.models.items.events import is_events
from wordvane.models.items.settings import Recommender
from wordvane.models.training.data import TrainingData
from wordvane.models.training.long_groups import bounded

RANDOM = np.random.default_rng(0)
SHELVES = [(n % 20 * 6 + RANDOM.permutation(6)[:4]).tolist() for n in range(1200)]
WALKS = [[(start + step) % 50 for step in range(5)] for start in RANDOM.integers(50, size=900)]


def events(groups, times=None, **options):
    """`times` gives an event's time from its place in the group."""
    rows = [
        {"group": n, "item": int(item), "time": times(place) if times else 0}
        for n, group in enumerate(groups)
        for place, item in enumerate(group)
    ]
    order = {"order_by": "time"} if times else {}
    return Corpus(pa.Table.from_pylist(rows), column="item", group_by="group", **order, **options)


def keys(recommendations):
    return [key for key, _ in recommendations]


def shelf_precision(model):
    found = model.recommend_many(range(120), topn=5)
    return np.mean([key // 6 == item // 6 for item, best in enumerate(found) for key in keys(best)])


@pytest.fixture(scope="module")
def model():
    return train(SHELVES, Recommender(dim=16))


def test_events_are_told_from_text_even_when_encoded(tmp_path):
    (path := tmp_path / "baskets.txt").write_text("tea,cup\nink,pen\n", encoding="utf-8")
    for corpus in (events(SHELVES), Corpus(path, read_as="baskets")):
        corpus.save(tmp_path / "a.wvc")
        assert is_events(corpus) and is_events(Corpus(tmp_path / "a.wvc"))
    assert not is_events(Corpus.from_texts(["Tea and ink."]))


@pytest.mark.parametrize(
    ("groups", "times", "options", "kind"),
    [
        (WALKS, int, {}, "sessions"),
        (WALKS, None, {"hold_out_last": True}, "sessions"),
        (WALKS, None, {}, "baskets"),
        (WALKS, lambda place: 7, {}, "baskets"),
        (SHELVES, int, {}, "baskets"),
    ],
)
def test_sessions_need_an_order_that_is_meant_and_that_predicts(groups, times, options, kind):
    corpus = events(groups, times, **options)
    assert train(corpus, Recommender(dim=4, epochs=1)).settings.events == kind


@pytest.mark.parametrize("rank", [None, 0])
def test_a_session_goes_on_from_its_last_item(rank):
    model = train(WALKS, Recommender(dim=16, events="sessions", rank=rank))
    assert [keys(model.recommend([30, n], topn=1)) for n in range(20)] == [
        [n + 1] for n in range(20)
    ]


@pytest.mark.parametrize("rank", [None, 30, 0])
def test_an_inner_product_index_gives_the_recommendations(rank, tmp_path):
    train(SHELVES, Recommender(dim=16, rank=rank)).save(tmp_path / "a.wv")
    model = wordvane.load_model(tmp_path / "a.wv")
    assert shelf_precision(model) > 0.95
    query = model.query([0, 1, 1, "unknown"])
    assert query == pytest.approx(model.query_vectors[[0, 1]].mean(axis=0))
    products = dict(zip(model.vectors.words, model.item_vectors.matrix @ query, strict=True))
    best = sorted(products.keys() - {0, 1}, key=products.get, reverse=True)[:4]
    assert dict(model.recommend([0, 1], 4)) == pytest.approx({k: products[k] for k in best}, 1e-4)


def test_ease_regresses_each_item_on_the_others():
    baskets = linear.basket_matrix(TrainingData.of(Corpus(WALKS))).toarray().astype(float)
    weights = linear.ease(baskets.T @ baskets + 5 * np.eye(50))
    others = baskets[:, 1:]
    expected = np.linalg.solve(others.T @ others + 5 * np.eye(49), others.T @ baskets[:, 0])
    assert weights[:, 0] == pytest.approx([0, *expected])


def test_rare_items_are_folded_in_the_same_on_any_threads(monkeypatch):
    monkeypatch.setattr(linear, "HEAD", 100)
    monkeypatch.setattr(linear, "_BLOCK", 8)
    one, many = (train(SHELVES, Recommender(dim=4, rank=60, epochs=1), threads=n) for n in (1, 3))
    assert all(np.array_equal(one.arrays[name], many.arrays[name]) for name in one.arrays)
    assert shelf_precision(one) > 0.9


def test_a_very_large_catalogue_gets_no_square_matrix(monkeypatch):
    monkeypatch.setattr("wordvane.models.items.fit._MOST_LINEAR_ITEMS", 100)
    model = train(SHELVES, Recommender(dim=8, epochs=1))
    assert (model.settings.rank, model.item_vectors.dim) == (0, 9)


@pytest.mark.parametrize("settings", [Recommender(dim=16), SkipGram(dim=16, window="all")])
def test_one_huge_basket_does_not_spoil_the_rest(settings):
    corpus = Corpus([*SHELVES, RANDOM.integers(2000, size=100_000).tolist()])
    with pytest.warns(WordvaneWarning, match="last 500 items of 1 group with up to 100,000"):
        model = train(corpus, settings)
    assert shelf_precision(model) > 0.95
    assert np.mean([model.vectors.most_similar(n)[0][0] // 6 == n // 6 for n in range(120)]) > 0.95
    assert model.vectors.counts[model.vectors.get_index(0)] == corpus.counts[corpus.words.index(0)]


def test_groups_that_are_all_long_stay_whole():
    corpus = Corpus(RANDOM.integers(9, size=(5, 3000)))
    assert bounded(corpus) is corpus


def test_given_and_excluded_items_are_never_recommended(model):
    assert sorted(keys(model.recommend([0, "1", "unknown"], 3, exclude=[2]))) == [3, 4, 5]
    assert len(model.recommend(0, topn=1000, exclude=1)) == 118


def test_with_no_known_item_it_says_that_it_gives_the_bestsellers(model):
    words, counts = model.vectors.words, model.vectors.counts
    with pytest.warns(WordvaneWarning, match="bestsellers"):
        assert model.recommend(["new"], 1, [words[0]]) == [(words[1], counts[1] / counts.sum())]
    with pytest.raises(WordvaneError, match="knows none"):
        model.query(["new"])
    with pytest.raises(WordvaneError, match="a string or a whole number"):
        model.recommend([[0, 1]])


@pytest.mark.parametrize("kind", [SkipGram, StructuredSkipGram, CBOW, CWindow])
def test_word2vec_recommends_what_it_predicts(kind):
    model = train(WALKS, kind(dim=8, window=2, epochs=2))
    if kind is SkipGram:
        first, second = (dict(model.predict_context(item, 50)) for item in (3, 4))
        expected = {item: (first[item] + second[item]) / 2 for item in first}
    elif kind is StructuredSkipGram:
        expected = dict(model.predict_context(4, 50, position=1))
    else:
        expected = dict(model.predict([3, 4, None], 50))
    del expected[3], expected[4]
    assert dict(model.recommend([3, 4], 50)) == pytest.approx(expected, 1e-3)
