"""How much memory this process may still take."""

from wordvane.errors import SettingError

_WORTH_CHECKING = 2**28  # bytes


def available_memory() -> int:
    """In bytes."""
    import psutil

    return psutil.virtual_memory().available


def check_memory(needed: float, what: str, remedy: str) -> None:
    """Refuse, before any is taken, a number of bytes that is not available."""
    if needed > _WORTH_CHECKING and needed > (free := available_memory()):
        raise SettingError(
            f"{what} need {needed / 1e9:,.1f} GB of memory, but {free / 1e9:,.1f} GB is free; "
            f"{remedy}."
        )
