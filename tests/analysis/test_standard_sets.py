import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from gensim.test.utils import datapath

from wordvane.analysis.evaluation import standard_sets
from wordvane.analysis.evaluation.questions import read_questions
from wordvane.errors import InputError

FILES = {
    "wordsim353": "wordsim353.tsv",
    "simlex999": "simlex999.txt",
    "questions-words": "questions-words.txt",
    "men3000": "lee.cor",  # not what its hash promises
}
DROPPED = {
    "dropped-at-once": b"",
    "dropped-midway": b"HTTP/1.0 200 OK\r\nContent-Length: 900\r\n\r\ncat dog",
    "dropped-in-a-chunk": b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n90\r\ncat dog",
}


@pytest.fixture
def requests(tmp_path, monkeypatch):
    """Serve every set from loopback, under its real hash, and list what was asked for."""
    asked = []
    for name in DROPPED:
        monkeypatch.setitem(standard_sets.SETS, name, standard_sets.SETS["men3000"])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(name := self.path[1:])
            if name.startswith("dropped"):
                self.wfile.write(DROPPED[name])
                return
            self.send_response(200 if name in FILES else 404)
            self.end_headers()
            if name in FILES:
                content = Path(datapath(FILES[name])).read_bytes()
                self.wfile.write(content.replace(b"\r\n", b"\n"))  # as in gensim for Windows

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        for name, entry in standard_sets.SETS.items():
            url = f"http://127.0.0.1:{server.server_port}/{name}"
            monkeypatch.setitem(standard_sets.SETS, name, entry._replace(url=url))
        monkeypatch.setenv("WORDVANE_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield asked
        server.shutdown()


def test_a_set_is_downloaded_once(requests):
    names = ["WordSim-353", "wordsim353", "simlex999", "questions-words"]
    assert [len(read_questions(name).words) for name in names] == [353, 353, 999, 19_544]
    assert requests == names[1:]


def test_a_damaged_copy_is_fetched_again(requests):
    standard_sets.fetch("wordsim353").write_text("cat dog 1\n")
    assert len(read_questions("wordsim353").words) == 353 and len(requests) == 2


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("men3000", "hash differs"),
        ("questions-phrases", "Cannot download.*404"),
        *((name, "Cannot download.*the connection was dropped") for name in DROPPED),
        ("wordsim", "neither a file nor one of the standard sets"),
    ],
)
def test_a_failure_leaves_nothing_in_the_cache(requests, tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        read_questions(name)
    assert not list(tmp_path.glob("cache/*"))
