import gc
import os
import pickle
import subprocess
import sys
import tempfile

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordvane import Corpus
from wordvane.engine.runtime.file_reads import Stored, stored
from wordvane.errors import OutputError, WordvaneWarning
from wordvane.system import mapped
from wordvane.system.mapped import joined, located, mapping_of, picked, pieces

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and /dev/full")


@pytest.fixture
def spilling(monkeypatch, tmp_path):
    monkeypatch.setattr(mapped, "IN_MEMORY", 16)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(mapped, "in_memory", lambda folder: False)


@given(st.sets(st.integers(1, 60)), st.lists(st.integers(0, 60)).map(sorted))
def test_passes_agree_with_numpy(bounds, places):
    bounds, places = np.array([0, *sorted(bounds)]), np.array(places, int)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mapped, "SLICE", 3)
        patch.setattr(mapped, "IN_MEMORY", 40)
        bounds = joined(np.array_split(bounds, 4), np.int64)
        assert [d for some in pieces(bounds, 1) for d in np.diff(some)] == list(np.diff(bounds))
        found = located(bounds, pieces(places))
        assert np.array_equal(found, np.searchsorted(bounds, places, "right") - 1)
        assert np.array_equal(picked(bounds, found), bounds[found])


def test_an_array_grows_on_after_a_view_that_rewinds_its_file(spilling, monkeypatch):
    map_file = mapped.map_file

    def as_on_windows(file, folder):
        content = map_file(file, folder)
        file.seek(0)
        return content

    monkeypatch.setattr(mapped, "map_file", as_on_windows)
    values = mapped.Spilling(np.int64)
    values.extend(np.arange(50))
    earlier = values.view()
    values.extend(np.arange(50, 80))
    assert (earlier.tolist(), values.view().tolist()) == (list(range(50)), list(range(80)))


def test_having_no_temporary_folder_is_one_sentence(monkeypatch):
    def none_usable():
        raise FileNotFoundError

    monkeypatch.setattr(tempfile, "gettempdir", none_usable)
    with pytest.raises(OutputError, match="set TMPDIR"):
        mapped.temporary_folder()


@linux
def test_a_pass_leaves_nothing_resident(spilling):
    values = joined([np.ones(1 << 20)] * 8, np.int64)
    assert sum(some.sum() for some in pieces(values)) == len(values)
    folder = tempfile.gettempdir()
    ours = [m.rss for m in psutil.Process().memory_maps() if m.path.startswith(folder)]
    assert ours == [0]


@linux
def test_the_file_has_no_name_and_goes_with_its_corpus(spilling, tmp_path):
    def files():
        return [m for m in psutil.Process().memory_maps() if m.path.startswith(str(tmp_path))]

    gc.collect()
    descriptors, corpus = psutil.Process().num_fds(), Corpus([list("abc") * 99])
    assert f"temporary file in {tmp_path}." in " ".join(corpus.summary())
    assert files() and not os.listdir(tmp_path)
    del corpus
    assert not files() and psutil.Process().num_fds() == descriptors


def test_nothing_is_left_after_a_kill(tmp_path):
    code = (
        "import numpy, wordvane.system.mapped as m; m.IN_MEMORY = 0;"
        "a = m.joined([numpy.ones(9)], int);"
        "print(m.mapping_of(a).folder, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", code], env=environment, **pipes) as child:
        assert child.stdout.readline().strip() == str(tmp_path)
        child.kill()
    assert not os.listdir(tmp_path)


@linux
def test_a_full_disk_is_one_sentence(spilling, monkeypatch, tmp_path, run):
    monkeypatch.setattr(mapped, "temporary_file", lambda _: open("/dev/full", "r+b", 0))  # noqa: SIM115
    with pytest.raises(OutputError, match=r"No space left on device\); set TMPDIR"):
        Corpus([list("abc") * 99])
    (tmp_path / "a.txt").write_text("a b c\n" * 99)
    done = run("vocab", tmp_path / "a.txt")
    assert done.code == 1 and done.err.count("\n") == 1 and str(tmp_path) in done.err


def test_a_temporary_folder_in_memory_is_avoided_unless_chosen(spilling, monkeypatch, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    monkeypatch.setattr(mapped, "in_memory", lambda folder: folder != str(disk))
    monkeypatch.setattr(mapped, "_ON_DISK", (str(tmp_path / "absent"), str(disk)))
    monkeypatch.delenv("TMPDIR", raising=False)
    assert mapping_of(Corpus([list("abc") * 99]).ids).folder == str(disk)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with pytest.warns(WordvaneWarning, match="is in memory"):
        corpus = Corpus([list("abc") * 99])
    assert "itself in memory; set TMPDIR" in " ".join(corpus.summary())


@linux
def test_shared_memory_is_told_from_disk():
    assert mapped.in_memory("/dev/shm/anything") and not mapped.in_memory("/proc")


@linux
def test_a_descriptor_does_not_travel(spilling):
    place = stored(joined([np.arange(99)], np.int64)[3:])
    assert place.offset == 24 and pickle.loads(pickle.dumps(place)) == Stored()
