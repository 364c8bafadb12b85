import pytest

from wordvane import Corpus
from wordvane.errors import InputError, SettingError, WordvaneWarning

TEXT = ["The c b a, the d b c the"]


@pytest.mark.parametrize(("tokens", "min_count"), [(10, 1), (6000, 3), (10_000, 5), (99_000, 5)])
def test_min_count_eases_off_for_a_tiny_corpus(tokens, min_count):
    corpus = Corpus([["a", "b"] * (tokens // 2)])
    assert corpus.min_count == corpus.settings()["min_count"] == min_count
    assert f"minimum count {min_count}" in corpus.summary()[-1]


def test_a_set_min_count_holds_and_its_toll_is_shown(spans):
    corpus = Corpus.from_texts(TEXT, min_count=2)
    assert spans(corpus) == [["the", "c", "b", "the", "b", "c", "the"]]
    assert "dropped 40.0% of the words and 22.2% of the tokens" in corpus.summary()[-1]
    with pytest.raises(InputError, match=r"commonest occurs 3 times.*--min-count"):
        Corpus.from_texts(TEXT, min_count=4)


@pytest.mark.parametrize("size", range(1, 7))
def test_exactly_the_commonest_words(size):
    assert Corpus.from_texts(TEXT, max_words=size).words == ["the", "b", "c", "a", "d"][:size]


def test_a_given_list(write):
    name = write("list.txt", "\ufeffTHE\t99\r\n\r\nd\r\nzebra\r\n")
    with pytest.warns(WordvaneWarning, match="1 word of --vocabulary.*zebra"):
        assert Corpus.from_texts(TEXT, vocabulary=name).words == ["the", "d"]
    assert Corpus([[1, 2, 3]], vocabulary=write("ids.txt", "3\n1")).words == [1, 3]


def test_stop_words_are_dropped_and_saved(write, spans):
    write("d/stop.txt", "The\nb, c\n"), write("d/a.txt", TEXT[0])
    corpus = Corpus("d", stop_words="d/stop.txt")
    assert spans(corpus) == [["a", "d"]] == [corpus.tokenizer(TEXT[0])]
    assert spans(Corpus([["The", "the", 1, 2]], stop_words=["the", 1])) == [["The", 2]]


def test_many_equal_counts_are_in_code_point_order(monkeypatch):
    monkeypatch.setattr("wordvane.corpus.encoding.vocabulary._SORTED_AT_ONCE", 16)
    starts = ["", "\0", "é", "\uffff", "𝒜", "\ud800", "a long common start "]
    words = [f"{start}{n * 7 % 30}" for n in range(30) for start in starts]
    assert Corpus([words]).words == sorted(words)
    words = [word for word in words if "\ud800" not in word]
    assert Corpus([words]).words == sorted(words)


def test_a_list_under_the_home_folder_is_not_read_as_text(write, monkeypatch, tmp_path):
    write("d/words.txt", "the\nzebra\n"), write("d/a.txt", TEXT[0])
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    with pytest.warns(WordvaneWarning, match="zebra"):
        corpus = Corpus("d", vocabulary="~/d/words.txt")
    assert (corpus.words, corpus.counts.tolist()) == (["the"], [3])


def test_comments_in_a_list_are_not_words(write):
    listing = " | Good words\n#a king\n\ni   | a king\nthe # a king\n#tag\n"
    corpus = Corpus.from_texts(["I saw the good king, a #tag"], stop_words=write("s.txt", listing))
    assert corpus.words == ["a", "good", "king", "saw"]
    keys = ["#", "#tag", "Mug | blue", "run|VERB", "|"]
    assert Corpus([[*keys, "a"]], vocabulary=write("v.txt", "\n".join(keys))).words == keys


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("English", "I'm sure the good United team won", "sure good united team won"),
        ("fr", "L'école est dans une rue qu'il aime", "école rue aime"),
        ("de", "Der Hund und die Katze", "hund katze"),
    ],
)
def test_stop_words_by_language(spans, language, text, words):
    corpus = Corpus.from_texts([text], stop_words=language)
    assert spans(corpus) == [words.split()] == [corpus.tokenizer(text)]


def test_a_language_without_stop_words_is_refused():
    with pytest.raises(SettingError, match="give a file, or one of Chinese, Danish"):
        Corpus.from_texts(TEXT, stop_words="klingon")
