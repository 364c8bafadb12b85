"""Which devices there are, and what each can train."""

from typing import NoReturn

from wordvane.errors import SettingError
from wordvane.models.settings import Settings
from wordvane.models.training.run import Run

_ON_A_GPU = ("skipgram", "cbow", "glove")


def check_device(settings: Settings, run: Run) -> None:
    """Refuse a run that cannot go on its device, which is not the CPU. None falls back to that."""
    if run.device != "cuda":
        numbered = str(run.device).startswith("cuda:")
        hint = "; choose among GPUs with CUDA_VISIBLE_DEVICES" if numbered else ""
        raise SettingError(f"device must be 'cpu' or 'cuda', not {run.device!r}{hint}.")
    if run.cluster is not None:
        raise SettingError("A cluster trains on CPUs only; leave out --cluster or --device.")
    if settings.name not in _ON_A_GPU:
        _no_kernel(settings.name, f"train one of {', '.join(_ON_A_GPU)}")
    if (loss := getattr(settings, "loss", "negative")) != "negative":
        _no_kernel(f"the {loss} loss", "use negative sampling")
    if getattr(settings, "subwords", False):
        _no_kernel("subwords", "train without them")
    from wordvane.backends.cuda import card

    card.find_gpu()


def _no_kernel(what: str, remedy: str) -> NoReturn:
    raise SettingError(f"There is no GPU kernel for {what}; {remedy}, or leave out --device.")
