import errno
import os
import subprocess
import sys
from collections import namedtuple
from pathlib import Path

import numba
import pytest
from numba.core import caching

from wordvane.system import jit, kernel_cache


def double(number):
    return 2 * number


def first(pair):
    return pair.a


@pytest.fixture
def folder(monkeypatch, tmp_path):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(jit, "source_digest", lambda _: "today")
    kernel_cache._announce.cache_clear()
    return tmp_path


def files(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def call(argument, function=double):
    """As a new process would: the result, and whether the code came from the cache."""
    kernel = jit.kernel(function)
    return kernel(argument), bool(kernel.stats.cache_hits)


def test_a_kernel_is_compiled_once_for_each_type(folder):
    assert [call(2), call(0.25)] == [(4, False), (0.5, False)]
    assert [call(2), call(0.25)] == [(4, True), (0.5, True)]


def test_two_first_runs_at_once_keep_each_others_code(folder, monkeypatch):
    replace = os.replace

    def overtaken(*paths):
        monkeypatch.setattr(os, "replace", replace)
        call(0.25)
        replace(*paths)

    monkeypatch.setattr(os, "replace", overtaken)
    call(2)
    assert [call(2), call(0.25)] == [(4, True), (0.5, True)]


def test_code_under_another_keys_name_is_not_run(folder):
    call(2), call(0.25)
    one, other = files(folder)
    contents = one.read_bytes(), other.read_bytes()
    other.write_bytes(contents[0])
    one.write_bytes(contents[1])
    assert [call(2), call(0.25)] == [(4, False), (0.5, False)]


def test_types_that_print_alike_do_not_share_code(folder):
    assert call(namedtuple("Pair", "a b")(1, 2), first) == (1, False)
    assert call(namedtuple("Pair", "b a")(1, 2), first) == (2, False)


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-99], lambda data: data[:900] + bytes(99) + data[999:]],
    ids=["empty", "cut", "hole"],
)
def test_a_damaged_file_is_compiled_again_and_replaced(folder, damage):
    call(2)
    (file,) = files(folder)
    file.write_bytes(damage(file.read_bytes()))
    assert [call(2), call(2)] == [(4, False), (4, True)]


def test_a_full_disk_costs_only_the_cache(folder, monkeypatch, caplog):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    assert call(2) == (4, False)
    assert not files(folder) and "NUMBA_CACHE_DIR" in caplog.text


def test_code_of_earlier_source_is_removed(folder, monkeypatch):
    call(2), call(0.25)
    monkeypatch.setattr(jit, "source_digest", lambda _: "tomorrow")
    assert call(2) == (4, False)
    assert len(files(folder)) == 1


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        (caching, "FunctionCache"),
        (caching.Cache, "_index_key"),
        (caching.CacheImpl, "filename_base"),
    ],
)
def test_kernels_run_without_a_private_part_of_numba(folder, monkeypatch, owner, name):
    monkeypatch.delattr(owner, name)
    assert [call(2), call(2)] == [(4, False), (4, False)]


def test_training_works_without_any_of_numbas_private_parts():
    script = (
        "import numba, types;"
        "numba.core.caching = types.ModuleType('emptied');"
        "del numba.core.cpu._options_mixin._nrt;"
        "import wordvane;"
        "model = wordvane.train([list('abcdef')] * 50, wordvane.SkipGram(dim=8));"
        "print(len(model.vectors.most_similar('a')))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"5"
