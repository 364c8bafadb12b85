"""The GPU beside the CPU, and the CPU's threads beside gensim's. See docs/gpu.md."""

import os
import tempfile
import time
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np
from harness import WORDVANE, measure, parser, print_table, unpack
from training import TESTS, USUAL, flags

import wordvane
from wordvane.models.catalog import MODELS
from wordvane.models.training.epochs import EpochLoop
from wordvane.system.threads import usable_cores

SETTINGS = {"skipgram": USUAL, "cbow": USUAL, "glove": {"window": 10, "epochs": 15}}
PARTS = ("speed", "profile", "scaling")


@cache
def corpus() -> wordvane.Corpus:
    return wordvane.Corpus(text, min_count=5)


def timed(name: str, dim: int, **how: object) -> tuple[wordvane.Model, float]:
    """A model, and the seconds of its epochs. Sending the tables counts, and compiling does not."""
    settings, seconds, run = MODELS[name](**SETTINGS[name] | {"dim": dim}), [], EpochLoop.run

    def run_timed(loop: EpochLoop, *arguments: object) -> object:
        began = time.perf_counter()
        history = run(loop, *arguments)  # which ends by waiting for the last epoch's loss
        seconds.append(time.perf_counter() - began)
        return history

    with patch.object(EpochLoop, "run", run_timed):
        few = [corpus().words[:50]] * 9
        wordvane.train(few, settings, progress=False, **how)
        model = wordvane.train(corpus(), settings, progress=False, **how)
    return model, seconds[1]


def lr(name: str, seconds: float) -> float:
    """In millions of the corpus's words a second, counted before subsampling."""
    return len(corpus().ids) * SETTINGS[name]["epochs"] / seconds / 1e6


def speed(name: str, dim: int) -> Iterator[list]:
    cpu_seconds = 0.0
    for device in ("cpu", "cuda"):
        how = {"device": device, "threads": chosen.threads}
        runs = [timed(name, dim, seed=seed, **how) for seed in range(1, chosen.seeds + 1)]
        seconds = median(seconds for _, seconds in runs)
        cpu_seconds, out = cpu_seconds or seconds, text.with_name("out.wv")
        options = flags("--", SETTINGS[name] | how | {"dim": dim, "min-count": 5, "seed": 1})
        whole = measure([*WORDVANE, "train", name, text, "-o", out, *options])
        repeats = np.array_equal(wordvane.load(out).matrix, runs[0][0].vectors.matrix)
        analogies, *rated = (
            np.mean([wordvane.evaluate(m.vectors, chosen.data / "eval" / t).score for m, _ in runs])
            for t in TESTS
        )
        yield [
            *(name, dim, device, f"{seconds:.2f}", f"{lr(name, seconds):.1f}"),
            *(f"{cpu_seconds / seconds:.1f}x", f"{whole.seconds:.1f}", f"{whole.megabytes:,.0f}"),
            *("yes" if repeats else "NO", f"{100 * analogies:.1f}", *(f"{r:.3f}" for r in rated)),
        ]


@cache
def copy_rate() -> float:
    """Bytes read and written in a second by a large copy within the GPU."""
    import torch
    from triton.testing import do_bench

    source = torch.rand(2**27, device="cuda")
    target = torch.empty_like(source)
    return 2e3 * source.nbytes / do_bench(lambda: target.copy_(source), return_mode="median")


def least_bytes(name: str, dim: int) -> int:
    """What a run must move if no row stays in cache from one batch to the next.

    Each row that a batch touches is read and written once, and so are its sums.
    """
    from wordvane.backends.cuda import glove_kernels, word2vec_kernels

    kernels, curvatures = (glove_kernels, 3) if name == "glove" else (word2vec_kernels, 2)
    apply_sums, touched = kernels.apply_sums, []

    class Counting:
        def __getitem__(self, grid: tuple) -> object:
            def launch(*arguments: object, **options: object) -> None:
                touched.append(arguments[curvatures][:, 0].count_nonzero())
                apply_sums[grid](*arguments, **options)

            return launch

    with patch.object(kernels, "apply_sums", Counting()):
        settings = MODELS[name](**SETTINGS[name] | {"dim": dim})
        wordvane.train(corpus(), settings, device="cuda", progress=False)
    return sum(map(int, touched)) * dim * 2 * (4 + 8)


