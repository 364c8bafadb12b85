"""From a draft to a finished corpus: cleaning, holding out, phrases, then the vocabulary."""

import os
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvane.corpus import phrases, vocabulary
from wordvane.corpus.draft import Draft, Key, Origins
from wordvane.corpus.options import Options
from wordvane.corpus.report import Report, counted
from wordvane.errors import InputError
from wordvane.text import Tokenizer

# In `held_out`, in place of an id.
TOO_RARE, NOT_HELD_OUT = -1, -2


class Contents(NamedTuple):
    """All that a corpus holds, and that its encoded file stores."""

    words: list[Key]
    counts: NDArray[np.int64]
    ids: NDArray[np.int32]
    sentence_bounds: NDArray[np.int64]
    document_bounds: NDArray[np.int64]
    held_out: NDArray[np.int32] | None
    origins: Origins
    tokenizer: Tokenizer | None
    phrases: list[phrases.Phrase]
    unit: str
    document: str
    settings: dict[str, Any]
    facts: list[str]  # about the reading
    notes: list[str]  # the same, but worth a warning
    seen: tuple[int, int]  # distinct words and tokens, before the vocabulary was chosen


class WordLists(NamedTuple):
    """Read before the corpus, so that a mistake in one is found at once."""

    stop_words: list[Key]
    connectors: list[str]
    vocabulary: list[Key] | None

    @classmethod
    def read(cls, options: Options) -> "WordLists":
        if isinstance(options.connectors, str) and options.connectors.lower() == "english":
            connectors = phrases.ENGLISH_CONNECTORS
        else:
            connectors = list(map(str, vocabulary.read_list(options, "connectors") or []))
        stop_words = vocabulary.read_list(options, "stop_words") or []
        return cls(stop_words, connectors, vocabulary.read_list(options, "vocabulary"))


def finish(draft: Draft, options: Options, lists: WordLists, report: Report) -> Contents:
    counts = vocabulary.clean(draft, lists.stop_words, report)
    if not len(draft.ids):
        report.close()
        raise InputError(" ".join(["The corpus has no words to learn from.", *report.notes]))
    found = []
    if options.phrases:
        found = phrases.find_phrases(draft, options, lists.connectors)
        report.facts.append(f"Found {counted(len(found), 'phrase')}.")
    elif draft.tokenizer and draft.tokenizer.phrases:
        phrases.apply_phrases(draft, draft.tokenizer.phrases)
    # Before counting, so that not even the vocabulary knows the held-out items.
    held_out = _hold_out_last(draft, report) if options.hold_out_last else None
    if held_out is not None or (draft.tokenizer and draft.tokenizer.phrases):
        counts = draft.count()

    seen = int(np.count_nonzero(counts)), len(draft.ids)
    chosen = vocabulary.choose(draft, counts, options, lists.vocabulary, report)
    draft.renumber(chosen.new_ids)
    report.close()
    return Contents(
        words=chosen.words,
        counts=chosen.counts,
        ids=draft.ids,
        sentence_bounds=_without_empty(draft.sentence_bounds),
        document_bounds=draft.sentence_bounds[draft.document_starts],
        held_out=_renumbered(held_out, chosen.new_ids),
        origins=draft.origins,
        tokenizer=draft.tokenizer,
        phrases=found,
        unit=draft.unit,
        document=draft.document,
        settings={**plain_settings(options, lists), "min_count": chosen.min_count},
        facts=report.facts,
        notes=report.notes,
        seen=seen,
    )


def narrowed(contents: Contents, options: Options) -> Contents:
    """A finished corpus with a higher `min_count` or a lower `max_words`."""
    bounds = np.concatenate([contents.sentence_bounds, contents.document_bounds])
    order = np.argsort(bounds, kind="stable")
    draft = Draft(
        contents.words, contents.ids, bounds[order], order, contents.origins, None, "", ""
    )
    chosen = vocabulary.choose(draft, contents.counts, options, None, Report())
    draft.renumber(chosen.new_ids)
    bounds[order] = draft.sentence_bounds
    sentences, documents = np.split(bounds, [len(contents.sentence_bounds)])
    return contents._replace(
        words=chosen.words,
        counts=chosen.counts,
        ids=draft.ids,
        sentence_bounds=_without_empty(sentences),
        document_bounds=documents,
        held_out=_renumbered(contents.held_out, chosen.new_ids),
        settings={**contents.settings, **options.given()},
    )


def plain_settings(options: Options, lists: WordLists) -> dict[str, Any]:
    """The options that were set, as JSON can hold them and with no path."""
    settings = options.given()
    if not isinstance(settings.get("tokenizer", ""), str):
        settings["tokenizer"] = getattr(options.tokenizer, "rule", "custom")
    if options.metadata is not None:
        settings["metadata"] = os.path.basename(options.metadata)
    for name in ("stop_words", "connectors"):
        if name in settings:
            settings[name] = sorted(set(map(str, getattr(lists, name))))
    if lists.vocabulary is not None:
        settings["vocabulary"] = len(lists.vocabulary)
    return dict(sorted(settings.items()))


def _hold_out_last(draft: Draft, report: Report) -> NDArray[np.int32]:
    bounds = draft.sentence_bounds[draft.document_starts]
    long_enough = np.diff(bounds) >= 2
    if not long_enough.any():
        raise InputError("--hold-out-last needs sequences of two items or more; there are none.")
    last = bounds[1:][long_enough] - 1
    held_out = np.full(len(long_enough), NOT_HELD_OUT, np.int32)
    held_out[long_enough] = draft.ids[last]
    draft.ids[last] = -1
    draft.drop()
    report.facts.append(f"Held out the last item of {counted(len(last), 'sequence')}.")
    return held_out


def _renumbered(held_out: NDArray[np.int32] | None, new_ids: NDArray[np.int32]) -> Any:
    return None if held_out is None else np.where(held_out < 0, held_out, new_ids[held_out.clip(0)])


def _without_empty(bounds: NDArray[np.int64]) -> NDArray[np.int64]:
    return bounds[np.concatenate([[True], bounds[1:] > bounds[:-1]])]
