import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

SIZES = [
    f"{model}:{dim}" for model in ("skipgram", "cbow", "glove") for dim in (25, 100, 300, 1000)
]
CASES = [*SIZES, "skipgram-wide:100", "cbow-wide:100"]


@pytest.fixture(scope="module")
def compiled():
    """In a process of its own, since this one may be interpreting."""
    command = [sys.executable, Path(__file__).with_name("ahead.py"), *CASES]
    environment = os.environ | {"TRITON_INTERPRET": "0"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0 and "Warning" not in done.stderr, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("case", CASES)
def test_a_run_compiles_each_kernel_once_for_an_h100_with_no_spill(case, compiled):
    kernels = [kernel for kernel in compiled if kernel["case"] == case]
    names = ["accumulate", "apply_sums"] + ["draw_tokens"] * (not case.startswith("glove"))
    assert sorted(kernel["kernel"] for kernel in kernels) == sorted(names)
    for kernel in kernels:
        assert kernel["target"] == "sm_90a" and kernel["spilled"] == 0
        assert kernel["shared"] <= 99 * 1024  # the least that a card which we accept has
        assert bool(kernel["atomics"]) == (kernel["kernel"] == "accumulate")
        assert all("relaxed" in name and name.endswith("add.u64") for name in kernel["atomics"])
