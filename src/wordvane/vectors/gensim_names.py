"""Telling someone who ports a gensim script what its names are here."""

from typing import TYPE_CHECKING, ClassVar, NoReturn

_INSTEAD = {
    "wv": "the vectors themselves",
    "index_to_key": "words",
    "index2word": "words",
    "key_to_index": "get_index(word), or word in vectors",
    "vocab": "words and counts",
    "has_index_for": "word in vectors",
    "vectors": "matrix",
    "vector_size": "dim",
    "get_vector": "vectors[word]",
    "get_vecattr": "counts[vectors.get_index(word)]",
    "get_normed_vectors": "matrix and norms",
    "similar_by_word": "most_similar",
    "similar_by_key": "most_similar",
    "most_similar_to_given": "most_similar(word, among=words)",
    "distance": "1 - similarity(a, b)",
    "save_word2vec_format": "save, with a name that ends in .bin or .txt",
    "evaluate_word_analogies": "wordvane.evaluate",
    "evaluate_word_pairs": "wordvane.evaluate",
    **{
        name: f"to_gensim().{name}"
        for name in ("closer_than", "distances", "get_mean_vector", "rank", "wmdistance")
    },
}


class GensimHints:
    _instead: ClassVar[dict[str, str]] = _INSTEAD

    if not TYPE_CHECKING:  # or else type checkers would allow every name

        def __getattr__(self, name: str) -> NoReturn:
            missing = f"{type(self).__name__!r} object has no attribute {name!r}"
            if name in self._instead:
                raise AttributeError(f"{missing}, which is gensim's; use {self._instead[name]}.")
            raise AttributeError(missing)
