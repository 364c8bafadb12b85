import numpy as np
import pytest

from wordvane import PPMISVD, Corpus, cooccurrences, train
from wordvane.errors import TrainingError
from wordvane.models.counts import ppmi


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"smoothing": 1, "shift": 0.8, "eigenvalue_weight": 1, "window": 2},
        {"side": "left", "weighting": "harmonic", "eigenvalue_weight": 0, "memory": 0},
    ],
)
def test_it_is_the_svd_of_the_ppmi_matrix(options, monkeypatch):
    monkeypatch.setattr(ppmi, "_CELLS_AT_ONCE", 300)
    corpus = Corpus(np.random.default_rng(0).zipf(1.3, (100, 30)) % 90, min_count=1)
    s = PPMISVD(dim=5, **options)
    counts = cooccurrences(corpus, window=s.window, side=s.side, weighting=s.weighting).toarray()
    smoothed = counts.sum(axis=0, dtype=float) ** s.smoothing
    ratios = counts / counts.sum(axis=1, keepdims=True) / (smoothed / smoothed.sum())
    left, values, _ = np.linalg.svd(np.log(np.maximum(ratios / s.shift, 1)))
    model = train(corpus, s, threads=3)
    np.testing.assert_allclose(model.arrays["singular_values"], values[:5], rtol=1e-5)
    expected = left[:, :5] * values[:5] ** s.eigenvalue_weight
    np.testing.assert_allclose(abs(model.vectors.matrix), abs(expected), atol=1e-4)


def test_an_empty_matrix_is_refused():
    with pytest.raises(TrainingError, match="lower --shift"):
        train([["a", "b", "c"]] * 9, PPMISVD(dim=2, shift=50))
