import json
import os
import random
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordvane import Corpus
from wordvane.corpus.encoding.interner import PADDING, Interner
from wordvane.errors import InputError, SettingError, WordvaneWarning
from wordvane.text import Tokenizer

LATIN = Tokenizer()("the a of whale sea captain harbour morning remembered extraordinary ship was")
CYRILLIC = Tokenizer()("и все семьи похожи друг на каждая несчастливая дом жена узнала что")


def prose(words=LATIN, paragraphs=40, sentences=(1, 7)):
    rng = random.Random(1)

    def sentence():
        return " ".join(rng.choices(words, k=rng.randint(4, 25))).capitalize() + "."

    return [" ".join(sentence() for _ in range(rng.randint(*sentences))) for _ in range(paragraphs)]


@given(st.lists(st.binary(min_size=1, max_size=3).map(lambda b: b"\0" * (b[0] % 20) + b)))
def test_interner_numbers_keys_as_a_dict_does(keys):
    keys = [*keys, *(b"long common prefix %d" % n for n in range(1100)), *keys]
    edges = np.cumsum([0, *map(len, keys)]).repeat(2)[1:-1].astype(np.uint32)
    data = np.frombuffer(bytearray(b"".join(keys) + PADDING), np.uint8)
    numbers = {}
    expected = [numbers.setdefault(key, len(numbers)) for key in keys]
    assert Interner().number(data, edges).tolist() == expected


