import numpy as np
import pytest

from wordvane import Vectors


@pytest.fixture(scope="session")
def blobs():
    """Four tight groups of 30 words; a word's first letter names its group."""
    random = np.random.default_rng(0)
    matrix = np.tile(random.normal(size=(4, 16)), (30, 1)) + random.normal(0, 0.25, (120, 16))
    return Vectors([f"{'abcd'[i % 4]}{i // 4}" for i in range(120)], matrix)
