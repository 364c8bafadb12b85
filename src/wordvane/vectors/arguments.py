"""Checking the arguments of queries."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from wordvane.common.messages import shown
from wordvane.errors import SettingError
from wordvane.system.threads import thread_count


def checked_threads(threads: int | None) -> int | None:
    """None stays None, which leaves the number to `parallel_map`."""
    return None if threads is None else thread_count(threads)


def finite(numbers: Any, dim: int) -> np.ndarray:
    """Check that an argument is one vector."""
    vector = np.asarray(numbers)
    if vector.shape != (dim,) or vector.dtype.kind not in "fiu" or not np.isfinite(vector).all():
        raise SettingError(f"A vector must hold {dim} finite numbers: {shown(numbers)}.")
    return vector


def multiplies(method: str) -> bool:
    """Check the name of a way to solve analogies, and say whether it is 3CosMul."""
    if str(method).lower() not in ("3cosadd", "3cosmul"):
        raise SettingError(f"method must be '3cosadd' or '3cosmul', not {shown(method)}.")
    return method.lower() == "3cosmul"


def listed(keys: Any) -> list[Any]:
    """A lone key as a list of one, never of its characters."""
    return list(keys) if isinstance(keys, Iterable) and not isinstance(keys, str) else [keys]


def weighted(terms: Any, sign: float) -> list[tuple[Any, float]]:
    """Each key or vector of one side of a query, with its weight."""
    if terms is None:
        return []
    if isinstance(terms, str):
        return [(terms, sign)]
    lone_vector = isinstance(terms, np.ndarray) and terms.ndim == 1 and terms.dtype.kind == "f"
    lone_pair = isinstance(terms, tuple) and len(terms) == 2 and isinstance(terms[1], float)
    terms = [terms] if lone_vector or lone_pair else listed(terms)
    return [_pair(term, sign) if isinstance(term, tuple | list) else (term, sign) for term in terms]


def _pair(term: Any, sign: float) -> tuple[Any, float]:
    if len(term) == 2 and isinstance(term[1], int | float | np.number) and np.isfinite(term[1]):
        # gensim wants the minus written out, so both spellings of "take away" must do so.
        return term[0], float(term[1]) if sign > 0 else -abs(float(term[1]))
    raise SettingError(f"A term is a key, an array or (key, weight), not {shown(term)}.")
