import bz2
import errno
import gzip
import io
import lzma
import os
import shutil
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save

from wordvane import Corpus
from wordvane.cli.corpus_options import CorpusOptions
from wordvane.errors import InputError, OutputError, WordvaneWarning

FLOATS = np.array([0.1, -0.7, 0.3], "<f4").tobytes()
VECTOR_FILES = {
    "model.wv": save({"vectors": np.ones(3)}),
    "model.bin": b"2 3\nking " + FLOATS + b"\nqueen " + FLOATS,
    "word2vec.txt": b"2 3\r\nking 0.1 -0.7 3e-1 \r\nqueen 1 0 0.5 \r\n",
    "glove.txt": b"king 0.1 -0.7 0.3\nnew york 1 0 0.5\n",
    "glove.txt.gz": gzip.compress(b"king 0.1 -0.7 0.3\n"),
}


@pytest.fixture
def folder(write):
    for name, text in {"b/2.txt": "three", "b.txt": "four", "b/1": "two", "a.md": "one"}.items():
        write(f"d/{name}", text)
    write("d/.DS_Store", b"\0\0\0\1Bud1"), write("d/.git/config", "no"), write("d/README.TXT", "no")
    return "d"


def test_folders_are_sorted_and_the_summary_names_what_was_left_out(folder, spans):
    corpus = Corpus(folder)
    assert spans(corpus, "document") == [["one"], ["two"], ["three"], ["four"]]
    assert [path.name for path in corpus.paths] == ["a.md", "1", "2.txt", "b.txt"]
    for part in ("Read 4 files", ".DS_Store", ".git", "README.TXT"):
        assert part in "\n".join(corpus.summary())


def test_globs(folder, spans):
    assert spans(Corpus("d/**/*.txt")) == [["three"], ["four"]]
    assert spans(Corpus(Path("d").rglob("?.txt"), encoding="cp1252")) == [["three"], ["four"]]


def test_a_glob_takes_an_extension_in_either_case_and_notes_only_by_name(folder, write, spans):
    write("d/c.TXT", "five")
    corpus = Corpus("d/*.txt")
    assert spans(corpus) == [["four"], ["five"]]
    assert "README.TXT" in "".join(corpus.summary())
    assert spans(Corpus("*/README.txt")) == [["no"]]


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "xztar"])
def test_an_archive_is_its_folder(folder, spans, kind):
    archive = shutil.make_archive("packed", kind, folder)
    assert spans(Corpus(archive), "document") == spans(Corpus(folder), "document")


@pytest.mark.parametrize("library", [gzip, bz2, lzma])
def test_compressed_files_and_standard_input(write, spans, monkeypatch, library):
    packed = library.compress(b"a b\nc\n")
    assert spans(Corpus(write("a.txt.z", packed))) == [["a", "b"], ["c"]]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(packed))))
    assert spans(Corpus("-"), "document") == [["a", "b"], ["c"]]
    with pytest.raises(InputError, match=r"Cannot read cut\.z"):
        Corpus(write("cut.z", packed[:-8]))


