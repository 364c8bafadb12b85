"""wordvane cluster"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from wordvane.analysis import documents as analysis
from wordvane.cli.classify import LabelColumn
from wordvane.cli.corpus_options import DEFAULTS, CorpusOptions, Threads
from wordvane.cli.embed import Names, Output, locations
from wordvane.cli.neighbors import Limit
from wordvane.cli.output import Json, report
from wordvane.common.arguments import DEFAULT_SEED
from wordvane.results.table_file import check_table
from wordvane.vectors import load


def command(
    vectors: Path,
    /,
    *documents: str,
    k: Annotated[int | None, Parameter(name=["--clusters", "--k", "-k"])] = None,
    label: LabelColumn = None,
    method: str | None = None,
    top_words: int | None = None,
    typical: int = 10,
    output: Output = None,
    names: Names = None,
    seed: int = DEFAULT_SEED,
    limit: Limit = None,
    threads: Threads = None,
    json: Json = False,
    reading: CorpusOptions = DEFAULTS,
) -> None:
    """Group documents or words by K-means.

    Parameters
    ----------
    vectors
        A file of word vectors in any format.
    documents
        Files, folders, globs, archives or tables. With none, the words are clustered.
    k
        How many clusters. Default: as many as the documents have classes, or else 10.
    method
        How documents get vectors: mean, tf-idf, sif or paragraph. Default: an LSA or LDA model's
        own, and otherwise tf-idf.
    top_words
        Cluster only this many of the commonest words.
    typical
        How many typical words to list for each cluster.
    output
        Write each document's or word's cluster to this .csv, .tsv or .parquet file.
    seed
        The same seed gives the same clusters.
    """
    if output:
        check_table(
            output, [vectors, *(reading.inputs(list(documents), output) if documents else [])]
        )
    found = analysis.cluster(
        load(vectors, limit),
        locations(documents) if documents else None,
        k,
        labels=label,
        names=names,
        method=method,
        top_words=top_words,
        typical=typical,
        seed=seed,
        threads=threads,
        progress=True,
        **reading.given(),
    )
    report(found, json, output)
