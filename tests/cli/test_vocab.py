import json
import subprocess
import sys

import pytest

from wordvane.cli.corpus_options import CorpusOptions
from wordvane.errors import WordvaneWarning


def test_words_go_to_standard_output_and_the_summary_to_standard_error(run, tmp_path):
    (tmp_path / "a.txt").write_text("The dog, the end")
    (tmp_path / "b.pdf").write_text("%PDF-1.4")
    result = run("vocab", tmp_path)
    assert (result.code, result.out) == (0, "the\t2\ndog\t1\nend\t1\n")
    assert result.err.count("b.pdf") == 1
    assert "1 sentence (unit: line) in 1 document (each a file)" in result.err
    result = run("vocab", tmp_path, "--keep-case", "--max-words", 1, "--json")
    assert json.loads(result.out) == [{"word": "The", "count": 1}]


def test_without_a_summary_what_was_left_out_is_still_told(tmp_path):
    (tmp_path / "a.txt").write_text("word")
    (tmp_path / "b.txt").write_text("")
    with pytest.warns(WordvaneWarning, match="empty files"):
        CorpusOptions().read([str(tmp_path)], progress=False)


def test_a_function_can_be_named(run, tmp_path):
    (tmp_path / "a.txt").write_text("'Blue Mug' a\x1b[0m")
    assert run("vocab", tmp_path, "--tokenizer", "shlex:split").out == "Blue Mug\t1\na\\x1b[0m\t1\n"


def test_a_mistake_gets_one_sentence(run):
    assert run("vocab", "gone.txt").err == "Error: There is no file or folder gone.txt.\n"
    assert "Name a corpus" in run("vocab").err


def test_the_options_and_plain_text_load_no_more_than_they_need():
    code = (
        "import sys, wordvane.cli.corpus_options as c; assert 'numba' not in sys.modules;"
        "print(c.CorpusOptions().read(['-']).words); assert 'pyarrow' not in sys.modules"
    )
    assert b"['a', 'b']" in subprocess.check_output([sys.executable, "-c", code], input=b"b a")


def test_help_shows_a_name_pattern_as_it_is_typed(run):
    assert "{author}_{title}_{year}" in run("vocab", "--help").out
