"""Generated inputs for the reading benchmarks. Each is made only if its path is free."""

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


SHAPES = [(short_lines, 10**7), (small_files, 10**5), (one_line, 10**9), (one_word, 10**8)]
