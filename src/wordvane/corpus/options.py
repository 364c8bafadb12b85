"""The reading options: at once `Corpus`'s arguments, the commands' options and their checks."""

import os
from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import Any, Literal, get_args, get_origin

from wordvane.common.arguments import real_number, whole_number
from wordvane.common.messages import shown
from wordvane.errors import SettingError
from wordvane.system.files import PathLike
from wordvane.text.tokenizer import Split, Tokenizer

WordList = PathLike | Collection[str]
ReadAs = Literal[
    "text",
    "table",
    "baskets",
    "graph",
    "html",
    "xml",
    "tei",
    "subtitles",
    "conllu",
    "wikiextractor",
]

FOR_TOKENIZING = ("tokenizer", "keep_case", "language", "unit", "document")
FOR_PLAIN_TEXT = ("metadata", "name_pattern", "keep_gutenberg")
FOR_FILES = ("encoding", "encoding_errors", "read_as", "no_header", *FOR_PLAIN_TEXT)
FOR_TABLES = ("column", "no_header", "group_by", "order_by")
FOR_PHRASES = (
    "phrase_score",
    "phrase_threshold",
    "phrase_passes",
    "phrase_min_count",
    "connectors",
)
FOR_GRAPHS = (
    "edge_columns",
    "directed",
    "walks",
    "walk_length",
    "p",
    "q",
    "walk_seed",
    "hold_out_edges",
)
WORD_LISTS = ("stop_words", "vocabulary", "connectors")

_RANGES: dict[str, tuple[Any, Any]] = {
    "phrase_passes": (1, 10),
    "walks": (1, 1_000_000),
    "walk_length": (2, 100_000),
    "p": (1e-6, 1e6),
    "q": (1e-6, 1e6),
    "walk_seed": (0, 2**64 - 1),
    "hold_out_edges": (1e-6, 0.9),
}


