"""The commands plot, report and compare."""

import contextlib
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from corpora import topics

import wordvane


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    lines = [" ".join(line) for line in topics(2, 12, 200)]
    (folder / "text.txt").write_text("\n".join(lines))
    (folder / "pairs.csv").write_text("a1,a2,9\nb1,b2,8\na1,b2,2\nb3,a3,1\n")
    rows = [f"{line},{'first' if line[0] == 'a' else '=second'}" for line in lines[:20]]
    (folder / "notes.csv").write_text("\n".join(["text,kind", *rows, "zebra,first"]))
    model = wordvane.train(folder / "text.txt", wordvane.SkipGram(dim=8))
    model.save(folder / "m.wv")
    model.vectors.save(folder / "m.bin")
    return folder


@pytest.fixture(autouse=True)
def inside(folder):
    with contextlib.chdir(folder):
        yield


def drawn(run, arguments):
    result = run("plot", *arguments.split(), "-o", "out.svg")
    assert not result.code, result.err
    nodes = ElementTree.parse("out.svg").iter("{http://www.w3.org/2000/svg}text")
    return [node.text for node in nodes], result.err


def test_a_map_of_words_with_their_neighbours_or_clusters(run):
    texts, _ = drawn(run, "words m.wv A1 b1 --near 2 --top-words 20 --title Mine")
    assert {"Mine", "6 words; t-SNE, perplexity 1", "a1", "b1"} <= set(texts)
    texts, _ = drawn(run, "words m.bin --clusters 2 --method pca --labels 0")
    assert sorted("".join(word[0] for word in t.split(", ")) for t in texts[1:]) == ["aaa", "bbb"]


def test_a_map_of_documents_leaves_out_and_names_those_with_no_known_word(run):
    texts, said = drawn(run, "documents m.wv notes.csv --label kind --method pca --labels 0")
    assert texts[0].startswith("20 documents") and texts[1:] == ["=second", "first"]
    assert "1 document with no known word" in said
    texts, said = drawn(run, "documents m.wv notes.csv --clusters 2 --method pca --labels 0")
    assert sorted("".join(word[0] for word in t.split(", ")) for t in texts[1:]) == ["aaa", "bbb"]
    assert said.count("no known word") == 1


def test_a_map_of_documents_takes_their_names_from_a_column(run):
    texts, _ = drawn(run, "documents m.wv notes.csv --clusters 2 --names kind --method pca")
    assert "=second" in texts and not any("notes.csv" in text for text in texts)


def test_losses_and_arrows(run):
    assert {"m.wv", "epoch"} <= set(drawn(run, "losses m.wv")[0])
    assert drawn(run, "analogies m.wv a1 b1 a2 b2") == drawn(run, "analogies m.wv a1:b1 a2:b2")


def test_a_report_of_any_vector_file(run):
    result = run("report", "m.bin", "-o", "page.html", "--test", "pairs.csv", "--title", "Mine")
    page = Path("page.html").read_text("utf-8")
    assert (result.code, result.out) == (0, "")
    assert "<h1>Mine" in page and "4 of 4" in page and "<h2>Training" not in page


def test_compare_reads_once_and_prints_one_table(run):
    arguments = ["compare", "text.txt", "--models", "skipgram,cbow:dim=6", "--dim", 8]
    arguments += ["--test", "pairs.csv"]
    result = run(*arguments, "-o", "both.html")
    rows = [line.split() for line in result.out.splitlines()]
    assert rows[0] == ["model", "words", "dim", "epochs", "seconds", "pairs.csv"]
    assert [row[:3] for row in rows[1:3]] == [["skipgram", "24", "8"], ["cbow:dim=6", "24", "6"]]
    assert result.err.count("Read 1 file") == 1
    assert Path("both.html").read_text("utf-8").count("<canvas") == 2
    score = json.loads(run(*arguments, "--json").out)[0]["scores"][0]["score"]
    assert score == wordvane.evaluate(wordvane.load("m.wv"), "pairs.csv").score


def test_compare_keeps_the_rest_but_fails_if_a_model_does(run):
    result = run("compare", "text.txt", "--document", "file", "-m", "lsa", "-m", "cbow", "--json")
    assert result.code == 1 and "Not all models could be trained: lsa" in result.err
    assert [(e["name"], "error" in e) for e in json.loads(result.out)] == [
        ("cbow", False),
        ("lsa", True),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("plot words m.wv -o map.jpg", ".png or .svg"),
        ("plot words m.wv a1 zebra -o map.png", "no vector for 'zebra'"),
        ("plot analogies m.wv a1 a2 a3 -o map.png", "in pairs"),
        ("plot losses m.bin -o map.png", "has losses to draw"),
        ("plot documents m.wv notes.csv --label year -o map.png", "year"),
        ("report m.wv -o no/page.html", "folder does not exist"),
        ("report m.wv -o page.html --test nothing.txt", "neither a file"),
        ("compare text.txt -o page.txt", "end it in .html"),
        ("compare text.txt --map-words 10", "without a page"),
        ("compare text.txt --top-words 10", "without a test"),
    ],
)
def test_a_mistake_gets_one_sentence(run, arguments, message):
    result = run(*arguments.split())
    assert (result.code, result.err.count("\n")) == (1, 1) and message in result.err
