"""Telling that two names which a person typed look alike."""

import unicodedata


def folded(name: str) -> str:
    """The same for names that differ only in letter case, width, spacing or Unicode form.

    >>> folded("Ｂlue  Mug")
    'blue mug'
    """
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
