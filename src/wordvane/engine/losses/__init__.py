"""The losses over a vocabulary, by the names that settings take. Importing this loads no Numba."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from wordvane.engine.losses.base import Loss


class _Listed(NamedTuple):
    home: str
    draws_noise: bool  # so that settings can refuse `negative` where it would do nothing


LOSSES = {
    "negative": _Listed("negative_sampling:NegativeSampling", draws_noise=True),
    "hierarchical": _Listed("hierarchical:HierarchicalSoftmax", draws_noise=False),
    "sampled-softmax": _Listed("softmax:SampledSoftmax", draws_noise=True),
    "softmax": _Listed("softmax:Softmax", draws_noise=False),
}

if TYPE_CHECKING:
    LossName = str
else:
    LossName = Literal[tuple(LOSSES)]


def loss_class(name: str) -> type["Loss"]:
    return resolve_name(f"{__name__}.{LOSSES[name].home}")
