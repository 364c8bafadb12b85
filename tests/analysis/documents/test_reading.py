import os
import unicodedata
from pathlib import Path

import newsroom
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from wordvane import Corpus, Vectors, WordvaneError, classify, cluster
from wordvane.analysis.documents import BagOfWords, MeanVectors, embed

VECTORS, (TEXTS, LABELS) = newsroom.vectors(), newsroom.articles()

pytestmark = pytest.mark.filterwarnings("ignore:.*no known word")


@pytest.fixture(scope="module")
def classifier():
    return classify(VECTORS, TEXTS, LABELS, baseline=False).classifier


@pytest.fixture
def file(tmp_path, monkeypatch):
    """The name of a file of two lines about money. As a text, the name is about sport."""
    monkeypatch.chdir(tmp_path)
    Path("sport1 sport2 a.txt").write_text("money1\nmoney2\n", "utf-8")
    return "sport1 sport2 a.txt"


def test_serving_never_asks_the_file_system_about_a_string(classifier, file, monkeypatch):
    asked, stat = [], os.stat
    monkeypatch.setattr(os, "stat", lambda path, **more: asked.append(path) or stat(path, **more))
    for texts in ([file], (file,), iter([file]), pd.Series([file]), pd.DataFrame({"text": [file]})):
        assert classifier.predict(texts) == ["sport"]
    assert classifier.predict_proba([file]).argmax(axis=1).tolist() == [2]
    assert np.allclose(MeanVectors(VECTORS).transform([file]), VECTORS[file.split()[:2]].mean(0))
    assert "sport1" in BagOfWords().fit([file]).vocabulary_
    with pytest.raises(WordvaneError, match=r"in a list.*Path"):
        classifier.predict(file)
    with pytest.raises(WordvaneError, match="mixes paths with texts"):
        classifier.predict([file, Path("other.txt")])
    assert not any(file in str(path) for path in asked)


def test_a_classifier_reads_a_path_object(classifier, file):
    assert classifier.predict(Path(file)) == classifier.predict([Path(file)]) == ["money"] * 2


@pytest.mark.parametrize("job", [embed, classify, cluster])
def test_strings_that_all_name_files_are_refused(job, file):
    with pytest.raises(WordvaneError, match=r"all name files.*Path\(name\)"):
        job(VECTORS, [file, file])


def test_a_lone_string_is_a_path_and_a_list_of_strings_is_text(file):
    assert embed(VECTORS, file).words == [f"{file}:1", f"{file}:2"]
    assert embed(VECTORS, [file, "arts1"]).words == [0, 1]


@pytest.mark.parametrize("index", [[7, 0, 30, 1], ["7", "b", "c", "d"]])
def test_rows_are_named_by_the_index(classifier, index):
    frame = pd.DataFrame({"text": ["arts1", ":)", None, "sport1"], "n": range(4)}, index=index)
    for rows in (frame, frame["text"]):
        found = embed(VECTORS, rows)
        assert found.words == cluster(VECTORS, rows).names == index
        assert np.array_equal(found.matrix[3], VECTORS["sport1"])
        expected = list(zip(index, ["arts", None, None, "sport"], strict=True))
        assert [(one.name, one.label) for one in classifier.apply(rows)] == expected
    assert embed(VECTORS, frame, where="n>0").words == index[1:]


def test_rows_without_an_index_are_numbered_from_0():
    assert embed(VECTORS, pa.table({"text": ["arts1", "", "sport1"]})).words == [0, 1, 2]


def test_a_repeated_index_is_refused_only_where_names_are_keys(classifier):
    frame = pd.DataFrame({"text": ["arts1", "sport1"], "id": ["a", "b"]}, index=[4, 4])
    assert classifier.apply(frame).to_pandas()["name"].tolist() == [4, 4]
    assert embed(VECTORS, frame, names="id").words == ["a", "b"]
    with pytest.raises(WordvaneError, match=r"repeated \(4\).*reset_index"):
        embed(VECTORS, frame)


def test_names_may_be_a_list(classifier):
    names = [f"n{i}" for i in range(len(TEXTS))]
    assert embed(VECTORS, TEXTS, names=names).words == names
    assert classify(VECTORS, TEXTS, LABELS, names=np.array(names)).names == names
    assert [one.name for one in classifier.apply(Corpus.from_texts(TEXTS), names=names)] == names
    with pytest.raises(WordvaneError, match="35 names for 36"):
        embed(VECTORS, TEXTS, names=names[1:])


@pytest.mark.parametrize(
    "text, key",
    [
        ("😍", "😍"),
        ("❤️", "❤️"),
        ("❤️", "❤"),
        ("👍🏽", "👍"),
        ("C++", "C++"),
        ("C#", "c#"),
        ("#apple", "#apple"),
        ("#Apple", "apple"),
        ("L'école", "école"),
        ("jusqu’ici", "ici"),
        ("aujourd’hui", "aujourd’hui"),
        ("dell'arte", "arte"),
        ("dog's", "dog"),
        ("U.S.", "U.S."),
        ("\u095bरूर", "\u095bरूर"),  # which NFC takes apart
        (unicodedata.normalize("NFD", "bệnh"),) * 2,
        ("Bệnh", unicodedata.normalize("NFD", "bệnh")),
    ],
)
def test_the_keys_of_vectors_from_elsewhere_are_found(text, key, tmp_path):
    vectors = Vectors([key, "c", "rain"], np.eye(3))
    (tmp_path / "line.txt").write_text(f"rain {text}\n", "utf-8")
    for source in ([f"rain {text}"], tmp_path / "line.txt"):
        assert embed(vectors, source).matrix.tolist() == [[0.5, 0, 0.5]]


def test_a_tag_that_has_its_own_vector_keeps_it():
    vectors = Vectors(["#apple", "apple"], np.eye(2))
    assert embed(vectors, ["#apple", "apple"]).matrix.tolist() == [[1, 0], [0, 1]]


def test_a_row_of_zeros_does_not_count_in_a_mean():
    vectors = Vectors(["rain", "typist"], [[2, 4], [0, 0]])
    assert embed(vectors, ["rain typist"]).matrix.tolist() == [[2, 4]]


def test_a_language_reaches_the_tokenizer_and_case_is_still_kept():
    vectors = Vectors(["ırmak", "irmak", "Ankara"], np.eye(3))
    assert embed(vectors, ["IRMAK Ankara"], language="tr").matrix.tolist() == [[0.5, 0, 0.5]]
    with pytest.raises(WordvaneError, match=r"own tokenizer.*--language"):
        embed(VECTORS, TEXTS, language="tr")


def test_a_tokenizer_for_token_lists_is_refused():
    with pytest.raises(WordvaneError, match="no effect on token lists"):
        embed(newsroom.vectors(tokenizer=None), [["arts1"]], tokenizer="whitespace")


def test_a_minimum_count_reaches_paragraph_vectors(tmp_path):
    table = newsroom.write_table(tmp_path / "a.csv", [*TEXTS, "rare"], [*LABELS, "arts"])
    found = classify(VECTORS, table, method="paragraph", min_count=1, folds=2, baseline=False)
    assert found.classifier.settings["min_count"] == 1
    assert "rare" in found.classifier.fitted_.model.encoder.vectors
