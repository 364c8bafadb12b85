"""What the benchmarks share: their data, timing a whole process, and printing a table."""

import argparse
import lzma
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

WORDVANE = [sys.executable, "-m", "wordvane"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def parser(description: str | None) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(description=description)
    result.add_argument("--data", type=Path, required=True, help="see docs/benchmarks.md")
    result.add_argument("--threads", type=int, default=2)
    return result


def compile_source() -> None:
    """As pip has done for the peers. An editable install leaves it to Python, which may not."""
    import compileall

    import wordvane

    compileall.compile_dir(Path(wordvane.__file__).parent, quiet=1)


def unpack(data: Path, name: str, folder: Path) -> Path:
    """The plain text of `name`, unpacked into `folder` if `data` has it only as .xz."""
    if (data / name).exists():
        return data / name
    with lzma.open(data / f"{name}.xz") as packed, (folder / name).open("wb") as plain:
        shutil.copyfileobj(packed, plain)
    return folder / name


def measure(command: Sequence[object]) -> Cost:
    """Run a command to its end. Needs Linux or macOS.

    A child's peak memory starts from its parent's, so a small Python stands in between.
    """
    launcher = [sys.executable, "-S", __file__, *map(str, command)]
    done = subprocess.run(launcher, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr[-2000:]}")
    return Cost(*map(float, done.stdout.split()))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, a row at a time."""
    for row in (header, ["---"] * len(header)):
        print("| " + " | ".join(row) + " |", flush=True)
    for cells in rows:
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)


if __name__ == "__main__":
    started = time.perf_counter()
    child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    unit = 1 if sys.platform == "darwin" else 1024
    print(time.perf_counter() - started, usage.ru_maxrss * unit / 1e6)
    sys.exit(os.waitstatus_to_exitcode(status))
