"""Lists of strings, the names of documents in memory, and documents without words."""

from pathlib import Path

import pandas as pd
import pyarrow
import pytest
from corpora import topics

from wordvane import SkipGram, WordvaneError, compare, contexts, drift, stability, tune

pytestmark = pytest.mark.filterwarnings("ignore:.*(rows?|lines?) with no words")

TEXTS = [" ".join(line) for line in topics(2, 12, 200)]
SPEECHES = ["Peace now.", "", "?!", None, "The energy crisis.", "More peace."]
SMALL = SkipGram(dim=8, epochs=2)
ANALYSES = {
    "contexts": lambda text: contexts(text, "a1").occurrences,
    "stability": lambda text: stability(text, "a1", SMALL, runs=2).neighbors,
    "drift": lambda text: drift(text, text, names=["a", "b"], settings=SMALL, shuffles=3).words,
    "tune": lambda text: tune(text, next_item=True, models=SMALL, trials=1).held_out,
    "compare": lambda text: compare(text, [SMALL]).entries[0].model.vectors.matrix.tolist(),
}


@pytest.mark.parametrize("analyse", ANALYSES.values(), ids=ANALYSES)
def test_strings_in_a_list_are_texts_and_paths_are_files(analyse, tmp_path):
    (path := tmp_path / "t.txt").write_text("\n".join(TEXTS), "utf-8")
    assert analyse(TEXTS) == analyse([path])
    for strings in ([str(path)], ["https://example.org/a.txt", "news/*.txt"]):
        with pytest.raises(WordvaneError, match=r"pathlib\.Path"):
            analyse(strings)


@pytest.mark.parametrize("analyse", ANALYSES.values(), ids=ANALYSES)
def test_documents_without_words_change_no_result(analyse):
    assert analyse([part for text in TEXTS for part in ("?!", text)]) == analyse(TEXTS)


def test_a_value_that_only_documents_without_words_have_is_no_group():
    frame = pd.DataFrame({"text": [*TEXTS, "rare"], "side": [*"xxyy" * 50, "z"]})
    result = drift(frame, by="side", settings=SMALL, shuffles=3, stop_words=["rare"])
    assert result.documents == {"x": 100, "y": 100}


@pytest.mark.filterwarnings("ignore:1 document with no")
def test_labels_for_tuning_line_up_with_texts_of_which_one_is_blank():
    texts, labels = ["", *TEXTS], ["a", *(text[0] for text in TEXTS)]
    assert tune(texts, labels=labels, models=SMALL, trials=1).held_out.score > 0.95


def test_a_text_that_names_a_file_is_not_opened(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes").write_text("secret notes", "utf-8")
    assert [p.before for p in contexts(["notes", "my notes"], "notes").passages] == ["", "my"]


@pytest.mark.parametrize(
    "index",
    [
        None,
        [60, 50, 40, 30, 20, 10],
        list("uvwxyz"),
        pd.date_range("1977-01-20", periods=6),
        pd.MultiIndex.from_product([["Carter", "Reagan"], [1, 2, 3]]),
    ],
)
def test_a_passage_finds_its_row_by_the_frames_index(index, tmp_path):
    frame = pd.DataFrame({"text": SPEECHES, "year": range(6)}, index=index)
    for source, options in [(frame, {}), (frame.text, {}), (frame, {"where": "year>2"})]:
        result = contexts(source, "energy", **options)
        assert frame.loc[result.passages[0].document].text == "The energy crisis."
        assert frame.loc[result.to_pandas().document].year.tolist() == [4]
    result.save(tmp_path / "t.csv")
    assert str(result.to_dict()[0]["document"]) == str(frame.index.tolist()[4])


def test_the_lines_of_a_row_are_named_by_that_row():
    frame = pd.DataFrame({"text": ["one\ntwo\nthree", "four\nenergy"]}, index=[9, 8])
    for source in (frame, frame.text):
        assert contexts(source, "energy", document="line").passages[0].document == 8


def test_a_list_of_names_has_one_for_each_text_even_if_it_is_blank():
    assert contexts(SPEECHES, "energy", names=list("uvwxyz")).passages[0].document == "y"
    with pytest.raises(WordvaneError, match="3 names for 6 documents"):
        contexts(SPEECHES, "energy", names=list("uyz"))


def test_other_data_in_memory_is_named_by_position_from_zero():
    tokens = [["peace"], [], ["x"], ["y"], ["energy"]]
    for source in (SPEECHES, pyarrow.table({"text": SPEECHES}), pyarrow.array(SPEECHES), tokens):
        assert contexts(source, "energy").passages[0].document == 4
