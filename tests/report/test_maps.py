import numpy as np
import pytest
from openTSNE.tsne import kl_divergence_bh
from scipy.sparse import csr_matrix
from sklearn.decomposition import PCA

from wordvane import Vectors
from wordvane.errors import SettingError, UnknownWordError
from wordvane.report import flatten, plot_analogies, plot_map, plot_points
from wordvane.report.labels import Labels
from wordvane.report.tsne import gradient


def drawn(figure):
    figure.canvas.draw()
    return figure.findobj(Labels)[0]


@pytest.mark.parametrize("rows", [120, 7])
def test_pca_is_that_of_the_unit_vectors(blobs, rows):
    matrix = blobs.matrix[:rows].astype(float)
    pca = PCA(2)
    expected = pca.fit_transform(matrix / np.linalg.norm(matrix, axis=1, keepdims=True))
    points, caption = flatten(matrix, "PCA")
    np.testing.assert_allclose(abs(points), abs(expected), atol=1e-9)
    assert f"{pca.explained_variance_ratio_.sum():.0%}" in caption


def test_tsne_keeps_each_word_among_its_own_whatever_its_length(blobs):
    points = flatten(blobs.matrix * np.geomspace(0.01, 100, 120)[:, None], "t-SNE").points
    nearest = np.linalg.norm(points[:, None] - points, axis=2).argsort(axis=1)[:, 1:20]
    assert (nearest % 4 == np.arange(120)[:, None] % 4).all()


def test_the_exact_gradient_is_that_of_opentsne_with_no_approximation():
    random = np.random.default_rng(0)
    points, weights = random.normal(0, 5, (37, 2)), random.random((37, 37)) - 0.7
    affinities = csr_matrix(np.maximum(weights + weights.T, 0) / 100)
    _, expected = kl_divergence_bh(points, affinities, dof=1, bh_params={"theta": 0})
    np.testing.assert_allclose(gradient(points, affinities, 1), expected, atol=1e-7)


def test_tsne_gives_the_same_bits_on_any_threads(monkeypatch):
    monkeypatch.setattr("wordvane.report.flattening._EARLY_STEPS", 5)
    monkeypatch.setattr("wordvane.report.flattening._STEPS", 5)
    matrix = np.random.default_rng(0).normal(size=(1301, 8))
    one, three, other = (flatten(matrix, threads=t, seed=s)[0] for t, s in [(1, 1), (3, 1), (1, 2)])
    assert (one == three).all() and (one != other).any()


@pytest.mark.parametrize("method", ["tsne", "pca"])
@pytest.mark.parametrize("matrix", [[[1], [-2]], np.ones((5, 3)), np.zeros((9, 2)), np.eye(3)])
def test_tiny_equal_and_empty_rows_all_get_a_place(method, matrix):
    points = flatten(matrix, method).points
    assert points.shape == (len(matrix), 2) and np.isfinite(points).all()


def test_no_label_covers_another_or_leaves_the_frame():
    matrix = np.random.default_rng(0).normal(size=(2000, 3))
    figure = plot_points(matrix, [f"word{i}" for i in range(2000)], method="pca", labels=120)
    labels = drawn(figure)
    boxes, frame = labels.boxes, figure.axes[0].bbox.extents
    meet = ((boxes[:, None, :2] < boxes[:, 2:]) & (boxes[:, :2] < boxes[:, None, 2:])).all(axis=2)
    assert len(labels.shown) == 120 and meet.sum() == 120
    assert (boxes[:, :2] >= frame[:2]).all() and (boxes[:, 2:] <= frame[2:]).all()


def test_named_words_are_all_labelled_even_in_one_spot():
    vectors = Vectors([f"w{i}" for i in range(9)], [[1, 0]] * 8 + [[0, 1]])
    assert len(drawn(plot_map(vectors, vectors.words, method="pca")).shown) == 9


def test_neighbours_take_the_colour_of_their_word(blobs):
    axes = plot_map(blobs, ["a0", "b0"], near=4, method="pca").axes[0]
    names, colors = axes.findobj(Labels)[0]._names, axes.collections[0].get_facecolors()
    assert len(names) == 10
    assert len({(name[0], *color) for name, color in zip(names, colors, strict=True)}) == 2
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["a0", "b0"]


def test_groups_past_the_colours_are_not_passed_off_as_others(blobs):
    legend = plot_points(blobs.matrix, groups=np.arange(120) % 25, method="pca").axes[0].legend_
    assert legend.get_texts()[-1].get_text() == "6 smaller groups"
    assert len({tuple(handle.get_facecolor()[0]) for handle in legend.legend_handles}) == 20


def test_arrows_join_the_pairs_and_state_their_true_cosine():
    vectors = Vectors("abcd".replace("", " ").split(), np.eye(4))
    axes = plot_analogies(vectors, [("a", "b"), ("a", "c")]).axes[0]
    points = axes.collections[0].get_offsets().data
    assert [(*arrow.xyann, *arrow.xy) for arrow in axes.texts] == [
        (*points[0], *points[head]) for head in (1, 2)
    ]
    assert axes.get_xlabel().endswith("in 4 dimensions: 0.50")


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda v: plot_map(v, ["a0", "nothing"]), "no vector for 'nothing'"),
        (lambda v: plot_map(v, ["a0"]), "two points or more"),
        (lambda v: plot_map(v, near=3), "name some"),
        (lambda v: plot_map(v, ["a0", "a1"], top_words=3), "no effect"),
        (lambda v: plot_map(v, method="umap"), "'tsne' or 'pca'"),
        (lambda v: plot_map("v.wv"), "Expected a model or Vectors"),
        (lambda v: plot_points(v.matrix, groups="ab"), "120 rows, but 2 groups"),
        (lambda v: plot_points([[1, np.nan], [1, 2]]), "finite"),
        (lambda v: plot_points(np.ones((200_001, 1))), "up to 200,000"),
        (lambda v: plot_analogies(v, ["a0", "a1"]), "two different words"),
    ],
)
def test_mistakes_are_named(blobs, draw, message):
    with pytest.raises((SettingError, UnknownWordError), match=message):
        draw(blobs)


def test_a_row_of_zeros_is_no_word_on_a_map():
    vectors = Vectors(["gone", "a", "b", "c"], [[0, 0], [1, 0], [0, 1], [1, 1]])
    axes = plot_map(vectors, top_words=3, method="pca").axes[0]
    expected = flatten(vectors.matrix[1:], "pca").points
    assert (axes.collections[0].get_offsets() == expected).all()
    with pytest.raises(UnknownWordError, match="gone"):
        plot_map(vectors, ["gone", "a"])
    with pytest.raises(UnknownWordError, match="gone"):
        plot_analogies(vectors, [("gone", "a")])
