import pickle

import newsroom
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

from wordvane import Corpus, Vectors, WordvaneError, WordvaneWarning
from wordvane.analysis.documents import BagOfWords, MeanVectors, OneHot, ParagraphVectors
from wordvane.text import Tokenizer
from wordvane.vectors.subwords import Subwords

VECTORS, (TEXTS, LABELS) = newsroom.vectors(), newsroom.articles()
KNOWN = [[word for word in Tokenizer()(text) if word in VECTORS] for text in TEXTS]
GRIDS = [
    (MeanVectors(VECTORS), {"weighting": ["mean", "tf-idf"], "vectors": [VECTORS]}),
    (MeanVectors(VECTORS, "tf-idf"), {"threads": [1]}),
    (MeanVectors(VECTORS, "sif"), {"smoothing": [1e-3, 1e-2]}),
    (ParagraphVectors(dim=8), {"dim": [8, 12]}),
    (BagOfWords(), {"weighting": ["count", "tf-idf"]}),
    (OneHot(), {"min_count": [1, 2]}),
]
every = pytest.mark.parametrize("transformer", [t for t, _ in GRIDS], ids=lambda t: repr(t)[:12])


def dense(matrix):
    return matrix.toarray() if hasattr(matrix, "toarray") else matrix


@pytest.mark.parametrize("transformer, grid", GRIDS)
def test_each_works_in_a_grid_search(transformer, grid):
    pipeline = Pipeline([("embed", transformer), ("classify", LogisticRegression(C=100))])
    grid = {f"embed__{name}": values for name, values in grid.items()}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(TEXTS, LABELS)
    assert search.best_score_ > 0.9
    assert pickle.loads(pickle.dumps(search)).predict(["Sport1 sport2 sport7"]) == ["sport"]


@every
def test_a_row_depends_only_on_its_document_and_the_fit(transformer):
    fitted = clone(transformer)
    rows = dense(fitted.fit_transform(TEXTS))
    assert rows.shape == (len(TEXTS), len(fitted.get_feature_names_out()))
    assert np.array_equal(dense(fitted.transform(TEXTS[5:6])), rows[5:6])
    assert np.array_equal(dense(fitted.transform(TEXTS[::-1] * 9))[:36], rows[::-1])
    for same in ([Tokenizer()(text) for text in TEXTS], Corpus.from_texts(TEXTS), iter(TEXTS)):
        assert np.array_equal(
            dense(clone(transformer).set_params(threads=3).fit_transform(same)), rows
        )


@every
def test_a_document_with_no_known_word_is_reported_and_gets_zeros(transformer):
    fitted = clone(transformer).fit(TEXTS)
    with pytest.warns(WordvaneWarning, match="3 documents with no known word.*index 0, 2, 3"):
        rows = dense(fitted.transform(["zzz", TEXTS[0], "", None]))
    assert rows.any(axis=1).tolist() == [False, True, False, False]
    assert fitted.transform([]).shape == (0, rows.shape[1])


def test_the_three_weightings_follow_their_formulas():
    def means(weight):
        return np.array([np.average(VECTORS[ws], 0, list(map(weight, ws))) for ws in KNOWN])

    def idf(word):
        return np.log((len(KNOWN) + 1) / sum(word in words for words in KNOWN))

    shares = dict(zip(VECTORS.words, VECTORS.counts / VECTORS.counts.sum(), strict=True))
    sif = np.array(
        [np.mean([1e-3 / (1e-3 + shares[w]) * VECTORS[w] for w in ws], 0) for ws in KNOWN]
    )
    common = np.linalg.svd(sif)[2][0]
    expected = {
        "mean": means(lambda _: 1),
        "tf-idf": means(idf),
        "sif": sif - np.outer(sif @ common, common),
    }
    for weighting, rows in expected.items():
        assert np.allclose(MeanVectors(VECTORS, weighting).fit_transform(TEXTS), rows, atol=1e-5)


def test_sif_leaves_a_lone_document_its_vector_and_needs_no_counts():
    row = MeanVectors(newsroom.vectors(counts=None), "sif").fit_transform(["arts1"])
    assert np.allclose(row[0], 1e-3 / (1e-3 + 1) * VECTORS["arts1"])


