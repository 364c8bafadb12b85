import json
import subprocess
import sys

import newsroom
import numpy as np
import pandas as pd
import pytest

from wordvane import load
from wordvane.analysis.documents import MeanVectors

TEXTS, LABELS = newsroom.articles(each=2)
ROWS_OF = MeanVectors(newsroom.vectors()).transform


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    newsroom.vectors().save("words.wv")
    newsroom.write_table(tmp_path / "news.csv", TEXTS, LABELS)


@pytest.mark.parametrize("name", ["out.csv", "out.TSV", "out.parquet", "out.wv", "out.txt.gz"])
def test_every_output_holds_the_names_and_the_exact_vectors(run, name):
    assert not run("embed", "words.wv", "news.csv", "--names", "id", "-o", name).code
    if name in ("out.wv", "out.txt.gz"):
        frame = load(name).to_pandas()
    elif name == "out.parquet":
        frame = pd.read_parquet(name).set_index("name")
    else:
        frame = pd.read_csv(name, sep="," if name == "out.csv" else "\t", index_col="name")
    assert list(frame.index) == [f"n{i}" for i in range(6)]
    assert np.array_equal(frame.to_numpy(np.float32), ROWS_OF(TEXTS))


def test_printed_vectors_name_the_document_with_no_known_word(run, tmp_path):
    (tmp_path / "lines.txt").write_text(f"{TEXTS[0]}\n\nZzz.\n")
    done = run("embed", "words.wv", "lines.txt", "--json")
    assert json.loads(done.out)[1] == {"name": "lines.txt:3", "vector": [0] * 6}
    assert "1 document with no known word got zeros: lines.txt:3" in done.err
    name, *numbers = run("embed", "words.wv", "lines.txt").out.splitlines()[0].split("\t")
    assert name == "lines.txt:1" and np.array_equal(np.array(numbers, "f4"), ROWS_OF(TEXTS)[0])


@pytest.mark.parametrize("command", ["embed", "cluster", "classify"])
@pytest.mark.parametrize("name, head", [("lines.txt", ""), ("rows.csv", "text\n")])
def test_a_line_or_row_with_no_word_gets_its_output_row(run, tmp_path, command, name, head):
    model = "words.wv"
    if command == "classify":
        run("classify", "words.wv", "news.csv", "--save", model := "desks.wv")
    (tmp_path / name).write_text(f"{head}arts1\n:)\n...\nsport1\n", "utf-8")
    assert not run(command, model, name, "-o", "out.csv").code
    assert pd.read_csv("out.csv")["name"].tolist() == [f"{name}:{n}" for n in (1, 2, 3, 4)]


def test_a_name_stays_text_in_a_spreadsheet(run, tmp_path):
    (tmp_path / "odd.csv").write_text("id,text\n=1+1,arts1 and arts2\n")
    done = run("embed", "words.wv", "odd.csv", "--names", "id", "-o", "out.csv")
    assert pd.read_csv("out.csv")["name"].tolist() == ["'=1+1"] and "formulas" in done.err


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ([], "Name the documents"),
        (["news.csv", "-o", "news.csv"], "also an input"),
        (["news.csv", "-o", "words.wv"], "also an input"),
        (["news.csv", "-o", "out.xlsx"], "end it in one of"),
        (["news.csv", "--names", "label"], "repeated"),
        (["news.csv", "--seed", "2"], "no effect"),
        (["news.csv", "--phrases"], "no effect"),
        (["news.csv", "--keep-case"], "own tokenizer"),
    ],
)
def test_mistakes_are_named(run, arguments, cause):
    done = run("embed", "words.wv", *arguments)
    assert done.code == 1 and cause in done.err and not done.out


def test_the_commands_load_without_the_large_libraries():
    script = (
        "import sys, wordvane.cli.cluster;"
        "sys.exit(' '.join({'numba', 'scipy', 'sklearn'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
