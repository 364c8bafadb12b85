from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from wordvane.analysis import intervals


@pytest.mark.parametrize(("right", "size"), [(0, 5), (3, 10), (700, 1000), (8, 8)])
def test_wilson_equals_scipys(right, size):
    expected = stats.binomtest(right, size).proportion_ci(method="wilson")
    assert intervals.wilson(right / size, size) == pytest.approx(tuple(expected), abs=1e-6)


def test_weighted_rho_equals_rho_of_the_resampled_pairs():
    random = np.random.default_rng(0)
    x, y, picks = random.integers(5, size=40), random.random(40), random.integers(40, size=40)
    (rho,) = intervals._weighted_spearman(x, y, np.bincount(picks, minlength=40)[None])
    assert rho == pytest.approx(stats.spearmanr(x[picks], y[picks])[0])


def test_analogy_intervals_hold_the_truth_though_questions_share_pairs():
    random, one = np.random.default_rng(0), np.array(list(permutations(range(25), 2)))
    pairs, sections = (
        np.concatenate([one + 25 * s for s in range(6)]),
        np.repeat(range(6), len(one)),
    )
    held = naive = 0
    for _ in range(300):
        ease = random.random(150)
        marks = (random.random(len(pairs)) < ease[pairs].prod(axis=1)).astype(float)
        effect = intervals.design_effect(marks, pairs, sections)
        low, high = intervals.wilson(marks.mean(), len(marks) / effect)
        held += low < 0.25 < high
        low, high = intervals.wilson(marks.mean(), len(marks))
        naive += low < 0.25 < high
    assert naive < 200 and 270 <= held < 297


def test_rho_and_paired_share_intervals_hold_the_truth():
    random, rhos, shares = np.random.default_rng(0), 0, 0
    for _ in range(400):
        x, y = random.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], 100).T
        low, high = intervals.fisher(intervals.spearman(x, y), 100)
        rhos += low < 6 / np.pi * np.arcsin(0.3) < high
        low, high = intervals.paired_shares(random.choice([-1, 0, 1], 80, p=[0.1, 0.7, 0.2]), 1)
        shares += low < 0.1 < high
    assert 368 <= rhos < 394 and 368 <= shares < 394


def test_a_handful_of_perfect_answers_proves_little():
    assert intervals.fisher(1.0, 5)[0] < 0.5
    assert intervals.paired_shares(np.ones(2), 1)[0] < 0