def test_only_the_plain_mean_works_unfitted():
    assert np.array_equal(MeanVectors(VECTORS).transform(["ARTS1!"])[0], VECTORS["arts1"])
    with pytest.raises(NotFittedError):
        MeanVectors(VECTORS, "sif").transform(TEXTS)


def test_clones_share_the_vectors():
    assert clone(Pipeline([("embed", MeanVectors(VECTORS))]))["embed"].vectors is VECTORS


def test_unseen_words_are_built_from_their_ngrams():
    table = np.random.default_rng(0).normal(size=(99, 6)).astype(np.float32)
    vectors = newsroom.vectors(subwords=Subwords(table))
    rows = MeanVectors(vectors).transform(["Unheard arts1"])
    assert np.allclose(rows[0], vectors[["unheard", "arts1"]].mean(axis=0))


def test_vectors_with_capitals_and_no_tokenizer_match_either_case():
    vectors = Vectors(["Bush", "bush", "the"], np.eye(3))
    assert MeanVectors(vectors).transform(["The Bush, the bush"]).tolist() == [[0.25, 0.25, 0.5]]


def test_bags_count_as_scikit_learn_does():
    ours = BagOfWords().fit(TEXTS[:30])
    theirs = CountVectorizer(analyzer=Tokenizer(), vocabulary=ours.vocabulary_).transform(TEXTS)
    assert np.array_equal(ours.transform(TEXTS).toarray(), theirs.toarray())
    assert np.array_equal(OneHot().fit(TEXTS[:30]).transform(TEXTS).toarray(), theirs.toarray() > 0)


@pytest.mark.parametrize("bold", [{}, {"lr": 1, "epochs": 30}, {"negative": 50, "epochs": 100}])
def test_inferred_paragraph_vectors_lie_with_the_trained_ones_and_follow_the_seed(bold):
    model = ParagraphVectors(dim=16, **bold)
    rows = model.fit_transform(TEXTS)
    trained = Vectors(range(len(TEXTS)), model.document_vectors_)
    assert [LABELS[trained.most_similar(row)[0][0]] for row in rows] == LABELS
    assert model.losses_[-1] < 0.7 * model.losses_[0]
    assert not np.array_equal(ParagraphVectors(dim=16, seed=2, **bold).fit_transform(TEXTS), rows)


@pytest.mark.parametrize(
    "transformer, texts, cause",
    [
        (MeanVectors(VECTORS, "max"), TEXTS, "weighting must be"),
        (MeanVectors(VECTORS, smoothing=1), TEXTS, "no effect"),
        (MeanVectors(VECTORS, "sif", smoothing=0), TEXTS, "smoothing must be a number from"),
        (MeanVectors(VECTORS, tokenizer="whitespace"), TEXTS, "own tokenizer"),
        (MeanVectors(None), TEXTS, "Give vectors"),
        (MeanVectors(VECTORS), "one text", "Give a list"),
        (ParagraphVectors(dim=0), TEXTS, "dim must be"),
        (MeanVectors(VECTORS, tokenizer=Tokenizer(stop_words={"a"})), TEXTS, "own tokenizer"),
        (ParagraphVectors(), TEXTS[:1], "two or more"),
        (BagOfWords(), ["", "?"], "no words"),
        (OneHot(), ["这是一个没有空格的很长的中文句子，它不能被直接切分。"], "segmenter"),
    ],
)
def test_mistakes_are_named(transformer, texts, cause):
    with pytest.raises(WordvaneError, match=cause):
        transformer.fit(texts)


def test_paragraph_vectors_that_cannot_fit_in_memory_are_refused(monkeypatch):
    monkeypatch.setattr("wordvane.system.memory.available_memory", lambda: 10**8)
    with pytest.raises(WordvaneError, match=r"Paragraph vectors .* 10,800 documents .* of memory"):
        ParagraphVectors(dim=4000, epochs=1).fit(TEXTS * 300)


def test_tokens_given_in_lists_are_built_from_ngrams_as_a_query_would_be():
    subwords = Subwords(np.random.default_rng(0).random((500, 2), np.float32))
    tokenizer = Tokenizer(stop_words={"the"})
    vectors = Vectors(["king"], [[1, 2]], tokenizer=tokenizer, subwords=subwords)
    rows = MeanVectors(vectors).transform([["The", "Kings", "!"], ["kings"]])
    assert np.array_equal(rows, vectors[["kings", "kings"]])
