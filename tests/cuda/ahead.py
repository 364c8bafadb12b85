"""Compile every kernel for an H100, with no GPU, and print what each uses as a line of JSON.

The trainers make their own launches, to a driver that only names the target. So the kernels are
compiled with the types and specializations that a GPU would get, as often as it would compile them.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import torch
import triton
from triton.backends.compiler import GPUTarget
from triton.backends.nvidia.compiler import get_ptxas

import wordvane
from wordvane.backends.cuda import gpu, stream
from wordvane.models.training.epochs import EpochLoop

CASES = {
    "skipgram": wordvane.SkipGram,
    "cbow": wordvane.CBOW,
    "glove": wordvane.GloVe,
    "skipgram-wide": lambda **more: wordvane.SkipGram(window=1000, negative=1000, **more),
    "cbow-wide": lambda **more: wordvane.CBOW(window=1000, context="sum", **more),
}
compiled = {}


def compile_only(kernel, grid):
    def launch(*arguments, **options):
        made = kernel.warmup(*arguments, grid=grid, **options)
        compiled[made.hash] = kernel.fn.__name__, made
        if kernel is stream.draw_tokens:  # so that there are windows to launch the rest on
            arguments[2].zero_(), arguments[3].fill_(1)

    return launch


def launch_all(loop, run):
    for epoch, end in enumerate([0, loop.trainer.rounds, loop.trainer.rounds]):
        loop.trainer.run(epoch, 0, end, lambda _: None)
    raise StopIteration


def describe(name, made):
    ptx = made.asm["ptx"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.ptx").write_text(ptx)
        command = [get_ptxas(90).path, "-v", "--gpu-name=sm_90a", "kernel.ptx"]
        log = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stderr
    return {
        "kernel": name,
        "target": re.search(r"\.target (\w+)", ptx)[1],
        "registers": int(re.search(r"Used (\d+) registers", log)[1]),
        "spilled": sum(map(int, re.findall(r"(\d+) bytes spill", log))),
        "shared": made.metadata.shared,
        "atomics": sorted(set(re.findall(r"\b(?:atom|red)\.global[\w.]+", ptx))),
        "products": sorted(set(re.findall(r"\b(?:wg)?mma\.[\w.]*tf32", ptx))),
    }


if __name__ == "__main__":
    triton.runtime.driver.set_active(
        SimpleNamespace(
            get_current_target=lambda: GPUTarget("cuda", 90, 32),
            get_current_device=lambda: 0,
            get_current_stream=lambda device: 0,
        )
    )
    triton.JITFunction.__getitem__, EpochLoop.run = compile_only, launch_all
    gpu.find_gpu, gpu.free_bytes = lambda: torch.device("cpu"), lambda device: 2**31
    stream.ROUND = 300
    corpus = wordvane.Corpus(np.random.default_rng(0).integers(0, 16, (50, 20)))
    for case in sys.argv[1:]:  # such as cbow:300
        model, dim = case.split(":")
        compiled.clear()
        try:
            wordvane.train(corpus, CASES[model](dim=int(dim), epochs=3), device="cuda")
        except StopIteration:
            for name, made in compiled.values():
                print(json.dumps({"case": case, **describe(name, made)}), flush=True)
