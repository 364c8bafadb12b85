from itertools import pairwise

import pandas as pd
import pytest

from wordvane import Corpus, Vectors, WordvaneError
from wordvane.models.texts import encode, tokenize
from wordvane.text import Tokenizer
from wordvane.text.phrases import Phrases

TEXTS = ["", "The “New York” dog’s e-mail--ÉTÉ.", None, "!!!", "new\r\nyork, the New York", ""]


def spelled(tokens):
    return [[tokens.words[i] for i in tokens.ids[a:b]] for a, b in pairwise(tokens.bounds)]


@pytest.mark.parametrize("copies", [1, 500], ids=["few", "in bulk"])
@pytest.mark.parametrize(
    "tokenizer",
    [
        Tokenizer(),
        Tokenizer("whitespace"),
        Tokenizer(keep_case=True, stop_words={"the"}),
        Tokenizer(phrases=Phrases(({("new", "york"): "new_york"},))),
        Tokenizer().with_function(lambda line: line.split(",")),
    ],
)
def test_texts_are_split_as_the_tokenizer_splits_them(tokenizer, copies):
    expected = [tokenizer(text or "") for text in TEXTS]
    assert spelled(tokenize(TEXTS * copies, tokenizer)) == expected * copies


def test_texts_with_no_words_at_all_keep_their_places():
    assert spelled(tokenize(["?! " * 9000, ""], Tokenizer())) == [[], []]


@pytest.mark.parametrize("wrap", [list, Corpus])
def test_token_lists_get_the_phrases_that_training_joined(wrap):
    tokenizer = Tokenizer("whitespace", phrases=Phrases(({("new", "york"): "new_york"},)))
    vectors = Vectors(["new_york", "new", "york"], [[1], [2], [3]], tokenizer=tokenizer)
    ids, bounds = encode(vectors, wrap([["new", "york", "new"], ["york", "new_york"]]))
    assert (ids.tolist(), bounds.tolist()) == ([0, 1, 2, 0], [0, 2, 4])


def test_a_pandas_column_is_read_in_its_order_with_its_gaps():
    column = pd.Series(["b", pd.NA, "a"], index=[9, 0, 4], dtype="string")
    assert spelled(tokenize(column, Tokenizer())) == [["b"], [], ["a"]]


@pytest.mark.parametrize(
    "texts", ["one text", pd.DataFrame({"text": ["a"]}), [3], [[["a"]]], [[1.5]], [b"a"]]
)
def test_what_is_no_list_of_texts_is_refused(texts):
    with pytest.raises(WordvaneError):
        tokenize(texts, Tokenizer())
