"""From a draft to a finished corpus: cleaning, holding out, phrases, then the vocabulary."""

import os
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvane.common.messages import counted
from wordvane.corpus.encoding import phrases, vocabulary
from wordvane.corpus.encoding.draft import Draft, EdgeSplit, Key, Origins, copied, without_empty
from wordvane.corpus.encoding.merging import merge_and_clean
from wordvane.corpus.encoding.vocabulary import WordLists
from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.errors import InputError
from wordvane.system.mapped import Spilling, joined, located, nearby, picked, pieces
from wordvane.text import Tokenizer

NOT_HELD_OUT = -2  # in `held_out`, where -1 is an item that is too rare to have an id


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
    mean_degree: float | None = None
    edges: EdgeSplit | None = None


def finish(draft: Draft, options: Options, lists: WordLists, report: Report) -> Contents:
    if draft.tokenizer is None:
        _adopt_tokenizer(draft, options)
    counts = merge_and_clean(draft, options, lists, report)
    if not len(draft.ids):
        report.close()
        raise InputError(" ".join(["The corpus has no words to learn from.", *report.notes]))
    found = []
    if draft.tokenizer and draft.tokenizer.phrases:
        phrases.apply_phrases(draft, draft.tokenizer.phrases)
    if options.phrases:
        found = phrases.find_phrases(draft, options, lists.connectors)
        report.facts.append(f"Found {counted(len(found), 'phrase')}.")
    # Before counting, so that not even the vocabulary knows the held-out items.
    held_out = _hold_out_last(draft, report) if options.hold_out_last else None
    if held_out is not None or (draft.tokenizer and draft.tokenizer.phrases):
        counts = draft.count()

    seen = int(np.count_nonzero(counts)) + draft.nameless, len(draft.ids)
    chosen = vocabulary.choose(draft, counts, options, lists.vocabulary, report)
    draft.renumber(chosen.new_ids)
    report.close()
    return Contents(
        words=chosen.words,
        counts=chosen.counts,
        ids=draft.ids,
        sentence_bounds=without_empty(draft.sentence_bounds),
        document_bounds=picked(draft.sentence_bounds, draft.document_starts),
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
        mean_degree=draft.mean_degree,
        edges=draft.edges and draft.edges.renumbered(chosen.new_ids),
    )


def narrowed(contents: Contents, options: Options) -> Contents:
    """A finished corpus with a higher `min_count` or a lower `max_words`."""
    ids, bounds = copied(contents.ids), joined([contents.sentence_bounds], np.int64)
    starts = located(bounds, pieces(contents.document_bounds))
    draft = Draft(contents.words, ids, bounds, starts, contents.origins, None, "", "")
    chosen = vocabulary.choose(draft, contents.counts, options, None, Report())
    draft.renumber(chosen.new_ids)
    return contents._replace(
        words=chosen.words,
        counts=chosen.counts,
        ids=draft.ids,
        sentence_bounds=without_empty(bounds),
        document_bounds=picked(bounds, starts),
        held_out=_renumbered(contents.held_out, chosen.new_ids),
        settings={**contents.settings, **options.given()},
        edges=contents.edges and contents.edges.renumbered(chosen.new_ids),
    )


def plain_settings(options: Options, lists: WordLists) -> dict[str, Any]:
    """The options that were set, as JSON can hold them and with no path."""
    settings = options.given()
    if not isinstance(settings.get("tokenizer", ""), str):
        settings["tokenizer"] = getattr(options.tokenizer, "rule", "custom")
    if isinstance(options.metadata, str | os.PathLike):
        settings["metadata"] = os.path.basename(options.metadata)
    elif options.metadata is not None:
        settings["metadata"] = "a data frame"
    for name in ("stop_words", "connectors"):
        if name in settings:
            settings[name] = sorted(set(map(str, getattr(lists, name))))
    if lists.vocabulary is not None:
        settings["vocabulary"] = len(lists.vocabulary)
    return dict(sorted(settings.items()))


def _adopt_tokenizer(draft: Draft, options: Options) -> None:
    """Token lists need a tokenizer only to hold their phrases, and the stop words around those."""
    draft.pretokenized = True
    if isinstance(options.tokenizer, Tokenizer):
        draft.tokenizer = options.tokenizer
    elif options.phrases:
        draft.tokenizer = Tokenizer("whitespace")


def _hold_out_last(draft: Draft, report: Report) -> NDArray[np.int32]:
    bounds = picked(draft.sentence_bounds, draft.document_starts)
    held_out, count = Spilling(np.int32), 0
    for some in pieces(bounds, overlap=1):
        long_enough, items = np.diff(some) >= 2, [np.empty(0, np.int32)]
        for last in nearby(draft.ids, some[1:][long_enough] - 1):
            items.append(draft.ids[last])
            draft.ids[last] = -1
        each = np.full(len(long_enough), NOT_HELD_OUT, np.int32)
        each[long_enough] = np.concatenate(items)
        held_out.extend(each)
        count += int(long_enough.sum())
    if not count:
        raise InputError("--hold-out-last needs sequences of two items or more; there are none.")
    draft.drop()
    report.facts.append(f"Held out the last item of {counted(count, 'sequence')}.")
    return held_out.view()


def _renumbered(held_out: NDArray[np.int32] | None, new_ids: NDArray[np.int32]) -> Any:
    if held_out is None:
        return None
    return joined((np.where(ids < 0, ids, new_ids[ids.clip(0)]) for ids in pieces(held_out)), "i4")
