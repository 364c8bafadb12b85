import base64
import json
import re

import numpy as np
import pytest

import wordvane
from wordvane import Model, SkipGram, Vectors
from wordvane.analysis.evaluation.questions import Pairs
from wordvane.errors import OutputError, SettingError


@pytest.fixture
def write(tmp_path):
    def write(source, **options):
        wordvane.write_report(source, tmp_path / "page.html", **{"method": "pca"} | options)
        page = (tmp_path / "page.html").read_text("utf-8")
        return page, json.loads(re.search('id="data">(.*?)</script>', page)[1])

    return write


def test_the_page_holds_the_vectors_and_their_clusters(write, blobs):
    _, data = write(blobs, top_words=80, search_words=100, clusters=4, word="b20")
    rows = np.frombuffer(base64.b64decode(data["models"][0]["vectors"]), "<i2").reshape(100, 16)
    cosines = [(u := m / np.linalg.norm(m, axis=1)[:, None]) @ u.T for m in (rows, blobs.matrix)]
    np.testing.assert_allclose(cosines[0], cosines[1][:100, :100], atol=1e-4)
    assert data["words"] == blobs.words[:100] and len(data["models"][0]["points"]) == 160
    assert data["words"][data["suggestions"][0]] == "b20"
    assert data["clusters"] == data["clusters"][:4] * 20 and len(set(data["clusters"])) == 4


def test_a_file_gives_its_losses_and_settings_but_not_its_place(write, blobs, tmp_path):
    facts = {"seed": 77, "losses": [3.5, 2.25], "corpus": {"min_count": 9}, "arrays": {}}
    Model(settings=SkipGram(dim=16, window=3), vectors=blobs, **facts).save(tmp_path / "m.wv")
    pairs = Pairs("mine", [("a0", "a1"), ("a0", "b1"), ("a0", "nothing")], [9, 1, 5])
    page, _ = write(tmp_path / "m.wv", tests=pairs)
    for part in ("<h1>m.wv", "from 3.5 to 2.25", "window</dt><dd>3<", "<b>1.000", "2 of 3"):
        assert part in page
    assert "min count</dt><dd>9<" in page and tmp_path.name not in page
    assert write(tmp_path / "m.wv", tests=pairs, threads=3)[0] == page


def test_no_word_becomes_markup_and_nothing_is_fetched(write):
    words = ["</script>", "<b onclick=x>", "=1+1", "\ud800", "{{ 7 * 7 }}", 5]
    page, data = write(Vectors(words, np.eye(6) + 1), title="</title>")
    assert (page.count("</script>"), page.count("</title>"), page.count("<b on")) == (2, 1, 0)
    assert data["words"] == list(map(str, words))
    addresses = re.findall(r' (?:src|href)="([^"]*)', page)
    assert all(address.startswith("data:") for address in addresses) and "://" not in page
    assert "\n'=1+1," in base64.b64decode(addresses[1].partition(",")[2]).decode()


def test_a_comparison_shows_only_words_that_every_model_has(write, blobs):
    from wordvane.analysis.comparison import Entry, Standings

    fewer = Vectors(blobs.words[:2:-1], blobs.matrix[:2:-1, ::-1])
    facts = {"settings": SkipGram(), "seed": 1, "losses": [], "corpus": {}, "arrays": {}}
    entries = [Entry(str(len(v)), Model(vectors=v, **facts), 1.5, 1) for v in (blobs, fewer)]
    page, data = write(Standings(tuple(entries), {"lsa": "No."}))
    assert data["words"] == blobs.words[3:] and "lsa was not trained" in page
    np.testing.assert_allclose(*(model["points"] for model in data["models"]), atol=1e-4)


def test_rows_of_zeros_are_neither_mapped_nor_searched(write):
    _, data = write(Vectors(["<pad>", "a", "b"], [[0, 0], [1, 0], [0, 1]]))
    assert (data["words"], data["clusters"]) == (["a", "b"], [0, 0])


def test_mistakes_are_refused_before_any_work(blobs, tmp_path):
    blobs.save(tmp_path / "v.html", "wv")
    for path, options, message in [
        ("page.png", {}, "end it in .html"),
        ("v.html", {}, "also an input"),
        ("page.html", {"clusters": 21}, "from 1 to 20"),
        ("page.html", {"top_words": 10**6}, "100,000"),
        ("page.html", {"top_words": 50, "search_words": 20}, "must cover"),
        ("page.html", {"search_words": 20, "word": "b20"}, "not among the 20 words"),
    ]:
        with pytest.raises((OutputError, SettingError), match=message):
            wordvane.write_report(tmp_path / "v.html", tmp_path / path, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["v.html"]
