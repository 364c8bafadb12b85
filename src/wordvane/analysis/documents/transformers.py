"""Document vectors as scikit-learn transformers, for a `Pipeline` or a grid search."""

from dataclasses import fields
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from wordvane.analysis.documents.bags import Bags
from wordvane.analysis.documents.means import SIF_SMOOTHING, WEIGHTINGS, Means
from wordvane.analysis.documents.methods import Inference, one_of
from wordvane.analysis.documents.reading import as_vectors, from_texts, tokenizer_for
from wordvane.analysis.documents.tokenized import Documents
from wordvane.common.arguments import real_number
from wordvane.corpus.options import Options
from wordvane.errors import SettingError
from wordvane.system.threads import thread_count
from wordvane.text import Tokenizer


class _Transformer(TransformerMixin, BaseEstimator):
    """`X` holds strings or token lists, or is a `Corpus`. A string is always text."""

    threads: int | None
    tokenizer: Any
    encoder_: Any

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the documents alone; `y` is never looked at."""
        self._fitted_to(X)
        return self

    def transform(self, X: Any) -> Any:
        """A document with no known word gets zeros, and is named in a warning."""
        if not hasattr(self, "encoder_"):  # the full check takes as long as a sentence does
            self._when_unfitted()
        return self._encode(from_texts(X, self.tokenizer_, self.threads))

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """The same as `fit` and then `transform`, with the text split only once."""
        return self._encode(self._fitted_to(X))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        prefix, dim = type(self).__name__.lower(), self.encoder_.vectors.dim
        return np.array([f"{prefix}{i}" for i in range(dim)], object)

    def _when_unfitted(self) -> None:
        check_is_fitted(self)

    def _fitted_to(self, X: Any) -> Documents:
        tokenizer = self._tokenizer()
        documents = from_texts(X, tokenizer, self.threads)
        self.encoder_ = self._fit(documents)
        self.tokenizer_: Tokenizer = documents.tokenizer or tokenizer
        return documents

    def _tokenizer(self) -> Tokenizer:
        from wordvane.corpus.sources.prose import make_tokenizer

        return make_tokenizer(Options(tokenizer=self.tokenizer))

    def _fit(self, documents: Documents) -> Any:
        raise NotImplementedError

    def _encode(self, documents: Documents) -> Any:
        matrix, known = self.encoder_.encode(documents, thread_count(self.threads))
        documents.warn_of(known == 0, "with no known word got zeros")
        return matrix

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


class MeanVectors(_Transformer):
    """Each document as the mean of its words' vectors. The plain mean needs no `fit`.

    Args:
        vectors: `Vectors`, a model or the path of a vector file. Clones share them.
        weighting: "mean"; "tf-idf", with document frequencies from `fit`; or "sif", which weighs a
            word by smoothing / (smoothing + its share of the corpus), divides by the number of
            words, and takes out the direction that the documents of `fit` have in common.
        smoothing: For "sif" only.
        tokenizer: For vectors that have none, or whose function could not be saved.

    >>> from wordvane import Vectors
    >>> vectors = Vectors(["cat", "dog"], [[1, 0], [0, 1]])
    >>> MeanVectors(vectors).fit_transform(["Cat, cat, cat and dog."]).tolist()
    [[0.75, 0.25]]
    """

    def __init__(
        self,
        vectors: Any,
        weighting: str = "mean",
        *,
        smoothing: float = SIF_SMOOTHING,
        tokenizer: Any = None,
        threads: int | None = None,
    ) -> None:
        self.vectors, self.weighting, self.smoothing = vectors, weighting, smoothing
        self.tokenizer, self.threads = tokenizer, threads

    def _when_unfitted(self) -> None:
        if self.weighting == "mean":
            self.fit([])
        check_is_fitted(self)

    def __sklearn_clone__(self) -> Self:
        clone = type(self)(**self.get_params(deep=False))  # the usual one would copy the vectors
        if hasattr(self, "_sklearn_output_config"):
            clone._sklearn_output_config = dict(self._sklearn_output_config)
        return clone

    def _tokenizer(self) -> Tokenizer:
        self._vectors = as_vectors(self.vectors)
        return tokenizer_for(self._vectors, tokenizer=self.tokenizer)

    def _fit(self, documents: Documents) -> Means:
        weighting = one_of("weighting", self.weighting, WEIGHTINGS)
        smoothing = real_number("smoothing", self.smoothing, 1e-12, 1e12)
        if weighting != "sif" and smoothing != SIF_SMOOTHING:
            raise SettingError("smoothing has no effect unless weighting is 'sif'; leave it out.")
        threads = thread_count(self.threads)
        return Means.fit(self._vectors, documents, weighting, threads, smoothing)


class ParagraphVectors(_Transformer):
    """Each document as the vector that best predicts its words: PV-DBOW (Le and Mikolov 2014).

    `fit` trains an output vector for each word. `transform` holds those fixed and infers each
    document's vector, which depends on nothing but its words, the fit and the seed.

    Args:
        dim: Numbers in each vector.
        epochs: Passes, in training and in inference. Default: more for less text.
        negative: Noise words for each token.
        sample: Thin out words commoner than this share; 0 keeps all. Default: by the text's size.
        lr: The learning rate, which falls linearly to 0.
        min_count: Drop words that occur fewer times. Default: 5, or less for little text.
        seed: The same seed gives the same bits, on any number of threads.
        tokenizer: As for a `Corpus`.

    Attributes:
        document_vectors_: The vectors that the documents of `fit` had when training ended.
        losses_: The mean loss of a token, for each epoch.

    >>> texts = ["cats purr and cats nap", "taxes rise and taxes fall"]
    >>> ParagraphVectors(dim=8).fit_transform(texts).shape
    (2, 8)
    """

    def __init__(
        self,
        dim: int = 100,
        *,
        epochs: int | None = None,
        negative: int = 5,
        sample: float | None = None,
        lr: float = 0.025,
        min_count: int | None = None,
        seed: int = 1,
        tokenizer: Any = None,
        threads: int | None = None,
    ) -> None:
        self.dim, self.epochs, self.negative, self.sample = dim, epochs, negative, sample
        self.lr, self.min_count, self.seed = lr, min_count, seed
        self.tokenizer, self.threads = tokenizer, threads

    def _fit(self, documents: Documents) -> Any:
        from wordvane.models.paragraphs import ParagraphSettings, train_paragraphs

        given = {field.name: getattr(self, field.name) for field in fields(ParagraphSettings)}
        settings, threads = ParagraphSettings(**given), thread_count(self.threads)
        model, self.document_vectors_, self.losses_ = train_paragraphs(
            documents.tokens, documents.tokenizer, settings, threads
        )
        return Inference(model)


class _Columns(_Transformer):
    """A sparse matrix with a column for each word that `fit` saw, commonest first."""

    @property
    def vocabulary_(self) -> dict[Any, int]:
        """Each word's column."""
        return self.encoder_.columns

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(list(map(str, self.vocabulary_)), object)


