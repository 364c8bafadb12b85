"""Cleaning up when the process is told to end, as by `kill`, a scheduler or a closed terminal."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_ENDING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

# Files that are being written. Only the main thread unwinds, so it removes the others' too.
unfinished: set[Path] = set()


@contextmanager
def clean_termination() -> Iterator[None]:
    """Unwind the block at SIGTERM or SIGHUP as at Ctrl-C, and then die of that signal.

    A signal that the program handles or ignores (`nohup`) is left to it. Python lets only the main
    thread set a handler, so elsewhere this does nothing.
    """
    received: list[int] = []

    def interrupt(number: int, _: object) -> None:
        if not received:  # `timeout` and shells send it twice
            received.append(number)
            raise KeyboardInterrupt

    on_main = threading.current_thread() is threading.main_thread()
    ours = [number for number in _ENDING if on_main and signal.getsignal(number) == signal.SIG_DFL]
    try:
        for number in ours:
            signal.signal(number, interrupt)
        yield
    finally:
        for number in ours:
            signal.signal(number, signal.SIG_DFL)
        if received:
            for path in unfinished.copy():
                with suppress(OSError):
                    path.unlink()
            signal.raise_signal(received[0])
