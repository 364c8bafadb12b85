"""The errors that a user can mend. Each message is one sentence with the cause and the remedy."""

from importlib import import_module
from types import ModuleType


class WordvaneError(Exception):
    """The family: catch this to catch them all."""


class SettingError(WordvaneError, ValueError):
    """An argument or option has a value that cannot be used."""


class InputError(WordvaneError, ValueError):
    """A corpus, vector file or test set is missing, damaged or not what it should be."""


class OutputError(WordvaneError):
    """A result cannot be written; whatever stood at that path is still there."""


class TrainingError(WordvaneError):
    """Training cannot give usable vectors."""


class UnknownWordError(WordvaneError, KeyError):
    """A word has no vector."""

    __str__ = Exception.__str__  # KeyError would print the message in quotes


class WordvaneWarning(UserWarning):
    """Something was left out or mended, and the user should know."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or name the extra that brings it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise SettingError(
            f"This needs {module.partition('.')[0]}: install wordvane with its '{extra}' extra "
            f'(pip install ".[{extra}]" in a clone).'
        ) from error
