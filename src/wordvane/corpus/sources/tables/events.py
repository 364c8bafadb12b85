"""Tables of events: the items of each group, in order, make a sequence."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordvane.common.messages import counted, shortened
from wordvane.corpus.encoding.draft import Draft, Key, Origins
from wordvane.corpus.encoding.interner import PADDING, Interner
from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.files import Source
from wordvane.corpus.sources.sniffing import Kind
from wordvane.corpus.sources.tables.columns import column, filled_rows, has_value, trimmed
from wordvane.corpus.sources.tables.formats import read_frame, read_table
from wordvane.corpus.sources.tables.grouping import grouped, tied_share
from wordvane.corpus.sources.tables.ordinals import Ordinals, present
from wordvane.corpus.sources.tables.where import Where
from wordvane.corpus.sources.token_lists import IntegerKeys
from wordvane.errors import InputError
from wordvane.system.mapped import Spilling
from wordvane.text.spelling import folded

_MOSTLY = 0.9
_PLAIN = re.compile(r"[a-z0-9_:/-]*+|[A-Z0-9_:/-]*+")  # as most ids are; no two such look alike


class Events:
    """Reads one table after another into a draft."""

    def __init__(self, options: Options, report: Report, pool: ThreadPoolExecutor | None) -> None:
        options.refuse(("name_pattern",), "on a table, whose columns describe its rows")
        self._options, self._report, self._where = options, report, Where(options)
        self._pool = pool
        self._items = KeyColumn(options.column or "")
        self._groups = KeyColumn(options.group_by or "")
        self._order_by = options.order_by
        self._times = Ordinals(f"The column {options.order_by!r}", options.date_format)
        named = (options.column, options.group_by, options.order_by, *self._where.columns)
        self._columns = [name for name in named if name is not None]

    def add_file(self, source: Source, kind: Kind) -> Iterator[None]:
        """Read a file, and yield after each batch."""
        batches = read_table(source, kind, self._options, self._report, self._columns, True)
        # Not from a pipe or a network, where a thread that waits would hold up Ctrl-C.
        if self._pool and source.entry.size:
            batches = _ahead(iter(batches), self._pool)
        return self._add(batches, source.name)

    def add_frame(self, frame: Any) -> None:
        for _ in self._add(read_frame(frame, self._columns), "The table"):
            pass

    def finish(self) -> Draft:
        self._where.finish("row", self._report)
        items = self._items.words(self._report)
        names = list(map(str, self._groups.words(self._report)))
        times = None if self._order_by is None else self._times.finish()
        groups = self._groups.ids.view()
        ids, bounds = grouped(self._items.ids.view(), groups, len(names), times)
        tied = 0 if times is None else tied_share(groups, times, np.diff(bounds))
        largest = names[np.diff(bounds).argmax()] if len(names) > 1 else ""
        if largest in ("NA", "None"):
            self._report.notes.append(
                f"The largest group is {largest!r}; if that means a missing value, leave it out "
                f"with --where '{self._groups.name}!={largest}'."
            )
        order = "the table's order" if times is None else f"order of {self._order_by!r}"
        self._report.facts.append(
            f"Grouped {counted(len(ids), 'event')} by {self._groups.name!r}, in {order}."
        )
        unit = "basket" if tied >= _MOSTLY else "group"
        if unit == "basket":
            self._report.facts.append(
                f"In {tied:.1%} of the groups all events have one time, so their order is only "
                "the table's."
            )
        each = np.arange(len(names), dtype=np.int32)
        origins = Origins(names, each, np.zeros(len(names), np.int64))
        starts = np.arange(len(bounds))
        return Draft(items, ids, bounds, starts, origins, None, unit, "group")

    def _add(self, batches: Iterable[pa.Table], name: str) -> Iterator[None]:
        for batch in batches:
            if self._where.columns:
                passing = self._where.passes(batch, name)
                self._where.count_rows(batch.num_rows, int(passing.sum()))
                batch = batch.filter(passing)
            found = [key_cells(batch, keys.name, name) for keys in (self._items, self._groups)]
            if self._order_by is not None:
                found.append(present(column(batch, self._order_by, name), name))
            cells = [values for values, _ in found]
            whole = np.all([known for _, known in found], axis=0)
            if not whole.all():
                lacking = pa.table({each: column(batch, each, name) for each in self._columns})
                count = filled_rows(lacking.filter(~whole)).sum()
                reason = "with an empty item, group or order (NULL, NaN and the like are empty)"
                self._report.leave_out(count, "row", reason)
                cells = [values.filter(whole) for values in cells]
            self._items.add(cells[0])
            self._groups.add(cells[1])
            if self._order_by is not None:
                self._times.add(cells[2])
            yield


def key_cells(batch: pa.Table, name: str, table: str) -> tuple[pa.Array, Any]:
    """A column as integers or trimmed strings, and which of them are not missing."""
    cells, what = column(batch, name, table), f"The column {name!r}"
    if pa.types.is_floating(cells.type):  # as pandas holds integers when one is missing
        try:
            cells = pc.if_else(pc.is_nan(cells), None, cells).cast(pa.int64())
        except pa.ArrowInvalid:
            raise InputError(
                f"{what} holds fractions or rounded numbers; make it strings or integers."
            ) from None
    if pa.types.is_nested(cells.type):
        raise InputError(f"{what} holds lists; give each item a row of its own.")
    if not pa.types.is_integer(cells.type):
        cells = trimmed(cells, what)
    return cells, has_value(cells)


class KeyColumn:
    """A column of keys. Integers stay integers; all else is a string, as it was written."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.ids = Spilling(np.int32)
        self._integers, self._strings = IntegerKeys(), Interner()
        self._are_integers: bool | None = None

    def add(self, cells: pa.Array) -> None:
        if not len(cells):
            return
        if self._are_integers is False:
            cells = cells.cast(pa.large_string())
        integers = pa.types.is_integer(cells.type)
        if self._are_integers and not integers:
            raise InputError(f"The column {self.name!r} has integers in only some of the files.")
        self._are_integers = integers
        if integers:
            self.ids.extend(self._integers.number(cells.to_numpy()))
            return
        _, offsets, characters = cells.buffers()
        edges = np.frombuffer(offsets, np.int64, len(cells) + 1, 8 * cells.offset)
        data = np.frombuffer(bytearray().join([characters[edges[0] : edges[-1]], PADDING]), "u1")
        if len(data) >> 32:
            raise InputError(f"The cells of the column {self.name!r} are too long to be keys.")
        edges = (edges - edges[0]).astype(np.uint32).repeat(2)[1:-1]
        self.ids.extend(self._strings.number(data, edges))

    def words(self, report: Report) -> list[Key]:
        if self._are_integers:
            return self._integers.words()
        keys = self._strings.keys().strings()
        if twins := _look_alikes(keys):
            report.notes.append(
                f"Some keys of {self.name!r}, such as {shortened(twins[0])!r} and "
                f"{shortened(twins[1])!r}, differ only in letter case, spacing, a last full stop "
                "or Unicode form, and are kept apart; if they mean the same, write them alike."
            )
        return [*keys]


def _look_alikes(keys: list[str]) -> tuple[str, str] | None:
    """Two such keys. They may be one name typed twice, or two ids, so they cannot be merged."""
    if _PLAIN.fullmatch("".join(keys)):
        return None
    first: dict[str, str] = {}
    for key in keys:
        if (other := first.setdefault(folded(key).removesuffix("."), key)) != key:
            return other, key
    return None


def _ahead(batches: Iterator[pa.Table], pool: ThreadPoolExecutor) -> Iterator[pa.Table]:
    """Parse the next batches on the pool's one thread while this one is used."""
    coming = deque(pool.submit(next, batches, None) for _ in range(3))
    try:
        while (batch := coming.popleft().result()) is not None:
            coming.append(pool.submit(next, batches, None))
            yield batch
    finally:
        wait(coming)  # the file must outlive its reader
