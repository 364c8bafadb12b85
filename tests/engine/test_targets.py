"""The inner loops become vector code on CPUs other than the one that runs the tests."""

import re

import numpy as np
import pytest
from llvmlite import binding
from numba import njit

from wordvane.engine.losses.tile import score_tile, step_tile
from wordvane.engine.runtime.activations import exponential, sigmoid
from wordvane.engine.runtime.rows import copy_row
from wordvane.engine.runtime.simd import HALF, load, row, store

TARGETS = {
    "Arm": ("aarch64-linux-gnu", "neoverse-n1", r"fmla\s+v\d+\.4s", r"fmadd\s+s"),
    "Apple": ("arm64-apple-macos", "apple-m1", r"fmla\.4s|fmla\s+v\d+\.4s", r"fmadd\s+s"),
    "AVX2": ("x86_64-linux-gnu", "haswell", r"vfmadd\d+ps.*ymm", r"vfmadd\d+ss"),
    "AVX-512": ("x86_64-linux-gnu", "znver4", r"vfmadd\d+ps.*[yz]mm", r"vfmadd\d+ss"),
}


@njit(_nrt=False, no_cfunc_wrapper=True)
def loops(hidden, table, short, pairs, count, gain):
    sides, gains = (hidden, table, row(pairs, 0)), row(gain, 0)
    copy_row(row(hidden, 0), row(short, 0), hidden.shape[1])
    score_tile(row(pairs, 0), count, sides, gains, short, True)
    store(gains, 0, exponential(sigmoid(load(gains, 0))))
    step_tile(row(pairs, 0), count, sides, sides, gains, gains)
    copy_row(row(short, 0), row(hidden, 0), hidden.shape[1])


@pytest.mark.parametrize("name", TARGETS)
def test_a_tile_compiles_to_vector_multiply_adds(name):
    triple, cpu, vector, scalar = TARGETS[name]
    hidden, table = np.zeros((2, 1, 16), np.float32)
    loops(hidden, table, np.zeros((1, 16), HALF), np.zeros(99, int), 0, np.zeros(99, np.float32))
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    machine = binding.Target.from_triple(triple).create_target_machine(cpu=cpu)
    module = binding.parse_assembly(loops.inspect_llvm(loops.signatures[0]))
    module.triple, module.data_layout = triple, str(machine.target_data)
    assembly = machine.emit_assembly(module)
    assert len(re.findall(vector, assembly)) >= 30
    assert not re.search(scalar, assembly)
    assert not re.search("hfsf|sfhf|h2f|f2h", assembly)  # calls that convert float16
