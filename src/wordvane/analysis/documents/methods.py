"""The ways to give documents vectors, by the names that `embed`, `classify` and `cluster` take."""

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, get_args

from wordvane.analysis.documents.collection import Documents
from wordvane.analysis.documents.means import Encoded, Means
from wordvane.common.arguments import checked_seed
from wordvane.common.messages import some
from wordvane.errors import InputError, SettingError, WordvaneWarning
from wordvane.system.threads import thread_count
from wordvane.vectors import Vectors

if TYPE_CHECKING:
    from wordvane.analysis.documents.paragraphs import Paragraphs

Name = Literal["mean", "tf-idf", "sif", "paragraph"]

_LEAST_COVERAGE = 0.5


@dataclass(frozen=True)
class Method:
    """A way to encode documents, whose arguments are checked before any is read."""

    vectors: Vectors
    name: str
    seed: int
    threads: int

    @classmethod
    def of(cls, vectors: Vectors, name: str, seed: int, threads: int | None) -> "Method":
        name = one_of("method", name, get_args(Name))
        return cls(vectors, name, checked_seed(seed), thread_count(threads))

    def fit(self, documents: Documents) -> "Means | Paragraphs":
        if self.name != "paragraph":
            return Means.fit(self.vectors, documents, self.name, self.threads)
        from wordvane.analysis.documents.paragraphs import Paragraphs, ParagraphSettings

        settings = ParagraphSettings(dim=self.vectors.dim, seed=self.seed)
        return Paragraphs.fit(documents, settings, self.threads)[0]

    def encode(self, documents: Documents, fate: str) -> Encoded:
        """Fit to the documents and encode them. `fate` is that of one with no known word."""
        encoded = self.fit(documents).encode(documents, self.threads)
        check_coverage(documents, encoded.known, self.vectors, fate)
        return encoded


def one_of(name: str, value: Any, choices: tuple[str, ...]) -> str:
    """The choice that `value` spells, in any letter case and with or without its hyphen."""
    for choice in choices:
        if str(value).lower().replace("-", "") == choice.replace("-", ""):
            return choice
    raise SettingError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")


def check_coverage(documents: Documents, known: Any, vectors: Vectors, fate: str) -> float:
    """Report the documents with no known word, and give the share of all tokens that are known."""
    if not len(documents):
        raise InputError("There are no documents.")
    if not known.any():
        raise InputError(
            f"No word of the documents ({some(documents.words) or 'they have none'}) has a vector; "
            f"the vectors' words begin with {some(vectors.words[:3])}."
        )
    documents.warn_of(known == 0, f"with no known word {fate}")
    coverage = float(known.sum() / len(documents.ids))
    if coverage < _LEAST_COVERAGE:
        message = f"Only {coverage:.0%} of the documents' tokens have a vector."
        warnings.warn(message, WordvaneWarning, stacklevel=4)
    return coverage
