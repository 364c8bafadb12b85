"""Telling texts from paths, for the calls in which a list of strings is text."""

import os
import re
from collections.abc import Set
from typing import Any

from wordvane.common.messages import shown
from wordvane.errors import SettingError

_ADDRESS_OR_GLOB = re.compile(r"\w+://\S+|\S*\*\S*\.\w+")


class Paths(list[Any]):
    """Marks strings as paths. `Path` would do that too, but it mangles addresses."""


def as_source(source: Any) -> Any:
    """What to give `Corpus`, which would take a list of strings for paths."""
    from wordvane.corpus.sources.reading import Texts

    if isinstance(source, Paths) or not isinstance(source, list | tuple | Set):
        return source
    if any(isinstance(item, os.PathLike) for item in source):
        return source
    strings = [item for item in source if isinstance(item, str)]
    if strings and all(map(_is_path, strings)):
        raise SettingError(
            f"Strings in a list are texts, but {shown(strings[0])} names a file; give a list of "
            "pathlib.Path, or wordvane.Corpus(paths, min_count=1)."
        )
    return Texts(source) if strings else source


def _is_path(text: str) -> bool:
    return os.path.exists(os.path.expanduser(text)) or bool(_ADDRESS_OR_GLOB.fullmatch(text))
