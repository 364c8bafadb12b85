"""The CPU time and peak memory of reading each kind of table, at one size and at ten times it.

The vocabulary, and the users and items of events, are the same at both sizes.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

import harness
import numpy as np
import reading_data

EVENTS = {"column": "item", "group_by": "user", "order_by": "time"}
# A file's name: the words in a row, and what follows each dozen of them.
TEXTS = {
    "short.csv": (24, ", "),
    "multiline.csv": (240, ",\n"),
    "short.jsonl": (24, ", "),
    "array.json": (24, ", "),
    "tokens.jsonl": (24, None),
    "long.parquet": (1200, ", "),
}
CASES = [*TEXTS, "events.csv", "events.parquet"]


def write_texts(path, megabytes, words_in_row, joiner):
    import pyarrow as pa
    from pyarrow import csv, parquet

    rng, words = np.random.default_rng(0), np.array([f"word{n}" for n in range(50_000)], object)
    dozens = words[(len(words) ** rng.random((100_000, 12))).astype(int) - 1].tolist()
    clauses = np.array([" ".join(dozen) for dozen in dozens], object)
    count = megabytes * 10**6 // (8 * words_in_row)
    rows = clauses[rng.integers(len(clauses), size=(count, words_in_row // 12))].tolist()
    texts = [joiner.join(row) if joiner else " ".join(row).split() for row in rows]
    table = pa.table({"id": np.arange(count), "author": rng.choice(words, count), "text": texts})
    if path.suffix == ".csv":
        csv.write_csv(table, path)
    elif path.suffix == ".parquet":
        parquet.write_table(table, path)
    elif path.suffix == ".json":
        path.write_text(json.dumps(table.to_pylist()))
    else:
        path.write_text("\n".join(map(json.dumps, table.to_pylist())))


def write(path, megabytes):
    name = Path(path).name.partition("-")[2]
    if name in TEXTS:
        write_texts(Path(path), int(megabytes), *TEXTS[name])
    else:
        reading_data.events(Path(path), int(megabytes) * 25_000, 100_000)


def read(path, out):
    import pyarrow

    import wordvane

    wordvane.Corpus(pyarrow.table({"user": [1], "item": ["a"], "time": [1]}), **EVENTS)
    wordvane.Corpus.from_texts(["to load, the kernels"])
    started = time.process_time()
    wordvane.Corpus(path, threads=1, **(EVENTS if "events" in Path(path).name else {}))
    Path(out).write_text(f"{time.process_time() - started:.2f} s")


def measured(name, megabytes, folder):
    """Each step has a process of its own, so that the peak is the reader's."""
    path, out = folder / f"{megabytes}-{name}", folder / "seconds.txt"
    if not path.exists():
        harness.measure([sys.executable, __file__, "--write", path, megabytes])
    cost = harness.measure([sys.executable, __file__, "--read", path, out])
    return f"{path.stat().st_size / 1e6:,.0f} MB: {out.read_text()}, {cost.megabytes:,.0f} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES)
    parser.add_argument("--megabytes", type=int, nargs="+", default=[40, 400])
    parser.add_argument("--keep", type=Path, help="a folder in which generated inputs are reused")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, sizes = arguments.keep or Path(scratch), arguments.megabytes
        rows = ([name, *(measured(name, n, folder) for n in sizes)] for name in arguments.cases)
        harness.print_table(["table", *["file: CPU time, peak memory"] * len(sizes)], rows)


if __name__ == "__main__":
    steps = {"--write": write, "--read": read}
    if len(sys.argv) > 1 and sys.argv[1] in steps:
        steps[sys.argv[1]](*sys.argv[2:])
    else:
        main()
