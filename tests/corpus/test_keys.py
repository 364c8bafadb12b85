import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from wordvane import Corpus
from wordvane.errors import InputError, SettingError, WordvaneWarning


def test_keys_are_never_altered_and_a_generator_will_do(spans):
    sentences = [["00123", "AB-1", "Blue Mug", 7, "7"], [], ["a\nb", "", 2**70]]
    corpus = Corpus(iter(sentences))
    assert spans(corpus) == [sentences[0], sentences[2]]
    assert corpus.tokenizer is None


@pytest.mark.parametrize("kind", [np.int16, np.int64, np.uint64])
def test_an_array_of_walks_is_its_lists(kind):
    walks = np.random.default_rng(0).integers(0, 3000, (500, 20)).astype(kind)
    walks[0, 0] = np.iinfo(kind).max
    arrays, lists, rows = Corpus(walks.T), Corpus(walks.T.tolist()), Corpus(list(walks.T))
    assert arrays.words == lists.words == rows.words
    assert {type(word) for word in arrays.words + rows.words} == {int}
    assert np.array_equal(arrays.ids, lists.ids)
    assert np.array_equal(arrays.sentence_bounds, lists.sentence_bounds)


@pytest.mark.parametrize("odd", [[], [""], ["a\nb", "\n"], ["7", 7]])
def test_strings_in_bulk_are_never_altered(spans, odd):
    many = [["", " a", "é\0", "\ud800", np.str_("x"), f"w{n}" * (n % 5)] for n in range(1000)]
    sentences = [*many, odd, *many]
    assert spans(Corpus(sentences, min_count=1)) == list(filter(None, sentences))


def test_a_very_long_list_is_whole():
    assert Corpus([["a", "b", "a"] * 400_000]).counts.tolist() == [800_000, 400_000]


def test_padding_in_walks(spans):
    walks = np.array([[4, 5, -1], [5, -1, -1]])
    with pytest.warns(WordvaneWarning, match="padding"):
        Corpus(walks)
    assert spans(Corpus(np.ma.masked_equal(walks, -1))) == [[4, 5], [5]]


@pytest.mark.parametrize("column", [pd.Series, pa.array, lambda cells: pa.chunked_array([cells])])
def test_a_column_is_texts_or_token_lists(spans, column):
    corpus = Corpus(column(["The dog.", None, "Two\nlines"]))
    assert "Kept 1 document with no words." in corpus.summary()
    assert spans(corpus, "document") == [["the", "dog"], [], ["two", "lines"]]
    assert corpus.document_names() == ["1", "2", "3"]
    assert spans(Corpus(column([["A.", "b"], None, ["c"]]))) == [["A.", "b"], ["c"]]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (iter(["a sentence"]), "Sentence 1 is a string.*from_texts"),
        ([["a"], "b c"], "Sentence 2 is a string"),
        (np.array(["a sentence"]), "is a string"),
        ([1, 2, 3], "Sentence 1 is 1"),
        ([{"text": "a"}], "list of tokens belongs"),
        ([[["a"]]], "holds lists"),
        ([["a", None]], "one is None"),
        (np.ones((2, 2)), "one is 1.0"),
        (np.arange(5), "a row for each sequence"),
    ],
)
def test_what_is_not_tokens_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        Corpus(source)


@pytest.mark.parametrize("option", [{"tokenizer": "words"}, {"encoding": "utf-8"}, {"column": "a"}])
def test_options_for_text_are_refused(option):
    with pytest.raises(SettingError, match="no effect"):
        Corpus([["a"]], **option)
