"""Giving one vocabulary to a draft that was numbered in segments."""

import numpy as np
from numpy.typing import NDArray

from wordvane.corpus.encoding import vocabulary
from wordvane.corpus.encoding.draft import Draft
from wordvane.corpus.encoding.phrases import connectors_for, phrase_min_count
from wordvane.corpus.encoding.segments import DROPPED, NAMED, UNNAMED, Group, Segments
from wordvane.corpus.encoding.vocabulary import WordFilter, WordLists
from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.text import Tokenizer


def name_all(draft: Draft) -> None:
    """Merge the draft's segments, if it has any, and keep every word."""
    if segments := draft.segments:
        keys, _ = segments.merge(draft.ids, lambda group: np.full(group.keys.size, NAMED))
        draft.words, draft.segments = segments.spell(keys), None


def merge_and_clean(
    draft: Draft, options: Options, lists: WordLists, report: Report
) -> NDArray[np.int64]:
    """As `vocabulary.clean`, but of segments only the words that can matter keep their spelling.

    Those are the words that could be chosen, or could affect which others are.
    """
    if (segments := draft.segments) is None:
        return vocabulary.clean(draft, lists.stop_words, report)
    word_filter = WordFilter(draft, lists.stop_words, report)
    least, needed = _least_count(draft, segments, options, lists), _needed(draft, options, lists)
    open_count = not (options.min_count or options.max_words) and lists.vocabulary is None
    shares, weights, dropped = [0.0], [1e-9], []

    def classify(group: Group) -> NDArray:
        words = segments.spell(group.keys)
        unwanted, rare = word_filter.unwanted(words, group.counts), group.counts < least
        if needed:
            rare &= ~np.fromiter(map(needed.__contains__, map(str, words)), np.bool_, len(words))
        if options.phrases:  # a phrase's key must differ from every word
            rare &= np.array([isinstance(word, str) and "_" not in word for word in words])
        rare[np.argmax(group.counts * ~unwanted)] = False  # an error may tell of the commonest
        if open_count and group.counts[rare & ~unwanted].sum() < vocabulary.TOKENS_FOR_USUAL_COUNT:
            rare[:] = False  # the corpus may be so small that the minimum is eased
        shares.append(word_filter.unsegmented(words, group.counts))
        weights.append(float(group.keys.characters() @ group.counts))
        dropped.append(unwanted.any())
        unused = group.counts == 0  # such as the halves of a word that was rejoined
        return np.select([unwanted | unused, rare], [DROPPED, UNNAMED], NAMED)

    keys, draft.nameless = segments.merge(draft.ids, classify)
    draft.words, draft.segments = segments.spell(keys), None
    word_filter.check_segmented(float(np.average(shares, weights=weights)))
    word_filter.report_stop_words()
    if any(dropped):
        draft.drop()
    return draft.count()


def _least_count(draft: Draft, segments: Segments, options: Options, lists: WordLists) -> float:
    """No rarer word can be chosen or be part of a phrase, unless it is named somewhere."""
    if options.hold_out_last:
        return 1
    least: float = options.min_count or (1 if options.max_words else vocabulary.USUAL_MIN_COUNT)
    if lists.vocabulary is not None:
        least = np.inf
    elif options.max_words and not (
        options.phrases or (draft.tokenizer and draft.tokenizer.phrases)
    ):
        word_filter, highest = WordFilter(draft, lists.stop_words, Report()), np.empty(0, np.int64)
        for group in segments.groups():
            counts = group.counts[~word_filter.unwanted(segments.spell(group.keys), group.counts)]
            highest = np.sort(np.append(highest, counts))[-options.max_words :]
        least = max(least, highest[0] if len(highest) else 1)
    return min(least, phrase_min_count(options)) if options.phrases else least


def _needed(draft: Draft, options: Options, lists: WordLists) -> set[str]:
    tokenizer = draft.tokenizer or Tokenizer("whitespace")
    listing = list(map(str, lists.vocabulary or []))
    needed = {*listing, *filter(None, map(tokenizer.query, listing)), *tokenizer.phrases.connectors}
    if options.phrases:
        needed.update(connectors_for(tokenizer, lists.connectors))
    for saved in tokenizer.phrases.passes:
        needed.update(*saved.keys(), saved.values())
    return needed
