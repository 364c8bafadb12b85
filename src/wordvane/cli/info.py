"""wordvane info"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wordvane.cli.output import Json, print_json, print_rows
from wordvane.vectors.formats import describe


def command(vectors: Path, /, *, json: Json = False) -> None:
    """Describe a vector file or a saved model, and check all of it for damage.

    Parameters
    ----------
    vectors
        A vector file in any format.
    """
    facts = describe(vectors)
    if json:
        print_json(facts)
    else:
        model = facts.pop("model") or {}
        print_rows(_rows(facts | {"model" if k == "name" else k: v for k, v in model.items()}))


def _rows(facts: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in facts.items():
        if isinstance(value, dict):
            yield from _rows(value, f"{prefix}{name}.")
        elif isinstance(value, list):
            yield prefix + name, " ".join(map(_cell, value))
        elif value is not None:
            yield prefix + name, _cell(value)


def _cell(value: object) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)
