"""Vectors as text: word2vec's and fastText's, under a header line, and GloVe's, without one."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from wordvane.common.messages import shown
from wordvane.system.compression import writing
from wordvane.system.files import PathLike
from wordvane.system.parallel import parallel_map
from wordvane.vectors.formats import numerals, tables
from wordvane.vectors.formats.numerals import NUMBER
from wordvane.vectors.formats.rows import (
    BOM,
    Header,
    Rows,
    encode_keys,
    find_header,
    first_not_finite,
    note,
)
from wordvane.vectors.formats.streams import TRAIN_FIRST, Source
from wordvane.vectors.keyed import KeyedMatrix

_BLOCK_BYTES = 2**21
_MAX_LINE_BYTES = 2**26
_CODE = re.compile(rb"\d+\.?(\d*)")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")


class _Block(NamedTuple):
    """The rows of some lines, up to the first line at fault."""

    keys: list[bytes]
    numbers: np.ndarray
    lines: int
    fault: str | None = None


def looks_like_text(source: Source, header: Header) -> bool:
    """Whether what follows a header is text rather than word2vec's binary rows."""
    body = source.head[header.end :].lstrip()
    count, clean = _count_numbers(next(iter(body.splitlines()), b"")), not _CONTROL.search(body)
    if count >= min(header.dim, 50) > 2:
        return True
    return clean and (count > 0 or (len(body) > 64 and body[:1000].isascii()))


def find_table(source: Source) -> tables.Table | None:
    return tables.find(source, _first_lines(source))


def read(
    source: Source, header: Header | None, limit: int | None, table: tables.Table | None = None
) -> KeyedMatrix:
    start, line = len(BOM) * source.head.startswith(BOM), 1
    if header:
        start, dim = header.end, header.dim
        line += len(source.head[:start].splitlines())
    elif table:
        start, dim = start + len(b"".join(table.heading)), table.dim
        line += len(table.heading)
    else:
        dim = _guess_dim(source)
    if not header:
        _check_keys(source, table)
    rows = Rows(source, dim, min(header.rows, limit or header.rows) if header else 0, 2)
    # GloVe's header leaves its last row, <unk>, out of the count.
    most = header.rows + 1 if header else None
    last = b""

    def parse(text: bytes) -> tuple[bytes, _Block]:
        text = table.as_text(text) if table else text
        return text, _parse_regular(text, dim) or _parse_by_line(text, dim)

    for text, block in parallel_map(parse, _whole_lines(source, start, dim)):
        room = limit - len(rows.keys) if limit else len(block.keys)
        first = rows.add_keys(block.keys[:room])
        rows.matrix[first : len(rows.keys)] = block.numbers[:room]
        line += block.lines
        last = last[-4096:] + text if len(text) < 2**16 else text
        if most and len(rows.keys) > most:
            break
        if len(rows.keys) == limit and (block.fault or len(block.keys) > room):
            break
        if block.fault:
            raise source.error(block.fault, f"line {line:,}")
    else:
        _check_end(source, last, dim, line - 1)
    count = len(rows.keys)
    if header and count < rows.promised:
        raise source.error(
            f"the file ends after {count:,} vectors, though its header promises {header.rows:,}",
            f"line {line - 1:,}",
        )
    if header and count > header.rows and rows.keys[header.rows :] != [b"<unk>"]:
        raise source.error(
            f"the header promises {header.rows:,} vectors, but more follow", "line 1"
        )
    return rows.finish()