@pytest.mark.parametrize("rule", ["words", "whitespace"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_file_gives_what_the_tokenizer_gives(write, spans, small_pieces, rule, end):
    rng = random.Random(2)
    alphabet = [
        "a",
        "B",
        "é",
        "e\u0301",
        "Ж",
        "’",
        "--",
        ".",
        " ",
        " ",
        "\t",
        "\xa0",
        "𝒜",
        "abcdefghi",
    ]
    lines = ["".join(rng.choices(alphabet, k=rng.randrange(150))) for _ in range(80)]
    name = write("a.txt", "\ufeff" + end.join(lines))
    tokens = [words for line in lines if (words := Tokenizer(rule)(line))]
    in_memory = Corpus(tokens, min_count=1)
    for threads in (1, 2, 5):
        corpus = Corpus(name, tokenizer=rule, min_count=1, threads=threads, unit="line")
        assert spans(corpus) == spans(corpus, "document") == tokens
        assert corpus.words == in_memory.words
        assert np.array_equal(corpus.ids, in_memory.ids)
        assert np.array_equal(corpus.counts, np.bincount(corpus.ids))


def test_ids_do_not_depend_on_the_hash_seed():
    code = (
        "import wordvane; c = wordvane.Corpus([set('wordvane'), [3, 'x']]); print(c.words, c.ids)"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": s}
        )
        for s in "12"
    }
    assert len(outputs) == 1


def test_a_long_line_is_whole(write):
    corpus = Corpus(write("a.txt", "alpha beta gamma " * 200_000))
    assert corpus.sentence_bounds.tolist() == [0, 600_000]
    assert corpus.counts.tolist() == [200_000] * 3


@pytest.mark.parametrize("size", [2000, 5_000_000])
def test_a_huge_word_is_left_out_and_reported(write, spans, size):
    with pytest.warns(WordvaneWarning, match="Left out 1 (word|run) of over"):
        corpus = Corpus(write("a.txt", f"before {'x' * size} after\nnext"))
    assert spans(corpus) == [["before", "after"], ["next"]]


@pytest.mark.parametrize("words", [LATIN, CYRILLIC, [word + "x" * 4 for word in LATIN]])
@pytest.mark.parametrize("width", [40, 72, 120])
@pytest.mark.parametrize(("between", "indent"), [("\n\n", ""), ("\n", "   "), ("\n \n\n", "\t")])
def test_a_wrapped_book_is_its_unwrapped_copy(write, spans, words, width, between, indent):
    paragraphs = prose(words)
    book = between.join(textwrap.fill(p, width, initial_indent=indent) for p in paragraphs)
    wrapped, plain = Corpus(write("a.txt", book)), Corpus(write("b.txt", "\n".join(paragraphs)))
    assert spans(wrapped) == spans(wrapped, "document") == spans(plain)
    assert len(spans(Corpus("a.txt", unit="line"))) > len(paragraphs)


@pytest.mark.parametrize(
    "lines",
    [
        prose(paragraphs=200, sentences=(1, 1)),
        [line.rstrip(".") for line in prose(paragraphs=200, sentences=(1, 1))],
        [" ".join(f"w{(7 * i + j) % 90 + 10}" for j in range(15)) for i in range(200)],
        [f"Item {n} of the list, which has no full stop" for n in range(70)]
        + prose(paragraphs=130),
        ["the quick brown fox jumps over the lazy dog by mr. smith's house."] * 200,
    ],
)
@pytest.mark.parametrize("blank_every", [5, 1000])
def test_one_sentence_to_a_line_keeps_its_lines(write, lines, blank_every):
    text = "".join(line + "\n" * (1 + (i % blank_every == 4)) for i, line in enumerate(lines))
    assert len(Corpus(write("a.txt", text), min_count=1).sentence_bounds) == 201


@pytest.mark.parametrize(
    ("source", "options", "sentences", "documents"),
    [
        ("d/1.txt", {}, "a|b|c", "a|b|c"),
        ("d/1.txt", {"unit": "paragraph"}, "ab|c", "ab|c"),
        ("d/1.txt", {"document": "paragraph"}, "a|b|c", "ab|c"),
        ("d/1.txt", {"unit": "file"}, "abc", "abc"),
        ("d", {}, "a|b|c|d", "abc|d"),
        ("d", {"document": "line"}, "a|b|c|d", "a|b|c|d"),
        ("d", {"unit": "paragraph"}, "ab|c|d", "abc|d"),
        (["d/2.txt", "d/1.txt"], {"unit": "file"}, "d|abc", "d|abc"),
    ],
)
def test_sentences_and_documents_are_two_settings(
    write, spans, source, options, sentences, documents
):
    write("d/1.txt", "a\nb\n\nc"), write("d/2.txt", "\nd\n\n")
    corpus = Corpus(source, **options)
    assert "|".join(map("".join, spans(corpus))) == sentences
    assert "|".join(map("".join, spans(corpus, "document"))) == documents


def test_documents_are_named_by_their_lines_and_outlive_their_words(write, spans):
    corpus = Corpus(write("a.txt", "a a\n\n***\nrare\na\n"), min_count=2)
    assert corpus.document_names() == ["a.txt:1", "a.txt:3", "a.txt:4", "a.txt:5"]
    assert spans(corpus, "document") == [["a", "a"], [], [], ["a"]]
    assert spans(corpus) == [["a", "a"], ["a"]]


def test_gutenberg_licence_is_left_out(write, spans, small_pieces):
    book = (
        "The Project Gutenberg eBook\r\n*** START OF THIS PROJECT GUTENBERG EBOOK A LONG\r\n"
        "TITLE ***\r\n{}\r\n*** END OF THE PROJECT GUTENBERG EBOOK ***\r\nDonations welcome\r\n"
    )
    with pytest.warns(WordvaneWarning, match=r"Gutenberg.*a\.txt"):
        corpus = Corpus(write("a.txt", book.format("Emma") + book.format("Persuasion")))
    assert spans(corpus) == [["emma"], ["persuasion"]]
    assert corpus.document_names() == ["a.txt:4", "a.txt:10"]


@pytest.mark.parametrize(
    "text",
    [
        "我们今天去北京看朋友，天气非常好。\n",
        "今日は良い天気ですね。\n",
        "วันนี้อากาศดีมากเราไปเที่ยวกัน\n",
    ],
)
def test_text_without_spaces_needs_a_segmenter(text, spans):
    with pytest.raises(InputError, match="segmenter"):
        Corpus.from_texts([text])
    with pytest.warns(WordvaneWarning, match="segmenter"):
        Corpus.from_texts([text], tokenizer="whitespace")
    assert spans(Corpus.from_texts([text], tokenizer=list)) == [list(text.strip())]


def test_segmented_chinese_needs_nothing():
    assert len(Corpus.from_texts(["我们 今天 去 北京 。"]).words) == 4


def test_a_function_gets_whole_lines(write, spans, small_pieces):
    lines = [f"{'long key ' * 30}{n}|b" for n in range(5)]
    corpus = Corpus(write("a.txt", "\n".join(lines)), tokenizer=lambda line: line.split("|"))
    assert spans(corpus) == [line.split("|") for line in lines]
    assert json.dumps(corpus.settings()) == '{"tokenizer": "custom", "min_count": 1}'


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"unit": "file", "document": "line"}, "does not fit"),
        ({"document": "row"}, "needs a table"),
        ({"unit": "sentence"}, "one of line"),
        ({"min_count": 0}, "whole number"),
        ({"min_cont": 1}, "did you mean 'min_count'"),
        ({"tokenizer": "spacy"}, "'words', 'whitespace' or a function"),
        ({"tokenizer": "no_such_module:cut"}, "Cannot load"),
        ({"tokenizer": "whitespace", "keep_case": True}, "--keep-case has no effect"),
        ({"encoding": "ansii"}, "no text encoding"),
        ({"phrase_passes": 2}, "without --phrases"),
        ({"order_by": "time"}, "without --group-by"),
        ({"where": "a=1"}, "without --metadata"),
        ({"no_header": True}, "on plain text"),
    ],
)
def test_a_setting_is_used_or_refused(write, options, message):
    with pytest.raises(SettingError, match=message):
        Corpus(write("a.txt", "some text"), **options)


def test_every_string_and_every_file_with_text_is_a_document(write, spans):
    corpus = Corpus.from_texts(["", "rain", ":)", None, "sun", " "])
    assert spans(corpus, "document") == [[], ["rain"], [], [], ["sun"], []]
    assert spans(corpus) == [["rain"], ["sun"]]
    write("d/a.txt", "***"), write("d/b.txt", "rain")
    assert spans(Corpus("d"), "document") == [[], ["rain"]]
