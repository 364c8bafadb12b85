import csv
import itertools

import numpy as np
import pytest
from corpora import topics
from playwright.sync_api import expect

import wordvane
from wordvane.analysis.evaluation.questions import Pairs

AWKWARD = [
    "</script><script>alert(1)</script>",
    "<img src=x onerror=alert(2)>",
    "=1+1",
    "<!--",
    "{{ 7 * 7 }}",
    "__proto__",
    "a&b#c=d",
    "Bush",
    "bush",
    "new_york",
    "война",
    "北京",
]


@pytest.fixture(scope="module")
def vectors():
    words = [*AWKWARD, "\u202eevil\n", "x" * 500, 42, *(f"w{i}" for i in range(885))]
    random = np.random.default_rng(0)
    matrix = random.normal(size=(6, 24))[np.arange(900) % 6] + random.normal(0, 0.6, (900, 24))
    return wordvane.Vectors(words, matrix, counts=np.arange(900, 0, -1))


@pytest.fixture(scope="module")
def report(vectors, tmp_path_factory):
    path = tmp_path_factory.mktemp("pages") / "report.html"
    pairs = Pairs(AWKWARD[1], [("w1", "w7"), ("w1", "w2"), ("w2", "w3")], [3, 2, 1])
    wordvane.write_report(vectors, path, title=AWKWARD[0], top_words=450, tests=pairs)
    return path


def listed(page, name):
    words, scores = (page.locator(f"{name} {tag}").all_text_contents() for tag in ("bdi", "small"))
    return list(zip(words, map(float, scores), strict=True))


def as_shown(answers):
    from wordvane.report import legible

    return [(legible(word), pytest.approx(cosine, abs=6e-4)) for word, cosine in answers]


def settled(page, expression):
    """A value of the first map, once it has been drawn again."""
    wait = "await new Promise((done) => setTimeout(() => requestAnimationFrame(done), 60));"
    return page.evaluate(
        f"async () => {{ {wait} const {{ map }} = models[0]; return {expression} }}"
    )


def test_neighbours_are_the_librarys_and_awkward_words_stay_text(visit, report, vectors):
    page = visit(report)
    assert page.title() == page.inner_text("h1") == AWKWARD[0]
    for word in [*AWKWARD, 42, "w884"]:
        page.fill("#word", str(word))
        assert listed(page, ".neighbors") == as_shown(vectors.most_similar(word))
        assert page.inner_text("#search-hint bdi") == str(word)
    assert page.inner_text("#search-hint") == "w884 occurs once, and is not on the map."
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)
    assert page.inner_text(".scores tbody th").startswith(AWKWARD[1])


def test_words_are_found_as_people_type_them(visit, report):
    page = visit(report)
    for typed, word in [(" New York ", "new_york"), ("ВОЙНА", "война"), ("BUSH", "Bush")]:
        page.fill("#word", typed)
        assert page.inner_text("#search-hint bdi") == word
    page.fill("#word", "constructor")
    assert (page.inner_text("#search-hint"), listed(page, ".neighbors")) == (
        "Not among all 900 words.",
        [],
    )
    page.fill("#word", "new_yrok")
    page.click("#search-hint button")
    assert page.input_value("#word") == "new_york"


def test_analogies_are_the_librarys(visit, report, vectors):
    page = visit(report)
    for box, word in zip(page.locator("#analogy input").all(), ["w1", "=1+1", "w3"], strict=True):
        box.fill(word)
    expected = vectors.analogy("w1", "=1+1", "w3", topn=5)
    assert listed(page, ".answers") == as_shown(expected)
    assert page.inner_text("#answer") == expected[0][0]
    box.fill("nothing")
    assert (listed(page, ".answers"), page.inner_text("#answer")) == ([], "?")
    assert box.get_attribute("aria-invalid") == "true"


def test_the_address_keeps_the_question(visit, report):
    page = visit(report)
    page.fill("#word", "a&b#c=d")
    page.wait_for_url("**#word=*")
    again = visit(report, "#" + page.url.partition("#")[2])
    assert again.input_value("#word") == "a&b#c=d"
    assert settled(again, "map.marks.main") == [AWKWARD.index("a&b#c=d")]


