"""The corpus: token ids, their words, and the bounds of sentences and documents."""

import os
import warnings
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from wordvane.corpus import vocabulary
from wordvane.corpus.draft import Draft, Key, Origins
from wordvane.corpus.options import WORD_LISTS, Options
from wordvane.corpus.reading import Reader, Texts
from wordvane.corpus.report import Report, counted
from wordvane.errors import InputError, SettingError, WordvaneWarning
from wordvane.progress import wanted
from wordvane.text import Tokenizer
from wordvane.threads import thread_count


class Corpus:
    """Text or sequences of keys, read once into token ids, and ready to train on many times."""

    words: list[Key]
    counts: NDArray[np.int64]
    ids: NDArray[np.int32]
    sentence_bounds: NDArray[np.int64]
    document_bounds: NDArray[np.int64]
    tokenizer: Tokenizer | None
    min_count: int
    paths: list[Path]

    def __init__(
        self,
        source: Any,
        *,
        threads: int | None = None,
        progress: bool | None = None,
        **options: Any,
    ) -> None:
        self._options, report = Options(**options), Report()
        with ThreadPoolExecutor(1) if thread_count(threads) > 1 else nullcontext() as pool:
            draft = Reader(self._options, report, pool, wanted(progress)).read(source)
        counts = vocabulary.clean(draft, [], report)
        if not len(draft.ids):
            raise InputError("The corpus has no words.")
        self.words, self.counts, self.min_count, new_ids = vocabulary.choose(
            draft, counts, self._options, None, report
        )
        draft.renumber(new_ids)
        self.ids, self.tokenizer, self.paths = draft.ids, draft.tokenizer, report.paths
        self.document_bounds = draft.sentence_bounds[draft.document_starts]
        bounds = draft.sentence_bounds
        self.sentence_bounds = bounds[np.diff(bounds, prepend=-1) > 0]
        report.close()
        self._summary = [
            *report.facts,
            f"{counted(len(self.ids), 'token')}, {counted(len(self.words), 'word')}, minimum count {self.min_count}.",
        ]
        for note in report.notes:
            warnings.warn(note, WordvaneWarning, stacklevel=2)

    @classmethod
    def from_texts(cls, strings: Iterable[str], **options: Any) -> Self:
        return cls(Texts(strings), **options)

    def summary(self) -> list[str]:
        return self._summary

    def settings(self) -> dict[str, Any]:
        return {"min_count": self.min_count}
