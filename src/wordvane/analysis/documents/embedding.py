"""Documents' vectors under the documents' names."""

from collections import Counter
from typing import Any

from wordvane.analysis.documents.methods import Method
from wordvane.analysis.documents.reading import read_documents
from wordvane.common.arguments import DEFAULT_SEED
from wordvane.common.messages import some
from wordvane.errors import InputError, SettingError
from wordvane.vectors import Vectors


def embed(
    vectors: Any,
    documents: Any,
    *,
    method: str | None = None,
    names: Any = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Vectors:
    """A vector for each document, keyed by its name, to search or to save as word vectors are.

    A document with no known word gets zeros, and is named in a warning.

    Args:
        vectors: `Vectors`, a model or the path of a vector file.
        documents: As for `classify`. The rows of a pandas frame or Series are named by its index,
            and other texts in memory by their positions, from 0.
        method: "mean", "tf-idf", "sif" or "paragraph". Default: an LSA or LDA model's own document
            vectors, and otherwise "mean".
        names: A column that names the documents, or a list with a name for each.
        seed: For "paragraph". Default: 1.
        options: Those of `Corpus`, for paths and tables.

    >>> words = Vectors(["cat", "dog", "tax"], [[1, 0], [4, 3], [0, 1]])
    >>> embed(words, ["A cat.", "The tax.", "A dog."]).most_similar(0)
    [(2, 0.8), (1, 0.0)]
    """
    embedder = Method.of(vectors, method, DEFAULT_SEED if seed is None else seed, threads, progress)
    if seed is not None and embedder.name != "paragraph":
        raise SettingError("--seed has no effect unless --method is paragraph; leave it out.")
    options |= {"names": names, "progress": progress}
    texts = read_documents(documents, embedder.vectors, threads, **options)
    if unfit := [key for key, count in Counter(texts.names).items() if count > 1 or key == ""]:
        by_index = names is None and hasattr(documents, "iloc") and not documents.index.is_unique
        remedy = "call reset_index(drop=True) first" if by_index else "choose others with --names"
        raise InputError(
            "Each document needs a name of its own, but some are empty or repeated "
            f"({some(unfit)}); {remedy}."
        )
    return Vectors(texts.names, embedder.encode(texts, "got zeros").matrix)
