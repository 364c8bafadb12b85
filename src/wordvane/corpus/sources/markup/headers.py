"""The metadata that documents bring with them, such as a TEI header's, and `--where` on it."""

from array import array

import pyarrow as pa

from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.tables.where import Where

_BATCH_ROWS = 1 << 12


class Headers:
    """A row for each document that was admitted, and in `numbers` its place in its file."""

    def __init__(self, options: Options) -> None:
        self.numbers = array("q")
        self._where = Where(options)
        self._batches: list[pa.Table] = []
        self._rows: list[dict[str, str]] = []

    def admits(self, header: dict[str, str], file: str, number: int) -> bool:
        admitted = not self._where.columns or bool(self._where.passes(_table([header]), file)[0])
        self._where.count_rows(1, admitted)
        if admitted:
            self.numbers.append(number)
            self._rows.append(header)
            if len(self._rows) == _BATCH_ROWS:
                self._batches.append(_table(self._rows))
                self._rows = []
        return admitted

    def finish(self, report: Report) -> pa.Table:
        """The rows, and a last, empty one that stands for the files without a header."""
        self._where.finish("document", report)
        batches = [*self._batches, _table([*self._rows, {}])]
        table = pa.concat_tables(batches, promote_options="default")
        return pa.table({name: table[name].fill_null("") for name in table.column_names})


def _table(rows: list[dict[str, str]]) -> pa.Table:
    # A table with no column would forget its length.
    names = dict.fromkeys(["title", *(name for row in rows for name in row)])
    return pa.Table.from_pylist(rows, pa.schema([(name, pa.large_string()) for name in names]))
