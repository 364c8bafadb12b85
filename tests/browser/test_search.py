import numpy as np
import pytest

import wordvane
from wordvane.text import Tokenizer
from wordvane.text.phrases import Phrases

TEXT = """The U.S. war us freedom frederick Анна C++ c C# .NET net #Paris paris @ann dog's e-mail
1,000 3.5 İstanbul Irmak ırmak café file 😍 👍🏽 🇫🇷 צה"ל हिन्दी New York Bush bush AT&T
l'eau gentlemen https://example.org/a?b=1 ΟΔΟΣ"""
WRAPPINGS = [
    "{}",
    "{},",
    "«{}»",
    "({})",
    " “{}.” ",
    "{}…",
    "*{}*",
    "—{}",
    "#{}",
    "${}",
    "\u200e{}!",
]
OTHERS = [
    "New York",
    "dog’s",
    "e‑mail",
    "ﬁle",
    "cafe\u0301",
    "war peace",
    "...",
    "war/us",
    "war--us",
]


def page_of(visit, tmp_path, tokenizer, **options):
    words = list(dict.fromkeys(tokenizer(TEXT)))
    matrix = np.random.default_rng(0).normal(size=(len(words), 4))
    vectors = wordvane.Vectors(words, matrix, counts=[5] * len(words), tokenizer=tokenizer)
    wordvane.write_report(vectors, tmp_path / "page.html", method="pca", **options)
    return visit(tmp_path / "page.html"), vectors


@pytest.mark.parametrize(
    "settings",
    [
        {"phrases": Phrases(({("new", "york"): "new_york"},))},
        {"keep_case": True},
        {"symbols": False},
        {"language": "tr"},
        {"language": "fr"},
    ],
)
def test_the_page_finds_the_word_that_the_command_does(visit, tmp_path, settings):
    page, vectors = page_of(visit, tmp_path, Tokenizer(**settings))
    typed = [wrap.format(word) for word in [*TEXT.split(), *OTHERS] for wrap in WRAPPINGS]
    rows = page.evaluate("(all) => all.map((typed) => words.vocabulary.find(typed))", typed)
    assert dict(zip(typed, rows, strict=True)) == {t: vectors.lookup.find(t) for t in typed}


def test_a_slip_suggests_the_word_that_was_meant(visit, tmp_path):
    page, _ = page_of(visit, tmp_path, Tokenizer())
    for typed in ["fredom", "rfeedom", "freeedom", "freedon,", "freed"]:
        page.fill("#word", typed)
        assert page.inner_text("#search-hint button") == "freedom"


def test_a_word_past_the_limit_does_not_look_absent(visit, tmp_path):
    page, vectors = page_of(visit, tmp_path, Tokenizer(), search_words=10)
    page.fill("#word", "gentlemen")
    assert page.inner_text("#search-hint") == (
        "“gentlemen” is not among the commonest 10 words, which this page holds. "
        f"It may be among the other {len(vectors) - 10}."
    )
