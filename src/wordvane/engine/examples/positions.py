"""How the models with word order number a window's places. Plain Python, for predictions too."""

from typing import Any


def position_slot(offset: Any, window: int) -> Any:
    """The offsets -window..-1 and 1..window, numbered from 0; for one offset or an array."""
    return offset + window - (offset > 0)
