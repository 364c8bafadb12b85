import numpy as np
import pytest
from gensim.models.phrases import Phrases

from wordvane import Corpus
from wordvane.errors import InputError, SettingError


def lines(seed=0):
    chance = np.random.default_rng(seed)
    pool = [f"w{n}" for n in range(150)] + ["of", "the"] * 10
    pool += ["new york", "new york times", "bank of england", "end of the line", "york new"] * 2
    return [" ".join(chance.choice(pool, chance.integers(1, 12))) for _ in range(500)]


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
