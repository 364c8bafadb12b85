import json
import sys
import unicodedata

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from wordvane.errors import InputError, SettingError
from wordvane.text import Phrases, Tokenizer


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("She ate her dog’s homework.", "she ate her dog's homework"),
        ("'Tis (an) _e-mail_, said--and—then…so...on", "tis an e-mail said and then so on"),
        ("U.S. 3.14 1,000 12:30 and/or AT&T a_b", "u.s 3.14 1,000 12:30 and/or at&t a_b"),
        ("one,two;three word[1] «да»", "one two three word 1 да"),
        ("cafe\u0301 CAFÉ", "café café"),
        ("नमस्ते दुनिया। हिन्दी", "नमस्ते दुनिया हिन्दी"),
        ("مَرْحَبًا، بالعالم؟", "مَرْحَبًا بالعالم"),
        ("می\u200cخواهم", "می\u200cخواهم"),
        ("По-своему Ё", "по-своему ё"),
        ("İstanbul ΟΔΟΣ", "istanbul οδος"),
        ("hy\xadphen no\xa0break e\u2011mail \ufeffmark", "hyphen no break e-mail mark"),
        ("love😍you ❤️ *** ---", "love you"),
    ],
)
def test_words_rule(text, words):
    assert Tokenizer()(text) == words.split()


def test_whitespace_only_splits():
    assert Tokenizer("whitespace")("Cafe\u0301, --\t00123") == ["Cafe\u0301,", "--", "00123"]


def test_stop_words_go_in_any_case():
    assert Tokenizer(keep_case=True, stop_words={"THE", "don’t"})("The Don't Cat") == ["Cat"]


def test_the_shortcut_for_plain_chunks_takes_only_what_the_pattern_takes():
    letters = "".join(filter(str.isalnum, map(chr, range(sys.maxunicode + 1))))
    assert not regex.search(r"[^\p{L}\p{N}]", letters)


@pytest.mark.parametrize("settings", [{}, {"keep_case": True}, {"rule": "whitespace"}])
@given(st.lists(st.text("aΣİ1'’-.,_—«\u0301\xa0\xad\u200c/“", min_size=1), min_size=1))
def test_splitting_in_bulk_is_splitting_one_by_one(settings, chunks):
    tokenizer = Tokenizer(**settings)
    lines = tokenizer.split_chunks("\n".join(chunks)).split("\n")
    assert [line.split() for line in lines] == [tokenizer(chunk) for chunk in chunks]


@given(st.text())
def test_a_key_stands_for_itself(text):
    for word in Tokenizer()(text):
        assert unicodedata.is_normalized("NFC", word)
        assert Tokenizer().query(word) == word


def test_settings_and_phrases_survive_json():
    phrases = Phrases(({("bank", "of", "york"): "bank_of_york"},), frozenset({"of"}))
    tokenizer = Tokenizer(stop_words={"the"}, phrases=phrases)
    again = Tokenizer.from_dict(json.loads(json.dumps(tokenizer.to_dict())))
    assert again == tokenizer
    assert again.query("The Bank of York") == "bank_of_york"
    assert again("bank of\nyork") == ["bank", "of", "york"]
    assert again.query("The") is None


def test_a_function_is_asked_for_again():
    again = Tokenizer.from_dict(Tokenizer().with_function(str.split).to_dict())
    assert again.query("a") is None
    with pytest.raises(SettingError, match=r"str\.split.*with_function"):
        again("a b")
    assert again.with_function(str.split)("A b") == ["A", "b"]


def test_a_function_that_returns_a_string_is_refused():
    with pytest.raises(SettingError, match="list of strings"):
        Tokenizer().with_function(str.lower)("abc")


@pytest.mark.parametrize("change", [{"version": 2}, {"rule": "x"}, {"phrases": None}])
def test_unknown_saved_settings_are_refused(change):
    with pytest.raises(InputError, match="saved tokenizer"):
        Tokenizer.from_dict(Tokenizer().to_dict() | change)
