"""What kind of file is this? Told from its name and its first bytes."""

import csv
import json
import re
from collections import Counter

from wordvane.corpus.options import Options
from wordvane.corpus.sources.files import HEAD_BYTES, Source
from wordvane.corpus.sources.kinds import KINDS, READ_AS_TABLE, SUFFIXES, TABLE_SUFFIXES
from wordvane.system import tensor_file
from wordvane.text.tokenizer import with_line_feeds

Kind = str  # a key of `KINDS` or of `NEVER_READ`

# Each kind that is no corpus, with the summary's line for it.
NEVER_READ = {
    "vectors": "Left out files of vectors (to read one as text, name it and pass --read-as text)",
    "binary": "Left out binary files and pictures (text in UTF-16 needs --encoding)",
    "encoded": "Left out encoded corpora, which open only alone, local and unpacked",
    "report": "Left out wordvane's own reports",
}
ENCODED_FORMAT = "wordvane-corpus"
SEPARATORS = ",;\t|"
TEXT_COLUMNS = ("text", "body", "content", "full_text", "fulltext", "sentence", "document")

_SIGNATURES = {name: re.compile(kind.signature) for name, kind in KINDS.items() if kind.signature}
_BINARY_STARTS = (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"PK\3\4", b"{\\rtf")
# The policy in the head of report/assets/base.html
_REPORT = b"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha"
_VECTOR_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\d+[ \t]+(\d+)[ \t]*\r?\n")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_EDGE = re.compile(r"\s*\d+(?:[ \t]+|,)\d+(?:(?:[ \t]+|,)\d+\.\d+| \{.*)?\s*")
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")
_LINES_JUDGED = 20


def is_encoded(head: bytes) -> bool:
    return head[8:].startswith(f'{{"__metadata__":{{"{ENCODED_FORMAT}"'.encode())


def head_text(source: Source, options: Options) -> str:
    text = source.head.decode(options.encoding or "utf-8", "replace")
    return with_line_feeds(text.removeprefix("\ufeff"))


def sniff(source: Source, options: Options) -> Kind:
    """First what is certain, then the user's word, then the name, and last the guesses."""
    head, suffix, named = source.head, source.entry.suffix, source.entry.named
    if tensor_file.recognises(head):
        return "encoded" if is_encoded(head) else "vectors"
    if head.startswith(b"PAR1\x15"):
        return "parquet"
    text = head_text(source, options)
    lines = _first_lines(text, head)
    # --read-as speaks of the user's files, not of what wordvane may have saved beside them.
    if not (named and options.read_as):
        if _is_binary_vectors(head) or (_VECTOR_HEADER.match(head) and _is_text_vectors(lines)):
            return "vectors"
        if _REPORT in head[:500]:
            return "report"
        if suffix == ".svg":
            return "binary"
    # A file with UTF-16's mark is text: it must get the error that names --encoding.
    if head.startswith(_BINARY_STARTS) or (not source.has_utf16_mark and _is_binary(text)):
        return "binary"
    if options.read_as and options.read_as not in READ_AS_TABLE:
        return options.read_as

    told_table = options.read_as or (options.column and named)
    if named and not (told_table or options.tokenizer) and _is_edge_list(lines, suffix):
        return "graph"
    if SUFFIXES.get(suffix) == "delimited" and not (told_table or options.column):
        return "baskets" if _is_baskets(lines) else "delimited"
    if suffix in TABLE_SUFFIXES:
        return SUFFIXES[suffix]
    if _is_json(lines):
        return "json"
    if told_table:
        return "delimited"
    for kind, signature in _SIGNATURES.items():
        if signature.match(text):
            return kind
    return SUFFIXES.get(suffix) or _guess(lines)


def _guess(lines: list[str]) -> Kind:
    if _is_text_vectors(lines):
        return "vectors"
    if _is_baskets(lines):
        return "baskets"
    return "delimited" if _is_delimited(lines) else "text"


def _is_binary(text: str) -> bool:
    """Text from old scanners and databases may hold a stray NUL, but not many."""
    controls = len(_CONTROL.findall(text.encode(errors="ignore"))) if "\0" in text else 0
    return controls > 1 + len(text) / 100


def _first_lines(text: str, head: bytes) -> list[str]:
    lines = text.split("\n", 5 * _LINES_JUDGED)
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
    """word2vec's or GloVe's: after any header, each line is a word and as many decimals.

    Codes such as 401.9 are decimals too, but of vectors' numbers some are negative or below 1.
    """
    header = lines and _VECTOR_HEADER.match(lines[0].encode(errors="ignore") + b"\n")
    rows = lines[1:] if header else lines
    if not rows or not _NUMBER.fullmatch(rows[0].rsplit(None, 1)[-1]):
        return False
    cells = [row.split() for row in rows]
    size = int(header[1]) if header else min(map(len, cells)) - 1
    if size < (1 if header else 2) or any(len(row) <= size for row in cells):
        return False
    numbers = [number for row in cells for number in row[-size:]]
    if not header and sum(len(row) == size + 1 for row in cells) < len(cells) / 2:
        return False
    small = any("." in number and number.startswith(("-", "0.")) for number in numbers)
    return small and all(map(_NUMBER.fullmatch, numbers))


def _is_baskets(lines: list[str]) -> bool:
    """Short items between bare commas, in rows that are too uneven for a table."""
    text = "".join(lines)
    if len(lines) < 5 or 10 * text.count(", ") >= text.count(","):
        return False
    rows = [line.split(",") for line in lines]
    if sum(len(row) > 1 for row in rows) < len(rows) / 2:
        return False
    if any(cell.strip().lower() in TEXT_COLUMNS for row in rows[:4] for cell in row):
        return False
    short = all(len(cell) <= 60 and not cell.startswith('"') for row in rows for cell in row)
    lengths = Counter(len(row) for row in rows if len(row) > 1)
    return short and max(lengths.values()) < 0.7 * lengths.total()


def _is_edge_list(lines: list[str], suffix: str) -> bool:
    """By its name, or by two whole numbers and perhaps a decimal weight in each line."""
    rows = [line for line in lines if not line.startswith(("#", "%"))]
    numbered = len(rows) >= 5 and all(map(_EDGE.fullmatch, rows))
    return numbered or suffix in (".edg", ".edges", ".edgelist")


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


def _are_short(cells: list[str]) -> bool:
    return all(len(cell.split(maxsplit=3)) <= 3 for cell in cells)


def _is_delimited(lines: list[str]) -> bool:
    """Prose has commas too, so only tabs or a row of short names make a table."""
    for separator in filter("".join(lines).__contains__, SEPARATORS):
        if sum(separator in line for line in lines) < 2:
            continue
        headers = (line.split(separator) for line in lines[:4] if separator in line)
        if separator != "\t" and not any(map(_are_short, headers)):
            continue  # as for most prose, which is spared the parsing
        rows = list(csv.reader(lines, delimiter=separator))
        for skipped, header in enumerate(rows[:4]):
            if len(header) < 2 or any(len(title) == len(header) for title in rows[:skipped]):
                continue
            below = rows[skipped + 1 :]
            regular = bool(below) and sum(len(r) == len(header) for r in below) >= 0.9 * len(below)
            short = _are_short(header)
            known = any(cell.strip().lower() in TEXT_COLUMNS for cell in header)
            tight = not any(cell.startswith(" ") for cell in header)
            if short and known and (regular or (tight and not skipped)):
                return True
            if separator == "\t":
                # A tab that indents a line, or ends it, separates nothing.
                if regular and sum("\t" in line.strip() for line in lines) > len(lines) / 2:
                    return True
            elif regular and short and tight:
                if all(header[1:]) and not header[1][:3].isdigit():  # not "1,000"
                    return True
                if all(_NUMBER.fullmatch(cell) for cell in header):
                    return True
    return False
