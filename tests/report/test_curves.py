import pytest

from wordvane import CBOW, LSA, Model, SkipGram
from wordvane.errors import SettingError
from wordvane.report import plot_losses


def model(settings, losses, held_out=()):
    facts = {"losses": losses, "held_out_losses": list(held_out)}
    return Model(settings=settings, vectors=None, seed=1, corpus={}, arrays={}, **facts)


def test_only_losses_of_one_objective_share_a_panel():
    figure = plot_losses(
        [
            model(SkipGram(dim=10), [3, 2]),
            model(SkipGram(dim=20), [3, 1]),
            model(CBOW(), [5, 4, 3], [7, 6, 6.5]),
        ]
    )
    curves = [[line.get_xydata().tolist() for line in axes.lines] for axes in figure.axes]
    assert curves == [
        [[[1, 3], [2, 2]], [[1, 3], [2, 1]]],
        [[[1, 5], [2, 4], [3, 3]]],
        [[[1, 7], [2, 6], [3, 6.5]]],
    ]
    names = [text.get_text() for text in figure.axes[0].get_legend().get_texts()]
    assert names == ["skipgram:dim=10", "skipgram:dim=20"]


def test_what_has_no_curve_is_refused(blobs):
    with pytest.raises(SettingError, match="lsa is solved in one step"):
        plot_losses(model(LSA(), [0.5]))
    with pytest.raises(SettingError, match="Only a model"):
        plot_losses(blobs)
