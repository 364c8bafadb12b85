"""How much memory this process may still take."""

import sys

from wordvane.errors import SettingError
from wordvane.system import cgroups

# Bytes that are taken without asking the system, which costs an import.
ALWAYS_FREE = 2**24


def available_memory() -> int:
    """In bytes: the least that the machine, a container or job, and `ulimit` leave."""
    import psutil

    left = [psutil.virtual_memory().available, cgroups.memory_left()]
    if sys.platform == "linux":  # elsewhere these limits are absent or not enforced
        import resource

        used = psutil.Process().memory_info()
        for kind, taken in ((resource.RLIMIT_AS, used.vms), (resource.RLIMIT_DATA, used.data)):
            limit, _ = resource.getrlimit(kind)
            if limit != resource.RLIM_INFINITY:
                left.append(max(0, limit - taken))
    return int(min(left))


def check_memory(needed: float, what: str, remedy: str) -> None:
    """Refuse, before any is taken, a number of bytes that is not available."""
    if needed > ALWAYS_FREE and needed > (free := available_memory()):
        raise SettingError(
            f"{what} need {_amount(needed)} of memory, but {_amount(free)} is free; {remedy}."
        )


def _amount(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
