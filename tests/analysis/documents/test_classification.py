import json
import shutil
from pathlib import Path

import newsroom
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from wordvane import Corpus, WordvaneError, WordvaneWarning, classify, load_classifier
from wordvane.analysis.documents.methods import Method
from wordvane.models import load_model
from wordvane.vectors import load_whole
from wordvane.vectors.formats import wv

VECTORS, (TEXTS, LABELS) = newsroom.vectors(), newsroom.articles()
NEW, NEW_LABELS = newsroom.articles(each=3, seed=1)
VERSION_1 = Path(__file__).with_name("version_1")  # classifiers, and what they answered then


def test_the_scores_are_scikit_learns():
    labels = ["arts" if i % 5 == 0 else label for i, label in enumerate(LABELS)]
    result = classify(VECTORS, TEXTS, labels)
    assert 0.6 < result.accuracy < 1
    for scores in (result, result.baseline):
        assert scores.accuracy == metrics.accuracy_score(labels, scores.predicted)
        f1 = metrics.f1_score(labels, scores.predicted, average="macro")
        assert scores.macro_f1 == pytest.approx(f1)
        assert np.array_equal(scores.confusion, metrics.confusion_matrix(labels, scores.predicted))
        assert scores.interval[0] < scores.accuracy < scores.interval[1]


def test_two_documents_to_a_class_are_enough():
    texts = ["arts1", "arts2 arts3", "sport1", "sport2 sport3"]
    assert classify(VECTORS, texts, list("aass")).predicted == list("aass")


def test_copies_cannot_teach_labels_that_are_random():
    texts, _ = newsroom.articles(each=30)
    labels = np.random.default_rng(0).integers(2, size=90).tolist()
    result = classify(VECTORS, texts + [text.upper() for text in texts] * 3, labels * 4)
    assert result.duplicates == 270
    assert (result.fold.reshape(4, 90) == result.fold[:90]).all()
    assert np.bincount(result.fold).tolist() == [72] * 5
    assert max(result.accuracy, result.baseline.accuracy) < 0.65


def test_nothing_is_fitted_to_the_fold_that_it_is_scored_on(monkeypatch):
    seen, fit = [], Method.fit
    monkeypatch.setattr(
        Method, "fit", lambda way, texts: seen.append(texts.names) or fit(way, texts)
    )
    result = classify(VECTORS, TEXTS, LABELS, method="sif", folds=3)
    assert seen == [np.flatnonzero(result.fold != fold).tolist() for fold in range(3)]


def test_every_kind_of_source_gives_the_same_result(tmp_path):
    labels = [*LABELS[:11], "money", *LABELS[12:]]
    folder = newsroom.write_folders(tmp_path / "news", TEXTS, labels)
    (folder / "README.txt").write_text("About these")
    Corpus(folder).save(tmp_path / "news.wvc")
    for name in newsroom.CLASSES:
        lines = (text for text, label in zip(TEXTS, labels, strict=True) if label == name)
        (tmp_path / f"{name}.txt").write_text("\n".join(lines))
    results = [
        classify(VECTORS, folder),
        classify(VECTORS, [folder / name for name in newsroom.CLASSES]),
        classify(VECTORS, shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "news")),
        classify(VECTORS, tmp_path / "news.wvc"),
        classify(VECTORS, tmp_path.glob("*.txt"), document="line"),
        classify(VECTORS, newsroom.write_table(tmp_path / "a.csv", TEXTS, labels, "Category")),
        classify(VECTORS, newsroom.write_table(tmp_path / "b.csv", TEXTS, labels, "desk"), "Desk"),
        classify(VECTORS, pd.DataFrame({"desk": labels, "text": TEXTS})),
        classify(VECTORS, pd.Series(TEXTS), np.array(labels)),
    ]
    expected = classify(VECTORS, TEXTS, labels)
    assert expected.accuracy < 1
    for result in results:
        assert (result.labels, result.predicted) == (labels, expected.predicted)


def test_labels_as_people_type_them(tmp_path):
    table = newsroom.write_table(
        tmp_path / "a.csv", TEXTS, ["", " ARTS ", "arts.", "ａｒｔｓ", *LABELS[4:]]
    )
    with pytest.warns(WordvaneWarning) as caught:
        result = classify(VECTORS, table, names="id")
    assert (result.classes, result.labels) == (newsroom.CLASSES, LABELS[1:])
    assert "'ARTS' as 'arts'" in str(caught[0].message)
    assert "no label were left out: n0" in str(caught[1].message)


def test_a_document_with_no_known_word_is_scored_and_named():
    with pytest.warns(WordvaneWarning, match="could only be guessed: at index 36"):
        result = classify(VECTORS, [*TEXTS, "zzz"], [*LABELS, "sport"])
    assert (result.no_known_words, len(result.predicted)) == ([36], 37)


def test_training_documents_that_the_test_set_holds_are_left_out():
    result = classify(
        VECTORS, TEXTS + NEW[:2], LABELS + ["sport"] * 2, test=NEW, test_labels=NEW_LABELS
    )
    assert (result.predicted, result.duplicates, result.folds) == (NEW_LABELS, 2, None)
    clean = classify(VECTORS, TEXTS, LABELS).classifier
    assert np.array_equal(result.classifier.predict_proba(NEW), clean.predict_proba(NEW))


def test_a_test_folder_may_hold_one_class(tmp_path):
    train = newsroom.write_folders(tmp_path / "train", TEXTS, LABELS)
    test = newsroom.write_folders(tmp_path / "test", NEW[-3:], NEW_LABELS[-3:])
    assert classify(VECTORS, train, test=test).confusion[2].tolist() == [0, 0, 3]


