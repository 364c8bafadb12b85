"""Tables with an edge in each row."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from wordvane.common.messages import shown
from wordvane.corpus.encoding.draft import Draft
from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.files import Source
from wordvane.corpus.sources.graph.adjacency import Graph, walk_graph
from wordvane.corpus.sources.graph.edge_list import read_edge_list
from wordvane.corpus.sources.sniffing import Kind
from wordvane.corpus.sources.tables.columns import column, column_list, folded, trimmed
from wordvane.corpus.sources.tables.delimited import Delimited
from wordvane.corpus.sources.tables.events import KeyColumn, key_cells
from wordvane.corpus.sources.tables.formats import read_frame, read_table
from wordvane.corpus.sources.tables.where import Where
from wordvane.errors import InputError
from wordvane.system.mapped import Growing

_USUAL_ENDS = (("source", "target"), ("from", "to"), ("src", "dst"), ("node1", "node2"))
_USUAL_WEIGHTS = ("weight", "weights", "count", "value")
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_DECIMAL_COMMA = r"^(0),(\d+)$|^(\d+),(\d\d?|\d{4,})$"  # 1,000 could be either


class EdgeTables:
    """Reads one table after another into a graph, and walks it."""

    def __init__(self, options: Options, report: Report, threads: int | None) -> None:
        self._options, self._report, self._threads = options, report, threads
        self._where = Where(options)
        self._named = options.edge_column_names()
        self._nodes, self._weights = KeyColumn("node"), Growing(np.float64)
        self._weighted: bool | None = None
        self._first_rows: dict[str, int] = {}  # of the files that were guessed to have no header

    def add_file(self, source: Source, kind: Kind) -> Iterator[None]:
        """Read a file, and yield after each batch."""
        if kind != "delimited":
            batches = read_table(source, kind, self._options, self._report, self._named)
            return self._add(batches, source.name)
        known = [*self._where.columns, *(name for ends in _USUAL_ENDS for name in ends)]
        edge_list = read_edge_list(source, self._options, self._report, known)
        if not (edge_list.has_header or self._options.no_header):
            self._first_rows[source.name] = len(self._weights)
        return self._add(edge_list, source.name)

    def add_frame(self, frame: Any) -> None:
        for _ in self._add(read_frame(frame), "The table"):
            pass

    def finish(self) -> Draft:
        self._where.finish("row", self._report)
        nodes, ends = self._nodes.words(self._report), self._nodes.ids.view().reshape(-1, 2)
        mentions = np.bincount(ends.ravel())
        for name, row in self._first_rows.items():
            if row < len(ends) and (mentions[ends[row]] == 1).all():
                self._report.list_file(
                    "Took as an edge a first row whose nodes have no other (if it is a header, "
                    "name its columns with --edge-columns)",
                    name,
                )
        directed = bool(self._options.directed)
        graph = Graph(nodes, ends, self._weights.view(), bool(self._weighted), directed)
        return walk_graph(graph, self._options, self._report, self._threads)

    def _add(self, batches: Iterable[pa.Table], name: str) -> Iterator[None]:
        names, seen = self._named, 0
        for batch in filter(len, batches):
            names = names or _obvious_columns(batch.column_names, name, self._report)
            if self._weighted not in (None, len(names) == 3):
                raise InputError(f"Only some files have weights, so {name} does not fit the rest.")
            self._weighted = len(names) == 3
            ends, present = _ends(batch, names[:2], name)
            passing = self._where.passes(batch, name) & present.any(axis=0)
            self._where.count_rows(int(present.any(axis=0).sum()), int(passing.sum()))
            whole = passing & present.all(axis=0)
            self._report.leave_out((passing & ~whole).sum(), "row", "with an empty or NULL node")

            weights = np.ones(len(batch))
            if self._weighted:
                weights = _numbers(cells := column(batch, names[2], name))
                if len(bad := np.flatnonzero(whole & ~((weights >= 0) & np.isfinite(weights)))):
                    place = f"{name} row {seen + bad[0] + 1:,}"
                    if isinstance(batches, Delimited):
                        place = batches.place_of(batch, bad[0])
                    raise InputError(
                        f"{place} has the weight {shown(cells[bad[0]].as_py())}, but a weight is a "
                        "number of 0 or more, such as 1.5; mend it, or name only the two columns "
                        "of nodes with --edge-columns."
                    )
            # A row with one node becomes a loop of weight 0, so that the node can be named.
            places = np.arange(len(batch))[:, None] + len(batch) * np.c_[~present[0], present[1]]
            self._nodes.add(ends.take(places[passing].ravel()))
            self._weights.extend(np.where(whole, weights, 0)[passing])
            seen += len(batch)
            yield


def _obvious_columns(names: list[str], table: str, report: Report) -> list[str]:
    """Those of the two nodes, and of the weight if there is one."""
    by_name = {folded(name): name for name in names}
    weight = [by_name[usual] for usual in _USUAL_WEIGHTS if usual in by_name][:1]
    usual_ends = [ends for ends in _USUAL_ENDS if set(ends) <= by_name.keys()]
    others = [name for name in names if name not in weight]
    if usual_ends or len(others) == 2:
        chosen = ([by_name[end] for end in usual_ends[0]] if usual_ends else others) + weight
    elif names in (["1", "2", "3"], ["0", "1", "2"]):  # no header, in a file or a frame
        chosen = names
    else:
        raise InputError(
            f"{table} has the columns {column_list(names)}, but an edge needs two nodes and "
            "perhaps a weight; name those with --edge-columns, as in from,to or 1,2,3."
        )
    unused = [name for name in names if name not in chosen]
    if unused and len(chosen) == 2:
        heading = f"Took none of {column_list(unused)} for a weight (see --edge-columns) in"
        report.list_file(heading, table)
    report.list_file(f"Edges are in the columns {column_list(chosen)} of", table, warn=False)
    return chosen


def _ends(batch: pa.Table, names: list[str], table: str) -> tuple[pa.Array, NDArray[np.bool_]]:
    """The sources followed by the targets, and which of them are present (2, rows)."""
    ends, present = zip(*(key_cells(batch, name, table) for name in names), strict=True)
    if ends[0].type != ends[1].type:
        integers = all(pa.types.is_integer(cells.type) for cells in ends)
        ends = tuple(cells.cast(pa.int64() if integers else pa.large_string()) for cells in ends)
    return pa.concat_arrays(ends), np.array(present)


def _numbers(cells: pa.Array) -> NDArray[np.float64]:
    """With NaN for what is no number."""
    try:
        numbers = cells.cast(pa.float64(), safe=False)
    except pa.ArrowException:
        text = trimmed(cells, "The column of weights")
        if not pc.any(pc.match_substring(text, ".")).as_py():  # or 1.200 might be 1200
            text = pc.replace_substring_regex(text, _DECIMAL_COMMA, r"\1\3.\2\4")
        numbers = pc.if_else(pc.match_substring_regex(text, _NUMBER), text, None).cast(pa.float64())
    return numbers.to_numpy(zero_copy_only=False)
