"""Checking the arrays of a classifier's file."""

import numpy as np


def checked(array: np.ndarray, *shape: int) -> np.ndarray:
    """The array, if it has this shape and is finite. The loader words the `ValueError`."""
    if array.shape != shape or not array.size or not np.isfinite(array).all():
        raise ValueError(f"Expected finite numbers in the shape {shape}.")
    return array
