import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
from corpora import topics
from gensim.models import KeyedVectors

import wordvane
from wordvane.models import MODELS
from wordvane.models.training.train import fit

QUICK = ["--dim", 12, "--epochs", 3]


@pytest.fixture(autouse=True)
def text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.txt").write_text("\n".join(map(" ".join, topics())))


@pytest.mark.parametrize("name", MODELS)
def test_help_lists_the_models_settings(run, name):
    shown = run("train", name, "--help").out
    fields = MODELS[name].__dataclass_fields__
    assert all(f"--{field.replace('_', '-')}" in shown for field in vars(MODELS[name]()))
    assert ("--subwords" in shown) == ("subwords" in fields)
    takes = MODELS[name].takes
    for option in ("--start ", "--start-weight", "--freeze"):
        assert (option in shown) == ("start" in takes)
    assert ("--held-out" in shown) == ("held_out" in takes)
    assert ("--resume" in shown) == ("checkpoint" in takes)
    assert ("--device" in shown) == (name in ("auto", "skipgram", "cbow", "glove"))


def test_it_shows_the_values_used_and_the_losses(run):
    done = run("train", "cbow", "in.txt", "-o", "out.wv", *QUICK, "--window", "all", "--json")
    model = wordvane.load_model("out.wv")
    assert json.loads(done.out)["losses"] == model.losses
    for part in (
        "minimum count",
        "window all",
        "sample 0.00",
        f"{model.losses[-1]:.4f}",
        "words/s",
    ):
        assert part in done.err
    assert sorted(os.listdir()) == ["in.txt", "out.wv"]


@pytest.mark.parametrize("name", ["out.bin", "out.txt"])
def test_gensim_reads_the_output(run, name):
    assert run("train", "skipgram", "in.txt", "-o", name, *QUICK).code == 0
    theirs = KeyedVectors.load_word2vec_format(name, binary=name == "out.bin")
    ours = wordvane.train("in.txt", wordvane.SkipGram(dim=12, epochs=3)).vectors
    assert theirs.index_to_key == ours.words
    assert np.array_equal(theirs.vectors, ours.matrix)


def test_a_second_run_in_the_corpus_folder_does_not_read_the_first_ones_vectors(run):
    for name in ("first.txt", "first.bin", "first.wv", "second.wv", "second.wv"):
        assert run("train", "skipgram", ".", "-o", name, *QUICK).code == 0
    assert np.array_equal(wordvane.load("first.txt").matrix, wordvane.load("second.wv").matrix)


def test_it_goes_on_from_a_file(run):
    run("train", "skipgram", "in.txt", "-o", "old.wv", *QUICK)
    run("train", "skipgram", "in.txt", "-o", "new.wv", *QUICK, "--start", "old.wv", "--freeze")
    old, new = map(wordvane.load_model, ("old.wv", "new.wv"))
    assert np.array_equal(old.vectors.matrix, new.vectors.matrix)
    assert new.losses[0] < old.losses[0]


def test_options_not_typed_come_from_the_start(run, tmp_path):
    run("train", "cbow", "in.txt", "-o", "old.wv", *QUICK, "--window", 2, "--keep-case")
    (tmp_path / "new.txt").write_text("a0 Paris a1\n" * 9, "utf-8")
    going_on = ["train", "cbow", "new.txt", "--start", "old.wv", "-o"]
    run(*going_on, "same.wv")
    run(*going_on, "told.wv", "--window", 5, "--tokenizer", "whitespace")
    run("encode", "new.txt", "-o", "new.wvc", "--keep-case")
    assert run("train", "cbow", "new.wvc", "--start", "old.wv", "-o", "encoded.wv").code == 0
    old, same, told = map(wordvane.load_model, ("old.wv", "same.wv", "told.wv"))
    assert same.settings == replace(old.settings, sample=0)
    assert same.vectors.words[-1] == "Paris"
    assert (told.settings.dim, told.settings.window) == (12, 5)
    assert told.vectors.tokenizer.rule == "whitespace"


