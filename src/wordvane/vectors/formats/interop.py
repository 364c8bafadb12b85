"""To and from gensim and pandas, neither of which is a dependency."""

from importlib import import_module
from typing import Any

import numpy as np

from wordvane.common.messages import shown, some
from wordvane.errors import SettingError
from wordvane.vectors.formats import left_behind, warn_of_losses
from wordvane.vectors.keyed import KeyedMatrix
from wordvane.vectors.keys import Keys
from wordvane.vectors.subwords import Subwords


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        raise SettingError(f"This needs {name}: pip install {name}.") from error


def to_gensim(vectors: KeyedMatrix) -> Any:
    vectors.check_numbers()
    # gensim would answer for a missing whole-number key with the row of that number.
    words = list(map(str, vectors.words))
    if twins := Keys(words, None).repeated():
        raise SettingError(f"gensim cannot tell the key {twins[0]} from {shown(twins[0])}.")
    result = _library("gensim").models.KeyedVectors(vectors.dim)
    result.add_vectors(words, np.asarray(vectors.matrix))
    if vectors.counts is not None:
        result.expandos["count"] = np.array(vectors.counts)
    warn_of_losses("KeyedVectors", [p for p in left_behind(vectors, "gensim") if p != "counts"])
    return result


def from_gensim(keyed_vectors: Any) -> dict[str, Any]:
    """The arguments of `Vectors`."""
    source = getattr(keyed_vectors, "wv", keyed_vectors)
    if not hasattr(source, "index_to_key"):
        raise SettingError(f"Expected gensim's KeyedVectors, not a {type(source).__name__}.")
    subwords = None
    if getattr(source, "bucket", 0) and source.max_n >= max(source.min_n, 1):
        table = np.array(source.vectors_ngrams, np.float32)
        subwords = Subwords(table, max(source.min_n, 1), source.max_n)
    matrix, counts = np.array(source.vectors), _true_counts(source.expandos)
    return {"words": source.index_to_key, "matrix": matrix, "counts": counts, "subwords": subwords}


def _true_counts(expandos: dict[str, np.ndarray]) -> np.ndarray | None:
    """For a file without counts gensim makes up n, n - 1, ..., 1, which would mislead SIF."""
    if "count" not in expandos:
        return None
    counts, trained = np.array(expandos["count"], np.int64), "sample_int" in expandos
    made_up = not trained and np.array_equal(counts, np.arange(len(counts), 0, -1))
    return None if made_up else counts


def to_pandas(vectors: KeyedMatrix) -> Any:
    vectors.check_numbers()
    pandas = _library("pandas")
    warn_of_losses("A data frame", left_behind(vectors, "pandas"))
    return pandas.DataFrame(np.array(vectors.matrix), pandas.Index(vectors.words, name="word"))


def from_pandas(frame: Any) -> dict[str, Any]:
    """The arguments of `Vectors`."""
    if not hasattr(frame, "columns") or not hasattr(frame, "index"):
        raise SettingError(f"Expected a pandas data frame, not a {type(frame).__name__}.")
    kinds = [dtype.kind for dtype in frame.dtypes]
    odd = [name for name, kind in zip(frame.columns, kinds, strict=True) if kind not in "fiub"]
    # Under the default index, a first column of whole numbers before fractions holds item numbers.
    unindexed = type(frame.index).__name__ == "RangeIndex" and frame.index.name is None
    if not odd and unindexed and set(kinds[1:]) == {"f"} and kinds[0] in "iu":
        odd = [frame.columns[0]]
    if odd:
        raise SettingError(
            f"The keys must be the frame's index and every column a dimension, unlike {some(odd)}; "
            f"try frame.set_index({shown(odd[0])})."
        )
    matrix = np.array(frame.to_numpy(np.float32, na_value=np.nan))
    return {"words": frame.index.tolist(), "matrix": matrix}
