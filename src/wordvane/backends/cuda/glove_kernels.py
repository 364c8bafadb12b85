"""GloVe's kernels: the CPU's AdaGrad, on a batch of groups of cells at once."""

import triton
import triton.language as tl

from wordvane.backends.cuda.fixed_point import (
    COLUMNS,
    ROWS,
    UNIT,
    Tensor,
    add_rows,
    load_rows,
    step_rows,
    take,
)
from wordvane.engine.losses import glove_weighting as glove
from wordvane.engine.sgd.learning_rate import GPU_GLOVE_BIAS_LIMIT, GPU_GLOVE_VECTOR_LIMIT

TILE = tl.constexpr(16)  # groups for one program
BIAS_LIMIT, VECTOR_LIMIT = tl.constexpr(GPU_GLOVE_BIAS_LIMIT), tl.constexpr(GPU_GLOVE_VECTOR_LIMIT)

# A row's totals over its cells, in one cache line: of the weight f, coef = f · error, its square,
# and the last and the first of those times the other vector's squared length.
TOTALS = tl.constexpr(8)
_WEIGHT, _COEF, _SQUARE, _GRADIENT, _CURVE, _USED = map(tl.constexpr, range(6))

_GROUP, _FIELDS = tl.constexpr(glove.GROUP), tl.constexpr(glove.FIELDS)
_CONTEXTS, _LOGS, _WEIGHTS = map(tl.constexpr, (glove.CONTEXTS, glove.LOGS, glove.WEIGHTS))
_BIAS, _BIAS_SUM, _VECTOR_SUM = map(tl.constexpr, (glove.BIAS, glove.BIAS_SUM, glove.VECTOR_SUM))
_SCALARS = tl.constexpr(4)


@triton.jit(do_not_specialize=["words", "count", "batch", "batches"])
def accumulate(
    table: Tensor,
    scalars: Tensor,
    sums: Tensor,
    totals: Tensor,
    groups: Tensor,
    losses: Tensor,
    words: Tensor,
    count: Tensor,
    batch: Tensor,
    batches: Tensor,
    DIM: tl.constexpr,
    WIDTH: tl.constexpr,
) -> None:
    """Add to `sums` and `totals` for the tiles batch, batch + batches and so on."""
    tile = tl.program_id(0).to(tl.int64) * batches + batch
    at, cell = tile * TILE + tl.arange(0, TILE), tl.arange(0, TILE * _GROUP)
    own = tl.load(groups + at * _FIELDS, at < count, 0)
    group = tile * TILE + cell // _GROUP
    fields, inside = groups + group * _FIELDS + cell % _GROUP, group < count
    word = tl.load(groups + group * _FIELDS, inside, 0)
    context = words + tl.load(fields + _CONTEXTS, inside, 0)
    log = tl.load(fields + _LOGS, inside, 0).to(tl.float32, bitcast=True)
    weight = tl.load(fields + _WEIGHTS, inside, 0).to(tl.float32, bitcast=True)
    used = weight > 0

    dot = tl.zeros((TILE * _GROUP,), tl.float32)
    word_square, context_square = dot, dot
    for start in range(0, DIM, COLUMNS):
        w, c = (
            load_rows(table, word, used, start, WIDTH),
            load_rows(table, context, used, start, WIDTH),
        )
        dot += tl.sum(w * c, axis=1)
        word_square += tl.sum(w * w, axis=1)
        context_square += tl.sum(c * c, axis=1)
    biases = tl.load(_scalar(scalars, word, _BIAS)) + tl.load(_scalar(scalars, context, _BIAS))
    error = log - biases - dot
    coef = weight * error
    tl.store(losses + 2 * tile, 0.5 * tl.sum(coef * error))
    tl.store(losses + 2 * tile + 1, tl.sum(used.to(tl.float32)))

    own_totals = _by_group(_totals(weight, coef, context_square))
    own_used = tl.max(tl.reshape(weight, (TILE, _GROUP)), axis=1) > 0
    _add_totals(totals, own, own_used, own_totals)
    _add_totals(totals, context, used, _totals(weight, coef, word_square))
    for start in range(0, DIM, COLUMNS):
        w, c = (
            load_rows(table, word, used, start, WIDTH),
            load_rows(table, context, used, start, WIDTH),
        )
        add_rows(sums, own, own_used, start, _by_group(coef[:, None] * c), DIM)
        add_rows(sums, context, used, start, coef[:, None] * w, DIM)


@triton.jit(do_not_specialize=["count"])
def apply_sums(
    table: Tensor,
    scalars: Tensor,
    sums: Tensor,
    totals: Tensor,
    count: Tensor,
    growth: Tensor,
    DIM: tl.constexpr,
    WIDTH: tl.constexpr,
) -> None:
    """Take AdaGrad's step, with its rate capped, for each row that the batch touched."""
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    found = totals + rows.to(tl.int64) * TOTALS
    total_weight = take(found + _WEIGHT, rows < count)
    if tl.max(total_weight) > 0:
        used = total_weight > 0
        bias = tl.load(_scalar(scalars, rows, _BIAS), used, 0.0)
        bias_sum = tl.load(_scalar(scalars, rows, _BIAS_SUM), used, 1.0)
        vector_sum = tl.load(_scalar(scalars, rows, _VECTOR_SUM), used, 1.0)
        # The barrier in `take` also keeps those three loads ahead of every thread's stores.
        bias_sum += take(found + _SQUARE, used)
        vector_sum += take(found + _GRADIENT, used) * growth
        bias += take(found + _COEF, used) / tl.maximum(tl.sqrt(bias_sum), total_weight / BIAS_LIMIT)
        lrs = 1 / tl.maximum(tl.sqrt(vector_sum), take(found + _CURVE, used) / VECTOR_LIMIT)
        tl.store(_scalar(scalars, rows, _BIAS), bias, used)
        tl.store(_scalar(scalars, rows, _BIAS_SUM), bias_sum, used)
        tl.store(_scalar(scalars, rows, _VECTOR_SUM), vector_sum, used)
        step_rows(table, sums, rows, used, lrs, DIM, WIDTH)


@triton.jit
def _scalar(scalars: Tensor, rows: Tensor, which: tl.constexpr) -> Tensor:
    return scalars + rows.to(tl.int64) * _SCALARS + which


@triton.jit
def _by_group(values: Tensor) -> Tensor:
    """From a row for each cell to their sum for each group."""
    return tl.sum(tl.reshape(values, (TILE, _GROUP, values.shape[1])), axis=1)


@triton.jit
def _totals(weight: Tensor, coef: Tensor, other_square: Tensor) -> Tensor:
    which = tl.arange(0, TOTALS)[None, :]
    weight, coef, other_square = weight[:, None], coef[:, None], other_square[:, None]
    plain = tl.where(which == _COEF, coef, coef * coef)
    plain = tl.where((which == _WEIGHT) | (which == _CURVE), weight, plain)
    return tl.where((which == _GRADIENT) | (which == _CURVE), plain * other_square, plain)


@triton.jit
def _add_totals(totals: Tensor, rows: Tensor, used: Tensor, values: Tensor) -> None:
    """The weight is rounded up, as in `add_curvature`."""
    which = tl.arange(0, TOTALS)[None, :]
    whole = (values * UNIT).to(tl.int64) + (which == _WEIGHT).to(tl.int64)
    places = totals + rows.to(tl.int64)[:, None] * TOTALS + which
    tl.atomic_add(places, whole, used[:, None] & (which < _USED), sem="relaxed")
