import json
import pickle

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file

from wordvane import Vectors, load
from wordvane.errors import InputError, SettingError
from wordvane.system import parallel
from wordvane.vectors import load_whole, product_codes
from wordvane.vectors.formats import describe, wv
from wordvane.vectors.quantized import Quantized, quantize
from wordvane.vectors.subwords import Subwords

NARROW = ["float16", "int8", "pq"]


@pytest.fixture(scope="module")
def vectors():
    """Rows of very different lengths, one of them zeros, in a width that no group divides."""
    random = np.random.default_rng(0)
    matrix = random.normal(size=(900, 23)) * 10.0 ** random.integers(-9, 9, (900, 1))
    matrix[5] = 0
    subwords = Subwords(random.normal(size=(400, 23)).astype("f4"))
    words = [f"w{row}" for row in range(900)]
    return Vectors(words, matrix, counts=np.arange(900, 0, -1), subwords=subwords)


@pytest.fixture(scope="module", params=NARROW)
def path(request, vectors, tmp_path_factory):
    path = tmp_path_factory.mktemp("narrow") / f"{request.param}.wv"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(product_codes, "_LEAST_REFINED", 300)
        vectors.save(path, precision=request.param)
    return path


def version(path):
    with safe_open(path, "numpy") as file:
        return json.loads(file.metadata()["wordvane"])["version"]


def test_rows_and_unseen_words_come_back_close(path, vectors):
    back, tolerance = load(path), {"float16": 0.001, "int8": 0.02, "pq": 0.45}[path.stem]
    assert back.precision == describe(path)["precision"] == path.stem
    assert np.all(np.linalg.norm(back.matrix - vectors.matrix, axis=1) <= tolerance * vectors.norms)
    assert back.norms == pytest.approx(vectors.norms, rel=0.01, abs=0)
    error = np.linalg.norm(back["unseen"] - vectors["unseen"])
    assert error < tolerance * np.linalg.norm(vectors["unseen"])
    assert "w5" not in back and len(back.lookup.rows) == 899
    assert back.counts.dtype == np.int64 and np.array_equal(back.counts, vectors.counts)
    assert not back.matrix.flags.writeable


def test_queries_answer_as_the_decoded_matrix_does_without_decoding_it_whole(path, monkeypatch):
    whole = load(path)
    subwords = Subwords(np.asarray(whole.subwords.table))
    decoded = Vectors(whole.words, whole.matrix, subwords=subwords)
    monkeypatch.setattr(Quantized, "__array__", lambda *_, **__: pytest.fail("decoded whole"))
    for ask in (
        lambda v: v.most_similar("w1"),
        lambda v: v.most_similar("unseen", restrict_vocab=400),
        lambda v: v.most_similar("w899", among=["w7", "w700", "w8"]),
        lambda v: v.analogy("w1", "w2", "w800", method="3cosmul"),
        lambda v: v.most_similar_many(["w899", "unseen", "w0"]),
        lambda v: list(v.all_neighbors(2)),
        lambda v: v.similarity("w1", "w899"),
        lambda v: v[["w5", "w600"]].tolist(),
    ):
        assert ask(load(path)) == ask(decoded)


def test_any_index_of_rows_gives_what_it_gives_of_the_whole(path):
    stored, mask = load(path).stored, np.arange(900) % 7 == 0
    for rows in (3, -1, slice(None, None, -9), slice(0), [], [[1, 899], [-600, 300]], mask):
        assert np.array_equal(stored[rows], np.asarray(stored)[rows])
    assert np.array_equal(load(path, limit=350).matrix, stored[:350])


def test_a_copy_keeps_the_bytes_and_float32_gives_version_1_again(path, tmp_path):
    load(path).save(copy := tmp_path / "copy.wv")
    assert copy.read_bytes() == path.read_bytes() and version(path) == 2
    load(path).save(wide := tmp_path / "wide.wv", precision="float32")
    assert version(wide) == 1 and np.array_equal(load(wide).matrix, load(path).matrix)
    assert pickle.loads(pickle.dumps(load(path))).most_similar("w1") == load(wide).most_similar(
        "w1"
    )


def test_the_specification_is_enough_to_decode_a_file(path):
    arrays = load_file(path)
    rows = arrays.get("vectors:codes", np.zeros((900, 23), "f4"))
    for stage in range(3 * (path.stem == "pq")):
        codes, centroids = arrays[f"vectors:codes{stage}"], arrays[f"vectors:centroids{stage}"]
        pieces = [centroids[group][column] for group, column in enumerate(codes.T)]
        rows[: len(codes)] += np.hstack(pieces)[:, :23]
    assert np.array_equal(arrays["vectors:scales"][:, None] * rows, load(path).matrix)


@pytest.mark.parametrize("name", ["vectors", "subwords"])
def test_damaged_codes_are_found_before_their_first_use(path, tmp_path, monkeypatch, name):
    monkeypatch.setattr(wv, "_CHECKED_ON_OPENING", 0)
    codes = load_file(path)[f"{name}:codes{'1' * (path.stem == 'pq')}"].tobytes()
    (damaged := tmp_path / "damaged.wv").write_bytes(path.read_bytes().replace(codes, codes[::-1]))
    with pytest.raises(InputError, match=f"checksum of '{name}:codes"):
        load(damaged).most_similar("unseen")


def test_product_codes_do_not_depend_on_the_threads(vectors, monkeypatch):
    monkeypatch.setattr(product_codes, "_ROWS_AT_ONCE", 100)
    results = []
    for cores in (1, 3):
        monkeypatch.setattr(parallel, "usable_cores", lambda cores=cores: cores)
        results.append(np.asarray(quantize(vectors.matrix, "pq")))
    assert np.array_equal(*results)


@pytest.mark.parametrize("precision", NARROW)
@pytest.mark.parametrize("matrix", [[[2]], [[0, 0]], [[1, -1], [1, -1], [0, 3]]])
def test_the_smallest_matrices_survive(precision, matrix):
    narrow = quantize(np.array(matrix, "f4"), precision, commonest_first=True)
    assert np.asarray(narrow) == pytest.approx(np.array(matrix), abs=1e-3)


def test_narrowing_leaves_out_training_tables_but_keeps_a_classifier(vectors, tmp_path):
    arrays = {"exact": np.eye(3), "narrow": quantize(np.eye(3, dtype="f4"), "int8")}
    for name in ("cbow", "classifier"):
        wv.write(tmp_path / f"{name}.wv", vectors, {"name": name}, arrays)
        load(tmp_path / f"{name}.wv").save(tmp_path / f"small-{name}.wv", precision="INT8")
    assert load_whole(tmp_path / "small-cbow.wv")[1:] == (None, {})
    small, model, kept = load_whole(tmp_path / "small-classifier.wv")
    assert (small.precision, model, set(kept)) == ("int8", {"name": "classifier"}, set(arrays))
    assert kept["exact"].dtype == np.float64 and kept["narrow"][[2]].tolist() == [[0, 0, 1]]


def test_what_cannot_be_narrowed_is_refused_with_nothing_written(vectors, tmp_path):
    with pytest.raises(SettingError, match="one of float32, float16, int8, pq"):
        vectors.save(tmp_path / "v.wv", precision="int4")
    with pytest.raises(SettingError, match=r"Only a \.wv file"):
        vectors.save(tmp_path / "v.bin", precision="int8")
    with pytest.raises(SettingError, match="keep float32"):
        Vectors(["a"], [[1e-44]]).save(tmp_path / "v.wv", precision="int8")
    assert not list(tmp_path.iterdir())
