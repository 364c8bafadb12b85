import bz2
import errno
import gzip
import lzma
import os
import pickle
import struct
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors
from gensim.test.utils import datapath

from wordvane import Vectors, WordvaneWarning, load
from wordvane.errors import InputError, OutputError, UnknownWordError
from wordvane.text import Tokenizer
from wordvane.vectors import check_destination, left_behind
from wordvane.vectors.formats import binary, rows, text

WORDS, MATRIX = ["the", "00123", "é"], [[0.5, -1.25], [2.75, 0.25], [-0.5, 8.0]]
ROWS = "the 0.50 -1.25\n00123 2.75 0.25\né -0.50 8.00\n"


@pytest.fixture
def opened(tmp_path):
    def opened(content, **options):
        (tmp_path / "file").write_bytes(content.encode() if isinstance(content, str) else content)
        return load(tmp_path / "file", **options)

    return opened


def packed(keys, matrix=MATRIX, end=b"", count=None):
    lines = (k + b" " + struct.pack("<2f", *row) + end for k, row in zip(keys, matrix, strict=True))
    return b"%d 2\n" % (count or len(keys)) + b"".join(lines)


def same(vectors, words=WORDS, matrix=MATRIX):
    return vectors.words == list(words) and np.array_equal(vectors.matrix, matrix)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("word2vec_pre_kv_c", {}),
        ("lee_fasttext.vec", {}),
        ("crime-and-punishment.vec", {}),
        ("test_glove.txt", {"no_header": True}),
        ("euclidean_vectors.bin", {"binary": True}),
        ("high_precision.kv.bin", {"binary": True}),
    ],
)
def test_other_tools_files_load_as_in_gensim(name, options, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK_BYTES", 5000)
    monkeypatch.setattr(binary, "_BLOCK_BYTES", 0)
    peer = KeyedVectors.load_word2vec_format(datapath(name), **options)
    assert same(load(datapath(name)), peer.index_to_key, peer.vectors)
    assert same(load(datapath(name), limit=70), peer.index_to_key[:70], peer.vectors[:70])


@pytest.mark.parametrize(
    "name", ["lee_fasttext", "lee_fasttext_new", "non_ascii_fasttext", "crime-and-punishment"]
)
def test_fasttext_models_give_vectors_for_seen_and_unseen_words(name, tmp_path):
    path = datapath(f"{name}.bin")
    peer, vectors = load_facebook_vectors(path), load(path)
    words = [w for w in peer.index_to_key if w != "</s>"] + ["unheard", "žluťoučký", "словцо"]
    assert vectors.words == peer.index_to_key and "unheard" not in vectors
    assert np.allclose(vectors[words], peer[words], atol=1e-6)
    vectors.save(tmp_path / "kept.wv")
    for other in (load(tmp_path / "kept.wv"), load(path, limit=5)):
        assert other["unheard"].tobytes() == vectors["unheard"].tobytes()


def test_a_fasttext_model_agrees_with_the_text_that_fasttext_wrote():
    model, written = (load(datapath(f"crime-and-punishment.{end}")) for end in ("bin", "vec"))
    assert "</s>" in model and np.allclose(model.matrix, written.matrix, rtol=1e-4)


def test_the_end_of_line_has_ngrams_in_an_old_fasttext_model():
    model, written = (load(datapath(f"lee_fasttext.{end}")) for end in ("bin", "vec"))
    assert np.allclose(model["</s>"], written["</s>"], rtol=1e-4)


def test_a_supervised_fasttext_model_has_no_labels_among_its_words():
    with pytest.warns(WordvaneWarning, match="not UTF-8"):
        vectors, written = (
            load(datapath(f"pang_lee_polarity_fasttext.{e}")) for e in ("bin", "vec")
        )
    assert vectors.words == written.words
    with pytest.raises(UnknownWordError):
        vectors["__label__pos"]


@pytest.mark.parametrize(
    ("name", "format", "options"),
    [
        ("v.txt", None, {}),
        ("v.VEC.gz", None, {}),
        ("v.bin", None, {"binary": True}),
        ("v.txt", "glove", {"no_header": True}),
    ],
)
def test_gensim_reads_what_we_write(tmp_path, name, format, options):
    Vectors(WORDS, MATRIX).save(tmp_path / name, format)
    peer = KeyedVectors.load_word2vec_format(str(tmp_path / name), **options)
    assert same(Vectors.from_gensim(peer))


def test_the_projector_gets_numbers_and_labels_with_no_header(tmp_path):
    Vectors(["new york", 7], [[0.5, 1], [2, 0.1]]).save(tmp_path / "v.tsv")
    assert (tmp_path / "v.tsv").read_bytes() == b"0.5\t1\n2\t0.1\n"
    assert (tmp_path / "v.metadata.tsv").read_bytes() == b"new york\n7\n"
    with pytest.raises(InputError, match="no keys"):
        load(tmp_path / "v.tsv")


def test_the_projector_replaces_only_the_labels_of_an_earlier_export(tmp_path):
    vectors, labels = Vectors(WORDS, MATRIX), tmp_path / "v.metadata.tsv"
    labels.write_bytes(b"mine\n")
    with pytest.raises(OutputError, match="would overwrite"):
        vectors.save(tmp_path / "v.tsv")
    assert list(tmp_path.iterdir()) == [labels] and labels.read_bytes() == b"mine\n"
    labels.unlink()
    vectors.save(tmp_path / "v.tsv")
    Vectors(["a"], [[1, 2]]).save(tmp_path / "v.tsv")
    assert labels.read_bytes() == b"a\n"
    labels.write_bytes(b"word\tclass\na\tnoun\n")
    with pytest.raises(OutputError, match="would overwrite"):
        vectors.save(tmp_path / "v.tsv")


@pytest.mark.parametrize("refused", ["v.tsv", "v.metadata.tsv"])
@pytest.mark.parametrize("earlier", [False, True])
def test_the_projector_gets_both_files_or_neither(tmp_path, monkeypatch, refused, earlier):
    paths, replace = [tmp_path / "v.tsv", tmp_path / "v.metadata.tsv"], os.replace
    if earlier:
        Vectors(["a"], [[1, 2]]).save(paths[0])
    before = [path.exists() and path.read_bytes() for path in paths]

    def failing(draft, target):
        if Path(target).name == refused:
            raise OSError(errno.EIO, "Input/output error")
        replace(draft, target)

    monkeypatch.setattr(os, "replace", failing)
    with pytest.raises(OutputError):
        Vectors(WORDS, MATRIX).save(paths[0])
    assert [path.exists() and path.read_bytes() for path in paths] == before


@pytest.mark.parametrize("header", ["", "2 2\n"])
def test_a_key_may_end_in_a_version_number(opened, header):
    vectors = opened(f"{header}web 0.12345 -0.50000\nWeb 2.0 0.25000 1.12345\n")
    assert vectors.words == ["web", "Web 2.0"] and vectors["Web 2.0"][0] == 0.25


def test_our_glove_output_with_codes_for_keys_comes_back(tmp_path):
    codes = Vectors(["414.01", "466.0", "250"], np.random.default_rng(0).normal(size=(3, 4)))
    codes.save(tmp_path / "v.txt", "glove")
    assert same(load(tmp_path / "v.txt"), codes.words, codes.matrix)


def test_a_header_is_checked_against_the_memory_that_is_free(opened, monkeypatch):
    monkeypatch.setattr(rows, "available_memory", lambda: 10**8)
    with pytest.raises(InputError, match=r"0\.8 GB\), but 0\.1 GB"):
        opened(gzip.compress(packed([b"a", b"b", b"c"], count=10**8)))


@pytest.mark.parametrize("header", ["", "3 2\n"])
@pytest.mark.parametrize(
    "change",
    [
        lambda t: "\ufeff" + t,
        lambda t: t.replace("\n", "\r\n"),
        lambda t: t.replace("\n", "\r"),
        lambda t: t.replace("\n", " \n"),
        lambda t: t.replace("\n", "\n\n"),
        lambda t: t.replace("\n", "\n  "),
        lambda t: t.replace(" ", "\t"),
        lambda t: t.replace(" ", "   "),
        lambda t: t.replace(" -1", "\t-1").replace("0.25", "+2.5E-1"),
        lambda t: "\n" + t + "\n \n",
        lambda t: t.rstrip(),
    ],
)
def test_text_as_it_comes(opened, header, change):
    assert same(opened(change(header + ROWS)))


@pytest.mark.parametrize("header", ["", "3 2\n"])
@pytest.mark.parametrize(
    "key", [". . .", "at a@b.com", "route 66", "a\xa0b", "\x85", '"', "nan", ""]
)
@pytest.mark.parametrize("row", [0, 1])
def test_odd_keys_in_text(opened, header, key, row):
    words = [key if word == WORDS[row] else word for word in WORDS]
    assert same(opened(header + ROWS.replace(WORDS[row], key)), words)


def test_gloves_header_does_not_count_its_unk_row(opened):
    assert same(opened("2 2\n" + ROWS.replace("é", "<unk>")), ["the", "00123", "<unk>"])


@pytest.mark.parametrize("end", [b"", b"\n"])
def test_binary_with_and_without_line_ends(opened, end):
    assert same(opened(packed([word.encode() for word in WORDS], end=end)))


def test_binary_numbers_that_look_like_text_are_still_binary(opened):
    row = struct.unpack("<2f", b"1\n\x80? \n\x00@")
    assert same(opened(packed([b"a"], [row])), ["a"], [row])


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_compression_is_told_from_the_content(opened, pack):
    assert same(opened(pack(ROWS.encode())))
    model = Path(datapath("crime-and-punishment.bin"))
    assert np.array_equal(opened(pack(model.read_bytes()))["zzz"], load(model)["zzz"])


def test_a_zip_of_one_file_opens_and_one_of_several_lists_them(tmp_path):
    with zipfile.ZipFile(tmp_path / "v.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("50d.txt", ROWS)
        archive.writestr("__MACOSX/._50d.txt", "x")
    assert same(load(tmp_path / "v.zip"))
    with zipfile.ZipFile(tmp_path / "v.zip", "a") as archive:
        archive.writestr("100d.txt", ROWS)
    with pytest.raises(InputError, match=r"'50d\.txt', '100d\.txt'"):
        load(tmp_path / "v.zip")


@pytest.mark.parametrize("others", [["README.txt", "a/LICENSE"], ["meta.json", "model.txt"]])
def test_a_zip_may_hold_notes_and_the_same_model_as_text(tmp_path, others):
    with zipfile.ZipFile(tmp_path / "v.zip", "w") as archive:
        for name in others:
            archive.writestr(name, "x")
        archive.writestr("model.bin", packed([word.encode() for word in WORDS]))
    assert same(load(tmp_path / "v.zip"))


def test_cut_keys_are_kept_apart_and_reported(opened):
    keys = [b"a\xd0", b"a\xd1", b"b"]
    for content in (packed(keys), b"a\xd0 0.5 -1.25\na\xd1 2.75 0.25\nb -0.5 8\n"):
        with pytest.warns(WordvaneWarning, match="not UTF-8"):
            assert same(opened(content), ["a\\xd0", "a\\xd1", "b"])
    with pytest.warns(WordvaneWarning, match="not UTF-8"):
        assert len(load(datapath("cp852_fasttext.bin"))) == 171


def test_a_repeated_key_keeps_its_first_vector_and_is_reported(opened):
    for content in (packed([b"the", b"the", "é".encode()]), ROWS.replace("00123", "the")):
        with pytest.warns(WordvaneWarning, match="repeated.*'the'"):
            assert same(opened(content), ["the", "é"], MATRIX[::2])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("0 5\n", "no vectors"),
        ("3 0\n", "line 1: vectors need 1 to"),
        ("Call me Ishmael.\n", "not a vector file.*wordvane train"),
        ("Vectors\n" + ROWS, "line 1: expected a key and 2 numbers"),
        ("0.512345 0.123456\n0.712345 0.323456\n", "numbers but no keys"),
        ("3 30\na 2:0.52 9:0.02\nb 2:1 17:1.3\n", "sparse vectors"),
        (b"SQLite format 3\0", "Magnitude"),
        (b"\x89HDF\r\n\x1a\n", "HDF5"),
        (b"PAR1\x15\4", "Parquet"),
        (gzip.compress(b"X\n\0\0\0\3", mtime=0), "write.csv"),
        ('{"cat": [0.5, 1]}', "JSON"),
        (ROWS.replace(" 0.25", ""), "line 2: expected a key and 2 numbers, but found 1"),
        ("3 2\n\n" + ROWS.replace("0.25", "0.25 0.1"), "line 4: .* found 3"),
        (ROWS.replace("0.25", "nan"), "line 2: the vector of '00123' holds NaN"),
        (ROWS.replace("0.25\n", "0.25"), "line 2: .* they follow '00123 2.75 0.25é'"),
        (ROWS.replace("2.75", "about 2.75").replace(" ", "\t"), "line 2: .* they follow"),
        (ROWS.replace("8.00", "1e99"), "line 3: .* too large"),
        ("3 2\n" + ROWS.replace("0.25", "0,25"), "line 3: '0,25' stands where"),
        ("4 2\n" + ROWS, "line 4: the file ends after 3 vectors"),
        ("2 2\n" + ROWS, "promises 2 vectors, but more follow"),
        ("3 2\n" + ROWS.replace("\n", " \n")[:-3], "line 4: the file seems cut short"),
        ("9000000000000 2\n" + ROWS, "line 1: the header promises 9,000,000,000,000"),
        (
            gzip.compress(packed([b"a", b"b", b"c"], count=10**13), mtime=0),
            "of memory is free",
        ),
        (gzip.compress(ROWS.encode(), mtime=0)[:-9], "cut short or damaged"),
        (packed([b"a", b"b", b"c"])[:-1], "vector 3: the file ends here"),
        (packed([b"a", b"b", b"c"], count=2), "goes on after the 2 vectors"),
        (packed([b"a", b"b"], [[1, 2], [np.inf, 0]]), r"vector 2 \('b'\): it holds NaN"),
        (packed([b"new york", b"b", b"c"]), "a key holds a space"),
        (packed([b"a", b"new york", b"c"], end=b"\n"), "a key holds a space"),
        (ROWS.encode("utf-16"), "UTF-16"),
        ("<!DOCTYPE html><p>404", "web page"),
    ],
)
def test_a_bad_file_gets_an_error_naming_the_place(opened, content, message):
    with pytest.raises(InputError, match=message):
        opened(content)


