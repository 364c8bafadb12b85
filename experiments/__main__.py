"""Rerun the classic experiments: tables go to standard output, and figures to a folder."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

import wordvane
from experiments import NAMES
from experiments.lab import Lab


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m experiments", description=__doc__)
    parser.add_argument("names", nargs="+", choices=(*NAMES, "all"))
    parser.add_argument("--data", type=Path, required=True, help="see docs/benchmarks.md")
    parser.add_argument("--corpus", type=Path, help="an English text file in place of wiki17m.txt")
    parser.add_argument(
        "--output",
        type=Path,
        default=Path(__file__).parent / "output",
        help="the folder for figures and trained models (default: experiments/output)",
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--threads", type=int, default=2)
    given = parser.parse_args(arguments)
    try:
        lab = Lab(given.data, given.output, given.corpus, given.seed, given.threads)
        for name in NAMES if "all" in given.names else given.names:
            print(f"## {name}\n")
            import_module(f"experiments.{name}").report(lab)
    except (wordvane.WordvaneError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
