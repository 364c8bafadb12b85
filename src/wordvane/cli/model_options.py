"""Options for commands that take models by name, derived from the settings classes."""

from collections.abc import Collection
from dataclasses import fields, make_dataclass
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter
from docstring_parser import parse_from_object

from wordvane.models import Settings, SkipGram
from wordvane.models.word2vec.settings import Word2Vec

_GROUP = Group("The model", sort_key=50)
_HELP = {
    field.arg_name: (field.description or "").partition(" Default:")[0]  # which is by the command
    for kind in reversed(SkipGram.__mro__)
    if issubclass(kind, Settings)
    for field in parse_from_object(kind).params
}

ModelName = Annotated[
    str,
    Parameter(
        group=_GROUP,
        help="A model of 'wordvane train' with any settings, as in cbow:window=10,subwords.",
    ),
]


def _options(without: Collection[str] = ()) -> Any:
    """A dataclass of the settings that the word2vec family shares, each None unless it is given."""
    names = [field.name for field in fields(Word2Vec) if field.name not in without]
    types: dict[str, Any] = {field.name: field.type for field in fields(SkipGram)}
    options = [
        (name, Annotated[types[name] | None, Parameter(help=_HELP.get(name))], None)
        for name in names
    ]
    home = {"__module__": __name__}  # or, before Python 3.12, Cyclopts takes it for a built-in
    kind = make_dataclass("ModelOptions", options, namespace=home, frozen=True, kw_only=True)
    return Annotated[kind | None, Parameter(name="*", group=_GROUP)]


if TYPE_CHECKING:
    ModelOptions = Any
    ExampleOptions = Any
else:
    ModelOptions = _options()
    ExampleOptions = _options(without=("dim", "epochs", "lr"))


def given(options: Any) -> dict[str, Any]:
    values = {} if options is None else vars(options)
    return {name: value for name, value in values.items() if value is not None}
