"""What figures and pages share: their colours, and how a user's text is shown."""

from wordvane.common.progress import printable

INK, MUTED, RULE = "#1f2933", "#66717e", "#dde2e7"

# The first five stay apart under the common kinds of colour blindness.
COLORS = (
    *("#2f6fb7", "#e8892b", "#1d9c78", "#c8453f", "#8b63b8", "#c9a712", "#4fb6dc", "#d96fb0"),
    *("#8a5a3c", "#7fae3a", "#24406e", "#7b8794", "#8e1f55", "#0d6b6b", "#f0968a", "#a9a0e8"),
    *("#5c6b1f", "#c4a078", "#6fd0b0", "#52307c"),
)


def legible(text: object, most: int = 40, *, keep_end: bool = False) -> str:
    """A word or name as a label: on one line, with no control character, and cut if it is long.

    >>> legible("two\\nlines"), legible("abcdef", 4), legible("abcdef", 4, keep_end=True)
    ('two\\\\nlines', 'abc…', '…def')
    """
    shown = printable(text).encode("utf-8", "backslashreplace").decode()
    shown = shown.replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")  # which XML forbids
    if len(shown) <= most:
        return shown
    return "…" + shown[1 - most :] if keep_end else shown[: most - 1] + "…"
