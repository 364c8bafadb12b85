"""Generated inputs for the reading benchmarks. Each is made only if its path is free."""

import html
from functools import wraps
from itertools import cycle, islice

import numpy as np


def once(make):
    @wraps(make)
    def made(path, *arguments):
        if not path.exists():
            make(path, *arguments)
        return path

    return made


@once
def first_lines(path, source, count):
    with source.open("rb") as lines:
        path.write_bytes(b"".join(islice(lines, count)))


@once
def events(path, count=50_000_000, users=2_000_000, items=200_000):
    """Events in random order, with string keys and times to the second."""
    import pyarrow as pa
    from pyarrow import csv, parquet

    chance = np.random.default_rng(0)
    user_names = pa.array([f"u{n}" for n in range(users)])
    item_names = pa.array([f"SKU-{n:06}" for n in range(items)])
    schema = pa.schema({"user": pa.string(), "item": pa.string(), "time": pa.timestamp("s")})
    plain = csv.WriteOptions(quoting_style="none")
    with (
        csv.CSVWriter(path, schema, write_options=plain)
        if path.suffix == ".csv"
        else parquet.ParquetWriter(path, schema)
    ) as writer:
        for _ in range(count // (size := 500_000)):
            user = user_names.take((users * chance.random(size) ** 2).astype(int))
            item = item_names.take((items ** chance.random(size)).astype(int) - 1)
            time = chance.integers(1_700_000_000, 1_731_000_000, size)
            writer.write_table(pa.table([user, item, time], schema=schema))


@once
def short_lines(path, words, count):
    """10 M lines of three words"""
    lines = [b" ".join(words[i : i + 3]) + b"\n" for i in range(0, len(words) - 3, 3)]
    with path.open("wb") as file:
        file.writelines(islice(cycle(lines), count))


@once
def small_files(path, words, count):
    """100,000 files of 100 words"""
    path.mkdir()
    stream = cycle(words)
    for number in range(count):
        (path / f"{number}.txt").write_bytes(b" ".join(islice(stream, 100)))


@once
def one_line(path, words, size):
    """one line of 1 GB"""
    piece = b" ".join(words) + b" "
    with path.open("wb") as file:
        file.writelines([piece] * round(size / len(piece)))


@once
def one_word(path, words, size):
    """a "word" of 100 MB"""
    path.write_bytes(b"before " + b"x" * size + b" after")


def _html_page(paragraphs):
    yield "<!doctype html><html><head><title>A</title></head><body>"
    for text in paragraphs:
        first, _, rest = html.escape(text).partition(" ")
        yield f'<div class="text"><p><a href="/wiki/A">{first}</a> {rest}</p></div>\n'
    yield "</body></html>"


def _xml_file(paragraphs, start="<texts>", end="</texts>"):
    yield start
    for text in paragraphs:
        first, _, rest = html.escape(text).partition(" ")
        yield f"<p><hi>{first}</hi> {rest}</p>\n"
    yield end


def _conllu_sentence(text):
    rows = (f"{n}\t{word}\t_\tX\t_\t_\t0\tdep\t_\t_\n" for n, word in enumerate(text.split(), 1))
    return "".join(rows) + "\n"


def _articles(paragraphs):
    for number, first in enumerate(paragraphs):
        text = "\n".join([first, *islice(paragraphs, 9)])
        yield f'<doc id="{number}" url="https://example.org/{number}" title="A">\n{text}\n</doc>\n'


# For each value of --read-as, what turns paragraphs into such a file.
KINDS = {
    "text": lambda texts: (f"{text}\n" for text in texts),
    "html": _html_page,
    "xml": _xml_file,
    "tei": lambda texts: _xml_file(texts, "<TEI><text><body>", "</body></text></TEI>"),
    "subtitles": lambda texts: (f"1\n00:00:01,000 --> 00:00:02,000\n{text}\n\n" for text in texts),
    "conllu": lambda texts: map(_conllu_sentence, texts),
    "wikiextractor": _articles,
    "baskets": lambda texts: (",".join(text.split()) + "\n" for text in texts),
}


@once
def marked_up(path, kind, words, count):
    """A file of `count` words, in paragraphs of 50."""
    paragraphs = [b" ".join(words[i : i + 50]).decode() for i in range(0, len(words), 50)]
    with path.open("w", encoding="utf-8") as file:
        file.writelines(KINDS[kind](islice(cycle(paragraphs), count // 50)))


SHAPES = [(short_lines, 10**7), (small_files, 10**5), (one_line, 10**9), (one_word, 10**8)]
