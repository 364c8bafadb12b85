"""Documents' vectors under the documents' names."""

from collections import Counter
from typing import Any

from wordvane.analysis.documents.collection import as_vectors, read_documents
from wordvane.analysis.documents.methods import Method
from wordvane.common.messages import some
from wordvane.errors import InputError, SettingError
from wordvane.vectors import Vectors


def embed(
    vectors: Any,
    documents: Any,
    *,
    method: str = "mean",
    names: str | None = None,
    seed: int | None = None,
    threads: int | None = None,
    **options: Any,
) -> Vectors:
    """A vector for each document, keyed by its name, to search or to save as word vectors are.

    A document with no known word gets zeros, and is named in a warning.

    Args:
        vectors: `Vectors`, a model or the path of a vector file.
        documents: As for `classify`. Texts in memory are named by their positions, from 0.
        method: "mean", "tf-idf", "sif" or "paragraph".
        names: A column that names the documents, in place of their files and rows.
        seed: For "paragraph". Default: 1.
        options: Those of `Corpus`, for paths and tables.

    >>> words = Vectors(["cat", "dog", "tax"], [[1, 0], [4, 3], [0, 1]])
    >>> embed(words, ["A cat.", "The tax.", "A dog."]).most_similar(0)
    [(2, 0.8), (1, 0.0)]
    """
    way = Method.of(as_vectors(vectors), method, 1 if seed is None else seed, threads)
    if seed is not None and way.name != "paragraph":
        raise SettingError("--seed has no effect unless --method is paragraph; leave it out.")
    texts = read_documents(documents, way.vectors, threads, **options).named_by(names)
    if unfit := [key for key, count in Counter(texts.names).items() if count > 1 or key == ""]:
        raise InputError(
            f"Each document needs a name of its own, but some are empty or repeated: {some(unfit)}."
        )
    return Vectors(texts.names, way.encode(texts, "got zeros").matrix)
