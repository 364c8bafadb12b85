"""Telling texts from paths, and naming documents as their source does."""

import os
import re
from collections.abc import Hashable, Sequence, Set
from typing import TYPE_CHECKING, Any

from wordvane.common.messages import shown
from wordvane.errors import SettingError

if TYPE_CHECKING:
    from wordvane.corpus import Corpus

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


def document_names(corpus: "Corpus", source: Any) -> Sequence[Hashable]:
    """Rows in memory are named by their pandas index, or else by their positions from 0."""
    from wordvane.corpus.sources.reading import as_paths

    origins, settings = corpus.origins, corpus.settings()
    by_row = "group_by" not in settings and settings.get("document") != "file"
    if source is corpus or as_paths(as_source(source)) or corpus.paths or not by_row:
        return corpus.document_names()
    # A table gives each row a name, where a plain sequence only numbers them.
    positions = origins.name if any(origins.names) else origins.number - 1
    return (source.index[positions] if hasattr(source, "iloc") else positions).tolist()
