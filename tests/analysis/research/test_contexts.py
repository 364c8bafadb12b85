import json

import pytest

from wordvane import Corpus, WordvaneError, WordvaneWarning, contexts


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
    assert run("contexts", folder, "story").out.endswith("b.txt\ta unique war [story]\n")
    done = run("contexts", folder, "peace", "--all", "--json", "--figure", "c.svg")
    assert len(json.loads(done.out)) == 2500
    assert "2,500 times" in (tmp_path / "c.svg").read_text("utf-8")
