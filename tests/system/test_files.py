import errno
import os
import signal
import stat
from pathlib import Path

import pytest

from wordvane.errors import OutputError
from wordvane.system.files import check_output, replacing


@pytest.fixture
def earlier(tmp_path):
    (tmp_path / "out.wv").write_text("earlier")
    return tmp_path / "out.wv"


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_earlier_file_and_no_other(earlier, fault):
    expected = OutputError if isinstance(fault, OSError) else KeyboardInterrupt
    with pytest.raises(expected), replacing(earlier) as draft:
        draft.write_text("half")
        raise fault
    assert [path.read_text() for path in earlier.parent.iterdir()] == ["earlier"]


def test_a_file_that_windows_will_not_replace_costs_no_work(earlier, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "replace", refuse)
    with pytest.raises(OutputError, match="in use") as caught, replacing(earlier) as draft:
        draft.write_text("new")
    (spare,) = set(earlier.parent.iterdir()) - {earlier}
    assert (earlier.read_text(), spare.read_text()) == ("earlier", "new")
    assert spare.name in str(caught.value)


def failing(number):
    def fail(*_, **__):
        raise OSError(number, os.strerror(number))

    return fail


def test_a_share_without_modes_or_fsync_takes_the_file(earlier, monkeypatch):
    monkeypatch.setattr(Path, "chmod", failing(errno.EPERM))
    monkeypatch.setattr(os, "fsync", failing(errno.EINVAL))
    with replacing(earlier) as draft:
        draft.write_text("new")
    assert [path.read_text() for path in earlier.parent.iterdir()] == ["new"]


@pytest.mark.parametrize("calls", [["fsync"], ["replace"], ["replace", "rename"]])
@pytest.mark.parametrize("number", [errno.EIO, errno.EBUSY])
def test_a_finished_file_survives_where_the_error_says(earlier, monkeypatch, calls, number):
    for name in calls:
        monkeypatch.setattr(os, name, failing(number))
    with pytest.raises(OutputError) as caught, replacing(earlier) as draft:
        draft.write_text("new")
    (spare,) = set(earlier.parent.iterdir()) - {earlier}
    assert (earlier.read_text(), spare.read_text()) == ("earlier", "new")
    assert str(spare) in str(caught.value) and os.strerror(number) in str(caught.value)


def test_the_programs_signal_handlers_are_left_as_they_were(earlier):
    before = signal.getsignal(signal.SIGTERM)
    with replacing(earlier):
        pass
    assert signal.getsignal(signal.SIGTERM) == before


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX links and modes")
def test_links_and_privacy_survive(earlier):
    earlier.chmod(0o600)
    (link := earlier.with_name("link.wv")).symlink_to(earlier)
    with replacing(link) as draft:
        assert stat.S_IMODE(draft.stat().st_mode) == 0o600
        draft.write_text("new")
    assert (link.is_symlink(), earlier.read_text()) == (True, "new")
    assert stat.S_IMODE(earlier.stat().st_mode) == 0o600
    with pytest.raises(OutputError, match="also an input"):
        check_output(link, [earlier])
