"""wordvane cluster"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from wordvane.analysis import documents as analysis
from wordvane.analysis.documents.methods import Method
from wordvane.cli.classify import LabelColumn
from wordvane.cli.corpus_options import DEFAULTS, CorpusOptions, Threads
from wordvane.cli.embed import Names, Output, read_for
from wordvane.cli.neighbors import Limit
from wordvane.cli.output import Json, print_json, print_rows
from wordvane.results.table_file import check_table, write_table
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
    seed: int = 1,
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
        How documents get vectors: mean, tf-idf (the default), sif or paragraph.
    top_words
        Cluster only this many of the commonest words.
    typical
        How many typical words to list for each cluster.
    output
        Write each document's or word's cluster to this .csv, .tsv or .parquet file.
    seed
        The same seed gives the same clusters.
    """
    if not documents:
        reading.refuse(reading.given(), "without documents")
    if output:
        check_table(
            output, [vectors, *(reading.inputs(list(documents), output) if documents else [])]
        )
    loaded = load(vectors, limit)
    Method.of(loaded, method or "mean", seed, threads)
    found = analysis.cluster(
        loaded,
        read_for(loaded, documents, reading, threads) if documents else None,
        k,
        labels=label,
        names=names,
        method=method,
        top_words=top_words,
        typical=typical,
        seed=seed,
        threads=threads,
    )
    if output:
        noun = "name" if documents else "word"
        write_table(output, {noun: found.names, "cluster": found.labels})
    if json:
        print_json(found.to_dict())
        return
    columns = {
        "cluster": list(map(str, range(len(found.sizes)))),
        "size": list(map(str, found.sizes)),
    }
    if found.table is not None and found.classes:
        columns["commonest class"] = [
            f"{found.classes[row.argmax()]} ({row.max() / row.sum():.0%})" if row.any() else ""
            for row in found.table
        ]
    columns["typical words"] = [" ".join(map(str, words)) for words in found.typical_words]
    print_rows([columns, *zip(*columns.values(), strict=True)])
    if found.purity is not None:
        print(f"\nPurity {found.purity:.1%}, NMI {found.nmi:.3f}.")
