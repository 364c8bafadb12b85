"""Choosing the words of a corpus, and putting them in order."""

import marshal
import os
import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvane.common.messages import counted, listed
from wordvane.corpus.encoding.draft import Draft, Key
from wordvane.corpus.encoding.phrases import ENGLISH_CONNECTORS
from wordvane.corpus.options import Options, WordList, flag
from wordvane.corpus.report import Report
from wordvane.corpus.sources.decoding import BadBytesError, decode
from wordvane.corpus.sources.files import open_one
from wordvane.errors import InputError, SettingError
from wordvane.text import Tokenizer
from wordvane.text.languages import language_code
from wordvane.text.scripts import unsegmented_share
from wordvane.text.stop_words import stop_words

MAX_WORD_CHARACTERS = 1000
USUAL_MIN_COUNT = 5
_TOKENS_FOR_EACH_COUNT = 2500
TOKENS_FOR_USUAL_COUNT = (USUAL_MIN_COUNT - 1) * _TOKENS_FOR_EACH_COUNT
_SORTED_AT_ONCE = 1 << 16
# Snowball's lists mark comments with | and Lucene's with #. Neither #tag nor run|VERB is one.
_COMMENT_LINE = re.compile(r"^[|#].*\s.*")
_COMMENT_AFTER_WORD = re.compile(r"\s+(\||#(\s|$)).*")


class Vocabulary(NamedTuple):
    words: list[Key]
    counts: NDArray[np.int64]
    min_count: int
    new_ids: NDArray[np.int32]  # for each word of the draft; -1 if it was dropped


class WordLists(NamedTuple):
    """Read before the corpus, so that a mistake in one is found at once."""

    stop_words: list[Key]
    connectors: list[str]
    vocabulary: list[Key] | None

    @classmethod
    def read(cls, options: Options) -> "WordLists":
        if isinstance(options.connectors, str) and options.connectors.lower() == "english":
            connectors = ENGLISH_CONNECTORS
        else:
            connectors = list(map(str, read_list(options, "connectors") or []))
        return cls(_read_stop_words(options), connectors, read_list(options, "vocabulary"))


def _read_stop_words(options: Options) -> list[Key]:
    given = options.stop_words
    if isinstance(given, str) and not os.path.isfile(given):
        code = language_code(given)
        if code or given.isalpha():  # a bare word is more likely a language than a missing file
            return list(stop_words(code or given))
    return read_list(options, "stop_words") or []


def read_list(options: Options, name: str) -> list[Key] | None:
    """The words of an option: given as they are, or in a file with one to a line."""
    given: WordList | None = getattr(options, name)
    if not isinstance(given, str | os.PathLike):
        return None if given is None else list(given)
    with open_one(given) as source:
        try:
            text = "".join(decode(source, Options(), Report()))
        except BadBytesError:
            raise InputError(f"The list {source.name} is not UTF-8; save it as that.") from None
    # What follows a tab is ignored, so that the output of `wordvane vocab` will do.
    lines = [_COMMENT_LINE.sub("", line.strip().split("\t")[0]) for line in text.split("\n")]
    if name != "vocabulary":  # whose items may be any text, such as "Mug | blue"
        lines = [_COMMENT_AFTER_WORD.sub("", line) for line in lines]
    words: list[Key] = [line for line in lines if line]
    if not words:
        raise SettingError(f"The list for {flag(name)} is empty.")
    return words


def find_listed(
    listing: list[Key], words: list[Key], tokenizer: Tokenizer | None
) -> tuple[NDArray[np.bool_], list[Key]]:
    """Mark the words that are listed; also give the entries that match none."""
    numbers: dict[Key, int] = {str(word): i for i, word in enumerate(words)}
    numbers.update((word, i) for i, word in enumerate(words) if not isinstance(word, str))
    marked, missing = np.zeros(len(words), np.bool_), []
    for entry in listing:
        key: Key | None = entry
        if key not in numbers and tokenizer:
            key = tokenizer.query(str(entry))
        if key in numbers:
            marked[numbers[key]] = True
        else:
            missing.append(entry)
    return marked, missing


class WordFilter:
    """Marks stop words and overlong words, a list at a time. It gives the tokenizer the former."""

    def __init__(self, draft: Draft, stop_words: list[Key], report: Report) -> None:
        if draft.tokenizer and stop_words:
            every = draft.tokenizer.stop_words | frozenset(map(str, stop_words))
            draft.tokenizer = replace(draft.tokenizer, stop_words=every)
        self._tokenizer, self._stop_words, self._report = draft.tokenizer, stop_words, report
        self._stopped = 0  # tokens
        self._split_by = None if draft.pretokenized else draft.tokenizer

    def unwanted(self, words: list, counts: NDArray[np.int64]) -> NDArray[np.bool_]:
        unwanted = np.zeros(len(words), np.bool_)
        if self._split_by and max(map(len, words), default=0) > MAX_WORD_CHARACTERS:
            unwanted = np.array([len(word) > MAX_WORD_CHARACTERS for word in words])
            reason = f"of over {MAX_WORD_CHARACTERS:,} characters"
            self._report.leave_out(counts[unwanted].sum(), "word", reason)
        if self._tokenizer and self._tokenizer.stop_words:
            stopped = np.fromiter(map(self._tokenizer.stops, map(str, words)), np.bool_)
        elif self._stop_words:
            stopped = find_listed(self._stop_words, words, None)[0]
        else:
            return unwanted
        self._stopped += int(counts[stopped].sum())
        return unwanted | stopped

    def report_stop_words(self) -> None:
        if self._stopped:
            self._report.facts.append(f"Dropped {counted(self._stopped, 'token')} of stop words.")

    def unsegmented(self, words: list, counts: NDArray[np.int64]) -> float:
        ours = self._split_by and self._split_by.rule != "custom"
        return unsegmented_share(words, counts) if ours else 0

    def check_segmented(self, share: float) -> None:
        message = (
            f"{share:.0%} of this text is in a script without spaces (such as Chinese, Japanese or "
            "Thai), where each clause would be one word; give a word segmenter as the tokenizer, "
            "such as --tokenizer jieba:lcut"
        )
        if share >= 0.25 and self._split_by and self._split_by.rule == "words":
            raise InputError(f"{message}, or --tokenizer whitespace if it is segmented already.")
        if share >= 0.02:
            self._report.notes.append(f"{message}.")


