"""Checks of numeric arguments. Each returns the value as Python's own int or float."""

import math
import operator
from numbers import Real
from typing import Any

from wordvane.common.messages import shown
from wordvane.errors import SettingError

DEFAULT_SEED = 1


def whole_number(name: str, value: Any, least: int = 1, most: int | None = None) -> int:
    whole = hasattr(value, "__index__") and not isinstance(value, bool)
    if not whole or value < least or (most is not None and value > most):
        span = f"of {least:,} or more" if most is None else f"from {least:,} to {most:,}"
        raise SettingError(f"{name} must be a whole number {span}, not {shown(value)}.")
    return operator.index(value)


def real_number(name: str, value: Any, least: float = -math.inf, most: float = math.inf) -> float:
    real = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    if not real or not least <= value <= most:
        span = f" from {least:g} to {most:g}" if math.isfinite(most) else ""
        raise SettingError(f"{name} must be a number{span}, not {shown(value)}.")
    return float(value)


def checked_seed(seed: Any) -> int:
    return whole_number("seed", seed, 0, 2**64 - 1)
