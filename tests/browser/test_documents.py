import numpy as np
import pyarrow
import pytest
from open_page import TRAVEL, as_shown, listed, settled

import wordvane

NAMES = ["<img src=x onerror=alert(1)>", *(f"letter {i}" for i in range(1, 90))]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    random = np.random.default_rng(0)
    matrix = random.normal(size=(3, 8))[np.arange(60) % 3] + random.normal(0, 0.5, (60, 8))
    vectors = wordvane.Vectors([f"w{i}" for i in range(60)], matrix)
    texts = [" ".join(f"w{3 * j + i % 3}" for j in random.choice(20, 9)) for i in range(90)]
    columns = {"kind": ["a", "b", "c"] * 30, "year": range(1900, 1990), "name": NAMES}
    table = pyarrow.table({"text": texts, **columns})
    path, groups = tmp_path_factory.mktemp("pages") / "page.html", ["kind", "year", "name"]
    how = {"names": "name", "column": "text"}
    wordvane.write_report(
        vectors, path, documents=table, groups={g: g for g in groups}, method="pca", **how
    )
    return path, wordvane.embed(vectors, table, method="tf-idf", **how)


def test_a_name_finds_a_document_and_its_nearest_are_the_librarys(visit, made):
    page = visit(made[0])
    for typed, name in [("LETTER 7", "letter 7"), ("onerror", NAMES[0]), ("ter 42", "letter 42")]:
        page.fill("#document", typed)
        assert page.inner_text("#document-name") == name
        assert listed(page, "#nearest-documents") == as_shown(made[1].most_similar(name))
    word = page.inner_text("#telling button")
    page.click("#telling button")
    assert page.input_value("#word") == word
    page.fill("#document", "ter 8")
    assert page.inner_text("#document-hint").startswith("11 names match")


def test_pointing_names_a_document_and_a_click_picks_it(visit, made):
    page = visit(made[0])
    page.locator("#documents canvas").scroll_into_view_if_needed()
    label = settled(page, "map.written[0]", "documents")
    place = {"x": label["box"][0] + 3, "y": label["box"][1] + 6}
    page.hover("#documents canvas", position=place)
    assert settled(page, "map.labels[map.hovered]", "documents") == NAMES[label["row"]]
    page.click("#documents canvas", position=place)
    assert page.inner_text("#document-name") == NAMES[label["row"]]


def test_numbers_are_coloured_in_ranges_and_small_groups_share_a_grey(visit, made):
    page = visit(made[0])
    legend = page.locator("#document-groups bdi")
    assert legend.all_text_contents() == ["a", "b", "c"]
    page.select_option("#coloring", "year")
    assert legend.all_text_contents()[::5] == ["1900 to 1914", "1975 to 1989"]
    page.select_option("#coloring", "name")
    assert legend.all_text_contents()[19:] == ["71 smaller groups"]


def test_the_address_keeps_the_document_its_colours_and_its_region(visit, made):
    page = visit(made[0], "#document=letter+5", width=340)
    page.select_option("#coloring", "year")
    page.locator("#document-groups button").nth(2).click()
    page.click("#documents [data-zoom='2']")
    view = "[map.marks.main, map.marks.group, map.camera.region, map.colors]"
    expected = settled(page, view, "documents")
    again = visit(made[0], "#" + page.url.partition("#")[2])
    assert settled(again, view, "documents") == expected and expected[:2] == [[5], 2]
    assert again.evaluate("scrollY") > 0
    page.evaluate(TRAVEL, -3)
    assert page.input_value("#coloring") == "kind"
    assert page.evaluate("document.documentElement.scrollWidth") == 340
