"""Stop words by language. The lists are NLTK's, mostly from Snowball, as bm25s ships them."""

import runpy
from importlib.util import find_spec
from pathlib import Path

from wordvane.errors import SettingError
from wordvane.text.languages import NAMES

# NLTK's English list expects contractions to be split, and the tokenizer keeps them whole.
_NOT_STOPPED = ("don", "haven", "ma", "won")
_CONTRACTIONS = (
    "i'm i've i'd i'll he's he'd he'll she'd she'll it'll we're we've we'd we'll they're they've "
    "they'd they'll that's there's here's what's who's let's can't cannot could would"
)


def stop_words(language: str) -> list[str]:
    """The function words of the language that has this ISO 639-1 code.

    >>> {"the", "i'm"} <= set(stop_words("en"))
    True
    """
    lists = _lists()
    if language not in lists:
        raise SettingError(
            f"There is no file or list of stop words named {NAMES.get(language, language)!r}; "
            f"give a file, or one of {', '.join(sorted(NAMES[code] for code in lists))}."
        )
    if language == "en":
        return [word for word in lists["en"] if word not in _NOT_STOPPED] + _CONTRACTIONS.split()
    return list(lists[language])


def _lists() -> dict[str, tuple[str, ...]]:
    # Importing the package would also load JAX where that is installed, which claims the GPU.
    package = find_spec("bm25s")
    if package is None or package.origin is None:
        raise SettingError("Stop words by language need the package bm25s; pip install bm25s.")
    module = runpy.run_path(str(Path(package.origin).with_name("stopwords.py")))
    names = {code: f"STOPWORDS_{name.upper()}" for code, name in NAMES.items()}
    names["en"] = "STOPWORDS_EN_PLUS"
    return {code: module[name] for code, name in names.items() if name in module}
