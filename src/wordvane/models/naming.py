"""Models in a few words, as in `cbow:dim=50,window=10`: for tables, legends and the command."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from wordvane.common.messages import shown
from wordvane.corpus.options import flag
from wordvane.errors import SettingError
from wordvane.models.catalog import MODELS
from wordvane.models.settings import Settings
from wordvane.vectors.arguments import listed

_ANOTHER = re.compile(rf"[,\s]+(?=(?:{'|'.join(MODELS)})\s*(?:[:,\s]|$))", re.IGNORECASE)


@dataclass(frozen=True)
class ModelSpec:
    """A model as a user gave it: its kind, the settings that were chosen, and its typed name."""

    kind: type[Settings]
    given: dict[str, Any]
    typed: str | None = None

    @property
    def settings(self) -> Settings:
        return self.kind(**self.given)

    def with_options(self, options: dict[str, Any]) -> Self:
        """With those of the `options` that this kind has, and that are not given already."""
        known = {field.name for field in fields(self.kind)}
        taken = {name: value for name, value in options.items() if name in known}
        return replace(self, given=taken | self.given)


Named = Settings | ModelSpec | str


def specs_of(models: Named | Iterable[Named], **options: Any) -> list[ModelSpec]:
    """Each option goes to the models that have such a setting and do not give their own.

    An option that reaches no model is an error.

    >>> [spec.given for spec in specs_of("cbow:window=10,subwords,lsa,glove", window=2)]
    [{'window': 10, 'subwords': True}, {}, {'window': 2}]
    """
    specs = [
        spec_of(model).with_options(options)
        for some in listed(models)
        for model in (split_names([some]) if isinstance(some, str) else [some])
    ]
    for name, value in options.items():
        own = [spec.given[name] for spec in specs if name in spec.given]
        if value not in own:
            names = " or ".join(spec.typed or spec.kind.name for spec in specs)
            remedy = f"give {name} only once" if own else "leave it out"
            raise SettingError(f"{flag(name)} {value} has no effect on {names}; {remedy}.")
    return specs


def settings_of(model: Named, **options: Any) -> Settings:
    """The settings that one name stands for, with the `options`.

    >>> model = settings_of("CBOW:window=10,subwords", dim=50)
    >>> model.name, model.window, model.subwords, model.dim
    ('cbow', 10, True, 50)
    """
    if len(specs := specs_of([model], **options)) != 1:
        raise SettingError(f"Name one model, such as cbow:window=10, not {shown(model)}.")
    return specs[0].settings


def spec_of(model: Named) -> ModelSpec:
    if isinstance(model, ModelSpec):
        return model
    if isinstance(model, Settings):
        return ModelSpec(type(model), _chosen(model))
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
    return ModelSpec(kind, given, model)


def _chosen(settings: Settings) -> dict[str, Any]:
    """The values that differ from the defaults, or that were named although they do not."""
    return {
        field.name: value
        for field in fields(settings)
        if (value := getattr(settings, field.name)) is not None
        and (value != field.default or field.name in settings.named)
    }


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