def test_zooming_holds_the_spot_and_brings_out_labels_that_never_meet(visit, report):
    page = visit(report)
    before = settled(page, "map.written.map((label) => label.row)")
    corner, (x, y) = page.locator("canvas").bounding_box(), settled(page, "map.at(100)")
    page.mouse.move(corner["x"] + x, corner["y"] + y)
    page.mouse.wheel(0, -500)
    assert settled(page, "[map.view.zoom, ...map.at(100)]") == pytest.approx([4, x, y], abs=4)
    written = settled(page, "map.written")
    assert {label["row"] for label in written} - set(before)
    for one, other in itertools.combinations([label["box"] for label in written], 2):
        assert any(one[i + 2] <= other[i] or other[i + 2] <= one[i] for i in (0, 1))
    page.click("[data-zoom=all]")
    assert settled(page, "map.view") == {"x": 0, "y": 0, "zoom": 1}


def test_dragging_moves_the_map_and_a_click_picks_a_word(visit, report, vectors):
    page = visit(report)
    page.click("[data-zoom='2']")
    corner, (x, y) = page.locator("canvas").bounding_box(), settled(page, "map.at(0)")
    word = page.input_value("#word")
    page.mouse.move(corner["x"] + 300, corner["y"] + 300)
    page.mouse.down()
    page.mouse.move(corner["x"] + 340, corner["y"] + 270, steps=3)
    page.mouse.up()
    assert settled(page, "map.at(0)") == pytest.approx([x + 40, y - 30], abs=1)
    assert page.input_value("#word") == word
    label = settled(page, "map.written.at(-1)")
    page.mouse.click(corner["x"] + label["box"][0] + 3, corner["y"] + label["box"][1] + 6)
    assert page.input_value("#word") == vectors.words[label["row"]]
    assert settled(page, "map.marks.near.every((r) => map.written.some((l) => l.row === r))")


def test_two_fingers_zoom(visit, report):
    page = visit(report, width=390, has_touch=True)
    touch = page.context.new_cdp_session(page)
    for kind, reach in [("touchStart", 30), ("touchMove", 45), ("touchMove", 60), ("touchEnd", 0)]:
        fingers = [{"x": 195 + side * reach, "y": 330} for side in (-1, 1) if reach]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    assert settled(page, "map.view.zoom") == pytest.approx(2, abs=0.1)


def test_a_cluster_can_be_seen_alone(visit, report):
    page = visit(report)
    page.locator(".clusters button").nth(2).click()
    assert set(settled(page, "map.written.map(({ row }) => data.clusters[row])")) == {2}


def test_the_saved_table_runs_no_formula(visit, report):
    page = visit(report)
    with page.expect_download() as download:
        page.click("text=Save as CSV")
    with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
        words = [row["word"] for row in csv.DictReader(file)]
    assert (len(words), words[:3]) == (450, [*AWKWARD[:2], "'=1+1"])


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    pairs = Pairs("pairs", [("a1", "a2"), ("a1", "b2"), ("b1", "c2"), ("c1", "c3")], [9, 2, 1, 8])
    standings = wordvane.compare(topics(4, 30, 800), ["skipgram:dim=16", "cbow:dim=24"], pairs)
    path = tmp_path_factory.mktemp("pages") / "compared.html"
    wordvane.write_report(standings, path)
    return path, standings


def test_each_compared_model_answers_for_itself(visit, compared):
    path, standings = compared
    page = visit(path)
    page.fill("#word", "b3")
    for card, entry in zip(page.locator(".model").all(), standings.entries, strict=True):
        assert listed(card, ".neighbors") == as_shown(entry.model.vectors.most_similar("b3"))
    expect(page.locator(".standings tbody th")).to_have_text(["skipgram:dim=16", "cbow:dim=24"])
    assert page.evaluate("[...document.images].map((i) => i.naturalWidth > 0)") == [True, True]


def test_a_phone_need_not_scroll_sideways(visit, report, compared):
    for path in (report, compared[0]):
        page = visit(path, "#word=" + "x" * 500, width=340)
        assert page.evaluate("document.documentElement.scrollWidth") == 340
