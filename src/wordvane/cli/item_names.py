"""A table that gives items their names."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from wordvane.corpus.encoding.draft import Key
from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.files import open_one
from wordvane.corpus.sources.sniffing import sniff
from wordvane.corpus.sources.tables import columns
from wordvane.corpus.sources.tables.formats import read_table
from wordvane.errors import InputError
from wordvane.system.files import PathLike


def read_names(path: PathLike, items: Iterable[Key], name_column: str | None) -> dict[str, str]:
    """Each item's first name. The items are in the column that holds most of them.

    The names are in `name_column`, or else in the other column with the most letters.
    """
    with open_one(path) as source:
        kind = sniff(source, Options(read_as="table"))
        batches = read_table(
            source, kind, Options(), Report(), [name_column] if name_column else []
        )
        parts = [pa.table({}), *map(columns.descriptions, batches)]
    table = columns.descriptions(pa.concat_tables(parts, promote_options="default"))
    wanted = set(map(str, items))
    matches = [len(wanted.intersection(cells.unique().to_pylist())) for cells in table.columns]
    if not any(matches) or len(matches) < 2:
        raise InputError(f"{path} needs a column of the model's items, and one of their names.")
    at = matches.index(max(matches))
    if name_column:
        names = columns.column(table, name_column, str(path))
    else:
        names = max(table.remove_column(at).columns, key=_letters)
    pairs = zip(table[at].to_pylist()[::-1], names.to_pylist()[::-1], strict=True)
    return {item: name for item, name in pairs if name}


def _letters(cells: pa.ChunkedArray) -> int:
    return pc.sum(pc.count_substring_regex(cells, r"\pL")).as_py() or 0
