"""GloVe's kernels: AdaGrad as in `engine/glove.py`, on a batch of groups at once."""

import triton
import triton.language as tl

from wordvane.backends.cuda.sums import (
    COLUMNS,
    ROWS,
    UNIT,
    Tensor,
    add_rows,
    load_rows,
    step_rows,
    take,
)
from wordvane.engine.examples import glove_cells as cells
from wordvane.engine.trainers import glove

TILE = tl.constexpr(16)  # groups for one program
# A row's cells in a batch were all scored against the same stale row, so its rate is held under
# these over how sharply their loss curves. For a vector that is summed over all directions.
BIAS_STEP, VECTOR_STEP = tl.constexpr(0.5), tl.constexpr(5.0)

# A row's totals over its cells, in one cache line: of the weight f, the pull f * error, its square,
# and the last and the first of those times the other vector's squared length.
TOTALS = tl.constexpr(8)
_MASS, _PULL, _SQUARE, _SPREAD, _CURVE, _USED = map(tl.constexpr, range(6))

_GROUP, _FIELDS = tl.constexpr(cells.GROUP), tl.constexpr(cells.FIELDS)
_CONTEXTS, _LOGS, _WEIGHTS = map(tl.constexpr, (cells.CONTEXTS, cells.LOGS, cells.WEIGHTS))
_BIAS, _BIAS_SUM, _VECTOR_SUM = map(tl.constexpr, (glove.BIAS, glove.BIAS_SUM, glove.VECTOR_SUM))
_EXTRAS = tl.constexpr(4)


@triton.jit(do_not_specialize=["words", "count", "batch", "batches"])
def learn(
    table: Tensor,
    extras: Tensor,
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
    biases = tl.load(_extra(extras, word, _BIAS)) + tl.load(_extra(extras, context, _BIAS))
    error = log - biases - dot
    pull = weight * error
    tl.store(losses + 2 * tile, 0.5 * tl.sum(pull * error))
    tl.store(losses + 2 * tile + 1, tl.sum(used.to(tl.float32)))

    own_totals = _by_group(_totals(weight, pull, context_square))
    own_used = tl.max(tl.reshape(weight, (TILE, _GROUP)), axis=1) > 0
    _add_totals(totals, own, own_used, own_totals)
    _add_totals(totals, context, used, _totals(weight, pull, word_square))
    for start in range(0, DIM, COLUMNS):
        w, c = (
            load_rows(table, word, used, start, WIDTH),
            load_rows(table, context, used, start, WIDTH),
        )
        add_rows(sums, own, own_used, start, _by_group(pull[:, None] * c), DIM)
        add_rows(sums, context, used, start, pull[:, None] * w, DIM)


@triton.jit(do_not_specialize=["count"])
def settle(
    table: Tensor,
    extras: Tensor,
    sums: Tensor,
    totals: Tensor,
    count: Tensor,
    growth: Tensor,
    DIM: tl.constexpr,
    WIDTH: tl.constexpr,
) -> None:
    """Give each of `count` rows that has a mass its step."""
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    found = totals + rows.to(tl.int64) * TOTALS
    mass = take(found + _MASS, rows < count)
    if tl.max(mass) > 0:
        used = mass > 0
        bias = tl.load(_extra(extras, rows, _BIAS), used, 0.0)
        bias_sum = tl.load(_extra(extras, rows, _BIAS_SUM), used, 1.0)
        vector_sum = tl.load(_extra(extras, rows, _VECTOR_SUM), used, 1.0)
        # The barrier in `take` also keeps those three loads ahead of every thread's stores.
        bias_sum += take(found + _SQUARE, used)
        vector_sum += take(found + _SPREAD, used) * growth
        bias += take(found + _PULL, used) / tl.maximum(tl.sqrt(bias_sum), mass / BIAS_STEP)
        rates = 1 / tl.maximum(tl.sqrt(vector_sum), take(found + _CURVE, used) / VECTOR_STEP)
        tl.store(_extra(extras, rows, _BIAS), bias, used)
        tl.store(_extra(extras, rows, _BIAS_SUM), bias_sum, used)
        tl.store(_extra(extras, rows, _VECTOR_SUM), vector_sum, used)
        step_rows(table, sums, rows, used, rates, DIM, WIDTH)


@triton.jit
def _extra(extras: Tensor, rows: Tensor, which: tl.constexpr) -> Tensor:
    return extras + rows.to(tl.int64) * _EXTRAS + which


@triton.jit
def _by_group(values: Tensor) -> Tensor:
    """From a row for each cell to their sum for each group."""
    return tl.sum(tl.reshape(values, (TILE, _GROUP, values.shape[1])), axis=1)


@triton.jit
def _totals(weight: Tensor, pull: Tensor, other_square: Tensor) -> Tensor:
    which = tl.arange(0, TOTALS)[None, :]
    weight, pull, other_square = weight[:, None], pull[:, None], other_square[:, None]
    plain = tl.where(which == _PULL, pull, pull * pull)
    plain = tl.where((which == _MASS) | (which == _CURVE), weight, plain)
    return tl.where((which == _SPREAD) | (which == _CURVE), plain * other_square, plain)


@triton.jit
def _add_totals(totals: Tensor, rows: Tensor, used: Tensor, values: Tensor) -> None:
    """The mass is rounded up, as in `add_mass`."""
    which = tl.arange(0, TOTALS)[None, :]
    whole = (values * UNIT).to(tl.int64) + (which == _MASS).to(tl.int64)
    places = totals + rows.to(tl.int64)[:, None] * TOTALS + which
    tl.atomic_add(places, whole, used[:, None] & (which < _USED), sem="relaxed")
