"""word2vec's kernels: -log σ(hidden · target) - Σ log σ(-hidden · noise), as matrix products.

A tile is 16 positions in a row. Its hidden vectors are scored against a list of output rows: first
the words that they might predict, then noise words that they all share, weighted so that each
example meets `negative` of them in sum. A long list is cut into parts, with one program for each.
"""

import triton
import triton.language as tl

from wordvane.backends.cuda.fixed_point import (
    COLUMNS,
    ROWS,
    Tensor,
    add_curvature,
    add_rows,
    load_rows,
    step_rows,
    take,
)
from wordvane.engine.examples.job import Hidden
from wordvane.engine.runtime import rng
from wordvane.engine.sgd.learning_rate import GPU_WORD2VEC_LIMIT

TILE = tl.constexpr(16)
LIMIT = tl.constexpr(GPU_WORD2VEC_LIMIT)

_SPAN = tl.constexpr(32)  # positions of context at a time
_CENTER, _MEAN = tl.constexpr(int(Hidden.CENTER)), tl.constexpr(int(Hidden.MEAN))
_GOLDEN, _LOW = tl.constexpr(rng.GOLDEN), tl.constexpr(2**32 - 1)


@triton.jit(do_not_specialize=["words", "positions", "first", "stride", "key"])
def accumulate(
    table: Tensor,
    sums: Tensor,
    curvatures: Tensor,
    alias: Tensor,
    windows: Tensor,
    losses: Tensor,
    words: Tensor,
    positions: Tensor,
    first: Tensor,
    stride: Tensor,
    key: Tensor,
    DIM: tl.constexpr,
    WIDTH: tl.constexpr,
    WINDOW: tl.constexpr,
    HIDDEN: tl.constexpr,
    OTHERS: tl.constexpr,
    NOISE_WEIGHT: tl.constexpr,
) -> None:
    """Add to `sums` the downhill gradients of a round's tiles from the `first` on."""
    tile_number, part, parts = (
        (first + tl.program_id(0)).to(tl.int64),
        tl.program_id(1),
        tl.num_programs(1),
    )
    begin = (tile_number * stride % tl.cdiv(positions, TILE)).to(tl.int32) * TILE
    at = begin + tl.arange(0, TILE)
    left = tl.load(windows + 3 * at + 1, at < positions, 0)
    right = tl.load(windows + 3 * at + 2, at < positions, 0)
    tile = begin, at, left, right
    live, contexts = left + right > 0, (left + right).to(tl.float32)

    slot = part * OTHERS + tl.arange(0, OTHERS)
    if HIDDEN == _CENTER:
        place, real = begin - WINDOW + slot, slot < TILE + 2 * WINDOW
        target, examples = _band(tile, place), contexts
    else:
        place, real = begin + slot, slot < TILE
        target, examples = (at[:, None] == place[None, :]) & live[:, None], live.to(tl.float32)
    noise = _draw(alias, words, key + tile_number * parts * OTHERS + slot)
    others = words + tl.where(real, _rows_at(windows, positions, place), noise)
    weights = tl.where(real[None, :], target.to(tl.float32), examples[:, None] * NOISE_WEIGHT)
    met = tl.max(weights, axis=0) > 0
    share = 1 / tl.maximum(contexts, 1.0) if HIDDEN == _MEAN else tl.full((TILE,), 1, tl.float32)

    scores = tl.zeros((TILE, OTHERS), tl.float32)
    hidden_size, output_size = tl.full((TILE,), 1, tl.float32), tl.full((OTHERS,), 1, tl.float32)
    for start in range(0, DIM, COLUMNS):
        hidden = _hidden(table, windows, positions, tile, share, start, WIDTH, WINDOW, HIDDEN)
        outputs = load_rows(table, others, met, start, WIDTH)
        scores += _product(hidden, tl.trans(outputs))
        hidden_size += tl.sum(hidden * hidden, axis=1)
        output_size += tl.sum(outputs * outputs, axis=1)
    wrong = tl.where(real[None, :], -scores, scores)
    small = tl.exp(-tl.abs(wrong))
    coefs = weights * tl.where(wrong > 0, 1.0, small) / (1 + small)  # weights * σ(wrong)
    slopes = tl.where(real[None, :], coefs, -coefs)
    loss_sums = losses + 2 * (tile_number * parts + part)
    tl.store(loss_sums, tl.sum(weights * (tl.maximum(wrong, 0.0) + tl.log(1 + small))))
    tl.store(loss_sums + 1, tl.where(part == 0, tl.sum(examples), 0.0))

    output_curvature = tl.sum(coefs * hidden_size[:, None], axis=0)
    hidden_curvature = tl.sum(coefs * output_size[None, :], axis=1)
    add_curvature(curvatures + others, output_curvature)
    centers = _rows_at(windows, positions, at)
    if HIDDEN == _CENTER:
        add_curvature(curvatures + centers, hidden_curvature)
    else:
        for offset in range(0, TILE + 2 * WINDOW, _SPAN):
            rows, band = _context(windows, positions, tile, offset - WINDOW)
            add_curvature(
                curvatures + rows, tl.sum(band * (hidden_curvature * share)[:, None], axis=0)
            )

    for start in range(0, DIM, COLUMNS):
        hidden = _hidden(table, windows, positions, tile, share, start, WIDTH, WINDOW, HIDDEN)
        # Transposed, it is too short for Hopper's wgmma, so all cards use the same instruction.
        moves = tl.trans(_product(tl.trans(hidden), slopes))
        add_rows(sums, others, output_curvature > 0, start, moves, DIM)
        errors = _product(slopes, load_rows(table, others, met, start, WIDTH))
        if HIDDEN == _CENTER:
            add_rows(sums, centers, hidden_curvature > 0, start, errors, DIM)
        else:  # each word of a mean gets the whole error, as in word2vec
            for offset in range(0, TILE + 2 * WINDOW, _SPAN):
                rows, band = _context(windows, positions, tile, offset - WINDOW)
                used = tl.max(band, axis=0) > 0
                add_rows(sums, rows, used, start, _product(tl.trans(band), errors), DIM)


