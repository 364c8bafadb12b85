"""Finding the GPU, and keeping within its memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from wordvane.errors import SettingError, import_extra

if TYPE_CHECKING:
    import torch

_OLDEST = (8, 0)  # compute capability: Triton's least, and the first with TF32
_SPARE = 2**28  # bytes, for the kernels' code and the allocator's rounding
_REMEDY = "lower --dim, raise --min-count, or leave out --device"


def find_gpu() -> "torch.device":
    """PyTorch's current GPU, or an error that says why the kernels cannot run on it."""
    torch, triton = import_extra("torch", "cuda"), import_extra("triton", "cuda")
    if triton.knobs.runtime.interpret:
        raise SettingError("TRITON_INTERPRET would run the GPU's kernels on the CPU; unset it.")
    if not torch.version.cuda:
        raise SettingError(
            f"PyTorch {torch.__version__} was built without CUDA; install a CUDA build of it, "
            "or leave out --device."
        )
    if not torch.cuda.is_available():
        raise SettingError(
            "No NVIDIA GPU was found; check nvidia-smi and CUDA_VISIBLE_DEVICES, "
            "or leave out --device."
        )
    try:
        capability, name = torch.cuda.get_device_capability(), torch.cuda.get_device_name()
        torch.cuda.mem_get_info()  # fails if the card is full, or another process has it alone
        triton.runtime.driver.active.get_current_target()  # builds a module, with the C compiler
    except Exception as error:
        cause = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
        raise SettingError(
            f"The GPU cannot be started ({cause}); it needs free memory, and Triton needs a C "
            "compiler and Python's headers."
        ) from error
    if capability < _OLDEST:
        raise SettingError(
            f"The {name} has compute capability {capability[0]}.{capability[1]}, but the kernels "
            f"need {_OLDEST[0]}.{_OLDEST[1]} or later; leave out --device."
        )
    return torch.device("cuda", torch.cuda.current_device())


def free_bytes(device: "torch.device") -> int:
    import torch

    unused = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return max(0, torch.cuda.mem_get_info(device)[0] + unused - _SPARE)


def check_room(device: "torch.device", needed: int, words: int) -> int:
    """Refuse a number of bytes that the GPU does not have free, or give how many more it has."""
    if needed > (free := free_bytes(device)):
        raise SettingError(
            f"Training {words:,} words needs {needed / 1e9:,.2f} GB on the GPU, but "
            f"{free / 1e9:,.2f} GB is free; {_REMEDY}."
        )
    return free - needed


@contextmanager
def within_memory() -> Iterator[None]:
    """Another process may take the memory that `check_room` saw."""
    import torch

    try:
        yield
    except torch.cuda.OutOfMemoryError as error:
        raise SettingError(f"The GPU ran out of memory; {_REMEDY}.") from error
