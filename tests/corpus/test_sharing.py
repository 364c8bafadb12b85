"""Reading in shares, with pickling in place of a cluster."""

import gzip
import json
import os
import textwrap
import zipfile

import pytest
from sizes import as_if_huge, everything, lines, map_by_pickle

from wordvane import Corpus
from wordvane.corpus.sources import cluster as sharing
from wordvane.errors import InputError


@pytest.fixture
def shares(monkeypatch):
    """What the workers were given."""
    given = []

    def spread(task, shared, items, **more):
        given.extend(items)
        return map_by_pickle(task, shared, items, **more)

    as_if_huge(monkeypatch)
    monkeypatch.setattr("wordvane.system.mapped.IN_MEMORY", 1 << 20)
    monkeypatch.setattr(sharing, "map_jobs", spread)
    return given


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("\r\n".join(lines()), {}),
        ("\n\ufeff".join(lines(150)) + "\n".join(lines()), {"tokenizer": "whitespace"}),
        ("\n".join(lines()), {"unit": "paragraph", "phrases": True, "min_count": 3, "threads": 1}),
        ("\n".join(lines()), {"tokenizer": str.split, "unit": "file"}),
        ("\n\n".join(textwrap.fill(". ".join(lines(8, n)), 60) for n in range(40)), {}),
    ],
    ids=range(5),
)
def test_one_file_is_cut_between_lines(write, shares, text, options):
    name = write("a.txt", text)
    assert everything(name, cluster="c", **options) == everything(name, **options)
    assert len(shares) > 3


def test_a_folder_of_all_sorts(write, shares):
    for n in range(12):
        write(f"d/{n:02}.txt", "\n".join(lines(15, n)))
    marker = "*** {} OF THE PROJECT GUTENBERG EBOOK A ***"
    book = [marker.format("START"), *lines(), marker.format("END"), "licence"]
    write("d/01-book.txt", "\n".join(book))
    write("d/02-empty.txt", ""), write("d/03-stars.txt", "* * *")
    write("d/04-packed.txt.gz", gzip.compress("\n".join(lines(900)).encode()))
    write("d/09-one-line.txt", " ".join(lines()))
    with zipfile.ZipFile("d/06.zip", "w") as archive:
        archive.writestr("inner.txt", "\n".join(lines(20)))
    write("years.csv", "file,year\n" + "".join(f"{n:02}.txt,{1800 + n}\n" for n in range(12)))
    for options in ({}, {"metadata": "years.csv", "where": "year>1803", "document": "line"}):
        assert everything("d", cluster="c", **options) == everything("d", **options)
    assert max(map(len, shares)) > 1


@pytest.mark.parametrize("options", [{}, {"keep_gutenberg": True, "document": "file"}])
def test_markup_among_plain_files(write, shares, options):
    write("d/1.txt", "*** END OF THE PROJECT GUTENBERG EBOOK A ***\n" + "\n".join(lines()))
    write("d/2.html", "<p>".join(lines(seed=1)))
    write("d/3", "".join(f'<doc id="{n}">\n{t}\n</doc>\n' for n, t in enumerate(lines(9))))
    write("d/4.srt", "".join(f"1\n00:00:01,000 --> 00:00:02,000\n{t}\n\n" for t in lines(20)))
    write("d/5.xml", "<TEI><text><body><p>a b</p></body></text></TEI>")
    write("d/6.txt", "\n".join(lines(seed=2)))
    assert everything("d", cluster="c", **options) == everything("d", **options)
    assert {stretch.kind for share in shares for stretch in share} == {"text", "html", "subtitles"}


def test_baskets_are_read_here(write, shares):
    name = write("a.csv", "\n".join(lines()).replace(" ", ","))
    assert everything(name, read_as="baskets", cluster="c") == everything(name, read_as="baskets")


@pytest.mark.parametrize(
    "options", [{}, {"column": "text", "where": "year>1801", "document": "file"}]
)
def test_tables(write, shares, options):
    for n in range(4):
        rows = [{"year": 1800 + i % 5, f"c{n}": i, "text": t} for i, t in enumerate(lines(40, n))]
        write(f"d/{n}.jsonl", "\n".join(map(json.dumps, rows)))
    write("d/4.csv", "A title\n\ntext,year\n" + "".join(f'"{t}",1900\n' for t in lines(9)))
    assert everything("d", cluster="c", **options) == everything("d", **options)
    assert len(shares) == (5 if options else 4)


def test_events_are_read_here(write, shares):
    name = write("a.csv", "user,item\n1,a\n1,b\n2,a\n")
    assert Corpus(name, group_by="user", column="item", cluster="c").words == ["a", "b"]


def test_bad_bytes_are_placed_as_one_machine_places_them(write, shares):
    good = "\n".join(lines()).encode()
    write("d/a.txt", good + b"\xff" + good + b"\xff"), write("d/b.txt", b"a\nb\xff")
    with pytest.raises(InputError, match=r"2 files \(d/a.txt line 300, d/b.txt line 2\)"):
        Corpus("d", cluster="c")
    assert everything("d", encoding_errors="replace", cluster="c") == everything(
        "d", encoding_errors="replace"
    )


@pytest.mark.parametrize(
    ("there", "message"),
    [
        (lambda: os.remove("a.txt"), r"cannot open a.txt \(No such file"),
        (lambda: os.truncate("a.txt", 1000), "sees another file"),
    ],
)
def test_a_path_that_workers_cannot_see(write, shares, monkeypatch, there, message):
    def spread(*arguments, **more):
        there()
        return map_by_pickle(*arguments, **more)

    monkeypatch.setattr(sharing, "map_jobs", spread)
    with pytest.raises(InputError, match=f"A worker of the cluster {message}.*wordvane encode"):
        Corpus(write("a.txt", "\n".join(lines())), cluster="c")


@pytest.mark.parametrize("command", [["vocab"], ["phrases"], ["encode", "-o", "a.wvc"]])
def test_the_commands_take_a_cluster(write, shares, run, command):
    assert run(*command, write("a.txt", "\n".join(lines())), "--cluster", "c").code == 0
    assert shares
