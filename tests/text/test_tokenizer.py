import json
import sys
import unicodedata

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from wordvane import Corpus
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
        ("love😍😍you ❤️ *** --- Acme™ © →", "love 😍 😍 you ❤️ acme"),
        ("👩🏽\u200d🚀👍🏿 🇫🇷🇩🇪 #️⃣", "👩🏽\u200d🚀 👍🏿 🇫🇷 🇩🇪 #️⃣"),
        ("(#Apple#pie), @_Bob_: #1 a@b.org", "#apple #pie @_bob_ 1 a@b.org"),
        ("C/C++, C#. C++/Java (.NET) net. Notepad++", "c c++ c# c++ java .net net notepad++"),
        ("(https://a.org/?q=1,2&r=B). www.a.org/", "https://a.org/?q=1,2&r=b www.a.org"),
        ("[a](http://a.org/b_(c)), d", "a http://a.org/b_(c) d"),
        ("pie &amp; AT&amp;T &lt;b&gt;", "pie at&t b"),
        ("ﬁrſt oﬃce", "first office"),
        ('צה"ל צה״ל מנכ"לים צ׳יפס ב"הארץ"', 'צה"ל צה"ל מנכ"לים צ\'יפס ב הארץ'),
        ("I saw d'Artagnan at one o'clock", "i saw d'artagnan at one o'clock"),
    ],
)
def test_words_rule(text, words):
    assert Tokenizer()(text) == words.split()


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("fr", "L’école qu'il aime aujourd'hui", "l école qu il aime aujourd'hui"),
        ("Italian", "Dell'arte c'è un'idea, un po'", "dell arte c è un idea un po"),
        ("ca-ES", "L'home d'aquí porta'l", "l home d aquí porta'l"),
        ("tr", "IŞIK İstanbul'da SINIR sinir", "ışık istanbul'da sınır sinir"),
        ("de", "L'eau IST", "l'eau ist"),
    ],
)
def test_a_language_has_its_rules(language, text, words):
    tokenizer = Tokenizer.from_dict(Tokenizer(language=language).to_dict())
    assert tokenizer(text) == words.split()


def test_a_query_is_split_as_text_is():
    typed = ["#Apple", "C++", "war,", "😍", "apple", "!"]
    assert list(map(Tokenizer().query, typed)) == ["#apple", "c++", "war", "😍", "apple", None]
    assert Tokenizer(language="tr").query("SINIR") == "sınır"


def test_a_token_list_is_joined_but_never_split():
    phrases = Phrases(({("new", "york"): "new_york"},))
    tokenizer = Tokenizer(stop_words={"the"}, phrases=phrases)
    tokens = ["new", "The", "york", "New York,", 7]
    assert tokenizer(tokens) == tokenizer.join(tokens) == ["new_york", "New York,", 7]


VERSION_1 = {
    "version": 1,
    "rule": "words",
    "keep_case": False,
    "stop_words": ["ﬁn"],
    "phrases": {"connectors": [], "passes": []},
    "function_name": "",
}
# Recorded from the release that wrote version 1.
SPLITS_OF_VERSION_1 = [
    ("love😍you #Apple @bob C++ C# .NET", "love you apple bob c c net"),
    ("https://t.co/A?b=1 pie &amp; tea", "https://t.co/a b=1 pie amp tea"),
    ('ﬁrſt ﬁn fin צה"ל צה״ל', "ﬁrſt fin צה ל צה״ל"),
    ("L'école et l'eau est à elle", "l'école et l'eau est à elle"),
    ("IŞIK ışık SINIR İstanbul", "işik ışık sinir istanbul"),
]


@pytest.mark.parametrize(("text", "words"), SPLITS_OF_VERSION_1)
def test_a_tokenizer_of_version_1_splits_as_it_did(text, words):
    tokenizer = Tokenizer.from_dict(Tokenizer.from_dict(VERSION_1).to_dict())
    assert tokenizer(text) == words.split()
    corpus = Corpus.from_texts([text], tokenizer=tokenizer)
    assert [corpus.words[i] for i in corpus.ids] == words.split()


def test_whitespace_only_splits():
    assert Tokenizer("whitespace")("Cafe\u0301, --\t00123") == ["Cafe\u0301,", "--", "00123"]


def test_stop_words_go_in_any_case():
    assert Tokenizer(keep_case=True, stop_words={"THE", "don’t"})("The Don't Cat") == ["Cat"]


def test_the_shortcut_for_plain_chunks_takes_only_what_the_pattern_takes():
    letters = "".join(filter(str.isalnum, map(chr, range(sys.maxunicode + 1))))
    assert not regex.search(r"[^\p{L}\p{N}]", letters)


BITS = [*"aIΣİ1'’-.,_—«\u0301\xa0\xad\u200c/“#@()*😍\ufe0fל\"", "l'", "++", "net", "www.", "&amp;"]


@pytest.mark.parametrize(
    "settings",
    [{}, {"keep_case": True}, {"rule": "whitespace"}, {"language": "fr"}, {"language": "tr"}],
)
@given(st.lists(st.lists(st.sampled_from(BITS), min_size=1).map("".join), min_size=1))
def test_splitting_in_bulk_is_splitting_one_by_one(settings, chunks):
    tokenizer = Tokenizer(**settings)
    split = tokenizer.split_chunks("\n".join(chunks))
    lines = (tokenizer.apply_language(split) if tokenizer.rule == "words" else split).split("\n")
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


@pytest.mark.parametrize("change", [{"version": 3}, {"rule": "x"}, {"phrases": None}])
def test_unknown_saved_settings_are_refused(change):
    with pytest.raises(InputError, match="saved tokenizer"):
        Tokenizer.from_dict(Tokenizer().to_dict() | change)