def test_a_model_that_cannot_be_saved_is_kept_elsewhere(run, tmp_path, monkeypatch):
    def fit_and_lose_the_folder(*arguments):
        os.rmdir("out")
        return fit(*arguments)

    os.mkdir("out")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("wordvane.cli.train.fit", fit_and_lose_the_folder)
    done = run("train", "skipgram", "in.txt", "-o", "out/vectors.txt", *QUICK)
    (spare,) = tmp_path.glob("*/model.wv")
    assert done.code and str(spare) in done.err
    assert len(wordvane.load_model(spare).losses) == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("skipgram in.txt -o in.txt", "also an input"),
        ("skipgram . -o in.txt", "also an input"),
        ("skipgram in.txt -o out.model", ".wv"),
        ("skipgram in.txt -o nowhere/out.wv", "folder does not exist"),
        ("skipgram missing.txt -o out.wv", "missing.txt"),
        ("skipgram -o out.wv", "Name a corpus"),
        ("skipgram in.txt", "--output"),
        ("skipgrm in.txt -o out.wv", "skipgram"),
        ("skipgram in.txt -o out.wv --dim 0", "dim"),
        ("skipgram in.txt -o out.wv --dim many", "--dim"),
        ("skipgram in.txt -o out.wv --window wide", "--window"),
        ("skipgram in.txt -o out.wv --context sum", "--context"),
        ("skipgram in.txt -o out.wv --min-count 9999", "--min-count"),
        ("skipgram in.txt -o out.wv --device tpu", "'cpu' or 'cuda'"),
        ("lda in.txt -o out.wv --held-out", "lda cannot use held_out"),
        ("lsa in.txt -o out.wv --resume", "cannot resume"),
        ("lsa in.txt -o out.wv --device cuda", "no GPU kernel"),
        ("cwindow in.txt -o out.wv --subwords", "--subwords"),
    ],
)
def test_a_mistake_gets_one_sentence_before_training(run, arguments, cause):
    done = run("train", *arguments.split())
    assert done.code
    assert done.err.count("\n") == 1
    assert cause in done.err
    assert os.listdir() == ["in.txt"]


def test_divergence_leaves_the_earlier_file(run, tmp_path):
    (tmp_path / "out.wv").write_bytes(b"earlier")
    done = run(
        "train",
        "cbow",
        "in.txt",
        "-o",
        "out.wv",
        "--lr",
        1,
        "--loss",
        "hierarchical",
        "--epochs",
        3,
    )
    assert "diverged" in done.err
    assert (tmp_path / "out.wv").read_bytes() == b"earlier"


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("stop", "code"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_stopped_run_resumes_to_the_same_file(run, tmp_path, stop, code):
    arguments = ["train", "skipgram", "in.txt", "-o", "out.wv", "--dim", "12", "--epochs", "60"]
    run(*arguments)
    unbroken = (tmp_path / "out.wv").read_bytes()
    script = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from wordvane.models.training import checkpoint; checkpoint.SECONDS_BETWEEN = 0;"
        "from wordvane.cli import main; main()"
    )
    child = subprocess.Popen([sys.executable, "-c", script, *arguments], stderr=subprocess.PIPE)
    while not os.path.exists("out.wv.checkpoint") and child.poll() is None:
        time.sleep(0.005)
    child.send_signal(getattr(signal, stop))
    assert b"Traceback" not in child.communicate()[1]
    assert child.returncode == code
    assert (tmp_path / "out.wv").read_bytes() == unbroken
    os.remove("out.wv")
    assert "Going on from" in run(*arguments, "--resume").err
    assert (tmp_path / "out.wv").read_bytes() == unbroken
    assert not os.path.exists("out.wv.checkpoint")


def test_keys_that_the_output_cannot_hold_are_refused_before_training(run, tmp_path):
    (tmp_path / "orders.csv").write_text("user,item\n1,Blue Mug\n1,Tea\n2,Tea\n2,Pot\n")
    grouping = ["--column", "item", "--group-by", "user"]
    done = run("train", "skipgram", "orders.csv", "-o", "out.bin", *grouping)
    assert "'Blue Mug'" in done.err
    assert "Training" not in done.err