def clean(draft: Draft, stop_words: list[Key], report: Report) -> NDArray[np.int64]:
    """Drop stop words and what cannot be a word, and count the rest."""
    word_filter, counts = WordFilter(draft, stop_words, report), draft.count()
    word_filter.check_segmented(word_filter.unsegmented(draft.words, counts))
    if (unwanted := word_filter.unwanted(draft.words, counts)).any():
        draft.drop(unwanted)
        counts[unwanted] = 0
    word_filter.report_stop_words()
    return counts


def choose(
    draft: Draft,
    counts: NDArray[np.int64],
    options: Options,
    listing: list[Key] | None,
    report: Report,
) -> Vocabulary:
    """The words to keep: commonest first, and in code point order where counts are equal."""
    min_count = options.min_count
    if min_count is None:
        eased = min(USUAL_MIN_COUNT, 1 + len(draft.ids) // _TOKENS_FOR_EACH_COUNT)
        keep_rare = listing is not None or options.max_words or draft.mean_degree
        min_count = 1 if keep_rare else eased
    wanted = counts >= min_count
    if not wanted.any():
        raise InputError(
            f"No word occurs {min_count:,} times (the commonest occurs "
            f"{counted(counts.max(), 'time')}); lower --min-count."
        )
    if listing is not None:
        marked, missing = find_listed(listing, draft.words, draft.tokenizer)
        wanted &= marked
        if not wanted.any():
            raise InputError(f"No word of --vocabulary occurs {counted(min_count, 'time')} here.")
        missing += [draft.words[i] for i in np.flatnonzero(marked & ~wanted)]
        if missing:
            report.notes.append(
                f"{counted(len(missing), 'word')} of --vocabulary will have no vector, being "
                f"absent or too rare: {listed(missing)}."
            )
    if options.max_words and options.max_words < np.count_nonzero(wanted):
        # Only the words that can make the cut need sorting.
        wanted &= counts >= np.partition(counts[wanted], -options.max_words)[-options.max_words]

    chosen = _in_order(np.flatnonzero(wanted), counts, draft.words)[: options.max_words]
    new_ids = np.full(len(counts), -1, np.int32)
    new_ids[chosen] = np.arange(len(chosen))
    # In NumPy's loop, unlike Python's, the cache misses of scattered words overlap.
    words = np.fromiter(draft.words, object, len(draft.words))[chosen].tolist()
    if 2 * len(words) < len(draft.words):
        # Copies, or each would keep a page of dropped words from going back to the system.
        words = marshal.loads(marshal.dumps(words))
    return Vocabulary(words, counts[chosen], min_count, new_ids)


def _in_order(ids: NDArray[np.intp], counts: NDArray[np.int64], words: list) -> NDArray[np.intp]:
    ids = ids[np.argsort(-counts[ids], kind="stable")]
    cuts = np.flatnonzero(np.diff(counts[ids], prepend=-1, append=-1))
    tied = np.diff(cuts) > 1
    for start, stop in zip(cuts[:-1][tied].tolist(), cuts[1:][tied].tolist(), strict=True):
        same = ids[start:stop]
        unsettled = _sort_by_start(same, words) if len(same) > _SORTED_AT_ONCE // 16 else ...
        same[unsettled] = _by_word(same[unsettled].tolist(), words)
    return ids


def _sort_by_start(ids: NDArray[np.intp], words: list) -> NDArray[np.bool_]:
    """Sort in place by eight bytes, far sooner than Python would; mark what that leaves open."""
    try:
        starts = np.fromiter(map(str.encode, map(words.__getitem__, ids.tolist())), "S8", len(ids))
    except (TypeError, UnicodeError):  # integers, or half a surrogate pair
        return np.ones(len(ids), np.bool_)
    numbers = starts.view(">u8").astype(np.uint64)
    order = np.argsort(numbers)
    ids[:] = ids[order]
    repeated = np.diff(numbers[order]) == 0
    return np.append(repeated, False) | np.append(False, repeated)


def _by_word(ids: list[int], words: list[Key]) -> list[int]:
    if len(ids) > _SORTED_AT_ONCE:  # in halves, so that Ctrl-C is seen between them
        ids = _by_word(ids[: len(ids) // 2], words) + _by_word(ids[len(ids) // 2 :], words)
    try:
        return sorted(ids, key=words.__getitem__)
    except TypeError:  # integers and strings together
        return sorted(ids, key=lambda i: (isinstance(words[i], str), words[i]))