@contextmanager
def serving(handler, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.mark.parametrize("sent", [10, 200_000])
@pytest.mark.parametrize(
    "header", [("Content-Length", "9000000"), ("Transfer-Encoding", "chunked")]
)
def test_a_dropped_download_is_named(monkeypatch, header, sent):
    class Dropping(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header(*header)
            self.end_headers()
            self.wfile.write(b"fffff\r\n" + b"a b\n" * sent)

    message = r"Cannot read http://[\d.:]+/a\.txt: the download broke off"
    with serving(Dropping, monkeypatch) as address, pytest.raises(InputError, match=message):
        Corpus(f"{address}/a.txt")


def test_a_full_temporary_folder_is_not_blamed_on_the_archive(folder, monkeypatch):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    def open_on_a_full_disk(file, mode, **more):
        return Full() if mode == "wb" else open(file, mode, **more)

    archive = shutil.make_archive("packed", "gztar", folder)
    monkeypatch.setattr("wordvane.corpus.sources.files.open", open_on_a_full_disk, raising=False)
    with pytest.raises(OutputError, match=r"temporary folder \(No space left.*set TMPDIR"):
        Corpus(archive)


def test_the_file_behind_standard_input_is_an_input(write, run, monkeypatch):
    write("a.txt", "a b c\n" * 9), write("b.txt", "other")
    with open("a.txt", encoding="utf-8") as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert [path.name for path in CorpusOptions().inputs(["-"])] == ["a.txt"]
        assert CorpusOptions().inputs(["-"], Path("b.txt")) == []
        assert "also an input" in run("train", "skipgram", "-", "-o", "a.txt").err
    assert Path("a.txt").read_text("utf-8") == "a b c\n" * 9


def test_remote_paths(write, spans, tmp_path, monkeypatch):
    write("a.csv.gz", gzip.compress(b"id,text\n1,far away\n"))
    with serving(partial(SimpleHTTPRequestHandler, directory=tmp_path), monkeypatch) as address:
        corpus = Corpus(f"{address}/a.csv.gz?token=secret")
        with pytest.raises(InputError, match="404") as error:
            Corpus(f"{address}/missing.txt?token=secret")
    assert spans(corpus) == [["far", "away"]]
    assert "secret" not in corpus.document_names()[0] + str(error.value)


@pytest.mark.parametrize("name", VECTOR_FILES)
def test_vectors_in_a_folder_are_never_text_and_may_be_replaced(write, name):
    write("d/a.txt", "plain words"), write(f"d/{name}", VECTOR_FILES[name])
    assert Corpus("d").words == ["plain", "words"]
    assert CorpusOptions().inputs(["d"]) == [Path("d/a.txt")]
    with pytest.raises(InputError, match="files of vectors"):
        Corpus(f"d/{name}")


@pytest.mark.parametrize("text", ["1 2\n2 3\n3 1\n", "5 1\n3 4\n", "Chapter 1.5\n", "x 1 2 3\n"])
def test_lines_of_numbers_are_not_taken_for_vectors(write, text):
    assert len(Corpus(write("a.txt", text)).ids) == len(text.split())


def test_a_file_may_start_with_any_amount_of_space(write):
    assert Corpus(write("a.txt", " \n" * 50_000 + "late")).words == ["late"]


def test_binary_files_are_left_out_with_a_warning(write):
    write("d/a.txt", "a stray\0NUL " + "word " * 50), write("d/b.pdf", "%PDF-1.4 obj")
    write("d/c.dat", bytes(range(256)))
    with pytest.warns(WordvaneWarning, match=r"binary.*b\.pdf.*c\.dat"):
        assert Corpus("d").words == ["word", "a", "nul", "stray"]


@pytest.mark.skipif(os.name == "nt", reason="links need privileges there")
def test_a_loop_of_links_is_read_once(folder):
    os.symlink("..", "d/b/up")
    assert Corpus(folder).counts.tolist() == [1, 1, 1, 1]


def test_bad_bytes_name_every_file_its_line_and_both_remedies(write, small_pieces):
    write("d/a.txt", b"fine\r\n" * 100 + b"caf\xe9\n"), write("d/b.txt", "fine")
    write("d/c.txt", "déjà", "cp1252"), write("d/d.txt", b"cut\n\xd0")
    message = r"a\.txt line 101.*c\.txt line 1.*d\.txt line 2.*--encoding .*--encoding-errors"
    with pytest.raises(InputError, match=message):
        Corpus("d")


@pytest.mark.parametrize("options", [{}, {"encoding_errors": "replace"}, {"encoding": "cp1252"}])
def test_utf16s_mark_gets_only_the_advice_that_works(write, options):
    with pytest.raises(InputError, match=r"mark begins a\.txt; pass --encoding utf-16\.$"):
        Corpus(write("a.txt", "wide words", "utf-16"), **options)


@pytest.mark.parametrize("options", [{}, {"encoding": "utf-16"}, {"encoding_errors": "ignore"}])
def test_a_folder_with_and_without_the_mark_names_both_kinds(write, options):
    write("d/a.txt", "narrow"), write("d/b.txt", "wide", "utf-16")
    with pytest.raises(InputError, match=r"mark \(d.b\.txt\) and some do not \(d.a\.txt\)"):
        Corpus("d", **options)


def test_bad_bytes_can_be_mended(write):
    name = write("a.txt", "déjà vu\nnaïve", "cp1252")
    assert Corpus(name, encoding="cp1252").words == ["déjà", "naïve", "vu"]
    with pytest.warns(WordvaneWarning, match=r"a\.txt line 1"):
        assert Corpus(name, encoding_errors="ignore").words == ["dj", "nave", "vu"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-32", "shift_jis", "utf-8-sig"])
def test_named_encodings(write, small_pieces, encoding):
    corpus = Corpus(write("a.txt", "東京 да\r\n" * 99, encoding), encoding=encoding)
    assert (corpus.words, len(corpus.sentence_bounds)) == (["да", "東京"], 100)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("missing.txt", "no file or folder missing.txt"),
        ("*.none", "no file or folder"),
        (["The dog barked.", "It did."], "from_texts"),
        (["word " * 5000], "from_texts"),
        ("empty.txt", "no text to read"),
        ("marks.txt", "no words"),
        ([], "no words"),
        (None, "not None"),
    ],
)
def test_nothing_to_read(write, source, message):
    write("empty.txt", ""), write("marks.txt", "... !\n")
    with pytest.raises(InputError, match=message):
        Corpus(source)


@pytest.mark.parametrize(("errors", "word"), [("ignore", "nave"), ("replace", "na\ufffdve")])
def test_bad_bytes_far_into_a_file_are_placed_once(write, small_pieces, errors, word):
    name = write("a.txt", "plain words\r\n" * 70 + "naïve\r\n" * 40, "cp1252")
    with pytest.warns(WordvaneWarning, match=r"from here on: a\.txt line 71\.$"):
        corpus = Corpus(name, encoding_errors=errors)
    assert (corpus.words, corpus.counts.tolist()) == (["plain", "words", word], [70, 70, 40])
