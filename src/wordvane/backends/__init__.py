"""Where a model is trained: on this machine's CPU, on a GPU, or on a Ray cluster."""

from collections.abc import Callable

from wordvane.backends.base import Backend
from wordvane.backends.cpu import CpuBackend
from wordvane.backends.cuda import CudaBackend
from wordvane.backends.ray import RayBackend
from wordvane.errors import SettingError

DEVICES: dict[str, type[Backend]] = {"cpu": CpuBackend, "cuda": CudaBackend}


def choose_backend(
    device: str, cluster: str | None, threads: int | None, say: Callable[[str], None]
) -> Backend:
    if not isinstance(device, str) or device not in DEVICES:
        numbered = str(device).startswith("cuda:")
        hint = "; choose among GPUs with CUDA_VISIBLE_DEVICES" if numbered else ""
        raise SettingError(
            f"device must be {' or '.join(map(repr, DEVICES))}, not {device!r}{hint}."
        )
    if cluster is None:
        return DEVICES[device](threads=threads, say=say)
    if device != "cpu":
        raise SettingError("A cluster trains on CPUs only; leave out --cluster or --device.")
    return RayBackend(cluster=cluster, threads=threads, say=say)
