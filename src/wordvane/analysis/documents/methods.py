"""The ways to give documents vectors, by the names that `embed`, `classify` and `cluster` take."""

import warnings
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from wordvane.analysis.documents.means import WEIGHTINGS, Means
from wordvane.analysis.documents.reading import as_vectors
from wordvane.analysis.documents.tokenized import Documents, Encoded
from wordvane.common.arguments import checked_seed
from wordvane.common.messages import some
from wordvane.errors import InputError, SettingError, WordvaneWarning
from wordvane.models.texts import renumber
from wordvane.models.topics.model import DOCUMENT_MODELS, DocumentModel, restore
from wordvane.system.threads import thread_count
from wordvane.vectors import Vectors

METHODS = (*WEIGHTINGS, "paragraph", *DOCUMENT_MODELS)

_LEAST_COVERAGE = 0.5


@dataclass(frozen=True, eq=False)
class Inference:
    """A document as the vector that a model infers for it: LSA, LDA or paragraph vectors."""

    model: Any

    @property
    def vectors(self) -> Vectors:
        return self.model.vectors

    def encode(self, documents: Documents, threads: int) -> Encoded:
        ids, bounds = renumber(documents.ids, documents.bounds, documents.rows_in(self.vectors))
        matrix, known = self.model.infer(ids, bounds, threads), np.diff(bounds)
        matrix[known == 0] = 0  # where LDA gives its prior
        return Encoded(matrix.astype(np.float32, copy=False), known)

    def arrays(self) -> dict[str, np.ndarray]:
        return getattr(self.model, "arrays", {})

    def settings(self) -> dict[str, Any]:
        return asdict(self.model.settings)


@dataclass(frozen=True)
class Method:
    """A way to encode documents, whose arguments are checked before any is read."""

    vectors: Vectors
    name: str
    seed: int
    threads: int
    progress: bool | None = None
    model: DocumentModel | None = None  # if `name` is its name

    @classmethod
    def of(
        cls,
        source: Any,
        name: str | None,
        seed: int,
        threads: int | None,
        progress: bool | None = None,
        default: str = "mean",
    ) -> Self:
        """`source` is vectors, a model or a file. With no `name`, LSA and LDA use their own."""
        vectors, model = as_vectors(source), None
        name = None if name is None else one_of("method", name, METHODS)
        if name is None or name in DOCUMENT_MODELS:
            model = source if isinstance(source, DocumentModel) else _model_in_file(vectors)
            if name and not (model and model.settings.name == name):
                raise SettingError(f"The method {name} needs a model made by 'train {name}'.")
        name = model.settings.name if model else name or default
        return cls(vectors, name, checked_seed(seed), thread_count(threads), progress, model)

    def fit(self, documents: Documents) -> Means | Inference:
        if self.model:
            return Inference(self.model)
        if self.name != "paragraph":
            return Means.fit(self.vectors, documents, self.name, self.threads)
        from wordvane.models.paragraphs import ParagraphSettings, train_paragraphs

        dim, min_count = self.vectors.dim, documents.min_count
        settings = ParagraphSettings(dim=dim, min_count=min_count, seed=self.seed)
        tokens, tokenizer = documents.tokens, documents.tokenizer
        trained = train_paragraphs(tokens, tokenizer, settings, self.threads, self.progress)
        return Inference(trained.model)

    def encode(self, documents: Documents, outcome: str) -> Encoded:
        """Fit to the documents and encode them. `outcome` is that of one with no known word."""
        encoded = self.fit(documents).encode(documents, self.threads)
        check_coverage(documents, encoded.known, self.vectors, outcome)
        return encoded


def _model_in_file(vectors: Vectors) -> DocumentModel | None:
    """The LSA or LDA model that the vectors' file holds, alone or under a classifier."""
    origin: Any = vectors.origin
    facts = (origin and origin.model) or {}
    name = facts.get("method", facts.get("name"))
    if name not in DOCUMENT_MODELS:
        return None
    if origin.cut:
        raise SettingError(
            f"An {name.upper()} model needs all its words; leave out --limit, or add --method mean."
        )
    origin.verify()
    return restore(name, facts["settings"], vectors, origin.arrays)


def one_of(name: str, value: Any, choices: tuple[str, ...]) -> str:
    """The choice that `value` spells, in any letter case and with or without its hyphen."""
    for choice in choices:
        if str(value).lower().replace("-", "") == choice.replace("-", ""):
            return choice
    raise SettingError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")


def check_any_known(documents: Documents, known: Any, vectors: Vectors) -> None:
    if not len(documents):
        raise InputError("There are no documents.")
    if not known.any():
        raise InputError(
            f"No word of the documents ({some(documents.words) or 'they have none'}) has a vector; "
            f"the vectors' words begin with {some(vectors.words[:3])}."
        )


def check_coverage(documents: Documents, known: Any, vectors: Vectors, outcome: str) -> float:
    """Report the documents with no known word, and give the share of all tokens that are known."""
    check_any_known(documents, known, vectors)
    documents.warn_of(known == 0, f"with no known word {outcome}")
    coverage = float(known.sum() / len(documents.ids))
    if coverage < _LEAST_COVERAGE:
        message = f"Only {coverage:.0%} of the documents' tokens have a vector."
        warnings.warn(message, WordvaneWarning, stacklevel=4)
    return coverage
