from itertools import pairwise

import pytest


@pytest.fixture(scope="session")
def spans():
    """A corpus's sentences, or its documents, as lists of words."""

    def spans(corpus, kind="sentence"):
        bounds = getattr(corpus, f"{kind}_bounds")
        return [[corpus.words[i] for i in corpus.ids[a:b]] for a, b in pairwise(bounds)]

    return spans


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a file in an empty working folder, and give its name."""
    monkeypatch.chdir(tmp_path)

    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return name

    return write


@pytest.fixture
def small_pieces(monkeypatch):
    """Make small files cross many of the seams between pieces."""
    for name, size in {
        "corpus.sources.files.HEAD_BYTES": 300,
        "corpus.sources.decoding.READ_BYTES": 61,
        "corpus.sources.prose.PIECE_BYTES": 37,
        "corpus.encoding.chunks._WORTH_A_THREAD": 37,
        "system.mapped.SLICE": 7,
    }.items():
        monkeypatch.setattr(f"wordvane.{name}", size)
