import pytest

from wordvane.system import compression


@pytest.mark.parametrize("suffix", ["", ".gz", ".GZ", ".bz2", ".xz"])
@pytest.mark.parametrize("content", [b"", b"to be or not " * 500], ids=["empty", "text"])
def test_what_is_written_is_read_whatever_the_file_is_then_called(tmp_path, suffix, content):
    paths = [tmp_path / f"{name}.txt{suffix}" for name in "ab"]
    for path in paths:
        with compression.writing(path) as file:
            file.write(content)
    assert paths[0].read_bytes() == paths[1].read_bytes()
    assert (paths[0].read_bytes() == content) == (not suffix)
    with paths[0].rename(tmp_path / "plain").open("rb") as file:
        assert compression.decompressed(file).read() == content


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz"])
def test_a_cut_stream_raises_one_of_the_listed_errors(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    with compression.writing(path) as file:
        file.write(bytes(range(256)) * 50)
    path.write_bytes(path.read_bytes()[:-20])
    with path.open("rb") as file, pytest.raises(compression.ERRORS):
        compression.decompressed(file).read()
