import json

import newsroom
import numpy as np
import pytest

from wordvane import (
    LDA,
    LSA,
    Corpus,
    WordvaneError,
    classify,
    cluster,
    load,
    load_classifier,
    train,
)
from wordvane.analysis.documents import MeanVectors, embed

TEXTS, LABELS = newsroom.articles()
NEW, NEW_LABELS = newsroom.articles(each=2, seed=1)


@pytest.fixture(scope="module", params=[LDA(dim=3), LSA(dim=4)], ids=["lda", "lsa"])
def model(request):
    return train(Corpus.from_texts(TEXTS, min_count=1), request.param, threads=1)


@pytest.fixture
def path(model, tmp_path):
    model.save(tmp_path / "model.wv")
    return tmp_path / "model.wv"


def test_embed_gives_the_models_own_document_vectors(model, path, run):
    expected = model.embed(NEW, threads=1).astype(np.float32)
    for source in (model, path, load(path)):
        assert np.array_equal(embed(source, NEW).matrix, expected)
    table = newsroom.write_table(path.with_name("new.csv"), NEW, NEW_LABELS)
    rows = json.loads(run("embed", path, table, "--json").out)
    assert [row["vector"] for row in rows] == expected.tolist()


def test_an_explicit_mean_is_the_mean(model, path):
    expected = MeanVectors(model.vectors).transform(NEW)
    assert np.array_equal(embed(path, NEW, method="mean").matrix, expected)
    assert not np.allclose(model.embed(NEW), expected, atol=0.01)


def test_a_document_with_no_known_word_gets_zeros(model):
    with pytest.warns(UserWarning, match="got zeros"):
        assert embed(model, ["zzz", *NEW]).matrix.any(axis=1).tolist() == [False] + [True] * 6


def test_clusters_are_of_the_models_vectors(model, path):
    found = cluster(path, TEXTS, labels=LABELS)
    assert (found.settings["method"], found.purity) == (model.settings.name, 1)


def test_a_saved_classifier_holds_the_model(model, path):
    result = classify(path, TEXTS, LABELS, baseline=False)
    result.classifier.save(saved := path.with_name("classifier.wv"))
    loaded = load_classifier(saved)
    assert (result.method, loaded.predict(NEW)) == (model.settings.name, NEW_LABELS)
    expected = loaded.fitted_.model.linear.probabilities(model.embed(NEW).astype(np.float32))
    assert np.array_equal(loaded.predict_proba(NEW), expected)
    assert np.array_equal(result.classifier.predict_proba(NEW), expected)
    assert np.array_equal(embed(saved, NEW).matrix, embed(model, NEW).matrix)


def test_a_model_is_not_cut_to_some_of_its_words(path):
    with pytest.raises(WordvaneError, match="leave out --limit"):
        embed(load(path, limit=10), NEW)
    with pytest.raises(WordvaneError, match="leave out --max-words"):
        classify(path, Corpus.from_texts(TEXTS, max_words=10), LABELS)
    assert len(cluster(load(path, limit=10), k=2).names) == 10


def test_a_map_of_documents_is_of_the_models_vectors(model, path):
    from wordvane.report import plot_documents

    def points(**options):
        figure = plot_documents(path, TEXTS, clusters=3, method="pca", **options)
        return np.vstack([dots.get_offsets() for dots in figure.axes[0].collections])

    assert np.array_equal(points(), points(embedding=model.settings.name))
    assert not np.allclose(points(), points(embedding="tf-idf"))
