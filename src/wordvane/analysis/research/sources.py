"""Naming documents as their source does."""

from collections.abc import Hashable, Sequence, Sized
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.corpus.sources.strings import as_source
from wordvane.errors import SettingError
from wordvane.models.texts import as_list

if TYPE_CHECKING:
    from wordvane.corpus import Corpus


def document_names(corpus: "Corpus", source: Any, names: Any = None) -> Sequence[Hashable]:
    """`names` is a column, or has a name for each row or document of the source.

    Without it, rows in memory are named by their pandas index, or else by their positions from 0.
    """
    if isinstance(names, str):
        return corpus.column(names)
    positions = _positions(corpus, source)
    if names is None:
        if positions is None:
            return corpus.document_names()
        return (source.index[positions] if hasattr(source, "iloc") else positions).tolist()
    names = as_list(names, "names")
    count = len(corpus.document_bounds) - 1
    if positions is not None:
        count = len(source) if isinstance(source, Sized) else positions[-1] + 1
    if len(names) != count:
        raise SettingError(f"There are {len(names):,} names for {count:,} documents.")
    return names if positions is None else [names[position] for position in positions]


def _positions(corpus: "Corpus", source: Any) -> np.ndarray | None:
    """Each document's row in a source that is in memory. The corpus omits blank rows."""
    from wordvane.corpus.sources.reading import as_paths

    origins, settings = corpus.origins, corpus.settings()
    by_row = "group_by" not in settings and settings.get("document") != "file"
    if source is corpus or as_paths(as_source(source)) or corpus.paths or not by_row:
        return None
    # A table gives each row a name, where a plain sequence only numbers them.
    return origins.name if any(origins.names) else origins.number - 1
