"""The rules that need the whole text: its language, and the words that its lines have broken."""

import textwrap

import pytest
from sizes import as_if_huge, everything, lines, map_by_pickle

from wordvane import Corpus
from wordvane.errors import SettingError, WordvaneWarning
from wordvane.text import Tokenizer

ENGLISH = "I told d'Artagnan of the plan, and It was one o'clock."
TEXTS = {
    "fr": "Il faut qu'elle aille à l'école, et l'eau est dans une cruche.",
    "it": "Il quadro dell'artista è nel museo che c'è vicino all'albergo di Ivo.",
    "ca": "L'home parla amb els veïns d'Igualada, però és tard.",
    "tr": "Işık odayı doldurdu, SINIR kapısı İstanbul'da kapandı.",
    "": ENGLISH,
}


@pytest.mark.parametrize("language", TEXTS)
@pytest.mark.parametrize("keep_case", [False, True])
def test_the_text_shows_its_language(spans, language, keep_case):
    corpus = Corpus.from_texts([TEXTS[language]] * 3, keep_case=keep_case)
    assert corpus.tokenizer == Tokenizer(language=language, keep_case=keep_case)
    assert spans(corpus) == [corpus.tokenizer(TEXTS[language])] * 3
    assert any("--language" in line for line in corpus.summary()) == bool(language)


@pytest.mark.parametrize("host", [ENGLISH, "Ich sah d'Artagnan, und du warst nicht da."])
@pytest.mark.parametrize("quoted", ["fr", "tr"])
def test_names_and_quotations_do_not_decide(host, quoted):
    assert Corpus.from_texts([TEXTS[quoted]] * 2 + [host] * 98).tokenizer.language == ""


def test_a_given_language_or_tokenizer_wins():
    assert "l'eau" in Corpus.from_texts([TEXTS["fr"]], language="English").words
    assert "l'eau" in Corpus.from_texts([TEXTS["fr"]], tokenizer=Tokenizer()).words
    assert "artagnan" in Corpus.from_texts([ENGLISH], language="fr").words
    with pytest.raises(SettingError, match="two-letter code"):
        Corpus.from_texts([ENGLISH], language="frnch")
    with pytest.raises(SettingError, match="--language has no effect"):
        Corpus.from_texts([ENGLISH], language="fr", tokenizer="whitespace")


def wrapped_book(broken):
    """Hard-wrapped paragraphs, in each of which a full line ends where `broken` has a slash."""
    head, tail = broken.split("/")
    filler = "So the ship sailed on. Then the crew slept and the sea lay still. " * 4
    opening = f"It rained. We saw {'a' * (31 - len(head))} {head}\n"
    return "".join([opening + textwrap.fill(f"{tail} {filler}", 50) + "\n\n"] * 3)


@pytest.mark.parametrize(
    ("broken", "elsewhere", "words"),
    [
        ("Impro-/vement", "improvement", "improvement"),
        ("impro-/vement", "", "improvement"),
        ("well-/known", "well-known", "well-known"),
        ("well-/known", "well, known", "well-known"),
        ("in-/side", "in side inside", "inside"),
        ("in\xad/side", "in side", "inside"),
        ("grö\u2010/ßer", "", "größer"),
        ("pre-/and", "", "pre and"),
        ("one--/two", "", "one two"),
        ("page-/12", "", "page 12"),
    ],
)
def test_a_word_broken_by_wrapping_is_rejoined(write, spans, broken, elsewhere, words):
    name = write("a.txt", wrapped_book(broken) + elsewhere)
    for options in ({}, {"unit": "paragraph"}):
        first = spans(Corpus(name, **options))[0]
        assert first[5 : first.index("so")] == words.split()


def test_a_book_that_breaks_only_at_real_hyphens_keeps_them(write):
    text = wrapped_book("well-/known") + wrapped_book("anglo-/saxon") + "well-known"
    assert "anglo-saxon" in Corpus(write("a.txt", text)).words


def test_a_new_compound_is_spelled_as_its_like_are(write):
    text = "".join(map(wrapped_book, ["in-/side", "sea-/side", "well-/known"]))
    words = Corpus(write("a.txt", f"{text} in side inside well known well-made")).words
    assert {"seaside", "well-known"} <= set(words)


@pytest.mark.parametrize("option", ["unit", "document"])
def test_lines_that_were_asked_for_stay_lines(write, option):
    text = wrapped_book("impro-/vement")
    corpus = Corpus(write("a.txt", text), **{option: "line"})
    assert len(corpus.document_names()) == len(list(filter(None, text.splitlines())))
    assert "vement" in corpus.words


def test_a_tokenizer_from_before_rejoins_nothing(write):
    name = write("a.txt", wrapped_book("impro-/vement"))
    assert "vement" in Corpus(name, tokenizer=Tokenizer(typography=False)).words


@pytest.mark.parametrize("language", ["fr", "tr", ""])
def test_segments_threads_and_a_cluster_change_nothing(write, monkeypatch, spans, language):
    mixed = [f"{line} {TEXTS[language]} I{n % 50} i{n % 60}" for n, line in enumerate(lines())]
    write("d/a.txt", "\n".join(lines(20) + mixed))
    write("d/b.txt", "".join(wrapped_book(f"Im{'p' * n}-/ro") for n in range(20)))
    corpus = Corpus("d", min_count=1, threads=1)
    assert corpus.tokenizer.language == language
    assert spans(corpus)[-61] == corpus.tokenizer(mixed[-1])
    expected = everything("d", min_count=3, threads=1)
    assert "Rejoined 60 words broken at a line's end." in expected["summary"]
    as_if_huge(monkeypatch)
    monkeypatch.setattr("wordvane.corpus.encoding.chunks._TOKENS_AT_ONCE", 13)
    monkeypatch.setattr("wordvane.corpus.sources.cluster.map_jobs", map_by_pickle)
    assert everything("d", min_count=3, threads=2) == expected
    assert everything("d", min_count=3, cluster="local") == expected


def test_the_summary_counts_what_was_dropped():
    summary = Corpus.from_texts(["the end :) --", "The *** of it!"], stop_words=["the"]).summary()
    assert "The tokenizer dropped 3 tokens of only punctuation or symbols (37.5%)." in summary
    assert "Dropped 2 tokens of stop words." in summary


def test_tagged_text_is_told_of_the_whitespace_tokenizer():
    with pytest.warns(WordvaneWarning, match="--tokenizer whitespace"):
        Corpus.from_texts(["They|PRON run|VERB .|PUNCT"])
    assert Corpus.from_texts(["run|VERB"], tokenizer="whitespace").words == ["run|VERB"]