def profile(name: str, dim: int) -> list:
    """Kernels that fill little of the time are waiting for the host to launch them."""
    import torch

    seconds = timed(name, dim, device="cuda")[1]
    settings = MODELS[name](**SETTINGS[name] | {"dim": dim})
    torch.cuda.reset_peak_memory_stats()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
        wordvane.train(corpus(), settings, device="cuda", progress=False)
    peak, on_gpu = torch.cuda.max_memory_allocated(), torch.autograd.DeviceType.CUDA
    events = [event for event in profiler.key_averages() if event.device_type == on_gpu]
    spent = {event.key: event.self_device_time_total / 1e6 for event in events}
    batches = sum(event.count for event in events if event.key == "accumulate")
    parts = [spent.pop("accumulate", 0), spent.pop("apply_sums", 0), sum(spent.values())]
    moved = least_bytes(name, dim) / seconds
    return [
        *(name, dim, f"{seconds:.2f}", f"{batches:,}", *(f"{p / seconds:.0%}" for p in parts)),
        *(f"{peak / 1e6:,.0f}", f"{moved / 1e9:,.0f}", f"{moved / copy_rate():.0%}"),
    ]


def gensim_rate(name: str, threads: int) -> float:
    """Over one epoch, without the counting of its vocabulary."""
    from gensim.models import Word2Vec

    same = {key: USUAL[key] for key in ("window", "negative", "sample")}
    same |= {"vector_size": USUAL["dim"], "alpha": USUAL["lr"], "sg": name == "skipgram"}
    model = Word2Vec(workers=threads, min_count=5, **same)
    model.build_vocab_from_freq(dict(zip(corpus().words, corpus().counts.tolist(), strict=True)))
    began, tokens = time.perf_counter(), len(corpus().ids)
    model.train(corpus_file=os.fspath(text), total_words=tokens, epochs=1)
    return tokens / (time.perf_counter() - began) / 1e6


def scaling(name: str) -> Iterator[list]:
    first = None
    for threads in (count for count in (1, 2, 4, 8, 16) if count <= usable_cores()):
        lrs = [lr(name, timed(name, USUAL["dim"], threads=threads)[1])]
        lrs += [] if name == "glove" else [gensim_rate(name, threads)]
        first = first or lrs
        cells = [(f"{r:.2f}", f"{r / one:.1f}x") for r, one in zip(lrs, first, strict=True)]
        yield [name, threads, *cells[0], *(cells[1] if cells[1:] else ("", ""))]


def report(part: str) -> None:
    cases = [(name, dim) for dim in chosen.dims for name in chosen.models]
    if part == "speed":
        header = ["model", "dim", "device", "training, s", "M words/s", "ratio", "process, s"]
        header += ["MB", "repeats", *(Path(test).stem for test in TESTS)]
        print_table(header, (row for case in cases for row in speed(*case)))
    elif part == "profile":
        print(f"A copy within the GPU moves {copy_rate() / 1e9:,.0f} GB/s.\n")
        header = [
            "model",
            "dim",
            "training, s",
            "batches",
            "accumulate",
            "apply_sums",
            "other work",
        ]
        print_table([*header, "GPU's MB", "GB/s", "of a copy"], (profile(*c) for c in cases))
    else:
        print(f"Usable cores: {usable_cores()}.\n")
        header = ["model", "threads", "M words/s", "gain", "gensim's", "gain"]
        print_table(header, (row for name in chosen.models for row in scaling(name)))
    print()


def describe_gpu() -> str:
    from wordvane.backends.cuda.gpu import find_gpu

    try:
        find_gpu()
    except wordvane.WordvaneError as error:
        raise SystemExit(f"{error}\nOnly --parts scaling runs without a GPU.") from None
    import torch
    import triton

    name = torch.cuda.get_device_name()
    return f"{name}, PyTorch {torch.__version__}, Triton {triton.__version__}.\n"


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    options.add_argument("--models", nargs="+", choices=SETTINGS, default=list(SETTINGS))
    options.add_argument("--dims", nargs="+", type=int, default=[100, 300])
    options.add_argument("--seeds", type=int, default=3)
    options.add_argument("--lines", type=int, help="take only the corpus's first lines")
    chosen = options.parse_args()
    if set(chosen.parts) != {"scaling"}:
        print(describe_gpu())
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "text.txt")
        with unpack(chosen.data, "wiki17m.txt", Path(folder)).open() as lines:
            text.write_text("".join(islice(lines, chosen.lines)))
        for part in chosen.parts:
            report(part)
