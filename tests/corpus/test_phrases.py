import numpy as np
import pytest
from gensim.models.phrases import Phrases

from wordvane import Corpus
from wordvane.corpus.contents import finish
from wordvane.corpus.encoding.vocabulary import WordLists
from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.token_lists import read_token_lists
from wordvane.errors import InputError, SettingError


def lines(seed=0):
    rng = np.random.default_rng(seed)
    pool = [f"w{n}" for n in range(150)] + ["of", "the"] * 10
    pool += ["new york", "new york times", "bank of england", "end of the line", "york new"] * 2
    return [" ".join(rng.choice(pool, rng.integers(1, 12))) for _ in range(500)]


@pytest.mark.parametrize("connectors", [[], ["of", "the"]])
@pytest.mark.parametrize(("score", "threshold"), [("mikolov", 3), ("npmi", 0.3)])
def test_scores_and_result_equal_gensims(spans, small_pieces, connectors, score, threshold):
    sentences = [line.split() for line in lines()]
    scoring = "default" if score == "mikolov" else score
    peer = Phrases(sentences, 5, threshold, scoring=scoring, connector_words=frozenset(connectors))
    options = {"phrase_score": score, "phrase_threshold": threshold, "connectors": connectors}
    corpus = Corpus(sentences, phrases=True, min_count=1, **options)
    assert len(corpus.phrases) > 3
    assert {p.key: p.score for p in corpus.phrases} == pytest.approx(peer.export_phrases())
    assert spans(corpus) == [peer[sentence] for sentence in sentences]


def test_several_passes_apply_to_new_text_as_to_the_corpus(spans, small_pieces):
    options = {"connectors": "english", "phrase_passes": 3, "phrase_threshold": 3}
    corpus = Corpus.from_texts(lines(), phrases=True, min_count=1, **options)
    tokenizer = corpus.tokenizer
    assert {"new_york_times", "bank_of_england", "end_of_the_line"} <= set(corpus.words)
    assert tokenizer.query("Bank of England") == "bank_of_england"
    assert spans(corpus) == list(map(tokenizer, lines()))
    for texts in (lines(1), ["nothing known"]):
        other = Corpus.from_texts(texts, tokenizer=tokenizer, min_count=1)
        assert spans(other) == list(map(tokenizer, texts))


def test_a_real_underscore_does_no_harm():
    texts = ["a_b c", "a b_c", "x y", "x_y"] * 6 + ["x_y"]
    corpus = Corpus.from_texts(texts, phrases=True, phrase_threshold=0.01)
    counts = dict(zip(corpus.words, corpus.counts, strict=True))
    assert [counts[corpus.tokenizer.query(text)] for text in texts[:4]] == [6, 6, 6, 7]
    assert len(counts) == 4


def test_what_cannot_make_phrases_is_refused():
    with pytest.raises(InputError, match="integer keys"):
        Corpus([[1, 2]], phrases=True)
    with pytest.raises(SettingError, match="cannot be connectors: of"):
        Corpus.from_texts(["a of b"], phrases=True, stop_words=["of"], connectors="english")
    with pytest.raises(SettingError, match="between -1 and 1"):
        Corpus([["a"]], phrases=True, phrase_score="npmi", phrase_threshold=10)


def test_token_lists_are_served_as_they_were_trained(spans):
    sentences = [line.split() for line in lines()]
    corpus = Corpus(sentences, phrases=True, phrase_threshold=3, stop_words=["of"], min_count=1)
    assert "bank_england" in corpus.words
    assert spans(corpus, "document") == list(map(corpus.tokenizer.join, sentences))


def test_token_lists_keep_a_given_tokenizer_and_are_not_split(spans):
    tokenizer = Corpus.from_texts(lines(), phrases=True, phrase_threshold=3).tokenizer
    options = Options(tokenizer=tokenizer)
    draft = read_token_lists([["new", "york", "A, b", 7, "x" * 2000]])
    contents = finish(draft, options, WordLists.read(options), Report())
    assert spans(contents) == [["new_york", "A, b", 7, "x" * 2000]]
    assert contents.tokenizer == tokenizer


def test_new_phrases_are_added_to_a_tokenizers_own(spans):
    options = {"phrases": True, "phrase_threshold": 3, "min_count": 1}
    old = Corpus.from_texts(lines(), connectors="english", **options).tokenizer
    texts = [line.replace("new york", "san jose") for line in lines(1)] + ["new york"]
    corpus = Corpus.from_texts(texts, tokenizer=old, **options)
    assert {"new_york", "san_jose", "bank_of_england"} <= set(corpus.words)
    assert spans(corpus) == list(map(corpus.tokenizer, texts))
    with pytest.raises(SettingError, match="other connectors"):
        Corpus.from_texts(texts, tokenizer=old, connectors=["de"], **options)
