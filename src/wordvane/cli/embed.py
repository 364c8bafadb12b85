"""wordvane embed"""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from wordvane.analysis.documents.collection import read_corpus
from wordvane.analysis.documents.embedding import embed
from wordvane.analysis.documents.methods import Method
from wordvane.cli.corpus_options import DEFAULTS, CorpusOptions, Threads
from wordvane.cli.neighbors import Limit
from wordvane.cli.output import Json, print_json, print_matrix
from wordvane.common.progress import say
from wordvane.errors import OutputError, SettingError, WordvaneWarning
from wordvane.results.table_file import SUFFIXES, check_table, write_table
from wordvane.vectors import Vectors, check_destination, load
from wordvane.vectors.formats import EXTENSIONS

if TYPE_CHECKING:
    from wordvane.analysis.documents.classifier import Classifier
    from wordvane.corpus import Corpus

Output = Annotated[Path | None, Parameter(name=["--output", "-o"])]
Names = Annotated[
    str | None, Parameter(help="The column that names the documents. Default: file and row.")
]


def command(
    vectors: Path,
    /,
    *documents: str,
    output: Output = None,
    method: str = "mean",
    names: Names = None,
    seed: int | None = None,
    limit: Limit = None,
    threads: Threads = None,
    json: Json = False,
    reading: CorpusOptions = DEFAULTS,
) -> None:
    """Write a vector for each document, with its name.

    Parameters
    ----------
    vectors
        A file of word vectors in any format.
    documents
        Files, folders, globs, archives or tables; - is standard input.
    output
        A table (.csv, .tsv, .parquet) or a vector file (.wv, .bin, .txt, .vec). Default: print.
    method
        mean, tf-idf, sif, or paragraph to train paragraph vectors on the documents.
    seed
        For --method paragraph.
    """
    if output and json:
        raise SettingError("--json prints the vectors, so it cannot be used with --output.")
    as_table = output and output.suffix.lower() in SUFFIXES
    if output:
        if not {*SUFFIXES, *EXTENSIONS} & {suffix.lower() for suffix in output.suffixes}:
            endings = ", ".join(dict.fromkeys([*SUFFIXES, *EXTENSIONS]))
            raise OutputError(f"Cannot tell a format from {output}; end it in one of {endings}.")
        inputs = [vectors, *reading.inputs(list(documents), output)]
        (check_table if as_table else check_destination)(output, inputs)
    loaded = load(vectors, limit)
    Method.of(loaded, method, seed or 0, threads)
    corpus = read_for(loaded, documents, reading, threads)
    found = embed(loaded, corpus, method=method, names=names, seed=seed, threads=threads)
    if json:
        rows = zip(found.words, found.matrix, strict=True)
        print_json([{"name": name, "vector": vector.tolist()} for name, vector in rows])
    elif not output:
        print_matrix(found.words, found.matrix)
    else:
        if as_table:
            numbers = {f"v{j}": column for j, column in enumerate(found.matrix.T)}
            write_table(output, {"name": found.words, **numbers})
        else:
            found.save(output)
        say(f"Saved {len(found):,} vectors in {output}.")


def read_for(
    vectors: "Vectors | Classifier",
    sources: Sequence[str],
    reading: CorpusOptions,
    threads: int | None,
) -> "Corpus":
    """Read documents as the vectors' corpus was read, and print the summary on standard error."""
    if not sources:
        raise SettingError("Name the documents: files, a folder, a table, or - for standard input.")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", WordvaneWarning)
        options = {"threads": threads, "progress": True, **reading.given()}
        corpus = read_corpus(list(sources), vectors, **options)
    for line in corpus.summary():
        say(line)
    return corpus
