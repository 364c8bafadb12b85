"""What a page says of how its vectors were made, and what it keeps to itself."""

from typing import Any, NamedTuple

from docstring_parser import parse_from_object

from wordvane.corpus.options import Options
from wordvane.models import Model, Settings
from wordvane.models.catalog import MODELS
from wordvane.report.curves import facts_of
from wordvane.report.maps import vectors_of
from wordvane.report.style import legible
from wordvane.vectors import Vectors

_WITHHELD = "set, but not shown"
# Any other reading option that is text may name a person or a file, as `where` can.
_HARMLESS = {"language", "unit", "document", "encoding", "encoding_errors", "read_as"}
_HARMLESS |= {"column", "group_by", "order_by", "date_format", "phrase_score"}
_NOT_OPTIONS = {"source", "documents", "tokenizer"}  # which are told apart from the rest

_NAMES = {"dim": "dimensions", "lr": "learning rate", "negative": "noise words"}
_MEANINGS = {
    "model": "The method that learned the vectors.",
    "words": "How many have a vector.",
    "loss": "What training minimises: how its predictions of words are scored.",
    "seed": "Fixes the random choices; another gives somewhat other vectors.",
    "tokenizer": "How the text was split into words.",
}


class Setting(NamedTuple):
    name: str
    meaning: str


def settings_of(source: Model | Vectors, show_filters: bool) -> dict[Setting, str]:
    """Each setting's value, under its name and a phrase that explains it."""
    vectors, facts = vectors_of(source), facts_of(source) or {}
    settings = dict(facts.get("settings", {}))
    if settings.get("loss") == "negative":  # which, beside a curve, reads as its sign
        settings["loss"] = "negative sampling"
    reading = {
        name: value if show_filters or name in _HARMLESS or type(value) is not str else _WITHHELD
        for name, value in facts.get("corpus", {}).items()
        if name not in _NOT_OPTIONS
    }
    values = {
        "model": facts.get("name"),
        "words": len(vectors),
        "dim": vectors.dim,
        **settings,
        "seed": str(facts["seed"]) if "seed" in facts else None,
        **reading,
        "tokenizer": vectors.tokenizer and vectors.tokenizer.describe(),
    }
    kind = MODELS.get(facts.get("name", ""), Settings)
    meanings = _field_docs(Options) | _field_docs(kind) | _MEANINGS
    rows = {}
    for name, value in values.items():
        if value is not None and value is not False:
            title = _NAMES.get(name) or legible(name).replace("_", " ")
            rows[Setting(title, meanings.get(name, ""))] = _cell(value)
    return rows


def _field_docs(kind: type) -> dict[str, str]:
    """The help of a dataclass's fields, without the defaults."""
    return {
        field.arg_name: (field.description or "").partition(" Default:")[0]
        for ancestor in reversed(kind.__mro__[:-1])
        for field in parse_from_object(ancestor).params
    }


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return f"{len(value):,} listed"
    if isinstance(value, int | float):
        return "yes" if value is True else f"{value:,}"
    return legible(value, 200)
