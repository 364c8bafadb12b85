import numpy as np
from reference import logistic, numerical_gradient, softmax


def test_logistic_gradients_are_those_of_its_loss():
    random = np.random.default_rng(0)
    hidden, rows, labels = random.normal(size=7), random.normal(size=(4, 7)), np.r_[1, 0, 0, 1]
    for array, gradient in zip((hidden, rows), logistic(hidden, rows, labels)[1:], strict=True):
        measured = numerical_gradient(lambda: logistic(hidden, rows, labels)[0], array)
        np.testing.assert_allclose(gradient, measured, atol=1e-7)


def test_softmax_gradients_are_those_of_its_loss():
    random = np.random.default_rng(0)
    arrays = random.normal(size=7), random.normal(size=(4, 7)), random.normal(size=4)
    for array, gradient in zip(arrays, softmax(*arrays)[1:], strict=True):
        measured = numerical_gradient(lambda: softmax(*arrays)[0], array)
        np.testing.assert_allclose(gradient, measured, atol=1e-7)
