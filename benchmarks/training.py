"""Train as whole processes, from a text file to saved vectors, beside the peers."""

import json
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np
from harness import WORDVANE, compile_source, measure, parser, print_table, unpack

import wordvane

USUAL = {"dim": 100, "window": 5, "negative": 5, "sample": 1e-3, "lr": 0.025, "epochs": 5}
HIERARCHICAL = {"loss": "hierarchical", "negative": None}
SUBWORDS = {"subwords": True, "lr": 0.05, "sample": 1e-4, "noise-exponent": 0.5}  # fastText's
# A case is our model, its changes to the usual settings, and its peers.
CASES = {
    "skipgram": ("skipgram", {}, ["gensim", "pword2vec"]),
    "cbow": ("cbow", {}, ["gensim"]),
    "skipgram-hierarchical": ("skipgram", HIERARCHICAL, ["gensim"]),
    "cbow-hierarchical": ("cbow", HIERARCHICAL, ["gensim"]),
    "skipgram-sampled": ("skipgram", {"loss": "sampled-softmax"}, ["negative"]),
    "cbow-sampled": ("cbow", {"loss": "sampled-softmax"}, ["negative"]),
    "structured-skipgram": ("structured-skipgram", {}, ["wang2vec"]),
    "cwindow": ("cwindow", {}, ["wang2vec"]),
    "subwords": ("skipgram", SUBWORDS, ["fasttext"]),
    "skipgram-defaults": ("skipgram", dict.fromkeys(USUAL), []),
    "cbow-defaults": ("cbow", dict.fromkeys(USUAL), []),
}
PROGRAMS = ("pword2vec", "wang2vec", "fasttext")
TESTS = ("questions-words.txt", "wordsim353.tsv", "simlex999.txt", "men3000.txt")


def flags(prefix: str, values: dict) -> list:
    given = {name: value for name, value in values.items() if value is not None}
    return [x for name, v in given.items() for x in ([prefix + name, v][: 1 if v is True else 2])]


def gensim_settings(model: str, s: dict, seed: int, threads: int) -> dict:
    return {
        **{name: s[name] for name in ("window", "sample", "epochs")},
        "vector_size": s["dim"],
        "alpha": s["lr"],
        "negative": s["negative"] or 0,
        "ns_exponent": s.get("noise-exponent", 0.75),
        "sg": model == "skipgram",
        "hs": not s["negative"],
        "seed": seed,
        "workers": threads,
    }


def command(
    tool: str, model: str, s: dict, corpus: Path, out: Path, seed: int, threads: int
) -> list:
    if tool in ("wordvane", "negative"):
        s = s | {"min-count": 5, "seed": seed, "threads": threads}
        s |= {"loss": "negative"} if tool == "negative" else {}
        return [*WORDVANE, "train", model, corpus, "-o", out, *flags("--", s)]
    if tool == "gensim":
        script = Path(__file__).with_name("peer_gensim.py")
        theirs = json.dumps(gensim_settings(model, s, seed, threads))
        return [sys.executable, script, corpus, out, theirs]
    return program_command(tool, getattr(chosen, tool), model, s, corpus, out, seed, threads)


def program_command(
    tool: str, program: Path, model: str, s: dict, corpus: Path, out: Path, seed: int, threads: int
) -> list:
    if tool == "fasttext":
        names = {"dim": "dim", "ws": "window", "neg": "negative", "t": "sample", "epoch": "epochs"}
        theirs = {name: s[ours] for name, ours in names.items()} | {"lr": s["lr"], "seed": seed}
        if s.get("loss") == "softmax":
            theirs |= {"loss": "softmax"} | ({} if s.get("subwords") else {"maxn": 0})
        where = {"input": corpus, "output": out.with_suffix(""), "thread": threads}
        return [program, model, *flags("-", theirs | where)]
    theirs = {
        **{name: s[name] for name in ("window", "negative", "sample")},
        "size": s["dim"],
        "alpha": s["lr"],
        "iter": s["epochs"],
        "min-count": 5,
        "binary": 1,
        "train": corpus,
        "output": out,
        "threads": threads,
    }
    if tool == "wang2vec":
        return [program, *flags("-", theirs), "-hs", 0, "-type", 2 if model == "cwindow" else 3]
    return [program, *flags("-", theirs), "-batch-size", 2 * s["window"] + 1]


