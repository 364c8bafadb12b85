import subprocess
import sys
from xml.etree import ElementTree

import pytest

from wordvane.errors import OutputError, WordvaneWarning
from wordvane.report import new_figure, plot_points, save_figure

AWKWARD = ["$5 to $10", r"$\frac{", "</svg>", "=1+1", "_first", "a&b"]


def texts(path):
    return [node.text for node in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_text_is_never_a_formula_wherever_it_stands(tmp_path):
    figure, axes = new_figure()
    axes.barh(AWKWARD, range(6))
    axes.set(title=AWKWARD[1], xscale="log")
    save_figure(figure, tmp_path / "bars.SVG")
    found = texts(tmp_path / "bars.SVG")
    assert set(AWKWARD) <= set(found) and not any("mathdefault" in (t or "") for t in found)


def test_labels_and_legends_keep_awkward_names(tmp_path):
    names = [*AWKWARD, "bell\x07"]
    matrix = [[1, i, i * i % 5] for i in range(7)]
    save_figure(plot_points(matrix, names, names, method="pca"), tmp_path / "map.svg")
    found = texts(tmp_path / "map.svg")
    assert [found.count(name) for name in [*AWKWARD, "bell\\x07"]] == [2] * 7


def test_a_figure_gives_the_same_bytes_and_shows_in_a_notebook(tmp_path):
    for name in ("a.svg", "b.svg", "a.png"):
        save_figure(plot_points([[1, 0], [0, 1]], "xy", method="pca"), tmp_path / name)
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()
    assert (tmp_path / "a.png").read_bytes()[:4] == new_figure()[0]._repr_png_()[:4] == b"\x89PNG"


def test_a_failed_drawing_leaves_the_old_file(tmp_path):
    figure, axes = new_figure()
    (tmp_path / "a.png").write_text("old")
    axes.draw = lambda renderer: 1 / 0
    with pytest.raises(ZeroDivisionError):
        save_figure(figure, tmp_path / "a.png")
    with pytest.raises(OutputError, match=r"end it in \.png or \.svg"):
        save_figure(figure, tmp_path / "a.jpg")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_letters_that_no_font_has_get_one_warning(tmp_path):
    figure = plot_points([[1, 0], [0, 1]], ["\U0010fff0", "\U0010fff1"], method="pca")
    save_figure(figure, tmp_path / "a.svg")
    with pytest.warns(WordvaneWarning, match="drawn as boxes") as caught:
        save_figure(figure, tmp_path / "a.png")
    assert len(caught) == 1


def test_without_the_extra_the_error_names_it():
    script = (
        "import sys; sys.modules['matplotlib'] = None; import wordvane.report as report\n"
        "for name in [n for n in dir(report) if n.startswith(('plot', 'write', 'new'))]:\n"
        "    try: getattr(report, name)\n"
        "    except ValueError as error: print(error)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stderr == "" and done.stdout.count("'plot' extra") >= 5
