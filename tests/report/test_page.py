import base64
import re
from pathlib import Path

import numpy as np
import pytest

import wordvane
from wordvane import Model, SkipGram, Vectors
from wordvane.analysis.comparison import Entry, Standings
from wordvane.analysis.evaluation import Comparison
from wordvane.analysis.evaluation.questions import Pairs
from wordvane.errors import OutputError, SettingError
from wordvane.models.catalog import MODELS
from wordvane.report.provenance import settings_of
from wordvane.vectors.search import unit


def unpacked(model):
    bits = np.unpackbits(np.frombuffer(base64.b64decode(model["vectors"]), np.uint8))
    width = 6 * model["digits"]
    numbers = bits.reshape(-1, model["dim"], width) @ 2 ** np.arange(width)[::-1]
    return numbers - 2 ** (width - 1)


def test_the_page_holds_the_vectors_and_their_clusters(write, blobs):
    _, data = write(blobs, top_words=80, search_words=100, clusters=4, word="b20")
    rows = unpacked(data["models"][0])
    cosines = [(u := m / np.linalg.norm(m, axis=1)[:, None]) @ u.T for m in (rows, blobs.matrix)]
    np.testing.assert_allclose(cosines[0], cosines[1][:100, :100], atol=1e-4)
    assert data["words"] == blobs.words[:100] and len(data["models"][0]["points"]) == 160
    assert data["words"][data["suggestions"][0]] == "b20"
    assert data["clusters"] == data["clusters"][:4] * 20 and len(set(data["clusters"])) == 4


def test_narrow_numbers_make_room_for_more_words(write, blobs, monkeypatch):
    monkeypatch.setattr("wordvane.report.map_data._USUAL_BYTES", 100 * 16 * 2)
    _, data = write(blobs, top_words=50)
    assert (len(data["words"]), data["unsearched"]) == (100, 20)
    ours, true = unit(unpacked(data["models"][0]).astype(float)), unit(blobs.matrix[:100])
    np.testing.assert_allclose(ours @ ours.T, true @ true.T, atol=5e-4)


def test_the_page_opens_on_a_word_and_not_on_a_number(write, blobs):
    _, data = write(
        Vectors([*map(str, range(117)), "tea", "coffee", "6-3"], blobs.matrix), clusters=20
    )
    assert data["words"][data["suggestions"][0]] in ("tea", "coffee")


def test_a_condition_or_a_file_name_is_shown_only_if_asked(write, blobs):
    private = {"where": "author=Ann Smith", "metadata": "patients.csv", "newer_option": "/home/x"}
    corpus = {**private, "source": "letters", "documents": 1200, "unit": "line"}
    model = Model(settings=SkipGram(), vectors=blobs, seed=1, losses=[], corpus=corpus, arrays={})
    standings = Standings((Entry("one", model, 1.5, 1),), {})
    for source in (model, standings):
        page, asked = write(source)[0], write(source, show_filters=True)[0]
        assert all(value not in page and value in asked for value in private.values())
        assert "part of letters (1,200 documents)" in page and "Quality was not measured" in page


@pytest.mark.parametrize("kind", MODELS.values())
def test_every_setting_is_explained(blobs, kind):
    facts = {"seed": 1, "losses": [], "corpus": {"min_count": 2}, "arrays": {}}
    settings = settings_of(Model(settings=kind(), vectors=blobs, **facts), show_filters=False)
    assert all(setting.meaning for setting in settings) and "negative" not in settings.values()


def test_a_comparison_states_its_result_and_the_paired_differences(write, blobs):
    model = Model(settings=SkipGram(), vectors=blobs, seed=1, losses=[], corpus={}, arrays={})
    score = wordvane.evaluate(
        blobs, Pairs("mine", [("a0", "a1"), ("a0", "b1"), ("a0", "c1")], [9, 1, 5])
    )

    def entry(name, interval):
        gap = Comparison("mine", "pairs", 0.4, 0.5, -0.1, interval, 1, 3, 3)
        return Entry(name, model, 1, 1, (score,), (None if name == "best" else gap,))

    spans = {"worse": (-0.15, -0.05), "best": None, "close": (-0.3, 0.1), "vague": None}
    page, _ = write(Standings(tuple(entry(*pair) for pair in spans.items()), {}))
    assert (
        "best has the highest score. It is clearly ahead of worse. This test cannot tell it from "
        "close. Too few questions were answered to compare it with vague."
    ) in page
    assert "−0.100 <small>−0.300 to +0.100" in page and "intervals ignore the seed" in page
    assert "*" not in page.partition("<main>")[2].partition("</main>")[0]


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
        ("page.html", {"groups": "party"}, "--label has no effect without documents"),
        ("page.html", {"where": "year<1900"}, "--where has no effect without documents"),
    ]:
        with pytest.raises((OutputError, SettingError), match=message):
            wordvane.write_report(tmp_path / "v.html", tmp_path / path, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["v.html"]


def test_a_classifiers_file_has_no_losses_but_makes_a_page(write):
    saved = Path(__file__).parents[1] / "analysis" / "documents" / "version_1" / "paragraph.wv"
    page, _ = write(saved)
    assert "learned by classifier" in page and "<h2>Training" not in page
