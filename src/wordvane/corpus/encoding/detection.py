"""Telling the language of a corpus from the counts of its words.

The counts are of the whole corpus, so the answer does not depend on how it was cut up to be read.
"""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from wordvane.corpus.encoding.chunks import ChunkEncoder
from wordvane.corpus.encoding.draft import count_ids
from wordvane.corpus.encoding.interner import Keys
from wordvane.text import languages


def detect_language(encoder: ChunkEncoder) -> str:
    """The code of the language whose rules the text needs, or ''."""
    elided: Counter[str] = Counter()
    dotless = 0
    for segment in encoder.segments():
        with_apostrophe, with_dotless = _having(segment.keys, "'"), _having(segment.keys, "ı")
        if len(with_apostrophe) or len(with_dotless):
            counts = count_ids(segment.ids, segment.keys.size)
            words = segment.keys.select(with_apostrophe).strings()
            counted = dict(zip(words, counts[with_apostrophe].tolist(), strict=True))
            elided.update(languages.elided_tokens(counted))
            dotless += int(counts[with_dotless].sum())
    tokens = len(encoder.ids)
    some_elided = max(elided.values(), default=0) >= languages.ELIDED_SHARE * tokens
    if not tokens or not (some_elided or dotless >= languages.DOTLESS_SHARE * tokens):
        return ""  # as for most text, which is spared the search for markers
    return languages.detect(tokens, encoder.count_words(languages.MARKERS), elided, dotless)


def _having(keys: Keys, character: str) -> NDArray[np.intp]:
    """The ids of the keys that contain a character."""
    data = keys.data[: keys.offsets[-1]]
    first, *others = character.encode()
    places = np.flatnonzero(data == first)
    for offset, byte in enumerate(others, 1):
        places = places[data[places + offset] == byte]
    return np.unique(np.searchsorted(keys.offsets, places, "right") - 1)