class BagOfWords(_Columns):
    """Each document as its words' counts, in a sparse row. The order of the words is lost.

    With `weighting="tf-idf"` a cell is log(1 + count) × idf, and each row has the length 1.

    >>> bags = BagOfWords().fit(["good and not boring", "good, good!"])
    >>> bags.get_feature_names_out().tolist()
    ['good', 'and', 'boring', 'not']
    >>> bags.transform(["not good and boring", "good, good!"]).toarray().tolist()
    [[1.0, 1.0, 1.0, 1.0], [2.0, 0.0, 0.0, 0.0]]
    """

    def __init__(
        self,
        weighting: str = "count",
        *,
        min_count: int = 1,
        max_words: int | None = None,
        tokenizer: Any = None,
        threads: int | None = None,
    ) -> None:
        self.weighting, self.min_count, self.max_words = weighting, min_count, max_words
        self.tokenizer, self.threads = tokenizer, threads

    def _fit(self, documents: Documents) -> Bags:
        weighting = one_of("weighting", self.weighting, ("count", "tf-idf"))
        return Bags.fit(documents, weighting, self.min_count, self.max_words)


class OneHot(_Columns):
    """Each document as a sparse row with a 1 for each word that it holds.

    A document of one word is that word's one-hot vector.

    >>> one_hot = OneHot().fit(["the dog saw the cat"])
    >>> one_hot.transform(["dog", "the cat, the cat"]).toarray().tolist()
    [[0.0, 0.0, 1.0, 0.0], [1.0, 1.0, 0.0, 0.0]]
    """

    def __init__(
        self,
        *,
        min_count: int = 1,
        max_words: int | None = None,
        tokenizer: Any = None,
        threads: int | None = None,
    ) -> None:
        self.min_count, self.max_words = min_count, max_words
        self.tokenizer, self.threads = tokenizer, threads

    def sequence(self, text: Any) -> csr_array:
        """One document as a one-hot row for each token, in order; zeros for an unknown word.

        >>> OneHot().fit(["a b a"]).sequence("b c a").toarray().tolist()
        [[0.0, 1.0], [0.0, 0.0], [1.0, 0.0]]
        """
        check_is_fitted(self)
        document = from_texts([text], self.tokenizer_, self.threads)
        tokens = [[document.words[i]] for i in document.ids]
        return self.encoder_.encode(from_texts(tokens, None), 1).matrix

    def _fit(self, documents: Documents) -> Bags:
        return Bags.fit(documents, "presence", self.min_count, self.max_words)
