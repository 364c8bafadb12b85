"""Standard output whose failures say that they are its own."""

import errno
import os
from collections.abc import Callable
from typing import Any, TextIO

from wordvane.errors import OutputError


class CheckedOutput:
    """Raises BrokenPipeError if the reader has left, and OutputError at any other failure."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        return self._checked(self._stream.write, text)

    def writelines(self, lines: Any) -> None:
        for line in lines:
            self.write(line)

    def flush(self) -> None:
        self._checked(self._stream.flush)

    def _checked(self, call: Callable[..., Any], *arguments: str) -> Any:
        try:
            return call(*arguments)
        except OSError as error:
            # Python flushes again as it exits, and would report the failure a second time.
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())
            if error.errno in (errno.EPIPE, errno.EINVAL):  # the second is Windows's word for it
                raise BrokenPipeError from error
            raise OutputError(
                f"Cannot write to standard output ({error.strerror}); redirect it elsewhere."
            ) from error
