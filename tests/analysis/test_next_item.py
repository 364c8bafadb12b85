from itertools import pairwise

import numpy as np
import pytest

from wordvane import Corpus, SkipGram, Vectors, load_model, train
from wordvane.analysis.next_item import evaluate_baskets, evaluate_next_item, rereading_options
from wordvane.errors import InputError
from wordvane.models.items.settings import Recommender

RNG = np.random.default_rng(0)
BASKETS = [(RNG.zipf(1.3, RNG.integers(1, 8)) % 60).tolist() for _ in range(300)]


def random_vectors(corpus):
    matrix = np.random.default_rng(1).normal(size=(len(corpus.words), 5))
    return Vectors(corpus.words, matrix, counts=corpus.counts)


@pytest.mark.parametrize(("top", "history"), [(1, 1), (10, 1), (5, 3), (100, 100)])
def test_hit_rates_equal_a_plain_loop(top, history):
    corpus = Corpus(BASKETS, hold_out_last=True, min_count=5)
    vectors = random_vectors(corpus)
    hits, popular_hits, answered = 0, 0, 0
    asked = [basket for basket in BASKETS if len(basket) > 1]
    for *before, answer in asked:
        recent = [item for item in before if item in vectors][-history:]
        if recent and answer in vectors:
            answered += 1
            hits += answer in dict(vectors.most_similar(recent, topn=top))
            popular_hits += answer in [item for item in corpus.words if item not in recent][:top]

    result = evaluate_next_item(vectors, corpus, top=top, history=history)
    assert 0 < answered < len(asked)
    assert (result.answered, result.total) == (answered, len(asked))
    assert (result.score, result.popularity) == (hits / len(asked), popular_hits / len(asked))
    assert result == evaluate_next_item(vectors, BASKETS, top=top, history=history)


@pytest.mark.parametrize(
    "options", [{"max_words": 9}, {"vocabulary": [1, 2, 3]}, {"stop_words": [1]}]
)
def test_saved_settings_read_the_corpus_again(options):
    corpus = Corpus(BASKETS, hold_out_last=True, **options)
    vectors = random_vectors(corpus)
    again = evaluate_next_item(vectors, BASKETS, top=2, **rereading_options(corpus.settings()))
    assert again == evaluate_next_item(vectors, corpus, top=2)


@pytest.mark.parametrize("saved", [{"tokenizer": "shlex:split"}, {"stop_words": "a.txt"}])
def test_saved_settings_cannot_name_code_or_files(saved):
    with pytest.raises(InputError, match="not saved"):
        rereading_options({"hold_out_last": True, **saved})


def test_a_saved_model_beats_popularity_on_planted_shelves(tmp_path):
    rng = np.random.default_rng(2)
    rows = [f"{n},{n % 20}-{place}" for n in range(1000) for place in rng.permutation(5)]
    table = tmp_path / "orders.csv"
    table.write_text("\n".join(["basket,item", *rows]))
    corpus = Corpus(table, column="item", group_by="basket", hold_out_last=True)
    train(corpus, SkipGram(dim=16, epochs=20)).save(tmp_path / "a.wv")
    model = load_model(tmp_path / "a.wv")
    result = evaluate_next_item(model.vectors, table, top=4, **rereading_options(model.corpus))
    assert result.score > 0.9 > 0.1 > result.popularity


def test_an_item_with_a_row_of_zeros_is_a_miss():
    corpus = Corpus([["tea", "cup", "tea"], ["ink", "pen", "ink"]], hold_out_last=True)
    matrix = [[0, 0] if word == "ink" else [1, 0] for word in corpus.words]
    result = evaluate_next_item(Vectors(corpus.words, matrix, counts=corpus.counts), corpus)
    assert result.to_pandas()[["score", "coverage"]].to_numpy().tolist() == [[0.5, 0.5]]
    assert repr(result).startswith("<NextItemScore: next item in the top 10, 50.0%")


def test_vectors_that_saw_the_answers_are_refused():
    whole = Corpus(BASKETS)
    leaked = random_vectors(whole)
    with pytest.raises(InputError, match="may have seen the answers"):
        evaluate_next_item(leaked, BASKETS)
    with pytest.raises(InputError, match="holds nothing out"):
        evaluate_next_item(leaked, whole)
    with pytest.raises(InputError, match="train one with --hold-out-last"):
        rereading_options(whole.settings())
    with pytest.raises(InputError, match="no counts"):
        evaluate_next_item(Vectors(leaked.words, leaked.matrix), BASKETS)


def test_baselines_and_ndcg_equal_plain_counting():
    corpus = Corpus(BASKETS, hold_out_last=True, min_count=1)
    row = {item: number for number, item in enumerate(corpus.words)}
    steps, asked = np.zeros((len(row), len(row))), [b for b in BASKETS if len(b) > 1]
    for basket in asked:
        for first, second in pairwise(basket[:-1]):
            steps[row[first], row[second]] += 1
    gains, reached = [], set()
    for *_, last, answer in asked:
        if answer in row:
            order = np.argsort(-steps[row[last]], kind="stable")
            best = [corpus.words[i] for i in order if i != row[last]][:3]
            reached.update(best)
            gains += [1 / np.log2(2 + best.index(answer))] if answer in best else []

    result = evaluate_next_item(random_vectors(corpus), corpus, top=3)
    assert list(result.baselines) == ["popularity", "item-to-item", "bigrams", "EASE"]
    bigrams = result.baselines["bigrams"]
    assert bigrams.score == len(gains) / len(asked)
    assert bigrams.ndcg == pytest.approx(sum(gains) / len(asked))
    assert bigrams.catalogue_coverage == len(reached) / len(row)
    assert bigrams.difference_interval[1] < 0
    assert "not of time" in str(result)


def test_a_hidden_item_is_kept_from_the_model_and_the_baselines():
    """Each pair meets once, so only a leak can find it."""
    pairs = [[item, (item + step) % 300] for item in range(300) for step in (1, 20, 77)]
    corpus = Corpus(pairs)
    result = evaluate_baskets(train(corpus, Recommender(dim=4, epochs=1)), corpus, top=6)
    assert result.total == 180
    assert max(result.score, *(one.score for one in result.baselines.values())) < 0.1


def test_later_baskets_need_the_corpus_that_the_model_learned_from():
    corpus, later = Corpus(BASKETS[:200]), Corpus(BASKETS[200:], min_count=1)
    model = train(corpus, Recommender(dim=4, epochs=1))
    assert evaluate_baskets(model, corpus, later).total == sum(
        len(set(b)) > 1 for b in BASKETS[200:]
    )
    with pytest.raises(InputError, match="may have seen the answers"):
        evaluate_baskets(train(BASKETS, model.settings), corpus, later)