def rows(case: str, corpus: Path, out: Path) -> Iterator[list]:
    model, changes, peers = CASES[case]
    settings, our_seconds = USUAL | changes | json.loads(chosen.settings), 0.0
    warm = settings | {"epochs": 1, "sample": 0}
    for tool in {"wordvane", "negative"} & {"wordvane", *peers}:
        measure(command(tool, model, warm, out.with_name("warm.txt"), out, 1, 1))
    for tool in ["wordvane", *(p for p in peers if p not in PROGRAMS or getattr(chosen, p))]:
        costs, scores = [], []
        for seed in range(1, 1 + (chosen.seeds if tool == "wordvane" else chosen.peer_seeds)):
            costs.append(measure(command(tool, model, settings, corpus, out, seed, chosen.threads)))
            vectors = wordvane.load(out.with_suffix(".vec") if tool == "fasttext" else out)
            scores.append(
                [wordvane.evaluate(vectors, chosen.data / "eval" / t).score for t in TESTS]
            )
        if costs:
            (seconds, megabytes), (analogies, *rated) = np.median(costs, 0), np.mean(scores, 0)
            our_seconds = our_seconds or seconds
            cost = [f"{seconds:.1f}", f"{megabytes:,.0f}", f"{seconds / our_seconds:.2f}x"]
            yield [case, tool, *cost, f"{100 * analogies:.1f}", *(f"{rho:.3f}" for rho in rated)]


def scaling(case: str, corpus: Path, out: Path) -> str:
    """The rate of one run on all threads, over the joint rate of as many one-thread runs."""

    def seconds(threads: int, copy: int = 0) -> float:
        mine = out.with_stem(f"copy{copy}")
        return measure(command("wordvane", CASES[case][0], USUAL, corpus, mine, 1, threads)).seconds

    with ThreadPoolExecutor(chosen.threads) as pool:
        apart = list(pool.map(lambda copy: seconds(1, copy), range(chosen.threads)))
    together = seconds(chosen.threads)
    share = 1 / together / sum(1 / one for one in apart)
    return f"{case}: {together:.1f} s together, {np.mean(apart):.1f} s apart, {share:.0%}"


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("cases", nargs="+", choices=CASES)
    options.add_argument("--corpus", default="wiki17m.txt")
    options.add_argument("--lines", type=int, help="take only the corpus's first lines")
    options.add_argument("--settings", default="{}", help='changes for all, as {"window": 1}')
    options.add_argument("--seeds", type=int, default=3)
    options.add_argument("--peer-seeds", type=int, default=3)
    options.add_argument("--scaling", action="store_true", help="threads against processes")
    for program in PROGRAMS:
        options.add_argument(f"--{program}", type=Path, help="the path of this peer's program")
    chosen = options.parse_args()
    compile_source()
    with tempfile.TemporaryDirectory() as name:
        # Every tool reads the same tokens: ours, between spaces.
        text, output = Path(name, "tokens.txt"), Path(name, "out.bin")
        read = wordvane.Corpus(unpack(chosen.data, chosen.corpus, Path(name)), min_count=1)
        words, sentences = (
            np.array(read.words, object),
            np.split(read.ids, read.sentence_bounds[1:-1]),
        )
        with text.open("w", encoding="utf-8") as file:
            file.writelines(" ".join(words[ids]) + "\n" for ids in islice(sentences, chosen.lines))
        Path(name, "warm.txt").write_text("so that the kernels are compiled\n" * 9)
        if chosen.scaling:
            print(*(scaling(case, text, output) for case in chosen.cases), sep="\n")
        else:
            header = ["case", "tool", "seconds", "MB", "ratio", *(Path(t).stem for t in TESTS)]
            print_table(header, (row for case in chosen.cases for row in rows(case, text, output)))