@triton.jit(do_not_specialize=["count"])
def apply_sums(
    table: Tensor,
    sums: Tensor,
    curvatures: Tensor,
    lr_scale: Tensor,
    count: Tensor,
    lr: Tensor,
    DIM: tl.constexpr,
    WIDTH: tl.constexpr,
) -> None:
    """row += lr / max(1, lr · curvature / LIMIT) · sum, for each row that the batch touched."""
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    curvature = take(curvatures + rows, rows < count)
    if tl.max(curvature) > 0:
        lrs = (
            tl.load(lr_scale + rows, curvature > 0, 0.0)
            * lr
            / tl.maximum(1.0, lr * curvature / LIMIT)
        )
        step_rows(table, sums, rows, curvature > 0, lrs, DIM, WIDTH)


@triton.jit
def _product(a: Tensor, b: Tensor) -> Tensor:
    return tl.dot(a, b, input_precision="tf32")


@triton.jit
def _draw(alias: Tensor, size: Tensor, counter: Tensor) -> Tensor:
    """The rows that `rng.draw` gives."""
    bits = counter * _GOLDEN
    own = ((bits >> 32) & _LOW) * size >> 32
    kept = (bits & _LOW) < tl.load(alias + 2 * own)
    return tl.where(kept, own, tl.load(alias + 2 * own + 1)).to(tl.int32)


@triton.jit
def _rows_at(windows: Tensor, positions: Tensor, places: Tensor) -> Tensor:
    return tl.load(windows + 3 * places, (places >= 0) & (places < positions), 0)


@triton.jit
def _band(tile: tl.tuple, places: Tensor) -> Tensor:
    """For each of a tile's positions, which of `places` are its context."""
    _, at, left, right = tile
    offsets = places[None, :] - at[:, None]
    return (offsets >= -left[:, None]) & (offsets <= right[:, None]) & (offsets != 0)


@triton.jit
def _context(windows: Tensor, positions: Tensor, tile: tl.tuple, offset: Tensor) -> tl.tuple:
    """The rows of a span of positions, and their band."""
    places = tile[0] + offset + tl.arange(0, _SPAN)
    return _rows_at(windows, positions, places), _band(tile, places).to(tl.float32)


@triton.jit
def _hidden(
    table: Tensor,
    windows: Tensor,
    positions: Tensor,
    tile: tl.tuple,
    share: Tensor,
    start: Tensor,
    WIDTH: tl.constexpr,
    WINDOW: tl.constexpr,
    HIDDEN: tl.constexpr,
) -> Tensor:
    """Some columns of a tile's hidden vectors."""
    if HIDDEN == _CENTER:
        at = tile[1]
        hidden = load_rows(table, _rows_at(windows, positions, at), at < positions, start, WIDTH)
    else:
        hidden = tl.zeros((TILE, COLUMNS), tl.float32)
        for offset in range(0, TILE + 2 * WINDOW, _SPAN):
            rows, band = _context(windows, positions, tile, offset - WINDOW)
            hidden += _product(band, load_rows(table, rows, tl.max(band, axis=0) > 0, start, WIDTH))
        hidden *= share[:, None]
    return hidden
