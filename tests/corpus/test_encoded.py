from pathlib import Path

import numpy as np
import pytest

from wordvane import Corpus
from wordvane.corpus import encoded
from wordvane.errors import InputError, OutputError, SettingError

TABLE = "year,text\n" + "1800,New York is big\n" * 6 + "1900,rare\n1901,is it is\n"


@pytest.fixture
def corpus(write):
    corpus = Corpus(write("a.csv", TABLE), phrases=True, phrase_threshold=0.1, stop_words=["big"])
    corpus.save("a.wvc")
    return corpus


def test_it_opens_as_it_was_saved(corpus):
    again = Corpus("a.wvc", min_count=1, phrases=True)
    for name in ("ids", "counts", "sentence_bounds", "document_bounds"):
        assert np.array_equal(getattr(again, name), getattr(corpus, name))
    for name in ("words", "tokenizer", "phrases"):
        assert getattr(again, name) == getattr(corpus, name)
    for name in ("summary", "settings", "document_names"):
        assert getattr(again, name)() == getattr(corpus, name)()
    assert again.column("year") == corpus.column("year")


@pytest.mark.parametrize("narrower", [{"min_count": 2}, {"max_words": 1}])
def test_its_vocabulary_can_be_narrowed(write, spans, narrower):
    sequences = [[1, 2, 1, 3], [4, 1], [2, 5, 2], [1]]
    Corpus(sequences, hold_out_last=True).save("a.wvc")
    before = Path("a.wvc").read_bytes()
    opened, read = Corpus("a.wvc", **narrower), Corpus(sequences, hold_out_last=True, **narrower)
    assert (spans(opened), spans(opened, "document")) == (spans(read), spans(read, "document"))
    assert opened.held_out.tolist() == read.held_out.tolist()
    assert Path("a.wvc").read_bytes() == before


def test_options_that_come_too_late_are_refused(corpus):
    with pytest.raises(SettingError, match="--keep-case has no effect"):
        Corpus("a.wvc", keep_case=True)
    Corpus("a.wvc", min_count=2).save("b.wvc")
    with pytest.raises(SettingError, match="rarer words"):
        Corpus("b.wvc", min_count=1)
    with pytest.raises(OutputError, match=r"end in \.wvc"):
        corpus.save("a.txt")


def test_damage_is_found(corpus, write, spans):
    whole = Path("a.wvc").read_bytes()
    for at in range(0, len(whole), 23):
        changed = whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]
        for content in (whole[: max(at, 2)], changed):
            with pytest.raises(InputError):
                Corpus(write(f"{at}-{len(content)}.wvc", content))


def test_a_later_version_is_named(corpus, monkeypatch):
    monkeypatch.setattr(encoded, "VERSION", 0)
    with pytest.raises(InputError, match="later wordvane"):
        Corpus("a.wvc")
