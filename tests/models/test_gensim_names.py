import copy

import pytest

import wordvane
from wordvane import LDA, GloVe, SkipGram, train


@pytest.mark.parametrize(
    ("call", "ours"),
    [
        (lambda: SkipGram(vector_size=50), "use dim"),
        (lambda: SkipGram(alpha=0.05), "use lr"),
        (lambda: SkipGram(min_count=1), r"Corpus\(text, min_count="),
        (lambda: SkipGram([["a", "b"]]), r"the text goes to wordvane\.train"),
        (lambda: LDA(num_topics=5), "use dim"),
        (lambda: train([], min_count=1), r"Corpus\(text, min_count="),
        (lambda: train([], workers=4), "threads="),
        (lambda: train([], vector_size=4), r"SkipGram\(dim="),
        (lambda: train(sentences=[]), r"train\(sentences, settings"),
    ],
)
def test_an_argument_of_gensims_says_what_to_use(call, ours):
    with pytest.raises(wordvane.WordvaneError, match=ours):
        call()


def test_a_name_of_gensims_says_what_to_use():
    model = train([["a", "b", "c"]], GloVe(dim=2, alpha=0.5))
    with pytest.raises(AttributeError, match=r"gensim's; use model\.vectors"):
        _ = model.wv
    with pytest.raises(ImportError, match=r"gensim's; use wordvane\.train"):
        _ = wordvane.Word2Vec
    assert not hasattr(model, "other") and copy.deepcopy(model).settings == model.settings
