"""Documents' vectors under the documents' names."""

from collections import Counter
from typing import Any

from wordvane.analysis.documents.collection import as_vectors, read_documents
from wordvane.analysis.documents.methods import Method
from wordvane.errors import InputError, SettingError
from wordvane.vectors import Vectors
from wordvane.vectors.keys import some


def embed(
    vectors: Any,
    documents: Any,
    *,
    method: str = "mean",
    names: str | None = None,
    seed: int = 1,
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
        seed: For "paragraph".
        options: Those of `Corpus`, for paths and tables.

    >>> words = Vectors(["cat", "dog", "tax"], [[1, 0], [4, 3], [0, 1]])
    >>> embed(words, ["A cat.", "The tax.", "A dog."]).most_similar(0)
    [(2, 0.8), (1, 0.0)]
    """
    way = Method.of(as_vectors(vectors), method, seed, threads)
    texts = read_documents(documents, way.vectors, threads, **options)
    keys = texts.names
    if names is not None:
        if texts.corpus is None or not isinstance(names, str):
            raise SettingError("names must be the name of a column of the documents' table.")
        keys = texts.corpus.column(names)
        if unfit := [key for key, count in Counter(keys).items() if count > 1 or not key]:
            raise InputError(
                f"The column {names!r} cannot name the documents, since cells are empty or "
                f"repeated: {some(unfit)}."
            )
    return Vectors(keys, way.encode(texts, "got zeros").matrix)
