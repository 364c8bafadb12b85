"""Time features through the API and the command, beside their fastest peers, worst ratio first."""

import importlib
import json
import re
import statistics
from collections.abc import Sequence
from pathlib import Path

from cases import Case, Code
from cases.inputs import Inputs
from harness import WORDVANE, compile_source, measure, parser, print_table

AREAS = ("training", "baselines", "reading", "vectors", "documents", "research")
# A process that is quicker than this is run three times, and its median taken.
SHORT_SECONDS = 1.5


def whole(command: Sequence[object], first: float | None = None) -> float:
    first = first or measure(command).seconds
    again = 2 if first < SHORT_SECONDS else 0
    return statistics.median([first, *(measure(command).seconds for _ in range(again))])


def timed_part(code: Code, *, repeat: bool) -> tuple[float, float]:
    """The seconds of the timed part, and of the whole process."""
    report = chosen.work / "seconds"
    process = measure(code.stopwatch(report, repeat=repeat)).seconds
    return float(report.read_text()), process


def time_peer(peer: Code | Sequence[object], case: Case) -> dict[str, float]:
    if not isinstance(peer, Code):
        return dict.fromkeys(("API", "command"), whole(peer))
    part, process = timed_part(peer, repeat=False)
    if case.api and part < 0.3:
        part, _ = timed_part(peer, repeat=True)
    return {"API": part, "command": whole(peer.whole(), process) if case.command else process}


def time_ours(case: Case) -> dict[str, float]:
    seconds = {}
    if case.api:  # First, so that its setup has compiled the kernels for the command too.
        seconds["API"], _ = timed_part(case.api, repeat=True)
    if case.command:
        seconds["command"] = whole([*WORDVANE, *case.command])
    return seconds


def fastest(result: dict, interface: str) -> tuple[str, float] | None:
    times = {name: seconds[interface] for name, seconds in result["peers"].items()}
    return min(times.items(), key=lambda item: item[1], default=None)


def shown(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.1 else f"{1000 * seconds:.3g} ms"


def row(result: dict) -> tuple[float, list[str]]:
    """The worse of a case's ratios, and its cells."""
    cells, ratios, names = [], [], {}
    for interface in ("API", "command"):
        ours, peer = result["ours"].get(interface), fastest(result, interface)
        if ours and peer:
            ratios.append(peer[1] / ours)
            names[peer[0]] = None
            cells.append(f"**{ratios[-1]:.1f}x** ({shown(ours)}, {shown(peer[1])})")
        else:
            cells.append(shown(ours) if ours else "")
    start = [result["feature"], result["input"], "; ".join(names) or "none"]
    return min(ratios, default=float("inf")), start + cells


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("areas", nargs="*", help=f"{', '.join(AREAS)}; none prints the table")
    options.add_argument("--work", type=Path, required=True, help="keeps inputs and results")
    options.add_argument("--only", default="", help='a pattern for "feature, input"')
    options.add_argument("--keep-peers", action="store_true", help="time only wordvane again")
    options.add_argument("--program", nargs=2, action="append", metavar=("NAME", "PATH"))
    chosen = options.parse_args()
    compile_source()
    chosen.work.mkdir(exist_ok=True)
    programs = {name: Path(path) for name, path in chosen.program or ()}
    inputs = Inputs(chosen.data, chosen.work, chosen.threads, programs)
    store = chosen.work / "results.json"
    results = json.loads(store.read_text()) if store.exists() else {}
    for area in chosen.areas:
        for case in importlib.import_module(f"cases.{area}").cases(inputs):
            if re.search(chosen.only, key := f"{case.feature}, {case.input}"):
                ours = time_ours(case)
                peers = results[key]["peers"] if chosen.keep_peers and key in results else None
                peers = peers or {name: time_peer(p, case) for name, p in case.peers.items()}
                names = {"feature": case.feature, "input": case.input}
                results[key] = names | {"ours": ours, "peers": peers}
                store.write_text(json.dumps(results, indent=1))
                print(*row(results[key])[1], sep=" | ", flush=True)
    if not chosen.areas:
        header = ["feature", "input", "fastest peer", "API", "command"]
        print_table(header, (cells for _, cells in sorted(map(row, results.values()))))
