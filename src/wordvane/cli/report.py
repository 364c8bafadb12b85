"""wordvane report"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from wordvane import report
from wordvane.cli.corpus_options import DEFAULTS, CorpusOptions, Threads
from wordvane.cli.embed import Names, locations
from wordvane.cli.plot import Method, Title
from wordvane.cli.research_options import Seed
from wordvane.common.arguments import DEFAULT_SEED
from wordvane.common.progress import say

Tests = Annotated[
    list[str] | None,
    Parameter(
        consume_multiple=True,
        help="Files of analogies or rated pairs to score on, or standard sets such as wordsim353.",
    ),
]


def command(
    vectors: Path,
    /,
    *documents: str,
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    test: Tests = None,
    title: Title = None,
    word: str | None = None,
    top_words: int | None = None,
    search_words: int | None = None,
    clusters: int | None = None,
    method: Method = "tsne",
    label: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    names: Names = None,
    embedding: str | None = None,
    opening_words: int | None = None,
    show_filters: bool = False,
    seed: Seed = DEFAULT_SEED,
    threads: Threads = None,
    reading: CorpusOptions = DEFAULTS,
) -> None:
    """Write one HTML page in which to explore vectors and documents. It works offline.

    Parameters
    ----------
    vectors
        A vector file in any format. A model's .wv file also gives losses and settings.
    documents
        Files, folders or a table, to add a map of.
    output
        Ending in .html.
    word
        The word whose neighbours the page opens with.
    top_words
        Map this many of the commonest words. Default: 5,000.
    search_words
        Search this many. Default: as many as make a page of about 8 MB.
    clusters
        How many colours, up to 20. Default: 12, and for documents as many as they have classes.
    label
        Columns to colour documents by. Default: the folders, or a column such as 'label'.
    embedding
        How a document gets its vector: as for cluster's --method.
    opening_words
        Include this many words from the start of each document. Default: none.
    show_filters
        Show the --where, --metadata and --name-pattern with which the model was trained.
    """
    report.write_report(
        vectors,
        output,
        documents=locations(documents) if documents else None,
        tests=test or (),
        title=title,
        word=word,
        top_words=top_words,
        search_words=search_words,
        clusters=clusters,
        method=method,
        groups=label and {column: column for column in label},
        names=names,
        embedding=embedding,
        opening_words=opening_words,
        show_filters=show_filters,
        seed=seed,
        threads=threads,
        progress=True,
        **reading.given(),
    )
    say(f"Saved {output}; open it in a browser.")
