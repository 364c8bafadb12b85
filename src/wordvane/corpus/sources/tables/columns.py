"""Finding a table's columns by name, and reading their cells as strings."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from wordvane.common.messages import listed, shortened
from wordvane.errors import InputError

# How databases and spreadsheets write a missing value. NA and None are real keys too.
NULLS = ("", "NULL", "null", "\\N", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "<NA>")

_SPACING = re.compile(r"[\s_\ufeff]+")


def folded(name: str) -> str:
    """A name as it is compared.

    >>> folded(" User ID ") == folded("user_id")
    True
    """
    return _SPACING.sub("_", unicodedata.normalize("NFC", name).casefold()).strip("_")


def find_column(names: Sequence[str], wanted: str, table: str) -> int:
    """The index of the column that the user means."""
    matches = [i for i, name in enumerate(names) if name == wanted]
    matches = matches or [i for i, name in enumerate(names) if folded(name) == folded(wanted)]
    if len(matches) > 1:
        raise InputError(f"{table} has {len(matches)} columns named {wanted!r}; rename one.")
    if not matches:
        hint = " (if that row is data, pass --no-header)" if wanted.isdigit() else ""
        raise InputError(
            f"{table} has no column {wanted!r}; its columns are {column_list(names)}{hint}."
        )
    return matches[0]


def column_list(names: Iterable[str]) -> str:
    return listed([repr(shortened(name)) for name in names], 40)


def column(table: pa.Table, wanted: str, name: str) -> pa.Array:
    """A column as one array."""
    cells = table.column(find_column(table.column_names, wanted, name))
    return cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()


def is_list(cells: Any) -> bool:
    return hasattr(cells.type, "value_field")


def holds_strings(cells: Any) -> bool:
    """Whether cells are strings, or lists of them."""
    kind = cells.type.value_type if is_list(cells) else cells.type
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def as_strings(cells: Any, what: str) -> Any:
    """Cells as strings, with '' for what is missing."""
    try:
        if is_list(cells):
            cells = pc.binary_join(cells.cast(pa.list_(pa.string())), " ")
        elif pa.types.is_floating(cells.type):
            cells = pc.if_else(pc.is_nan(cells), None, cells)
        cells = cells.cast(pa.large_string())
    except pa.ArrowException:
        raise InputError(f"{what} holds {cells.type}, which cannot be read as text.") from None
    return cells.fill_null("") if cells.null_count else cells


def trimmed(cells: Any, what: str) -> Any:
    return pc.utf8_trim_whitespace(as_strings(cells, what))


def has_value(cells: pa.Array, nulls: Sequence[str] = NULLS) -> NDArray[np.bool_]:
    """Which cells are not missing. Strings must be trimmed already."""
    if not pa.types.is_large_string(cells.type):
        return ~pc.is_null(cells, nan_is_null=True).to_numpy(zero_copy_only=False)
    # Hashing is slow, and most cells are too long to need it.
    short = pc.binary_length(cells).to_numpy() <= max(map(len, nulls))
    missing = pc.is_in(cells.filter(short), pa.array(nulls, cells.type))
    short[short] = missing.to_numpy(zero_copy_only=False)
    return ~short


def filled_rows(table: pa.Table) -> NDArray[np.bool_]:
    """Which rows are not wholly blank."""
    filled = np.zeros(table.num_rows, np.bool_)
    for cells in table.columns:
        if not filled.all():
            filled |= pc.binary_length(trimmed(cells, "A column")).to_numpy() > 0
    return filled


def descriptions(table: pa.Table, without: int | None = None) -> pa.Table:
    """The columns that can label or group documents, as strings under folded names."""
    kept: dict[str, Any] = {}
    for index, (name, cells) in enumerate(zip(table.column_names, table.columns, strict=True)):
        opaque = pa.types.is_nested(cells.type) or "binary" in str(cells.type)
        opaque |= isinstance(cells.type, pa.BaseExtensionType)
        if index != without and (holds_strings(cells) or not opaque):
            key = folded(name) if folded(name) not in kept else f"{folded(name)}_{index + 1}"
            kept[key] = trimmed(cells, f"The column {name!r}")
    return pa.table(kept)
