"""What each topic is about, and where it occurs."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from wordvane.analysis.documents.methods import Method, check_coverage
from wordvane.analysis.documents.reading import read_documents, refuse
from wordvane.analysis.prevalence import Prevalence, group_documents
from wordvane.analysis.topics.quality import coherence
from wordvane.common.arguments import DEFAULT_SEED, whole_number
from wordvane.common.messages import counted
from wordvane.common.progress import printable
from wordvane.errors import InputError
from wordvane.models.texts import renumber
from wordvane.models.topics.bags import without
from wordvane.models.topics.model import LDAModel
from wordvane.results.result import Result, by_columns
from wordvane.results.table_file import Columns
from wordvane.results.text_table import between
from wordvane.vectors.keys import Key

_GROUPS_SHOWN = 3


@dataclass(frozen=True)
class Topic:
    """One topic. The attributes from `npmi` on need documents.

    Attributes:
        share: Of the tokens that the model was trained on, less its common words.
        frequent: Its words by `top_words`' default ranking.
        exclusive: Its words by FREX.
        npmi: Its coherence in the documents.
        documents: The names of those that it makes up most of, with its share of each.
        prevalence: Its mean share of each group's documents.
    """

    number: int
    share: float
    frequent: list[Key]
    exclusive: list[Key]
    npmi: float | None = None
    documents: list[tuple[Key, float]] = field(default_factory=list)
    prevalence: list[Prevalence] = field(default_factory=list)

    def lines(self) -> list[str]:
        npmi = "" if self.npmi is None else f", NPMI {self.npmi:.2f}"
        highest = sorted(self.prevalence, key=lambda group: -group.mean)[:_GROUPS_SHOWN]
        parts: dict[str, list[Any]] = {
            "frequent": self.frequent,
            "exclusive": self.exclusive,
            "documents": [f"{name} ({share:.0%})" for name, share in self.documents],
            "most in": [
                f"{one.group} {one.mean:.1%}"
                + (f" ({between(one.interval, '.1%')})" if one.interval else "")
                for one in highest
            ],
        }
        listed = [f"  {name:<9}  {', '.join(map(printable, x))}" for name, x in parts.items() if x]
        return [f"Topic {self.number}: {self.share:.1%} of the text{npmi}", *listed]


@dataclass(frozen=True, repr=False)
class Topics(Result):
    """`topics` has a `Topic` for each, and `common_words` the words that are in none."""

    topics: list[Topic]
    common_words: list[Key]

    def headline(self) -> str:
        return counted(len(self.topics), "topic")

    def columns(self) -> Columns:
        """A row for each topic, or with groups, for each topic and group."""
        rows = []
        for topic in self.topics:
            row: dict[str, Any] = {"topic": topic.number, "share": topic.share}
            row["frequent"] = ", ".join(map(str, topic.frequent))
            row["exclusive"] = ", ".join(map(str, topic.exclusive))
            if topic.documents:
                names = ", ".join(str(name) for name, _ in topic.documents)
                row |= {"npmi": topic.npmi, "top_documents": names}
            rows += [row | group.cells() for group in topic.prevalence] or [row]
        return by_columns(rows)

    def to_dict(self) -> dict[str, Any]:
        topics = [
            vars(topic)
            | {"documents": [{"name": name, "share": share} for name, share in topic.documents]}
            | {"prevalence": [group.cells() for group in topic.prevalence]}
            for topic in self.topics
        ]
        return {"topics": topics, "common_words": self.common_words}

    def __str__(self) -> str:
        return "\n\n".join("\n".join(topic.lines()) for topic in self.topics)


def topics(
    model: Any,
    documents: Any = None,
    *,
    by: Any = None,
    sample_by: Any = None,
    names: Any = None,
    topn: int = 10,
    top_documents: int | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Topics:
    """Each topic's words; with documents, also its coherence, top documents and prevalence.

    Args:
        model: An LDA model, or the path of its .wv file.
        documents: As for `classify`.
        by: A column, or a list with each document's group. Default: their labels or folders.
        sample_by: The same for their authors, whose documents then count as one in the intervals.
        names: As for `embed`.
        topn: The words in each list.
        top_documents: How many to give for each topic. Default: 3.
        options: Those of `Corpus`, for paths and tables.

    >>> from wordvane import LDA, train
    >>> model = train([["cat", "cat", "dog"] * 3] * 30 + [["tax", "law"] * 3] * 20, LDA(dim=2))
    >>> topics(model, topn=2).topics[0].frequent
    ['cat', 'dog']
    """
    most = 3 if top_documents is None else whole_number("top_documents", top_documents)
    method = Method.of(model, None, DEFAULT_SEED, threads)
    if not isinstance(lda := method.model, LDAModel):
        raise InputError("Only an LDA model has topics; make one with 'wordvane train lda'.")
    sizes = lda.arrays["topic_counts"].sum(axis=0, dtype=float)

    def words(topic: int, ranking: str) -> list[Key]:
        return [word for word, _ in lda.top_words(topic, topn, ranking)]

    found = [
        Topic(k, share, words(k, "distinctive"), words(k, "exclusive"))
        for k, share in enumerate((sizes / sizes.sum()).tolist())
    ]
    if documents is None:
        given = {"by": by, "sample_by": sample_by, "names": names, "top_documents": top_documents}
        refuse(given | options, "without documents")
        return Topics(found, lda.common_words)

    texts = read_documents(
        documents, lda.vectors, threads, names=names, progress=progress, **options
    )
    grouping = group_documents(texts, by, sample_by)
    ids, bounds = renumber(texts.ids, texts.bounds, texts.rows_in(lda.vectors))
    check_coverage(texts, np.diff(bounds), lda.vectors, "are left out")
    lengths = np.diff(without(ids, bounds, lda.is_common[ids])[1])
    if not lengths.any():
        raise InputError("The documents have only common words, which are in no topic.")
    texts.warn_of((lengths == 0) & (np.diff(bounds) > 0), "with only common words are left out")
    shares, npmi = lda.infer(ids, bounds, method.threads), coherence(lda, ids, bounds)
    shares[lengths == 0] = np.nan
    # A few words are easily all of one topic, and tell a reader little.
    long = np.flatnonzero(lengths >= np.quantile(lengths[lengths > 0], 0.25, method="lower"))
    for k, mine in enumerate(shares.T):
        best = long[np.argsort(-mine[long], kind="stable")[:most]].tolist()
        found[k] = replace(
            found[k],
            npmi=float(npmi[k]),
            documents=[(texts.names[i], float(mine[i])) for i in best],
            prevalence=grouping.means(mine, most=1.0),
        )
    return Topics(found, lda.common_words)
