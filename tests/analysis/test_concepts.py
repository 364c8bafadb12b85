import json

import numpy as np
import pytest

from wordvane import Vectors, concepts
from wordvane.errors import InputError, SettingError, WordvaneWarning

WORDS = ["the", "god", "tax", "church", "law", "prayer", "vote", "psalter"]
# All lie near one direction, as trained vectors do.
MATRIX = [[9, 0, 0], [9, 4, 0], [9, 0, 4], [9, 4, 1], [9, -1, 4], [9, 3, -1], [9, 0, 3], [9, 4, 0]]
VECTORS = Vectors(WORDS, MATRIX, counts=[900_000, 900, 800, 700, 600, 500, 400, 2])


def words(concept):
    return [entry.word for entry in concept.dictionary]


def test_the_dictionary_has_the_seeds_then_near_words_that_are_not_rare():
    found = concepts(VECTORS, ["god"])
    assert words(found)[0] == "god" and set(words(found)) == {"god", "church", "prayer"}
    assert found.dictionary[0][1:] == (900, 1) and 1 > found.dictionary[1].weight > 0
    assert "psalter" in words(concepts(VECTORS, ["god"], min_count=1))
    assert words(concepts(VECTORS, ["god"], exclude=["church"])) == ["god", "prayer"]
    assert words(concepts(VECTORS, ["god", "tax"], topn=0)) == ["god", "tax"]
    assert len(concepts(VECTORS, ["god"], topn=1).dictionary) == 2


def test_a_score_is_the_weight_in_1000_tokens_and_counts_are_the_documents():
    texts = ["The church of God.", "The tax law.", "", "The church vote. " * 9]
    with pytest.warns(WordvaneWarning, match="no known word"):
        found = concepts(VECTORS, ["god"], texts, by=[*"abbb"])
    assert [entry[:2] for entry in found.dictionary] == [("god", 1), ("church", 10)]
    weight = found.dictionary[1].weight
    np.testing.assert_allclose(found.scores, [250 * (1 + weight), 0, np.nan, 1000 * weight / 3])
    assert [one.documents for one in found.prevalence] == [1, 2]
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["documents"][2]["score"] is None


def test_vectors_without_counts_serve_but_cannot_take_a_min_count():
    bare = Vectors(WORDS, MATRIX)
    assert concepts(bare, ["god"]).dictionary[1][:2] == ("psalter", None)
    with pytest.raises(SettingError, match="no counts"):
        concepts(bare, ["god"], min_count=5)


def test_mistakes_get_one_sentence():
    with pytest.raises(InputError, match="None of the seeds"):
        concepts(VECTORS, ["zebra"])
    with pytest.raises(SettingError, match="also be excluded"):
        concepts(VECTORS, ["god"], exclude=["god"])
    with pytest.raises(SettingError, match="without documents"):
        concepts(VECTORS, ["god"], by="year")


def test_the_command_scores_documents_and_takes_its_own_dictionary_back(run, tmp_path):
    VECTORS.save(saved := tmp_path / "v.wv")
    (texts := tmp_path / "texts.txt").write_text("the church\nthe tax\n", "utf-8")
    table, figure = tmp_path / "words.csv", tmp_path / "c.svg"
    assert run("concepts", saved, "--seeds", "god", "-o", table, "--figure", figure).code == 0
    assert "prayer" in figure.read_text("utf-8")
    done = run("concepts", saved, texts, "--seeds", table, "--topn", 0, "--json")
    assert [row["score"] for row in json.loads(done.out)["documents"]] == [500, 0]
    assert run("concepts", saved, "--seeds", table, "-o", table).code == 1
