"""Models in a few words, as in `cbow:dim=50,window=10`: for tables, legends and the command."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import fields
from typing import Any

from wordvane.common.messages import shown
from wordvane.errors import SettingError
from wordvane.models.catalog import MODELS
from wordvane.models.settings import Settings

_ANOTHER = re.compile(rf"[,\s]+(?=(?:{'|'.join(MODELS)})\s*(?:[:,\s]|$))", re.IGNORECASE)


def settings_of(model: Settings | str, **usual: Any) -> Settings:
    """The settings that a name stands for. Of the `usual` ones it takes those that it lacks.

    >>> model = settings_of("CBOW:window=10,subwords", dim=50, window=2, hidden=8)
    >>> model.name, model.window, model.subwords, model.dim
    ('cbow', 10, True, 50)
    """
    if isinstance(model, Settings):
        return model
    if not isinstance(model, str):
        raise SettingError(f"A model is such as wordvane.CBOW() or 'cbow', not {shown(model)}.")
    name, _, rest = model.partition(":")
    spelling = re.sub("[-_ ]", "", name.lower())
    kind = next((k for k in MODELS.values() if k.name.replace("-", "") == spelling), None)
    if kind is None:
        raise SettingError(f"There is no model {shown(name)}; choose from {', '.join(MODELS)}.")
    known, given = [field.name for field in fields(kind)], {}
    for part in filter(str.strip, rest.split(",")):
        key, equals, value = (piece.strip() for piece in part.partition("="))
        if (field := key.lower().replace("-", "_")) not in known:
            choices = ", ".join(known).replace("_", "-")
            raise SettingError(f"{kind.name} has no setting {shown(key)}; it has {choices}.")
        if field in given:
            raise SettingError(f"{shown(model)} sets {key} twice.")
        given[field] = _value(value.lower()) if equals else True
    return kind(**{key: value for key, value in usual.items() if key in known} | given)


def _value(text: str) -> Any:
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return {"true": True, "false": False}.get(text, text)


def split_names(typed: Iterable[str]) -> list[str]:
    """One name for each model, where several may stand between commas.

    >>> split_names(["skipgram,cbow:dim=50,subwords, glove", "lsa"])
    ['skipgram', 'cbow:dim=50,subwords', 'glove', 'lsa']
    """
    parts = [part for names in typed for part in _ANOTHER.split(names.strip(", "))]
    return [name.strip() for part in parts for name in ([part] if ":" in part else part.split(","))]


def distinct_names(models: Sequence[tuple[str, dict[str, Any]]]) -> list[str]:
    """Each model's name, with the settings in which it differs from others of its kind.

    >>> distinct_names([("lsa", {"dim": 5}), ("lsa", {"dim": 9}), ("lda", {}), ("lda", {})])
    ['lsa:dim=5', 'lsa:dim=9', 'lda', 'lda (2)']
    """
    names, seen = [], Counter[str]()
    for kind, settings in models:
        kin = [theirs for other, theirs in models if other == kind]
        differences = [
            f"{key.replace('_', '-')}={value}".removesuffix("=True")
            for key, value in settings.items()
            if value is not None and value is not False and any(k.get(key) != value for k in kin)
        ]
        name = ":".join(filter(None, [kind, ",".join(differences)]))
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names