def test_a_fault_is_placed_rightly_far_into_a_file_and_ignored_past_the_limit(opened, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK_BYTES", 500)
    content = "".join(f"w{n} 0.5 {'x' if n == 700 else n}\r\n" for n in range(900))
    with pytest.raises(InputError, match="line 701:"):
        opened(content)
    assert opened(content, limit=700)["w699"].tolist() == [0.5, 699]


def test_a_last_number_that_may_be_cut_is_reported(opened):
    with pytest.warns(WordvaneWarning, match="no line end"):
        assert opened("a 0.25 0.5\nb 0.125 0.5")["b"].tolist() == [0.125, 0.5]


@pytest.mark.parametrize("protocol", range(6))
def test_a_pickle_is_never_opened(opened, tmp_path, protocol):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    with pytest.raises(InputError, match=r"pickle.*from_gensim"):
        opened(pickle.dumps(Trap(), protocol))
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.tsv"])
@pytest.mark.parametrize("words", [["a", "b\nc"], ["a", "b\tc"], ["a", ""], ["a", " "], [1, "1"]])
def test_a_key_that_a_format_cannot_hold_leaves_the_old_file(tmp_path, name, words):
    (tmp_path / name).write_text("old")
    with pytest.raises(OutputError, match="cannot"):
        Vectors(words, np.eye(2)).save(tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_an_export_says_what_it_leaves_behind(tmp_path):
    with pytest.warns(WordvaneWarning, match="left behind: subwords"):
        load(datapath("crime-and-punishment.bin")).save(tmp_path / "v.txt")
    plain = Vectors(WORDS, MATRIX, tokenizer=Tokenizer())
    assert left_behind(plain, "glove") == ["tokenizer"] and not left_behind(plain, "wv")
    with warnings.catch_warnings(action="error"):
        plain.save(tmp_path / "v.txt")


def test_a_destination_is_checked_before_any_work(tmp_path):
    assert check_destination(tmp_path / "a.WV") == "wv"
    assert check_destination(tmp_path / "a.bin.gz") == "word2vec-binary"
    (source := tmp_path / "a.metadata.tsv").touch()
    for name in ("a.model", "a.gz", "missing/a.wv", "a.metadata.tsv", "a.tsv"):
        with pytest.raises(OutputError):
            check_destination(tmp_path / name, [source])
