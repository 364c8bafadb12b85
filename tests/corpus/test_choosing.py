"""Telling a file's kind: an explicit option wins, and a guess never drops data."""

from importlib.resources import files
from typing import get_args

import pandas as pd
import pytest

from wordvane import Corpus
from wordvane.corpus.options import Options, ReadAs
from wordvane.corpus.sources.kinds import KINDS
from wordvane.errors import InputError, SettingError, WordvaneWarning
from wordvane.text import Tokenizer


def test_every_kind_can_be_asked_for():
    names = {"table" if kind.family == "table" else name for name, kind in KINDS.items()}
    assert names == set(get_args(ReadAs))


@pytest.mark.parametrize(
    "codes", ["414.01 401.9 585.3\n477.9 466.0 465.9 786.2\n", "V45.81 250.00 008.45\n"]
)
def test_lines_of_codes_are_no_vectors(write, codes):
    write("d/visits.txt", codes * 20)
    assert set(Corpus("d", tokenizer="whitespace").words) == set(codes.split())


@pytest.mark.parametrize("text", ["a 0.5 -0.1\nb 0.2 0.3\n", "1 2\na 0.5 -0.1\n"])
def test_read_as_text_wins_over_the_look_of_vectors(write, text):
    with pytest.raises(InputError, match=r"vectors.*--read-as text"):
        Corpus(write("a.txt", text))
    assert "0.5" in Corpus("a.txt", read_as="text", tokenizer="whitespace").words


@pytest.mark.parametrize("indent", ["\t", " \t"])
def test_paragraphs_that_begin_with_tabs_are_prose(write, indent):
    write("d/a.txt", "plain")
    write("d/novel.txt", "Preface\n To Ann \tDear reader,\n" + f"{indent}She walked on.\n" * 30)
    assert {"walked", "plain"} <= set(Corpus("d", min_count=1).words)


@pytest.mark.parametrize("name", ["a.txt", "c.txt"])
def test_what_only_looks_like_a_table_is_never_left_out(write, name):
    write("d/b.txt", "plain"), write(f"d/{name}", "id\ttext\n1\tverse\n2\tverse\n")
    with pytest.raises(InputError, match=rf"{name}.*--read-as text"):
        Corpus("d")
    assert {"verse", "plain"} <= set(Corpus("d", read_as="text").words)


def test_tables_and_texts_of_like_size_need_an_option(write):
    write("d/a.txt", "some plain words here"), write("d/b.csv", "file,text\na.txt,cell\n")
    with pytest.raises(InputError, match=r"both tables.*b\.csv.*a\.txt.*--column.*--metadata"):
        Corpus("d")
    with pytest.warns(WordvaneWarning, match="not tables"):
        assert Corpus("d", column="text").words == ["cell"]
    assert "plain" in Corpus("d", metadata="d/b.csv").words


@pytest.mark.parametrize(("name", "start"), [("a.txt", ""), ("a.html", "<p>")])
def test_gutenbergs_licence_can_be_kept(write, name, start):
    book = ["Licence", "*** START OF THE PROJECT GUTENBERG EBOOK EMMA ***", "Emma"]
    write(name, "".join(f"{start}{line}\n" for line in book))
    with pytest.warns(WordvaneWarning, match="--keep-gutenberg"):
        assert Corpus(name).words == ["emma"]
    assert "licence" in Corpus(name, keep_gutenberg=True).words
    with pytest.raises(SettingError, match="no effect on a table"):
        Corpus(write("a.csv", "text\na\n"), keep_gutenberg=True)


@pytest.mark.parametrize("options", [{}, {"read_as": "text"}])
def test_what_wordvane_saved_in_the_folder_is_not_read(write, run, options):
    write("d/a.txt", "the cat sat on the mat by the old dog\n" * 30)
    words = Corpus("d").words
    assert run("train", "skipgram", "d", "-o", "d/v.txt", "--dim", "4", "--epochs", "1").code == 0
    assert run("convert", "d/v.txt", "d/v.bin").code == 0
    head = files("wordvane") / "report/assets/base.html"
    page = head.read_text("utf-8").partition("\n")[2].replace("{{ script_hash }}", "sha256-x")
    write("d/demo.html", page)
    assert Corpus("d", **options).words == words


def test_a_tokenizer_may_come_with_token_lists_but_not_its_name():
    assert "A b" in Corpus([["A b", "c"]], tokenizer=Tokenizer()).words
    with pytest.raises(SettingError, match="never altered"):
        Corpus([["a"]], tokenizer="whitespace")


def test_metadata_may_be_a_frame():
    options = Options(metadata=pd.DataFrame({"file": ["a.txt"]}))
    assert (list(options.given()), options.list_files()) == (["metadata"], [])
    with pytest.raises(SettingError, match="data frame or the path"):
        Options(metadata=3)
