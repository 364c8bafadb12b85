"""Sums of gradients in 64-bit fixed point, which are the same in any order of addition."""

from typing import TypeAlias

import torch
import triton
import triton.language as tl

Tensor: TypeAlias = tl.tensor  # in a kernel: a block, a scalar or a pointer

UNIT = tl.constexpr(2.0**28)  # so a sum has steps of 4e-9, and holds up to 3e10
COLUMNS = tl.constexpr(32)  # of a row at a time, so that no dimension runs out of registers
ROWS = tl.constexpr(32)  # that one program applies
# For every launch. Triton warns unless it is told whether to fuse. The loops are too short to gain
# from being pipelined, which takes registers.
OPTIONS = {"enable_fp_fusion": True, "num_stages": 1}


def make_sums(rows: int, columns: int, device: torch.device) -> torch.Tensor:
    return torch.zeros((rows, columns), dtype=torch.int64, device=device)


@triton.jit
def load_rows(
    table: Tensor, rows: Tensor, used: Tensor, start: Tensor, WIDTH: tl.constexpr
) -> Tensor:
    """COLUMNS columns of some rows. Unused rows, and columns past the end, are zero."""
    columns = start + tl.arange(0, COLUMNS)[None, :]
    places = table + rows.to(tl.int64)[:, None] * WIDTH + columns
    return tl.load(places, used[:, None] & (columns < WIDTH), 0.0)


@triton.jit
def add_rows(
    sums: Tensor, rows: Tensor, used: Tensor, start: Tensor, values: Tensor, DIM: tl.constexpr
) -> None:
    columns = start + tl.arange(0, values.shape[1])[None, :]
    # Told of no more alignment than one sum's, Triton gives neighbouring sums to neighbouring
    # threads, and each atomic instruction fills its sectors.
    places = tl.multiple_of(sums + rows.to(tl.int64)[:, None] * DIM + columns, [8, 8])
    tl.atomic_add(
        places, (values * UNIT).to(tl.int64), used[:, None] & (columns < DIM), sem="relaxed"
    )


@triton.jit
def add_curvature(places: Tensor, curvature: Tensor) -> None:
    """Rounded up, since a curvature above zero is also what tells that a row has sums to apply."""
    tl.atomic_add(places, (curvature * UNIT).to(tl.int64) + 1, curvature > 0, sem="relaxed")


@triton.jit
def take(places: Tensor, used: Tensor) -> Tensor:
    """Read sums that this program owns, and leave zeros."""
    values = tl.load(places, used, 0)
    tl.debug_barrier()  # several threads may read one sum, and none may find it cleared
    tl.store(places, 0, used)
    return values.to(tl.float32) * (1 / UNIT)


@triton.jit
def step_rows(
    table: Tensor,
    sums: Tensor,
    rows: Tensor,
    used: Tensor,
    lrs: Tensor,
    DIM: tl.constexpr,
    WIDTH: tl.constexpr,
) -> None:
    """Move rows that this program owns by their lrs times their sums, and clear the sums."""
    wide = rows.to(tl.int64)[:, None]
    for start in range(0, DIM, COLUMNS):
        columns = start + tl.arange(0, COLUMNS)[None, :]
        inside = used[:, None] & (columns < DIM)
        old = tl.load(table + wide * WIDTH + columns, inside, 0.0)
        step = lrs[:, None] * take(sums + wide * DIM + columns, inside)
        tl.store(table + wide * WIDTH + columns, old + step, inside)
