import json
import shutil
import warnings
from pathlib import Path

import pandas as pd
import pytest

from wordvane import Corpus, WordvaneError, WordvaneWarning, contexts
from wordvane.text import Tokenizer
from wordvane.text.phrases import Phrases


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t").mkdir()
    (tmp_path / "t/a.txt").write_text("The Cold War ended.\nWar is cold\nwar again, war.\n")
    (tmp_path / "t/b.txt").write_text("peace be with you all\n" * 2500 + "A unique war story.\n")
    return "t"


def lines(result):
    return [(p.document[-5:], p.before, p.word, p.after) for p in result.passages]


def test_passages_keep_rare_words_and_stay_within_their_sentence(folder):
    result = contexts(folder, "War", width=1)
    assert (result.occurrences, result.documents) == (5, 2)
    assert lines(result) == [
        ("a.txt", "cold", "war", "ended"),
        ("a.txt", "", "war", "is"),
        ("a.txt", "", "war", "again"),
        ("a.txt", "again", "war", ""),
        ("b.txt", "unique", "war", "story"),
    ]
    assert [stretch.occurrences for stretch in result.stretches] == [4, 1]
    assert lines(contexts(folder, "war", width=1, top=2)) == lines(result)[1::2]
    with pytest.warns(WordvaneWarning, match="lack the words"):
        contexts(Corpus(folder), "war")


def test_runs_of_words_and_words_near(folder):
    assert lines(contexts(folder, "Cold War")) == [("a.txt", "the", "cold war", "ended")]
    found = [contexts(folder, "war", near="cold", width=n).occurrences for n in (1, 2)]
    assert found == [1, 2]
    assert contexts(folder, "war", near="war").occurrences == 2
    assert contexts(folder, "cold war", near="war").occurrences == 0
    assert "'war' near 'peace' 0 times" in contexts(folder, "war", near="peace").summary()
    with pytest.raises(WordvaneError, match="does not have 'peacee'; did you mean 'peace'"):
        contexts(folder, "peacee")


def test_the_command(folder, run, tmp_path):
    assert run("contexts", folder, "story").out.endswith(
        "b.txt\tparagraph 2501\tA unique war [story].\n"
    )
    done = run("contexts", folder, "peace", "--all", "--json", "--figure", "c.svg")
    assert len(json.loads(done.out)) == 2500
    assert "2,500 times" in (tmp_path / "c.svg").read_text("utf-8")


SPEECH = (
    "Mr. Speaker: The U.S. needs IMMIGRATION—now! Immigrants built New York.\n\n***\n"
    "“Is immigration a café’s worry?” No."
)
QUOTES = [
    "Mr. Speaker: The U.S. needs IMMIGRATION—now!",
    "Immigrants built New York.",
    "“Is immigration a café’s worry?”",
]


def sentences(*arguments, **options):
    return [passage.sentence for passage in contexts(*arguments, **options).passages]


def test_every_kind_of_source_gives_its_own_sentences(folder):
    Path("s.txt").write_text(SPEECH, "utf-8")
    Path("s.html").write_text(f"<p>{SPEECH.replace('***', '</p><p>')}</p>", "utf-8")
    frame = pd.DataFrame({"text": ["", "Other words.", SPEECH]})
    frame.to_csv("s.csv", index=False)
    shutil.copy("s.txt", "t/s.txt")
    shutil.make_archive("t", "zip", "t")
    for source in ("s.txt", "s.html", "s.csv", "t", "t.zip", frame, frame.text, [SPEECH]):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*no words")
            assert sentences(source, "Immigra*") == QUOTES


def test_a_passage_says_where_it_stands():
    passages = contexts(["Other words.", SPEECH], "immigra*").passages
    assert [(p.document, p.paragraph, p.position, p.word) for p in passages] == [
        (1, 1, 6, "immigration"),
        (1, 1, 8, "immigrants"),
        (1, 2, 13, "immigration"),
    ]
    assert sentences([SPEECH], "immigration", near="worry") == QUOTES[2:]
    with pytest.raises(WordvaneError, match="No word of the corpus matches"):
        contexts([SPEECH], "emigra*")


def test_phrases_stop_words_and_own_tokenizers_find_their_sentences():
    tokenizer = Tokenizer(stop_words={"built"}, phrases=Phrases(({("new", "york"): "new_york"},)))
    assert sentences([SPEECH], "new_york", tokenizer=tokenizer) == QUOTES[1:2]
    assert sentences([SPEECH], "worry", tokenizer=tokenizer) == QUOTES[2:]
    assert sentences([SPEECH], "No.", tokenizer=str.split) == ["No."]
    assert sentences(["我爱北京。他爱上海。"], "京", tokenizer=list) == ["我爱北京。"]


def test_a_wrapped_sentence_is_whole_and_an_endless_one_is_cut():
    text = "It rained. The war\nended at last. Then\nit snowed."
    assert sentences([text], "war", unit="paragraph") == ["The war ended at last."]
    quote = sentences(["so " * 500 + "war " + "on " * 500], "war")[0]
    assert quote.startswith("… so") and quote.endswith("on …") and len(quote.split()) < 200


def test_an_encoded_corpus_is_quoted_while_its_sources_remain(folder):
    Corpus(folder, min_count=1).save("c.wvc")
    assert sentences("c.wvc", "story") == ["A unique war story."]
    Path("t/b.txt").write_text("Another story, a short story.", "utf-8")
    with pytest.warns(WordvaneWarning, match="Only tokens remain of 1 passage"):
        assert sentences("c.wvc", "story") == [None]
    shutil.rmtree(folder)
    with pytest.warns(WordvaneWarning, match="Only tokens remain"):
        assert str(contexts("c.wvc", "story")).endswith("a unique war [story]")


def test_each_group_gets_its_share_of_passages_with_the_chosen_columns(run, folder):
    rows = [f"War {i}.,{1900 + i},P{i}\n" for i in range(12)]
    Path("w.csv").write_text("text,year,Who\n" + "".join(rows), "utf-8")
    options = ["--by", "year/10", "--top", 1, "--show", "who", "--figure", "c.svg", "-o", "o.csv"]
    done = run("contexts", "w.csv", "war", *options)
    assert "(1900..1909 10, 1910..1919 2)" in done.err
    assert pd.read_csv("o.csv")[["sentence", "year/10", "who"]].to_numpy().tolist() == [
        ["War 5.", "1900..1909", "P5"],
        ["War 11.", "1910..1919", "P11"],
    ]
    assert ">1910..1919<" in Path("c.svg").read_text("utf-8")
