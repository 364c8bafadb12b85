"""What every `Result` promises. A new one needs a line in `FACTORIES`."""

import json
from numbers import Real
from xml.etree import ElementTree

import pandas as pd
import pytest
from corpora import topics

import wordvane
from wordvane.analysis.evaluation.questions import Pairs
from wordvane.analysis.next_item import evaluate_next_item

ODD = "<b>é\x1b&"  # a word that must stay text in a page, and must not command a terminal
TEXT, OTHER = (
    [[ODD if word == "a0" else word for word in line] for line in topics(4, 12, 200, seed=seed)]
    for seed in (0, 1)
)
RATED = [(f"a{i}", f"{topic}{i + 1}") for i in range(1, 11) for topic in "abcd"]
PAIRS = Pairs(ODD, RATED, [float(b[0] == "a") for _, b in RATED])
TABLE = pd.DataFrame({"text": map(" ".join, TEXT), "side": [ODD] * 100 + ["b"] * 100})
SMALL = wordvane.SkipGram(dim=8, epochs=2)
FEW = wordvane.LDA(dim=4, epochs=5)
LABELS = [ODD, "b", "c", "d"] * 50


def vectors(text=TEXT):
    return wordvane.train(text, SMALL).vectors


def next_item():
    corpus = wordvane.Corpus(TEXT, hold_out_last=True)
    return evaluate_next_item(vectors(corpus), corpus)


def classification():
    return wordvane.classify(vectors(), TEXT, LABELS, seed=7)


def predictions():
    classifier = classification().classifier
    with pytest.warns(wordvane.WordvaneWarning, match="got no label"):
        return classifier.apply([*OTHER[:30], ["unknown"]])


FACTORIES = {
    "evaluate": lambda: wordvane.evaluate(vectors(), PAIRS),
    "compare_scores": lambda: wordvane.compare_scores(vectors(), vectors(OTHER), PAIRS),
    "next item": next_item,
    "classify": classification,
    "apply": predictions,
    "cluster": lambda: wordvane.cluster(vectors(), TEXT, labels=LABELS, seed=7),
    "cluster words": lambda: wordvane.cluster(vectors(), k=4, seed=7),
    "weat": lambda: wordvane.weat(vectors(), [ODD, "a1"], ["b1", "b2"], ["a3"], ["b3"], seed=7),
    "project": lambda: wordvane.project(vectors(), [("a1", "b1")], [ODD, "b2"]),
    "contexts": lambda: wordvane.contexts(TEXT, ODD, top=30),
    "no contexts": lambda: wordvane.contexts(TEXT, ODD, near="b1"),
    "stability": lambda: wordvane.stability(TEXT, ODD, SMALL, statistic=len, runs=2, seed=7),
    "drift": lambda: wordvane.drift(TEXT, OTHER, names=[ODD, "b"], settings=SMALL, shuffles=3),
    "regress": lambda: wordvane.regress(TABLE, "a1", on="side", settings=SMALL, seed=7),
    "trajectory": lambda: wordvane.trajectory(
        TABLE, "a1", by="side", anchors="b1", settings=SMALL, seed=7
    ),
    "bias": lambda: wordvane.bias(vectors(), TABLE, ["a1"], by="side", axis=[("b1", "c1")]),
    "tune": lambda: wordvane.tune(TEXT, PAIRS, models=SMALL, trials=2, seed=7),
    "compare": lambda: wordvane.compare(TEXT, {ODD: SMALL, "lsa": "lsa:dim=4"}, PAIRS),
    "topics": lambda: wordvane.topics(wordvane.train(TEXT, FEW), TEXT, by=[ODD, "b"] * 100),
    "choose_topics": lambda: wordvane.choose_topics(TEXT, [2, 4], wordvane.LDA(epochs=5), seed=7),
    "concepts": lambda: wordvane.concepts(vectors(), [ODD], TEXT, by=[ODD, "b"] * 100),
    "examples": lambda: wordvane.examples([[ODD, "b", 3]]),
}


@pytest.fixture(scope="module", params=FACTORIES)
def result(request):
    return FACTORIES[request.param]()


def test_repr_is_one_short_line_and_text_cannot_command_a_terminal(result):
    assert repr(result).startswith(f"<{type(result).__name__}: ")
    assert repr(result).isprintable() and len(repr(result)) < 100
    assert "\x1b" not in str(result)


def test_json_is_plain_and_an_object_holds_the_seed_that_decided_it(result):
    value = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    if isinstance(value, dict) and hasattr(result, "seed"):
        assert value["seed"] == 7
    if isinstance(value, dict) and hasattr(result, "settings"):
        kind = type(result.settings)  # a model's settings, or a dict of the call's arguments
        assert kind(**value["settings"]) == result.settings


def test_each_cell_holds_one_value(result):
    frame = result.to_pandas()
    assert list(frame) == list(result.columns()) != []
    assert all(isinstance(cell, str | Real | None) for cell in frame.to_numpy(object).flat)


def test_a_notebook_shows_the_first_rows_as_text(result):
    page = ElementTree.fromstring(f"<div>{result._repr_html_()}</div>")
    assert {node.tag for node in page.iter()} <= {"div", "p", "code", "table", "tr", "th", "td"}
    assert len(page.findall("table/tr")) == 1 + min(len(result.to_pandas()), 20)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".parquet"])
def test_a_saved_table_reads_back_as_the_frame(result, suffix, tmp_path):
    result.save(path := tmp_path / f"table{suffix}")
    separator = "," if suffix == ".csv" else "\t"
    back = pd.read_parquet(path) if suffix == ".parquet" else pd.read_csv(path, sep=separator)
    frame = result.to_pandas()
    assert (list(back), len(back)) == (list(frame), len(frame))
    for name in frame:
        for ours, theirs in zip(frame[name], back[name], strict=True):
            if pd.isna(ours) or ours == "":
                assert pd.isna(theirs) or theirs == ""
            else:
                assert theirs in (pytest.approx(ours), str(ours))
