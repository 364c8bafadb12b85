"""Check drift against planted changes and against none."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import WORDVANE, parser, print_table, unpack

import wordvane

PAIRS, RANKS = 10, (100, 5000)


def drift(folder: Path, halves: list[list[str]]) -> tuple[list[dict], float]:
    """Every word's row from the command at its default settings, and the seconds it took."""
    paths = [folder / "a.txt", folder / "b.txt"]
    for path, lines in zip(paths, halves, strict=True):
        path.write_text("\n".join(lines))
    command = [*WORDVANE, "drift", *paths, "--top", 10**9, "--json", "--threads", chosen.threads]
    began = time.perf_counter()
    done = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, check=True)
    seconds = time.perf_counter() - began
    if chosen.save:
        chosen.save.write_bytes(done.stdout)
    return json.loads(done.stdout), seconds


def wiki(folder: Path, dealt: bool) -> list[list[str]]:
    """The corpus's first and second halves, which differ in their topics; or random halves."""
    lines = unpack(chosen.data, "wiki17m.txt", folder).read_text().splitlines()[: chosen.lines]
    order = (
        np.random.default_rng(chosen.seed).permutation(len(lines)) if dealt else range(len(lines))
    )
    return [[lines[i] for i in half] for half in np.array_split(order, 2)]


def planted(folder: Path) -> list:
    first, second = wiki(folder, dealt=False)
    common = wordvane.Corpus(line.split() for line in first + second).words
    ranks = np.exp(np.random.default_rng(chosen.seed).uniform(*np.log(RANKS), 10 * PAIRS))
    words = list(dict.fromkeys(common[int(rank)] for rank in ranks))[: 2 * PAIRS]
    swaps = dict(zip(words, reversed(words), strict=True))
    second = [" ".join(swaps.get(word, word) for word in line.split()) for line in second]
    rows, seconds = drift(folder, [first, second])
    ours = [(rank, row) for rank, row in enumerate(rows, 1) if row["word"] in swaps]
    print(*(f"{rank} {row['word']} q={row['q_value']:.2g}" for rank, row in ours), file=sys.stderr)
    found, called = sum(rank <= 2 * PAIRS for rank, _ in ours), sum(r["changed"] for _, r in ours)
    result = f"{found} of the first {2 * PAIRS} are planted; {called} planted words called changed"
    return [
        f"{result}, and {sum(row['changed'] for row in rows) - called} others",
        f"{seconds:.0f}",
    ]


def null(folder: Path) -> list:
    rows, seconds = drift(folder, wiki(folder, dealt=True))
    small = np.mean([row["p_value"] <= 0.01 for row in rows])
    changed = sum(row["changed"] for row in rows)
    return [
        f"{changed} of {len(rows):,} called changed; {small:.2%} with p ≤ 0.01",
        f"{seconds:.0f}",
    ]


if __name__ == "__main__":
    cases = {case.__name__: case for case in (planted, null)}
    options = parser(__doc__)
    options.add_argument("cases", nargs="+", choices=cases)
    options.add_argument("--lines", type=int, help="take only the corpus's first lines")
    options.add_argument("--seed", type=int, default=1, help="picks the words, or deals the lines")
    options.add_argument("--save", type=Path, help="keep drift's rows in this JSON file")
    chosen = options.parse_args()
    with tempfile.TemporaryDirectory() as name:
        rows = ([case, *cases[case](Path(name))] for case in chosen.cases)
        print_table(["case", "result", "seconds"], rows)
