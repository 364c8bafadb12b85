import json
import re

import numpy as np
import pytest

from wordvane import Vectors, write_report


@pytest.fixture(scope="session")
def blobs():
    """Four tight groups of 30 words; a word's first letter names its group."""
    random = np.random.default_rng(0)
    matrix = np.tile(random.normal(size=(4, 16)), (30, 1)) + random.normal(0, 0.25, (120, 16))
    return Vectors([f"{'abcd'[i % 4]}{i // 4}" for i in range(120)], matrix)


@pytest.fixture
def write(tmp_path):
    """Write a page, and give its text and the data for its script."""

    def write(source, **options):
        write_report(source, tmp_path / "page.html", **{"method": "pca"} | options)
        page = (tmp_path / "page.html").read_text("utf-8")
        return page, json.loads(re.search('id="data">(.*?)</script>', page)[1])

    return write
