"""What all settings classes share: checking their fields."""

from dataclasses import dataclass, fields
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Literal, get_args, get_origin

import numpy as np

from wordvane.common.arguments import real_number, whole_number
from wordvane.errors import SettingError
from wordvane.models.gensim_names import check_arguments

MAX_DIM = 10_000


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The fields are at once the arguments, the command's options, its help and what is saved.

    A field that is None is chosen from the corpus; `model.settings` has the values that were used.
    """

    name: ClassVar[str]
    takes: ClassVar[frozenset[str]] = frozenset()
    """Which of `train`'s arguments held_out, callback, checkpoint and start the model can use."""

    dim: int = 100
    """Numbers in each vector."""

    if TYPE_CHECKING:
        named: ClassVar[frozenset[str]]
    else:  # since type checkers would then allow every argument
        __slots__ = ("named",)  # the settings that were given; a warm start inherits the others

        def __new__(cls, *args: Any, **named: Any) -> "Settings":
            if args:
                raise SettingError(
                    f"{cls.__name__} takes only settings, by name; "
                    f"the text goes to wordvane.train(text, wordvane.{cls.__name__}(dim=100))."
                )
            check_arguments(cls.__name__, named, [field.name for field in fields(cls)])
            settings = super().__new__(cls)
            settings._set("named", frozenset(named))
            return settings

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **{name: getattr(self, name) for name in self.named}), ()

    @property
    def extension(self) -> str | None:
        """What the model adds to its plain trainer, for the back ends that cannot."""
        return None

    def __post_init__(self) -> None:
        self._whole("dim", 1, MAX_DIM)
        for field in fields(self):
            value = getattr(self, field.name)
            if field.type is bool:
                if not isinstance(value, bool | np.bool_):
                    raise SettingError(f"{field.name} must be True or False, not {value!r}.")
                self._set(field.name, bool(value))
            elif (choices := _choices(field.type)) and value not in choices:
                listed = ", ".join(repr(choice) for choice in choices if choice is not None)
                raise SettingError(f"{field.name} must be one of {listed}, not {value!r}.")

    def _whole(self, name: str, least: int, most: int) -> None:
        if not self._left_open(name):
            self._set(name, whole_number(name, getattr(self, name), least, most))

    def _number(self, name: str, least: float, most: float) -> None:
        if not self._left_open(name):
            self._set(name, real_number(name, getattr(self, name), least, most))

    def _refuse(self, names: tuple[str, ...], reason: str) -> None:
        for name in names:
            if getattr(self, name) is not None:
                raise SettingError(f"{name} has no effect {reason}; leave it out.")

    def _left_open(self, name: str) -> bool:
        return getattr(self, name) is None and self.__dataclass_fields__[name].default is None

    def _set(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)


def _choices(kind: Any) -> tuple[Any, ...]:
    """The values of a `Literal[...]` or a `Literal[...] | None`; none for any other type."""
    parts = get_args(kind)
    if get_origin(kind) is Literal:
        return parts
    return (*_choices(parts[0]), None) if parts and _choices(parts[0]) else ()
