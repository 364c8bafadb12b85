"""A real process: its signals, and streams that fail or have a narrow encoding."""

import os
import signal
import subprocess
import sys

import numpy as np
import pytest

import wordvane

COMMAND = [sys.executable, "-m", "wordvane"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}

posix = pytest.mark.skipif(os.name == "nt", reason="Windows ends a process without a signal")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")

WRITER = """
import select, signal, sys, threading
import wordvane.cli
from wordvane.system.files import replacing

def write():
    with replacing(sys.argv[1]) as draft:
        draft.write_text("new")
        print("writing", flush=True)
        while not select.select([0], [], [], 0.1)[0]:  # a blocking read can miss the signal
            pass

def write_on_a_thread(*_, **__):
    thread = threading.Thread(target=write)
    thread.start()
    while thread.is_alive():
        thread.join(0.1)

for name in ("SIGTERM", "SIGHUP"):
    signal.signal(getattr(signal, name), signal.SIG_DFL)
"""


def signalled(code, path, name):
    """The exit code and errors of a program that gets a signal while it writes `path`."""
    with subprocess.Popen([sys.executable, "-c", WRITER + code, path], **PIPES) as child:
        assert child.stdout.readline() == b"writing\n"
        child.send_signal(getattr(signal, name))
        if "SIG_IGN" in code:
            child.stdin.close()
        return child.wait(60), child.stderr.read()


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
@pytest.mark.parametrize(
    "code",
    ["write()", "wordvane.cli.build_app = lambda: write_on_a_thread; wordvane.cli.main()"],
    ids=["library", "command"],
)
def test_a_signal_ends_the_process_and_leaves_no_draft(tmp_path, code, name):
    (tmp_path / "out").write_text("earlier")
    assert signalled(code, tmp_path / "out", name) == (-getattr(signal, name), b"")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@posix
def test_nohup_is_respected(tmp_path):
    code = "signal.signal(signal.SIGHUP, signal.SIG_IGN); write()"
    assert signalled(code, tmp_path / "out", "SIGHUP") == (0, b"")
    assert (tmp_path / "out").read_text() == "new"


@pytest.fixture
def vectors(tmp_path):
    (folder := tmp_path / "Мои документы 文書").mkdir()
    words = [f"слово{index}" for index in range(20_000)]
    matrix = np.random.default_rng(1).normal(size=(len(words), 4))
    wordvane.Vectors(words, matrix).save(folder / "мой файл.wv")
    return folder / "мой файл.wv"


def test_redirected_output_is_utf8_whatever_the_code_page(vectors):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    out = subprocess.check_output([*COMMAND, "neighbors", vectors, "слово1"], env=environment)
    assert "слово" in out.decode("utf-8")


@linux
@pytest.mark.parametrize("rows", ["1", "19000"])
def test_a_full_standard_output_is_one_sentence(vectors, rows):
    with open("/dev/full", "wb") as full:
        arguments = [*COMMAND, "neighbors", vectors, "слово1", "--top", rows]
        done = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert "standard output (No space left on device)" in done.stderr


@linux
def test_a_full_log_does_not_cost_the_result(tmp_path):
    (tmp_path / "a.txt").write_text("a b c\n" * 99)
    with open("/dev/full", "wb") as full:
        subprocess.run([*COMMAND, "encode", "a.txt", "-o", "a.wvc"], stderr=full, cwd=tmp_path)
    assert len(wordvane.Corpus(tmp_path / "a.wvc").ids) == 297


def test_a_reader_that_leaves_early_is_no_error(vectors):
    arguments = [*COMMAND, "neighbors", vectors, "слово1", "--top", "19000"]
    with subprocess.Popen(arguments, **PIPES) as child:
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 141)