@dataclass(frozen=True, kw_only=True)
class Options:
    """How a corpus is read. An option that cannot apply to the source is an error."""

    min_count: int | None = None
    """Drop words that occur fewer times. Default: 5, or less for a tiny corpus."""
    max_words: int | None = None
    """Keep exactly this many of the commonest words."""
    vocabulary: WordList | None = None
    """Keep only the words in this file, one to a line."""
    tokenizer: str | Split | Tokenizer | None = None
    """'words' (the default), 'whitespace' (only split), or a function given as MODULE:NAME."""
    keep_case: bool = False
    """Tell 'Bush' from 'bush'."""
    language: str | None = None
    """The text's language, as a code or name, for the tokenizer. Default: told from the text."""
    stop_words: WordList | None = None
    """Drop these words: a language's name or code, or a file with one to a line."""
    unit: Literal["line", "paragraph", "file"] | None = None
    """Where context windows stop. Default: the line, or the paragraph in hard-wrapped text."""
    document: Literal["line", "paragraph", "row", "file"] | None = None
    """What counts as one document. Default: a folder's file, a table's row, a lone file's line."""
    encoding: str | None = None
    """The files' encoding, such as cp1252 or utf-16. Default: UTF-8."""
    encoding_errors: Literal["strict", "replace", "ignore"] | None = None
    """What to do with bytes that the encoding does not allow. Default: strict, which stops."""
    read_as: ReadAs | None = None
    """What the files are. Default: told from each one's name and first lines."""
    keep_gutenberg: bool = False
    """Keep Project Gutenberg's header and licence, which are otherwise left out."""
    column: str | None = None
    """The column of a table that holds the text, or the items of events."""
    no_header: bool = False
    """The table's first row is data; its columns are named 1, 2, 3 and so on."""
    metadata: Any = None
    """A table with a row for each file, joined by the file's name."""
    name_pattern: str | None = None
    """Take metadata from the files' names, as in `'{author}_{title}_{year}'`."""
    where: str | None = None
    """Read only the rows or files that pass, as in 'year<1850 and party=Whig'."""
    group_by: str | None = None
    """Read a table of events: the items that share a value in this column make one sequence."""
    order_by: str | None = None
    """The column of numbers or dates that orders events. Default: the table's order."""
    date_format: str | None = None
    """How dates are written, such as %d/%m/%Y, where they could be read in two ways."""
    hold_out_last: bool = False
    """Keep each sequence's last item out of training, for 'evaluate --next-item'."""
    edge_columns: str | None = None
    """A graph's columns of nodes and of any weights, as in 'from,to' or '1,2,4'."""
    directed: bool | None = None
    """Walk each edge only from its first node to its second."""
    walks: int | None = None
    """The random walks from each node of a graph. Default: the mean degree, 10 to 100."""
    walk_length: int | None = None
    """The nodes in a walk. Default: 80."""
    p: float | None = None
    """node2vec's return parameter: above 1, a walk turns back less often. Default: 1."""
    q: float | None = None
    """node2vec's in-out parameter: below 1, a walk moves outward more often. Default: 1."""
    walk_seed: int | None = None
    """Decides the walks and the held-out edges, as --seed does the training. Default: 1."""
    hold_out_edges: float | None = None
    """Keep this share of a graph's edges out of the walks, for 'evaluate --links'."""
    phrases: bool = False
    """Find phrases, such as new_york, and make each one word."""
    phrase_score: Literal["mikolov", "npmi"] | None = None
    """How a phrase is scored. Default: mikolov."""
    phrase_threshold: float | None = None
    """The score that a phrase must pass. Default: 10, or 0.5 with npmi."""
    phrase_passes: int | None = None
    """Each further pass joins phrases into longer ones. Default: 1."""
    phrase_min_count: int | None = None
    """How often a phrase must occur. Default: 5."""
    connectors: WordList | None = None
    """Words allowed inside a phrase, like 'of' in bank_of_england: 'english', or a file."""

    def __post_init__(self) -> None:
        for field in fields(Options):
            if getattr(self, field.name) is not field.default:
                self._check_type(field.name, field.type)
        if self.encoding is not None:
            try:
                "".encode(self.encoding)
            except (LookupError, UnicodeError):
                raise SettingError(
                    f"There is no text encoding named {self.encoding!r}; "
                    "common ones are utf-8, cp1252 and utf-16."
                ) from None
        if self.phrase_score == "npmi" and not -1 <= (self.phrase_threshold or 0) < 1:
            raise SettingError("npmi lies between -1 and 1, and so must --phrase-threshold.")
        if self.read_as == "graph":
            unused = ("column", "group_by", "order_by", "hold_out_last", "phrases")
            self.refuse((*unused, *FOR_TOKENIZING, *FOR_PLAIN_TEXT), "on a graph")
        else:
            self.refuse(FOR_GRAPHS, "without --read-as graph")
        if self.group_by is None:
            self.refuse(("order_by",), "without --group-by")
        else:
            self.refuse(FOR_TOKENIZING, "with --group-by, whose items stay as is")
            self.refuse(FOR_PLAIN_TEXT, "with --group-by, which reads a table")
            if self.column is None:
                raise SettingError("--group-by needs --column, to name the column of items.")
        if self.order_by is None and self.where is None:
            self.refuse(("date_format",), "without --order-by or --where")
        if self.read_as not in (None, "table", "graph"):
            self.refuse(FOR_TABLES, f"with --read-as {self.read_as}")
        if self.hold_out_last:
            self.refuse(("phrases",), "with --hold-out-last, which predicts single items")

    def given(self) -> dict[str, Any]:
        """The options that were set."""
        return {n: v for n in NAMES if (v := getattr(self, n)) is not None and v is not False}

    def refuse(self, names: Collection[str], when: str) -> None:
        """Raise if one of these options is set, since it would be ignored."""
        for name in self.given():
            if name in names:
                raise SettingError(f"{flag(name)} has no effect {when}; leave it out.")

    def refuse_tokenizing(self, when: str) -> None:
        """For keys that are given. A `Tokenizer` may still come with them, as what made them."""
        allowed = {"tokenizer"} if isinstance(self.tokenizer, Tokenizer) else set()
        self.refuse(set(FOR_TOKENIZING) - allowed, when)

    def edge_column_names(self) -> list[str]:
        """Two or three, or none if the option is not set."""
        if self.edge_columns is None:
            return []
        names = [name.strip() for name in self.edge_columns.split(",")]
        if len(names) not in (2, 3) or len(set(names)) < len(names):
            raise SettingError(
                "--edge-columns names two or three columns, as in from,to or from,to,weight, "
                f"not {shown(self.edge_columns)}."
            )
        return names

    def list_files(self) -> list[str]:
        """The local files that the options themselves name."""
        values = [getattr(self, name) for name in (*WORD_LISTS, "metadata")]
        paths = (os.path.expanduser(v) for v in values if isinstance(v, str | os.PathLike))
        return list(filter(os.path.isfile, paths))

    def _check_type(self, name: str, annotation: Any) -> None:
        value = getattr(self, name)
        kind = next(iter(get_args(annotation)), annotation)
        if value is None:
            return
        if kind in (int, float):
            check = whole_number if kind is int else real_number
            object.__setattr__(self, name, check(flag(name), value, *_RANGES.get(name, ())))
        elif wanted := _unmet(name, kind, value):
            raise SettingError(f"{flag(name)} must be {wanted}, not {shown(value)}.")


def _unmet(name: str, kind: Any, value: Any) -> str | None:
    """What an option that is no number must be, if `value` is not that."""
    if get_origin(kind) is Literal:
        valid, wanted = value in get_args(kind), f"one of {', '.join(get_args(kind))}"
    elif kind is bool:
        valid, wanted = isinstance(value, bool), "True or False"
    elif name in WORD_LISTS:
        valid, wanted = isinstance(value, os.PathLike | Collection), "a file or a list of words"
    elif name == "metadata":
        valid = isinstance(value, str | os.PathLike) or is_frame(value)
        wanted = "a data frame or the path of a table"
    else:
        valid = isinstance(value, str) or (name == "tokenizer" and callable(value))
        wanted = "a string"
    return None if valid else wanted


def is_frame(value: Any) -> bool:
    """Whether this is a table of pandas, Arrow, Polars or their like."""
    return hasattr(type(value), "columns")


NAMES = tuple(field.name for field in fields(Options))


def flag(name: str) -> str:
    """An option's name as the command spells it."""
    return "--" + name.replace("_", "-")
