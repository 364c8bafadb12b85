"""Regression on vectors, against the textbook's formulas, and its intervals' coverage."""

import numpy as np
import pytest

from wordvane.analysis.research import linear


def test_coefficients_and_debiased_norms_equal_least_squares_on_the_occurrences():
    random = np.random.default_rng(0)
    counts, units = random.integers(1, 6, 30), random.integers(0, 14, 30)
    variable, control = random.integers(0, 2, 30), random.normal(size=30)
    document = np.repeat(np.arange(30), counts)
    outcomes = random.normal(size=(len(document), 4))
    design = np.column_stack([variable, np.ones(30), control])[document]
    weights = np.linalg.pinv(design)
    residuals, variance = outcomes - design @ weights @ outcomes, 0
    for unit in np.unique(units):
        mine = units[document] == unit
        values, axes = np.linalg.eigh(np.eye(mine.sum()) - design[mine] @ weights[:, mine])
        variance += np.square(weights[0, mine] @ (axes / values**0.5) @ axes.T @ residuals[mine])
    expected = weights[0] @ outcomes

    means = linear.sums_by(document, outcomes)[0] / counts[:, None]
    controls = np.column_stack([np.ones(30), control, 2 * control])  # one is redundant
    found = linear.Regression(linear.Rows(means, counts, units), controls).coefficient(variable)
    assert found.value == pytest.approx(expected)
    assert found.squared_norm().value == pytest.approx(expected @ expected - variance.sum())


@pytest.mark.parametrize("effect", [0, 0.3, 1])
def test_intervals_cover_and_norms_are_unbiased_when_authors_differ(effect):
    random, units = np.random.default_rng(0), np.repeat(np.arange(20), 3)
    group, truth, distances, leans = units < 6, np.full(8, effect), [], []
    for _ in range(200):
        counts = random.integers(1, 9, 60)
        noise = random.normal(size=(60, 8)) / counts[:, None] ** 0.5
        means = np.outer(group, truth) + 0.5 * random.normal(size=(20, 8))[units] + noise
        model = linear.Regression(linear.Rows(means, counts, units), np.ones((60, 1)))
        coefficient = model.coefficient(group)
        distances.append(coefficient.squared_norm())
        leans.append(coefficient.along(np.eye(8)[0]))
    for found, true in ((distances, truth @ truth), (leans, effect)):
        assert np.mean([one.interval[0] <= true <= one.interval[1] for one in found]) >= 0.92
        values = [one.value for one in found]
        assert abs(np.mean(values) - true) < 3 * np.std(values) / 200**0.5


def test_an_author_in_both_groups_cancels_out_of_their_difference():
    habits, ones, units = np.random.default_rng(0).normal(size=(9, 3)), np.ones(9), np.arange(9)
    first, second = (linear.mean(linear.Rows(habits + shift, ones, units)) for shift in (0, 1))
    difference = linear.combined([second, first], [1, -1]).along(np.eye(3)[0])
    assert difference.interval == pytest.approx((1, 1))
