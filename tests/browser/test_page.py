import csv
import itertools

import numpy as np
import pytest
from corpora import topics
from matplotlib.colors import to_hex
from matplotlib.image import imread
from open_page import TRAVEL, as_shown, listed, settled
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
        "“constructor” has no vector: it is too rare, or left out, or not in the text.",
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
    assert page.inner_text("#analogy-hint").startswith("“nothing” has no vector")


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
    page.keyboard.down("Control")
    page.mouse.wheel(0, -500)
    page.keyboard.up("Control")
    assert settled(page, "[map.camera.view.zoom, ...map.at(100)]") == pytest.approx(
        [4, x, y], abs=4
    )
    written = settled(page, "map.written")
    assert {label["row"] for label in written} - set(before)
    for one, other in itertools.combinations([label["box"] for label in written], 2):
        assert any(one[i + 2] <= other[i] or other[i + 2] <= one[i] for i in (0, 1))
    page.click("[data-zoom=all]")
    assert settled(page, "map.camera.view") == {"x": 0, "y": 0, "zoom": 1}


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
    assert settled(page, "map.camera.view.zoom") == pytest.approx(2, abs=0.1)


def test_a_cluster_can_be_seen_alone(visit, report):
    page = visit(report)
    page.locator(".clusters button").nth(2).click()
    assert set(settled(page, "map.written.map(({ row }) => data.clusters[row])")) == {2}


def view_of(page):
    boxes = [box.input_value() for box in page.locator("input").all()]
    marks, region = settled(page, "[map.marks, map.camera.view]")
    return (
        boxes,
        marks,
        {name: round(at, 5) for name, at in region.items()},
        listed(page, ".neighbors"),
    )


def test_reload_back_and_forward_restore_every_view(visit, report):
    page = visit(report)

    def ask_analogy():
        for box, word in zip(page.locator("#analogy input").all(), "123", strict=True):
            box.fill(f"w{word}")
        box.press("Enter")

    def zoom_and_pan():
        page.click("[data-zoom='2']")
        page.press("canvas", "Shift+ArrowLeft")

    views = [view_of(page)]
    for step in [
        lambda: (page.fill("#word", "w5"), page.press("#word", "Enter")),
        zoom_and_pan,
        ask_analogy,
        page.locator(".clusters button").nth(1).click,
    ]:
        step()
        views.append(view_of(page))
        assert views[-1][0][0] == "w5" and views[-1][1:3] != views[-2][1:3]
    for expected in views[-2::-1]:
        page.evaluate(TRAVEL, -1)
        assert view_of(page) == expected
    for expected in views[1:]:
        page.evaluate(TRAVEL, 1)
        page.reload()
        assert view_of(page) == expected


def test_a_damaged_address_opens_the_whole_map(visit, report):
    page = visit(report, "#marked=x&word=%E0&cluster=99&region=1e999_a")
    assert settled(page, "[map.camera.view.zoom, map.marks.group]") == [1, None]


def test_all_and_a_stray_click_keep_the_word(visit, report):
    page = visit(report, "#word=w5")
    marks = settled(page, "map.marks")
    page.click("[data-zoom=all]")
    settled(page, "0")
    page.click("canvas", position={"x": 2, "y": 2})
    assert settled(page, "map.marks") == marks and "word=w5&" in page.url


def test_the_copied_link_opens_the_same_view(visit, report):
    page = visit(report, "#word=война")
    page.click("[data-zoom='2']")
    page.evaluate("() => { navigator.clipboard.writeText = async (t) => { window.copied = t } }")
    page.click("text=Copy link")
    file, _, fragment = page.evaluate("copied").partition("#")
    expected = view_of(page)
    assert file == report.as_uri() and view_of(visit(report, f"#{fragment}")) == expected


def test_the_saved_picture_is_the_view_with_a_caption(visit, report):
    page = visit(report, "#word=w5")
    (x, y), color = settled(page, "[map.at(20), map.colors[map.groups[20]]]")
    with page.expect_download() as download:
        page.click("text=Save picture")
    picture, frame = imread(download.value.path(), "png"), page.locator("canvas").bounding_box()
    assert picture.shape[1] == 2 * frame["width"] and picture.shape[0] > 2 * frame["height"]
    assert to_hex(picture[round(2 * y), round(2 * x)]) == color


def test_the_opening_word_is_marked_and_scrolling_passes_the_map(visit, report, vectors):
    page = visit(report)
    (row,) = settled(page, "map.marks.main")
    assert vectors.words[row] == page.input_value("#word")
    page.click("[data-zoom='2']")
    page.mouse.move(400, 400)
    page.mouse.wheel(0, 200)
    page.wait_for_function("() => scrollY > 0")
    assert settled(page, "map.camera.view.zoom") == 2


def test_the_keyboard_picks_a_word_and_keeps_its_focus(visit, report, vectors):
    page = visit(report)
    page.press("canvas", "ArrowRight")
    before = settled(page, "map.at(map.hovered)")
    page.press("canvas", "ArrowLeft")
    row, after = settled(page, "[map.hovered, map.at(map.hovered)]")
    page.press("canvas", "Enter")
    assert after[0] < before[0] and page.input_value("#word") == vectors.words[row]
    page.locator(".neighbors button").nth(3).press("Enter")
    expect(page.locator(".neighbors button").first).to_be_focused()


def test_a_phone_shows_the_map_with_its_list_and_has_large_targets(visit, report):
    page = visit(report, width=390)
    top, last = page.locator("canvas").bounding_box(), page.locator(".neighbors").bounding_box()
    assert last["y"] + last["height"] - top["y"] < 700
    sizes = page.locator("button:visible, input, a").evaluate_all(
        "(all) => all.flatMap((one) => [one.offsetWidth, one.offsetHeight])"
    )
    assert min(sizes) >= 44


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
