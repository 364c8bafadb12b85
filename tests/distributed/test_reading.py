import json
import os

import pytest
from sizes import everything, lines

from wordvane import Corpus
from wordvane.corpus.sources import cluster as sharing
from wordvane.distributed import disconnect
from wordvane.errors import InputError


@pytest.fixture(scope="module", autouse=True)
def local_cluster():
    disconnect()
    yield
    disconnect()


def test_workers_read_what_one_machine_reads(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sharing, "_LEAST_BYTES", 1 << 20)
    os.mkdir("texts"), os.mkdir("tables")
    (tmp_path / "texts/long.txt").write_text("\n".join(lines() * 500))
    for n in range(3):
        (tmp_path / f"texts/{n}.txt").write_text("\n".join(lines(seed=n)))
        rows = (json.dumps({"n": n, "text": text}) for text in lines(seed=n))
        (tmp_path / f"tables/{n}.jsonl").write_text("\n".join(rows))
    for source, options in (
        ("texts", {"phrases": True}),
        ("tables", {"where": "n>0", "tokenizer": lambda line: line.split("w")}),
    ):
        assert everything(source, cluster="local", **options) == everything(source, **options)


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="needs /proc")
def test_a_path_that_only_this_process_has(tmp_path):
    (tmp_path / "a.txt").write_text("a b c")
    with open(tmp_path / "a.txt") as file:
        os.dup2(file.fileno(), 900)
    try:
        with pytest.raises(InputError, match="A worker of the cluster cannot open /proc/self"):
            Corpus("/proc/self/fd/900", cluster="local")
    finally:
        os.close(900)
