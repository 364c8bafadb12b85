import json

import pytest

from wordvane.cli import main
from wordvane.errors import OutputError, WordvaneWarning
from wordvane.report import plot_documents, write_report
from wordvane.report.documents import without_folders
from wordvane.report.figures import render


@pytest.fixture
def folder(tmp_path):
    """Two classes of six files, each of which repeats a word of its own."""
    for letter in "ab":
        (tmp_path / "private" / letter).mkdir(parents=True)
        for i in range(6):
            text = f"Secret{i} opening {letter}29 {letter}28 " + f"{letter}{i} " * 3
            (tmp_path / "private" / letter / f"{i}.txt").write_text(text, "utf-8")
    return tmp_path / "private"


def test_a_page_has_names_classes_and_telling_words_but_no_path_or_text(write, blobs, folder):
    page, data = write(blobs, documents=folder)
    documents = data["documents"]
    assert documents["names"][5:7] == ["a/5.txt", "b/0.txt"]
    assert documents["telling"][7] == ["b1", "b28", "b29"]
    classes, clusters = documents["colorings"]
    assert classes["numbers"] == clusters["numbers"] == [0] * 6 + [1] * 6
    assert "private" not in page and "secret" not in page.lower()
    assert write(blobs, documents=folder, threads=3)[0] == page
    _, data = write(blobs, documents=folder, opening_words=3)
    assert data["documents"]["openings"][1] == "secret1 opening a29 …"


def test_only_the_columns_that_are_asked_for_are_in_the_page(blobs, tmp_path):
    rows = [f"a{i} b{i} c{i},Ann Smith,{'Whig' if i % 2 else 'Tory'},{1800 + i}" for i in range(9)]
    (tmp_path / "t.csv").write_text("\n".join(["text,author,party,year", *rows]), "utf-8")
    blobs.save(tmp_path / "v.wv")
    vectors, table, output = (str(tmp_path / name) for name in ("v.wv", "t.csv", "page.html"))
    options = ["--column", "text", "--label", "party", "year", "--where", "author=Ann Smith"]
    main(["report", vectors, table, "-o", output, "--method", "pca", *options])
    page = (tmp_path / "page.html").read_text("utf-8")
    assert all(part in page for part in ("Whig", '"1808"', '"t.csv:')) and "Smith" not in page


def test_a_document_with_no_known_word_is_counted_and_shifts_no_other(write, blobs):
    texts = ["a1 a2", "nothing", "b1 b2", "a1 a3"]
    with pytest.warns(WordvaneWarning, match="1 document with no known word"):
        page, data = write(blobs, documents=texts, groups=["x", "y", None, "x"], names=[*"pqrs"])
    documents, groups = data["documents"], data["documents"]["colorings"][0]
    assert documents["names"] == [*"prs"] and documents["nearest"][0] == [2, 1]
    assert [groups["groups"][n] for n in groups["numbers"]] == ["x", "no label", "x"]
    assert "no known word: 1." in page and "nothing" not in json.dumps(documents)


def test_a_page_never_replaces_one_of_its_documents(blobs, folder):
    (page := folder / "a" / "page.html").write_text("<p>a1 a2</p>", "utf-8")
    with pytest.raises(OutputError, match="also an input"):
        write_report(blobs, page, documents=folder, method="pca")
    assert page.read_text("utf-8") == "<p>a1 a2</p>"


def test_names_lose_what_does_not_tell_them_apart():
    uneven = ["/home/ann/a/b/1.txt", "/home/ann/c/b/1.txt", "/home/ann/2.txt"]
    assert without_folders(uneven) == ["a/b/1.txt", "c/b/1.txt", "2.txt"]
    assert without_folders([r"C:\Users\ann\a.csv:2", r"D:\b.csv:2"]) == ["a.csv:2", "b.csv:2"]
    assert without_folders(["https://host/a.csv?key=x/y:2", "b.txt"]) == ["a.csv:2", "b.txt"]


def test_a_figure_keeps_the_end_of_a_name_and_says_when_names_are_left_out(blobs):
    texts = [f"{letter}{i}" for letter in "abcd" for i in range(30)]
    names = [f"{'x' * 50}/{text}.txt" for text in texts]

    def svg(**options):
        figure = plot_documents(blobs, texts, names=names, method="pca", **options)
        return render(figure, "svg").decode()

    assert "names are left out" in svg()
    some = svg(labels=3)
    assert "3 of 120 are named" in some and some.count(".txt<") == some.count(">…xx") == 3
