import subprocess
import sys

import numpy as np
import pytest

from wordvane import Vectors, load
from wordvane.vectors import scan, search
from wordvane.vectors.quantized import quantize

SHAPE = (1500, 37)
MATRICES = {
    "normal": lambda random: random.normal(size=SHAPE),
    "ties": lambda random: random.choice([-1, 1], (40, 37))[random.integers(40, size=1500)],
    "nearly equal": lambda random: 1 + 1e-7 * random.normal(size=SHAPE),
    "crowded": lambda random: 1 + 0.01 * random.normal(size=SHAPE),
    "heavy tails": lambda random: random.standard_cauchy(SHAPE) ** 3,
    "mostly zeros": lambda random: random.normal(size=SHAPE) * (random.random(SHAPE) < 0.03),
}


@pytest.fixture
def eager(monkeypatch):
    for name in ("_LEAST_NUMBERS", "_KERNEL_COST", "_COPY_COST"):
        monkeypatch.setattr(scan, name, 0)
    monkeypatch.setattr(scan, "_BYTES_FOR_A_THREAD", 2**14)


@pytest.mark.parametrize("precision", ["float32", "float16", "int8", "pq"])
@pytest.mark.parametrize("kind", MATRICES)
def test_no_cosine_passes_its_bound_and_answers_equal_a_full_sort(eager, tmp_path, kind, precision):
    random = np.random.default_rng(0)
    Vectors(range(1500), MATRICES[kind](random)).save(tmp_path / "v.wv", precision=precision)
    vectors = load(tmp_path / "v.wv")
    space, rows = vectors._everything, np.flatnonzero(vectors.norms)
    for query in [*vectors.matrix[rows[-4:]], *random.normal(size=(4, 37))]:
        unit = search.unit(query[None])
        exact = search.cosines(space, unit, rows[None])[0]
        assert np.all(space.scan.upper_bounds(unit[0], 1500, 3)[rows] >= exact)
        ranked = [(rows[i], exact[i]) for i in np.argsort(-exact, kind="stable")]
        assert vectors.similar_by_vector(query) == ranked[:10]
        assert vectors.similar_by_vector(query, 3, 701) == [r for r in ranked if r[0] < 701][:3]


@pytest.mark.parametrize("dim", [1, 64, 5000])
def test_the_largest_codes_do_not_overflow_the_sum(eager, dim):
    matrix = quantize(np.ones((3, dim), "f4") * np.float32([[1], [-1], [2]]), "int8")
    narrow = scan.NarrowScan(matrix, np.float32([1, 1, 0.5]) / np.float32(dim**0.5))
    bounds = narrow.upper_bounds(search.unit(np.ones(dim)), 3, 1)
    assert np.all(bounds >= [1, -1, 1]) and bounds == pytest.approx([1, -1, 1], abs=0.01)


def test_the_bounds_rule_out_nearly_every_row(eager):
    vectors = Vectors(range(1500), MATRICES["normal"](np.random.default_rng(0)))
    assert search._shortlist(vectors._everything, search.unit(vectors[[0]]), 10, 1).size < 30


def test_numba_is_imported_only_after_many_queries():
    program = """
import sys, numpy as np, wordvane
vectors = wordvane.Vectors(range(50_000), np.random.default_rng(0).random((50_000, 300), "f4"))
first = [vectors.most_similar(7) for _ in range(20)][0]
assert "numba" not in sys.modules
assert all(vectors.most_similar(7) == first for _ in range(80)) and "numba" in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
