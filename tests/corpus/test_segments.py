"""A corpus that is too large for memory must be the one that memory would have held."""

import textwrap

import numpy as np
import pytest
from sizes import as_if_huge, everything, lines

from wordvane import Corpus
from wordvane.corpus.encoding import vocabulary
from wordvane.errors import InputError
from wordvane.models.texts import tokenize
from wordvane.system.mapped import mapping_of
from wordvane.text import Tokenizer

TEXT = "\n".join([*lines(), "new_york " + "x" * 1001])
PHRASES = {"phrases": True, "phrase_threshold": 2, "connectors": "english"}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"min_count": 1, "threads": 1},
        {"min_count": 3, "unit": "paragraph"},
        {"min_count": 2, "stop_words": ["the", "r7", "w1"], "document": "paragraph"},
        {"max_words": 90, "stop_words": ["of"]},
        {"vocabulary": ["THE", "w3", *(f"R{n}" for n in range(30))]},
        {"vocabulary": ["the", *(f"r{n}" for n in range(30))], "min_count": 2},
        {"min_count": 2, "hold_out_last": True},
        {"min_count": 2, "tokenizer": str.split},
        {**PHRASES, "min_count": 8, "phrase_passes": 2, "stop_words": ["w2"]},
        {**PHRASES, "min_count": 4, "phrase_min_count": 2, "phrase_threshold": 30},
        {"phrases": True, "phrase_score": "npmi", "max_words": 70},
    ],
)
def test_files_and_segments_change_nothing(write, monkeypatch, options):
    expected = everything(write("a.txt", TEXT), **options)
    as_if_huge(monkeypatch)
    assert everything("a.txt", **options) == expected


def test_rare_words_are_counted_but_never_held_together(write, monkeypatch):
    expected, held, choose = everything(write("a.txt", TEXT), min_count=5), [], vocabulary.choose
    as_if_huge(monkeypatch)
    monkeypatch.setattr(vocabulary, "choose", lambda d, *a: held.append(d) or choose(d, *a))
    assert everything("a.txt", min_count=5) == expected
    assert held[0].nameless > 350 and len(held[0].words) < len(expected["words"]) + 10
    assert mapping_of(held[0].ids) and mapping_of(held[0].sentence_bounds)


def test_the_default_minimum_lets_rare_words_go_too(monkeypatch):
    sentences = [["a", "b", n] for n in range(11_000)]
    expected, held, choose = everything(sentences), [], vocabulary.choose
    monkeypatch.setattr("wordvane.corpus.encoding.segments.MOST_KEYS", 3000)
    monkeypatch.setattr(vocabulary, "choose", lambda d, *a: held.append(d) or choose(d, *a))
    assert everything(sentences) == expected
    assert held[0].words == ["a", "b"]


def test_saved_phrases_join_rare_words(write, monkeypatch):
    tokenizer = Corpus(write("b.txt", TEXT[:-1000]), **PHRASES).tokenizer
    name = write("a.txt", "\n".join(["bank_of_england", *lines(seed=1)]))
    expected = everything(name, tokenizer=tokenizer, min_count=25)
    assert "bank_of_england" in expected["words"]
    as_if_huge(monkeypatch)
    assert everything(name, tokenizer=tokenizer, min_count=25) == expected


@pytest.mark.parametrize(
    "source",
    [
        [
            [*line.split(), n % 7, str(n % 7), "", "a\nb", "\ud800", -(2**70)]
            for n, line in enumerate(lines())
        ],
        [" ".join(lines()).split()],
        np.ma.masked_less(np.random.default_rng(0).integers(-20, 300, (200, 6)), 0),
    ],
)
def test_keys_from_memory(monkeypatch, source):
    expected = everything(source, min_count=2, stop_words=["of"])
    as_if_huge(monkeypatch)
    assert everything(source, min_count=2, stop_words=["of"]) == expected


def test_a_long_wrapped_file_is_judged_as_a_whole(write, monkeypatch):
    paragraphs = [". ".join(lines(8, seed)) for seed in range(60)]
    write("d/a.txt", "\n\n".join(textwrap.fill(paragraph, 50) for paragraph in paragraphs))
    write("d/b.txt", TEXT)
    expected = everything("d", document="paragraph")
    assert "hard-wrapped" in expected["summary"][-2]
    as_if_huge(monkeypatch)
    assert everything("d", document="paragraph") == expected


def test_errors_know_of_the_rare_words(monkeypatch):
    as_if_huge(monkeypatch)
    with pytest.raises(InputError, match="commonest occurs 2 times"):
        Corpus([range(500), [7]], min_count=3)
    with pytest.raises(InputError, match=r"9\d% .* segmenter"):
        Corpus.from_texts([f"a 我们今天去北京看朋友天气非常{chr(0x4E00 + n)}" for n in range(500)])


def test_a_large_encoded_corpus_is_mapped_and_can_be_narrowed(write, monkeypatch):
    name = write("a.txt", "\n".join(lines()))
    small, narrow = (Corpus(name, min_count=n, hold_out_last=True) for n in (1, 20))
    small.save("small.wvc")
    as_if_huge(monkeypatch)
    Corpus(name, min_count=1, hold_out_last=True).save("huge.wvc")
    with open("small.wvc", "rb") as one, open("huge.wvc", "rb") as other:
        assert one.read() == other.read()
    assert mapping_of(Corpus("huge.wvc").ids)
    assert everything("huge.wvc") | {"paths": 0} == everything(small) | {"paths": 0}
    assert everything("huge.wvc", min_count=20) | {"paths": 0} == everything(narrow) | {"paths": 0}


def test_new_texts_keep_all_their_words(monkeypatch):
    as_if_huge(monkeypatch)
    words, ids, _ = tokenize(texts := lines(900), Tokenizer())
    assert [words[i] for i in ids] == Tokenizer()(" ".join(texts))
