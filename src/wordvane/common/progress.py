"""Progress and messages, on standard error."""

import sys
import time
from contextlib import suppress
from types import TracebackType
from typing import Any, Self

_SECONDS_BETWEEN_LINES, _SECONDS_BETWEEN_REWRITES = 30, 0.25


def printable(text: object) -> str:
    """Escape the characters that a terminal would obey rather than show.

    >>> print(printable("red\\x1b[31m"))
    red\\x1b[31m
    """
    text = str(text)
    return text if text.isprintable() else text.translate(_ESCAPES)


_CONTROLS = [*range(32), *range(127, 160), *range(0x2028, 0x202F), *range(0x2066, 0x206A)]
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in _CONTROLS}


def say(message: str) -> None:
    """Write one line on standard error. A log that is full or closed must not end the work."""
    with suppress(OSError):
        print(printable(message), file=sys.stderr, flush=True)


def wanted(progress: bool | None) -> bool:
    """None means: when a person is watching, at a terminal or in a notebook."""
    if progress is None:
        return "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    return progress


class Progress:
    """A bar with a rate and the time left; in a log file, a plain line now and then."""

    def __init__(self, title: str, total: float, unit: str, shown: bool, done: float = 0) -> None:
        self._title, self._total, self._unit, self._shown = title, total, unit, shown
        self._first = done
        self._started = self._spoke = time.perf_counter()  # monotonic is coarse on Windows
        self._bar: Any = None
        self._in_notebook, self._written = False, 0

    def __enter__(self) -> Self:
        # In a notebook rich would ask for ipywidgets, so there one line is written over itself.
        self._in_notebook = self._shown and "ipykernel" in sys.modules
        if self._shown and wanted(None) and not self._in_notebook:
            from rich import progress as rich
            from rich.console import Console

            self._bar = rich.Progress(
                self._title,
                rich.BarColumn(bar_width=20),
                rich.TextColumn("{task.description}", markup=False),
                console=Console(stderr=True),
                transient=True,
                refresh_per_second=4,
            )
            self._task = self._bar.add_task("", total=self._total)
            self._bar.start()
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self._bar:
            self._bar.stop()
        self._rewrite("")

    def update(self, done: float, note: str = "") -> None:
        """Record how much of the total is done."""
        if not self._shown or done <= self._first:
            return
        now, status = time.perf_counter(), f"{self.status(done)}  {note}"
        if self._bar:
            self._bar.update(self._task, completed=done, description=status)
        elif self._in_notebook:
            if now - self._spoke > _SECONDS_BETWEEN_REWRITES:
                self._spoke = now
                self._rewrite(f"{self._title} {status}")
        elif now - self._spoke > _SECONDS_BETWEEN_LINES:
            self.say(f"{self._title} {status}")

    def status(self, done: float) -> str:
        """The share done, the rate and the time left."""
        rate = (done - self._first) / max(time.perf_counter() - self._started, 1e-9)
        minutes, seconds = divmod(round(max(0, self._total - done) / max(rate, 1e-9)), 60)
        speed = f"{rate / 1e6:.1f} M" if rate >= 1e6 else f"{rate:,.0f}"
        return f"{done / self._total:.0%}  {speed} {self._unit}/s  {minutes}:{seconds:02} left"

    def say(self, message: str) -> None:
        """Leave a line above the bar."""
        if self._shown:
            self._spoke = time.perf_counter()
            self._rewrite("")
            say(message)

    def _rewrite(self, line: str) -> None:
        if line or self._written:
            padded = printable(line).ljust(self._written)
            print(f"\r{padded}", end="\r", file=sys.stderr, flush=True)
            self._written = len(line)