@pytest.mark.parametrize("method", ["ngrams", "mean", "tf-idf", "sif", "paragraph"])
def test_a_saved_classifier_gives_the_same_bits(method, tmp_path):
    numbers = [newsroom.CLASSES.index(label) * 10 for label in LABELS]
    trained = classify(VECTORS, TEXTS, numbers, method=method, folds=2, baseline=False).classifier
    trained.save(tmp_path / "desk.wv")
    loaded = load_classifier(tmp_path / "desk.wv")
    assert np.array_equal(loaded.predict_proba(NEW), trained.predict_proba(NEW))
    with pytest.warns(WordvaneWarning, match="got no label"):
        assert loaded.predict([*NEW[::3], "zzz"]) == [0, 10, 20, None]


@pytest.mark.parametrize("name", ["mean", "tf-idf", "sif", "paragraph", "foreign", "lda-mean"])
@pytest.mark.filterwarnings("ignore:.*no known word")
def test_a_classifier_of_version_1_answers_as_it_did_even_when_saved_again(name, tmp_path):
    recorded = json.loads((VERSION_1 / "answers.json").read_text("utf-8"))
    load_classifier(VERSION_1 / f"{name}.wv").save(tmp_path / "again.wv")
    for path in (VERSION_1 / f"{name}.wv", tmp_path / "again.wv"):
        found = load_classifier(path).predict_proba(recorded["texts"])
        assert np.allclose(found, recorded["probabilities"][name], rtol=0, atol=1e-5)


def test_the_table_has_a_row_even_for_a_document_with_no_label():
    frame = pd.DataFrame({"text": TEXTS, "label": [None, *LABELS[1:]]}, index=range(100, 136))
    with pytest.warns(WordvaneWarning, match="no label were left out: at index 100"):
        result = classify(VECTORS, frame, seed=3)
    table = result.to_pandas()
    assert table["name"].tolist() == list(range(100, 136))
    assert table["predicted"].isna().tolist() == [True] + [False] * 35
    assert table["label"].tolist()[1:] == LABELS[1:]
    assert repr(result) == "<Classification: accuracy 100.0%, F1 1.000>"
    assert json.loads(json.dumps(result.to_dict()))["seed"] == 3


def test_scores_print_without_a_baseline():
    text = str(classify(VECTORS, TEXTS, LABELS, method="mean", baseline=False))
    assert "vectors (mean)" in text and "baseline" not in text


def test_two_classes_and_the_empty_rows_of_a_frame():
    classifier = classify(VECTORS, TEXTS[:24], [True] * 12 + [False] * 12).classifier
    frame = pd.DataFrame({"text": [None, NEW[0], "", NEW[3]]})
    with pytest.warns(WordvaneWarning):
        assert classifier.predict(frame) == [None, True, None, False]


@pytest.mark.parametrize("option", [{"stop_words": ["the"]}, {"vocabulary": newsroom.WORDS[1:]}])
@pytest.mark.filterwarnings("ignore:.*will have no vector")
def test_a_saved_classifier_ignores_the_words_that_training_ignored(option, tmp_path):
    folder = newsroom.write_folders(tmp_path / "news", TEXTS, LABELS)
    classify(newsroom.vectors(tokenizer=None), folder, **option).classifier.save(tmp_path / "c.wv")
    plain, wordy = load_classifier(tmp_path / "c.wv").predict_proba(["arts1", "The the arts1"])
    assert np.array_equal(plain, wordy)


def test_files_that_hold_no_usable_classifier_are_refused(tmp_path):
    classify(VECTORS, TEXTS, LABELS).classifier.save(tmp_path / "good.wv")
    vectors, facts, arrays = load_whole(tmp_path / "good.wv")
    changes = {
        "no classifier": None,
        "upgrade": facts | {"version": 3},
        "damaged": facts | {"classes": [1]},
    }
    for cause, changed in changes.items():
        wv.write(tmp_path / "bad.wv", vectors, changed, arrays)
        with pytest.raises(WordvaneError, match=cause):
            load_classifier(tmp_path / "bad.wv")


def test_a_classifier_opened_as_a_model_points_to_its_own_loader(tmp_path):
    classify(VECTORS, TEXTS, LABELS).classifier.save(tmp_path / "c.wv")
    with pytest.raises(WordvaneError, match=r"holds a classifier.*load_classifier"):
        load_model(tmp_path / "c.wv")


@pytest.mark.parametrize(
    "texts, arguments, cause",
    [
        (TEXTS, {"labels": None}, "need a list as labels"),
        (TEXTS, {"labels": LABELS[1:]}, "35 labels for 36"),
        (TEXTS, {"labels": ["one"] * 36}, "two classes"),
        (TEXTS, {"labels": range(36)}, "too many to be classes"),
        (TEXTS, {"folds": 37}, "lower --folds"),
        (TEXTS, {"method": "max"}, "method must be"),
        (TEXTS, {"method": "lda"}, "needs a model"),
        (TEXTS, {"encoding": "cp1252"}, "no effect"),
        (TEXTS, {"test": NEW, "test_labels": NEW_LABELS, "folds": 3}, "no effect"),
        (TEXTS, {"test": TEXTS, "test_labels": LABELS}, "training documents themselves"),
        (TEXTS, {"test": NEW, "test_labels": [1] * 9}, "are none of"),
        ([f"z{i}" for i in range(36)], {}, "No word of the documents"),
        ([], {"labels": []}, "two classes"),
        (pd.DataFrame({"a": LABELS, "b": LABELS, "text": TEXTS}), {"labels": None}, "'a', 'b'"),
    ],
)
def test_mistakes_are_named(texts, arguments, cause):
    with pytest.raises(WordvaneError, match=cause):
        classify(VECTORS, texts, **{"labels": LABELS} | arguments)