def _whole_lines(source: Source, start: int, dim: int = 0) -> Iterator[bytes]:
    size = _BLOCK_BYTES * min(1 + dim // 500, 16)  # each column of each block has a fixed cost
    source.stream.seek(start)
    while block := source.stream.read(size):
        rest = source.stream.readline(_MAX_LINE_BYTES)
        if len(rest) == _MAX_LINE_BYTES:
            raise source.error("has a line of over 64 MB, so it is not a vector file")
        yield block + rest


def _count_numbers(line: bytes) -> int:
    """How many numbers end a line, after its key."""
    fields = line.split()[0 if line[:1].isspace() else 1 :]
    return sum(1 for _ in takewhile(NUMBER.fullmatch, reversed(fields)))


def _first_lines(source: Source) -> list[bytes]:
    """With their line ends."""
    block = next(_whole_lines(source, 0), b"")
    return block.removeprefix(BOM).splitlines(keepends=True)[:40]


def _guess_dim(source: Source) -> int:
    """The length of most of the first rows, since a key may itself end in a number."""
    if not (lines := list(filter(bytes.strip, _first_lines(source)))):
        raise source.error("is empty")
    dim = Counter(map(_count_numbers, lines)).most_common(1)[0][0]
    if dim == 0:
        raise source.error(
            "is not a vector file, whose lines are a key and then only numbers, unlike "
            f"{shown(lines[-1].strip())}; {TRAIN_FIRST}"
        )
    return dim


def _check_keys(source: Source, table: tables.Table | None) -> None:
    """Refuse a bare matrix, whose first column would be taken for keys."""
    lines = _first_lines(source)
    if table:
        lines = table.as_text(b"".join(lines[len(table.heading) :])).splitlines()
    rows = [cells for cells in map(bytes.split, lines) if cells]
    firsts = [cells[0] for cells in rows]
    fractions = 2 * sum(b"." in first for first in firsts) >= len(firsts) > 0
    numbers = [cell for cells in rows for cell in cells[1:]]
    if fractions and all(map(NUMBER.fullmatch, firsts)) and not _are_codes(firsts, numbers):
        raise source.error(
            "has numbers but no keys; join the two with Vectors(words, matrix), or, if the first "
            "column does hold the keys, begin with a line of the numbers of rows and dimensions"
        )


def _are_codes(fields: list[bytes], numbers: list[bytes]) -> bool:
    """Whether fields have far fewer decimals than a vector's numbers, as 2.0 and 414.01 do."""
    decimals = sorted(len(number.partition(b".")[2]) for number in numbers)
    usual = decimals[len(decimals) // 2] if decimals else 0
    codes = map(_CODE.fullmatch, fields)
    return usual >= 3 and all(code and 2 * len(code[1]) <= usual for code in codes)


def _parse_regular(text: bytes, dim: int) -> _Block | None:
    """Lines that are all laid out like the first, with no blank in any key; else None."""
    first = text[: text.find(b"\n")].rstrip(b"\r")
    if b"\t" in first and b" " in first:
        text, first = text.replace(b"\t", b" "), first.replace(b"\t", b" ")
    blank = b"\t" if b"\t" in first else b" "
    if not (parsed := numerals.parse(text, dim, blank, trailing=first.endswith(blank))):
        return None
    keys, numbers = parsed
    joined = b"\n".join(keys)
    padded = re.search(rb"\t|^ | $", joined, re.M) if b" " in joined or b"\t" in joined else None
    if padded or first_not_finite(numbers) is not None:
        return None
    return _Block(keys, numbers, len(keys))


def _parse_by_line(text: bytes, dim: int) -> _Block:
    lines = text.splitlines()
    keys, tidy, places, fault, stop = [], [], [], None, len(lines)
    for place, line in enumerate(lines):
        if fields := line.rsplit(None, dim):
            if fault := _misshapen(line, fields, dim):
                stop = place
                break
            keys.append(
                fields[0].strip() if len(fields) > dim else line[: line.find(fields[0]) - 1]
            )
            tidy.append(b" ".join([b"k", *fields[-dim:]]))
            places.append(place)
    parsed = numerals.parse(b"\n".join(tidy), dim, b" ") if tidy else None
    if tidy and not parsed:
        row, field = next(
            (row, field)
            for row, line in enumerate(tidy)
            for field in line.split()[1:]
            if not NUMBER.fullmatch(field)
        )
        fault = f"{shown(field)} stands where one of {dim:,} numbers should"
        stop, parsed = places[row], numerals.parse(b"\n".join(tidy[:row]), dim, b" ")
    numbers = parsed[1] if parsed else np.empty((0, dim), np.float32)
    if (bad := first_not_finite(numbers)) is not None:
        fault = f"the vector of {shown(keys[bad])} holds NaN, infinity or too large a number"
        stop, numbers = places[bad], numbers[:bad]
    return _Block(keys[: len(numbers)], numbers, stop, fault)


def _misshapen(line: bytes, fields: list[bytes], dim: int) -> str | None:
    if len(fields) > dim:
        if len(parts := fields[0].split()) == 1:
            return None
        # "route 66" or "Web 2.0" is a key if it ends unlike the numbers, or a tab parts them.
        parted = line[len(fields[0]) :].lstrip(b" ").startswith(b"\t")
        decimals = not any(field.lstrip(b"-").isdigit() for field in fields[1:])
        strays = [p for p in parts[1:] if NUMBER.fullmatch(p) and not (decimals and p.isdigit())]
        one_key = parted or not strays or _are_codes(strays, fields[1:])
        if one_key and b"\t" not in fields[0].strip():
            return None
        if _count_numbers(line) == dim:
            return f"expected a key and {dim:,} numbers, but they follow {shown(fields[0])}"
    elif len(fields) == dim and line[:1].isspace():  # the key is a blank, or empty
        return None
    return f"expected a key and {dim:,} numbers, but found {_count_numbers(line):,} numbers"


def _check_end(source: Source, text: bytes, dim: int, line: int) -> None:
    """A last line without its line end may be whole, or cut within its last number."""
    if not text[-1:].strip():
        return
    lines = [line for line in text.splitlines()[-20:] if line.strip()]
    *others, last = (len(f.partition(b".")[2]) for line in lines for f in line.split()[-dim:])
    if set(others) == {last}:
        return
    if (len(lines) > 1 and lines[-2].endswith(b" ")) or (len(others) >= 10 and last < min(others)):
        raise source.error(
            "the file seems cut short within its last number; if it is whole, add a line end",
            f"line {line:,}",
        )
    note(source, "the last line has no line end, so check that the file was not cut short")


def write_word2vec(path: PathLike, vectors: KeyedMatrix) -> None:
    keys = encode_keys(vectors.words, "word2vec")
    with writing(path) as file:
        file.write(b"%d %d\n" % vectors.matrix.shape)
        # The C tool and fastText end rows with a space too, which shows a file to be whole.
        file.writelines(numerals.lines(vectors.matrix, b" ", b" \n", keys))


def write_glove(path: PathLike, vectors: KeyedMatrix) -> None:
    keys = encode_keys(vectors.words, "GloVe")
    blocks = numerals.lines(vectors.matrix, b" ", b"\n", keys)
    first = bytes(next(blocks))
    if find_header(first):  # the key 5 with the one number 2 would read as a header
        first = first.replace(b"\n", b".0\n", 1)
    with writing(path) as file:
        file.write(BOM * first.startswith(BOM) + first)  # a reader drops one such mark
        file.writelines(blocks)
