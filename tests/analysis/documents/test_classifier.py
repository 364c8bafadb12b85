import pickle

import newsroom
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn import metrics
from sklearn.base import is_classifier
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from wordvane import Vectors, WordvaneError, WordvaneWarning, classify
from wordvane import load_classifier as load
from wordvane import train_classifier as train
from wordvane.analysis.documents import Classifier
from wordvane.analysis.documents import classifier as module
from wordvane.analysis.documents.classifiers import svm
from wordvane.analysis.documents.labelled import split_cells
from wordvane.vectors import load_whole
from wordvane.vectors.formats import wv

TEXTS, LABELS = newsroom.articles()
NEW, NEW_LABELS = newsroom.articles(each=3, seed=1)
MIXED = TEXTS + [f"{a} {b}" for a, b in zip(TEXTS[:12], TEXTS[24:], strict=True)]
LISTS = [[label] for label in LABELS] + [["arts", "sport"]] * 12


@pytest.fixture(scope="module")
def classifier():
    return train(TEXTS, LABELS, threads=1)


def test_the_solver_finds_liblinears_optimum(monkeypatch):
    monkeypatch.setattr(svm, "_TOLERANCE", 1e-10)
    rng = np.random.default_rng(0)
    features, truth = rng.normal(0, 0.3, (60, 8)).astype("f4"), rng.integers(3, size=60)
    variances, costs = rng.uniform(0.5, 2, 8), rng.uniform(0.5, 1, 60)
    ours = svm.fit_svm(csr_array(features), variances, truth[:, None] == np.arange(3), costs, 1)
    theirs = LinearSVC(fit_intercept=False, tol=1e-8).fit(features * variances**0.5, truth, costs)
    assert np.allclose(ours.T, theirs.coef_ * variances**0.5, atol=1e-3)


def test_the_bits_depend_on_neither_threads_nor_batches(classifier, monkeypatch):
    expected = classifier.predict_proba(NEW)
    assert classifier.predict(NEW) == NEW_LABELS
    assert np.array_equal(train(TEXTS, LABELS, threads=3).predict_proba(NEW), expected)
    monkeypatch.setattr(module, "_BATCH_TOKENS", 20)
    assert np.array_equal(classifier.predict_proba(NEW, threads=2), expected)


def test_text_without_spaces_needs_no_segmenter(tmp_path, recwarn):
    rng, topics = np.random.default_rng(0), {"ball": "足球比赛进队", "bank": "银行股票价税"}
    labels = [*topics] * 10
    texts = ["".join(rng.choice([*topics[label], *"我们今天"], 1500)) for label in labels]
    found = train(newsroom.write_table(tmp_path / "zh.csv", texts, labels))
    assert found.predict(["今天的足球比赛", "股票价"]) == ["ball", "bank"]
    assert not recwarn.list


def test_probabilities_follow_the_noise_in_the_labels():
    texts, labels = newsroom.articles(each=200)
    noisy = np.where(np.random.default_rng(0).random(600) < 0.3, np.roll(labels, 200), labels)
    found = train(texts, noisy).predict_proba(newsroom.articles(each=100, seed=1)[0])
    assert found.max(axis=1).mean() == pytest.approx((noisy == labels).mean(), abs=0.07)


def test_vectors_are_used_where_they_help(tmp_path):
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice([*"abcdefgh"], 6)) for _ in range(80)]
    sides = np.arange(80) % 2
    vectors = Vectors(words, np.eye(2)[sides] + rng.normal(0, 0.1, (80, 2)))
    train(words[:60], sides[:60], vectors).save(tmp_path / "c.wv")
    assert load(tmp_path / "c.wv").predict(words[60:]) == sides[60:].tolist()


def test_class_weights_move_the_doubtful_cases():
    texts = [f"plain text {i}" for i in range(40)] + [f"doubt text {i}" for i in range(40, 70)]
    labels = ["common"] * 40 + ["common", "common", "rare"] * 10
    weights = (None, "balanced", {"rare": 6})
    found = [train(texts, labels, class_weight=one).predict(["doubt text"]) for one in weights]
    assert found == [["common"], ["rare"], ["rare"]]


def test_a_label_seen_once_and_an_empty_text():
    found = train([*TEXTS, "Rain and fog.", ""], [*LABELS, "weather", "arts"])
    with pytest.warns(WordvaneWarning, match="got no label: at index 1, 2"):
        assert found.predict(["Rain and fog.", "", None]) == ["weather", None, None]
    assert found.predict([]) == []
    assert train(["good", "bad"], [1, 0]).predict(["bad", "good"]) == [0, 1]


def test_several_labels_as_lists_or_as_cells(tmp_path):
    train(MIXED, LISTS).save(tmp_path / "c.wv")
    texts, expected = [NEW[3], f"{NEW[0]} {NEW[8]}"], [["money"], ["arts", "sport"]]
    assert load(tmp_path / "c.wv").predict(texts) == expected
    with pytest.warns(WordvaneWarning, match="'arts; sport' was read as several"):
        from_cells = train(pd.DataFrame({"text": MIXED, "label": map("; ".join, LISTS)}))
    assert from_cells.apply(texts).to_pandas()["label"].tolist() == ["money", "arts,sport"]


def test_an_empty_list_teaches_that_no_label_may_apply():
    lists = [[] if "money" in labels else labels for labels in LISTS]
    assert train(MIXED, lists).predict(NEW[2:4]) == [["arts"], []]


