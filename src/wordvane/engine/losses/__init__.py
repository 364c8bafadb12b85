"""The losses of the general schedule. Each works with every kind of hidden vector."""

from collections.abc import Callable

from wordvane.engine.job import Job
from wordvane.engine.losses.base import Errors, Maker, Turn
from wordvane.engine.losses.hierarchical import HierarchicalMaker
from wordvane.engine.losses.negative import NegativeMaker
from wordvane.engine.losses.softmax import SoftmaxMaker

__all__ = ["LOSSES", "Errors", "Turn"]

LOSSES: dict[str, Callable[[Job], Maker]] = {
    "negative": NegativeMaker,
    "hierarchical": HierarchicalMaker,
    "sampled-softmax": SoftmaxMaker,
    "softmax": SoftmaxMaker,
}
