"""The cases of ratios.py. Each module here has `cases(inputs)`, which yields them."""

import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple

# Quick calls are repeated for about this long, in the process that has made them once.
_REPEAT_SECONDS = 0.3


class Code(NamedTuple):
    """A Python program. Its `timed` part is the API's time, and all of it the command's."""

    setup: str
    timed: str
    finish: str = ""

    def whole(self) -> list[str]:
        return [sys.executable, "-c", "\n".join(self)]

    def stopwatch(self, report: object, *, repeat: bool) -> list[str]:
        """The program, made to write the best time of its timed part to the file `report`."""
        clock = f"""
import time as _time
_code, _times = compile({self.timed!r}, "timed", "exec"), []
while not _times or {repeat} and sum(_times) < {_REPEAT_SECONDS}:
    _began = _time.perf_counter()
    exec(_code)
    _times.append(_time.perf_counter() - _began)
open({str(report)!r}, "w").write(str(min(_times)))
"""
        return self._replace(timed=clock).whole()


class Case(NamedTuple):
    feature: str
    input: str
    api: Code | None
    """Its setup makes a tiny call of the same kind, so that lazy imports are done."""
    command: Sequence[object] | None
    """What follows `wordvane`."""
    peers: Mapping[str, Code | Sequence[object]]
    """A peer that is a program is timed whole for both interfaces."""