def test_the_scores_of_several_labels_are_scikit_learns():
    lists = [["money"] if i % 7 == 0 else labels for i, labels in enumerate(LISTS)]
    result, binarizer = classify(None, MIXED, lists, folds=2), MultiLabelBinarizer().fit(lists)
    for scores in (result, result.baseline):
        pair = binarizer.transform(lists), binarizer.transform(scores.predicted)
        assert 0.5 < scores.accuracy == metrics.accuracy_score(*pair) < 1
        assert scores.micro_f1 == pytest.approx(metrics.f1_score(*pair, average="micro"))
        assert scores.f1 == pytest.approx(metrics.f1_score(*pair, average=None))
    assert "micro F1" in str(result) and result.to_dict()["confusion"] is None


@pytest.mark.parametrize(
    "cells",
    [["Austin, TX", "Dallas, TX"], ["very good", "good", "bad"], ["a/b", "c"], ["[x]", "y"]],
)
def test_names_that_only_look_like_lists_stay_whole(cells):
    assert split_cells(cells, None) == cells


@pytest.mark.parametrize("cells", [["a,b", "a,c", "b,c", "a,b,c"], ["a b", "a c", "b c", *"abc"]])
def test_doubtful_cells_name_the_option(cells):
    with pytest.raises(WordvaneError, match="--label-separator"):
        split_cells(cells, None)
    assert split_cells(cells, "none") == cells
    assert split_cells(cells, cells[0][1])[0] == ["a", "b"]


def test_fasttexts_labels_are_never_part_of_the_text(tmp_path):
    marks = (" ".join(f"__label__{label.title()}" for label in labels) for labels in LISTS)
    lines = [f"{mark} {text}\n" for mark, text in zip(marks, MIXED, strict=True)]
    (path := tmp_path / "train.txt").write_text("".join(lines), "utf-8-sig")
    found = train(path)
    assert found.classes == ["Arts", "Money", "Sport"] and found.score(path) == 1
    assert np.array_equal(found.predict_proba(path), train(MIXED, LISTS).predict_proba(MIXED))


def test_explain_gives_the_deciding_words(classifier):
    text = "The sport1 and sport2, so arts3."
    assert {word for word, _ in classifier.explain(text, topn=2)} == {"sport1", "sport2"}
    assert classifier.explain(text, "arts")[0][0] == "arts3"
    assert classifier.explain("") == []


def test_it_is_an_estimator_that_pickles(classifier):
    grid = {"class_weight": [None, "balanced"]}
    search = GridSearchCV(Classifier(), grid, cv=2, scoring="neg_log_loss", error_score="raise")
    best = search.fit(TEXTS, LABELS).best_estimator_
    assert is_classifier(best) and best.score(NEW, NEW_LABELS) == 1
    copy = pickle.loads(pickle.dumps(classifier))
    assert np.array_equal(copy.predict_proba(NEW), classifier.predict_proba(NEW))


def test_pruning_and_precision_make_a_smaller_file(classifier, tmp_path):
    for precision, error in {"float32": 0, "float16": 1e-4, "int8": 1e-2}.items():
        classifier.save(path := tmp_path / f"{precision}.wv", precision)
        assert np.abs(load(path).predict_proba(NEW) - classifier.predict_proba(NEW)).max() <= error
    train(TEXTS, LABELS, max_features=30).save(small := tmp_path / "small.wv")
    assert load_whole(small)[2]["coefficients"].shape == (30, 3)
    assert load(small).predict(NEW) == NEW_LABELS


def test_every_damaged_array_is_noticed(classifier, tmp_path):
    classifier.save(tmp_path / "good.wv")
    vectors, facts, arrays = load_whole(tmp_path / "good.wv")
    for name, array in arrays.items():
        wv.write(tmp_path / "bad.wv", vectors, facts, arrays | {name: array[1:]})
        with pytest.raises(WordvaneError, match="damaged"):
            load(tmp_path / "bad.wv")


def test_a_stream_is_read_only_as_far_as_it_is_labelled(classifier, monkeypatch):
    monkeypatch.setattr(module, "_STREAM_TEXTS", 4)
    batches = classifier.stream(texts := iter(NEW))
    assert next(batches) + next(batches) == classifier.apply(NEW[:8])
    assert list(texts) == NEW[8:]


def test_many_classes_print_their_commonest_confusions():
    labels = [f"{label}{i % 4}" for i, label in enumerate(LABELS)]
    text = str(classify(None, TEXTS, labels, folds=2))
    assert "was taken for" in text and max(map(len, text.splitlines())) < 80


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ({"labels": ["one"] * 36}, "two classes"),
        ({"texts": [""] * 36}, "no words"),
        ({"labels": np.eye(3, dtype=int).repeat(12, axis=0)}, "0s and 1s"),
        ({"method": "mean"}, "needs vectors"),
        ({"class_weight": {"art": 2}}, "names 'art'"),
        ({"class_weight": "even"}, "balanced"),
        ({"labels": LISTS[12:], "class_weight": "balanced"}, "own threshold"),
        ({"labels": LISTS[12:], "vectors": newsroom.vectors(), "method": "sif"}, "need --method"),
        ({"keep_case": True}, "no effect"),
    ],
)
def test_mistakes_are_named(arguments, cause):
    with pytest.raises(WordvaneError, match=cause):
        train(**{"texts": TEXTS, "labels": LABELS} | arguments)
