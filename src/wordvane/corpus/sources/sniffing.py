"""What kind of file is this? Told from its name and its first bytes."""

import codecs
import csv
import json
import re
from typing import Literal

from wordvane.corpus.options import Options
from wordvane.corpus.sources.files import HEAD_BYTES, Source
from wordvane.text.tokenizer import with_line_feeds

Kind = Literal["text", "delimited", "json", "parquet", "encoded", "vectors", "binary"]

ENCODED_FORMAT = "wordvane-corpus"
SEPARATORS = ",;\t|"
TEXT_COLUMNS = ("text", "body", "content", "full_text", "fulltext", "sentence", "document")
TABLE_SUFFIXES: dict[str, Kind] = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), "delimited"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    ".parquet": "parquet",
}

_BINARY_STARTS = (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"PK\3\4", b"{\\rtf")
_VECTOR_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\d+[ \t]+(\d+)[ \t]*\r?\n")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")
_LINES_JUDGED = 20


def is_encoded(head: bytes) -> bool:
    return head[8:].startswith(f'{{"__metadata__":{{"{ENCODED_FORMAT}"'.encode())


def sniff(source: Source, options: Options) -> Kind:
    head = source.head
    if head[5:10] == b'\0\0\0{"':  # safetensors
        return "encoded" if is_encoded(head) else "vectors"
    if head.startswith(b"PAR1\x15"):
        return "parquet"
    if _is_binary_vectors(head):
        return "vectors"
    text = head.decode(options.encoding or "utf-8", "replace").removeprefix("\ufeff")
    # A file with UTF-16's mark is text: it must get the error that names --encoding.
    marked = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if head.startswith(_BINARY_STARTS) or (not marked and _is_binary(text)):
        return "binary"
    if options.read_as == "text":
        return "vectors" if _is_text_vectors(_first_lines(text, head)) else "text"
    if kind := TABLE_SUFFIXES.get(source.entry.suffix):
        return kind
    lines = _first_lines(text, head)
    if _is_json(lines):
        return "json"
    if options.read_as == "table" or (options.column and source.entry.named):
        return "delimited"
    if _is_text_vectors(lines):
        return "vectors"
    return "delimited" if _is_delimited(lines) else "text"


def _is_binary(text: str) -> bool:
    """Text from old scanners and databases may hold a stray NUL, but not many."""
    controls = len(_CONTROL.findall(text.encode(errors="ignore"))) if "\0" in text else 0
    return controls > 1 + len(text) / 100


def _first_lines(text: str, head: bytes) -> list[str]:
    lines = with_line_feeds(text).split("\n", 5 * _LINES_JUDGED)
    if len(lines) > 5 * _LINES_JUDGED or (len(head) == HEAD_BYTES and len(lines) > 1):
        lines.pop()  # it is not one whole line
    return [line for line in lines if line and not line.isspace()][:_LINES_JUDGED]


def _is_binary_vectors(head: bytes) -> bool:
    """word2vec's: 'count dimension', then a word, a space and floats."""
    header = _VECTOR_HEADER.match(head)
    if not header:
        return False
    floats = head[header.end() :].partition(b" ")[2]
    return bool(_CONTROL.search(floats)) or "\ufffd" in floats[:-4].decode(errors="replace")


def _is_text_vectors(lines: list[str]) -> bool:
    """word2vec's or GloVe's: after any header, each line is a word and as many decimals."""
    header = lines and _VECTOR_HEADER.match(lines[0].encode(errors="ignore") + b"\n")
    rows = lines[1:] if header else lines
    if not rows or not _NUMBER.fullmatch(rows[0].rsplit(None, 1)[-1]):
        return False
    cells = [row.split() for row in rows]
    size = int(header[1]) if header else min(map(len, cells)) - 1
    if size < (1 if header else 2) or any(len(row) <= size for row in cells):
        return False
    numbers = [number for row in cells for number in row[-size:]]
    return all(map(_NUMBER.fullmatch, numbers)) and any("." in number for number in numbers)


def _is_json(lines: list[str]) -> bool:
    if not lines or not re.match(r'\s*(\[\s*)?\{\s*"', " ".join(lines[:3])):
        return False
    try:
        json.loads("\n".join(lines))
    except json.JSONDecodeError as error:  # there is a second record, or the head ends first
        return error.msg.startswith(("Extra", "Unterminated")) or error.pos == len(error.doc)
    except (ValueError, RecursionError):
        return False
    return True


def _is_delimited(lines: list[str]) -> bool:
    """Prose has commas too, so only tabs or a row of short names make a table."""
    for separator in filter("".join(lines).__contains__, SEPARATORS):
        if sum(separator in line for line in lines) < 2:
            continue
        rows = list(csv.reader(lines, delimiter=separator))
        for skipped, header in enumerate(rows[:4]):
            if len(header) < 2 or any(len(title) == len(header) for title in rows[:skipped]):
                continue
            below = rows[skipped + 1 :]
            regular = bool(below) and sum(len(r) == len(header) for r in below) >= 0.9 * len(below)
            short = all(len(cell.split()) <= 3 for cell in header)
            known = any(cell.strip().lower() in TEXT_COLUMNS for cell in header)
            tight = not any(cell.startswith(" ") for cell in header)
            if short and known and (regular or (tight and not skipped)):
                return True
            if separator == "\t":
                if regular and any(row[0] for row in below) and any(row[-1] for row in below):
                    return True
            elif regular and short and tight:
                if all(header[1:]) and not header[1][:3].isdigit():  # not "1,000"
                    return True
                if all(_NUMBER.fullmatch(cell) for cell in header):
                    return True
    return False
