"""What the commands for findings share: tables, and options for models."""

import json
import shlex
from dataclasses import fields
from pathlib import Path

import pandas as pd
import pytest
from corpora import topics

import wordvane
from wordvane.models.word2vec.settings import Word2Vec

LINES = [" ".join(line) for line in topics(2, 12, 200)]
SMALL = "--dim 8 --epochs 2 --threads 1"
COMMANDS = {
    "contexts": "contexts t.csv a1 --top 3",
    "stability": f"stability t.csv a1 --top 3 --runs 2 {SMALL}",
    "drift": f"drift t.csv --by side --top 3 --shuffles 3 {SMALL}",
    "regress": f"regress t.csv a1 --on side {SMALL}",
    "trajectory": f"trajectory t.csv a1 --by side {SMALL}",
    "tune": f"tune t.csv --next-item --trials 3 {SMALL}",
    "compare": f"compare t.csv --models skipgram cbow lsa {SMALL}",
    "examples": "examples cbow t.csv",
}
WITH_A_MODEL = [
    "stability t.csv a1 --model",
    "drift t.csv --by side --model",
    "regress t.csv a1 --on side --model",
    "tune t.csv --next-item --model",
    "compare t.csv --model",
    "examples --text a",
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = (f"{line},{'xy'[i % 4 // 2]},n{i}\n" for i, line in enumerate(LINES))
    Path("t.csv").write_text("text,side,id\n" + "".join(rows), "utf-8")


@pytest.mark.parametrize("name", ["contexts", "stability", "drift", "tune", "compare"])
def test_the_table_has_a_row_for_each_finding(run, name):
    done = run(*COMMANDS[name].split(), "-o", "out.parquet")
    assert not done.code and done.out, done.err
    assert len(pd.read_parquet("out.parquet")) == 3


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize(
    ("output", "message"),
    [("t.csv", "also an input"), ("out.xlsx", ".parquet"), ("no/out.csv", "does not exist")],
)
def test_an_output_is_checked_before_any_reading(run, name, output, message):
    before = Path("t.csv").read_bytes()
    done = run(*COMMANDS[name].split(), "-o", output)
    assert (done.code, done.err.count("\n")) == (1, 1) and message in done.err
    assert Path("t.csv").read_bytes() == before


@pytest.mark.parametrize(
    "command",
    [
        "bias v.wv -x list.csv -y b -a c -b d",
        "bias v.wv --axis list.csv",
        "bias v.wv list.csv --axis a:b",
        "drift t.csv --by side --words list.csv",
        "regress t.csv list.csv --on side",
        "regress t.csv a1 --on side --vectors list.csv",
        "trajectory t.csv a1 --by side --anchors list.csv",
        "bias v.wv a --axis a:b --corpus list.csv --by side",
        "tune t.csv --test list.csv",
        "tune t.csv --documents list.csv",
        "compare t.csv --test list.csv",
        "contexts t.csv a1 --stop-words list.csv",
        "examples cbow --text a --stop-words list.csv",
    ],
)
def test_an_output_is_never_one_of_the_other_inputs(run, command):
    Path("list.csv").write_text("a1\n", "utf-8")
    assert "also an input" in run(*command.split(), "-o", "list.csv").err


def test_stabilitys_table_has_numbers_where_the_result_has_estimates(run):
    done = run(
        *COMMANDS["stability"].split(), "--statistic", "builtins:len", "--json", "-o", "s.csv"
    )
    near, table = json.loads(done.out)["neighbors"]["a1"][0], pd.read_csv("s.csv")
    first = table.iloc[0]
    assert (first.neighbor, first["rank"]) == (near["word"], near["rank"]["median"])
    assert [first.cosine_low, first.cosine_high] == pytest.approx(near["cosine"]["interval"])
    assert table.iloc[-1][["statistic", "value"]].tolist() == ["builtins:len", 24]


def test_drifts_table_has_every_word_unless_some_are_chosen(run):
    done = run(*COMMANDS["drift"].replace("--top 3", "--neighbors 2 --json -o d.csv").split())
    printed, table = json.loads(done.out), pd.read_csv("d.csv")
    assert (len(printed), len(table)) == (20, 24)
    first = table.iloc[0]
    assert [first.neighbor_y_1, first.neighbor_y_2] == printed[0]["neighbors"]["y"]
    assert {"x": first.count_x, "y": first.count_y} == printed[0]["counts"]


def test_bias_writes_its_words(run):
    wordvane.Vectors(list("abcd"), [[1, 0], [0, 1], [3, 0], [0, 2]]).save("v.wv")
    run(*shlex.split("bias v.wv -x a -y b -a c -b d -o weat.csv"))
    table = pd.read_csv("weat.csv")[["set", "word", "lean", "effect_size"]]
    assert table.to_numpy().tolist() == [["x", "a", 1, 2], ["y", "b", -1, 2]]
    run(*shlex.split("bias v.wv --axis a:b -o axis.csv"))
    assert pd.read_csv("axis.csv").score.tolist() == pytest.approx([-(0.5**0.5), 0.5**0.5])


def test_examples_are_written_a_word_to_a_row(run):
    run("examples", "cbow", "--text", "a b c", "--window", 1, "--negative", 1, "-o", "e.csv")
    second = pd.read_csv("e.csv").query("example == 2").fillna(0)
    assert second.role.tolist() == ["input", "input", "target", "noise"]
    assert (second.word.tolist()[:3], second.position.tolist()) == (["a", "c", "b"], [-1, 1, 0, 0])


def test_compare_writes_a_table_and_a_page_from_one_seed(run):
    run(
        *[
            "compare",
            "t.csv",
            "-m",
            "cbow",
            "--dim",
            "8",
            "--seed",
            "5",
            "--map-words",
            "20",
            "-o",
            "c.csv",
            "-o",
            "c.html",
        ]
    )
    standings = wordvane.compare("t.csv", "cbow:dim=8", seed=5)
    wordvane.write_report(standings, "own.html", top_words=20, seed=5)
    pages = (Path(name).read_text("utf-8") for name in ("c.html", "own.html"))
    assert len({page.partition('"points":')[2].partition("]")[0] for page in pages} - {""}) == 1
    assert pd.read_csv("c.csv").model.tolist() == ["cbow"]


def test_contexts_names_documents_by_a_column(run):
    passage = json.loads(run(*shlex.split("contexts t.csv a1 --names id --top 1 --json")).out)[0]
    row = int(passage["document"].removeprefix("n"))
    assert f"{passage['before']} a1 {passage['after']}".strip() in LINES[row]


@pytest.mark.parametrize("command", WITH_A_MODEL)
@pytest.mark.parametrize(
    ("model", "remedy"), [("skipgram:window=2", "give window only once"), ("lsa", "leave it out")]
)
def test_an_option_that_reaches_no_model_is_an_error(run, command, model, remedy):
    done = run(*command.split(), model, "--window", 5)
    assert done.err == f"Error: --window 5 has no effect on {model}; {remedy}.\n"


def test_each_shared_setting_is_an_option_and_reaches_the_model(run):
    values = {"dim": 6, "window": 2, "reach": "fixed", "loss": "sampled-softmax", "negative": 3}
    values |= {"noise_exponent": -0.25, "sample": 0, "epochs": 1, "lr": 0.01}
    assert set(values) == {field.name for field in fields(Word2Vec)}
    options = [f"--{name.replace('_', '-')}={value}" for name, value in values.items()]
    done = run(*shlex.split("stability t.csv a1 --runs 2 --json --model cbow:dim=6"), *options)
    assert values.items() <= json.loads(done.out)["settings"].items()


def test_an_option_fixes_a_setting_for_tune_even_at_its_default(run):
    run(*COMMANDS["tune"].split(), "--window", 5, "-o", "out.csv")
    table = pd.read_csv("out.csv")
    assert (set(table.window), table.winner.sum()) == ({5}, 1)
    assert table.lr.nunique() == 3
