"""Values and counts as they stand in a message to a person."""

from collections.abc import Sequence


def shown(value: object) -> str:
    """A value quoted for a message, cut if it is long."""
    text = repr(value.decode(errors="replace") if isinstance(value, bytes) else value)
    return text if len(text) <= 60 else text[:57] + "..."


def some(values: Sequence[object]) -> str:
    """The first few of many values, for a message."""
    more = f" and {len(values) - 3:,} more" if len(values) > 3 else ""
    return ", ".join(map(shown, values[:3])) + more


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "file"), counted(2500, "file")
    ('1 file', '2,500 files')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[object], most: int = 5) -> str:
    """
    >>> listed("abcd", most=2)
    'a, b and 2 more'
    """
    shown = ", ".join(shortened(name, 200) for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def shortened(value: object, most: int = 40) -> str:
    text = str(value)
    return text if len(text) <= most else text[:most] + "…"
