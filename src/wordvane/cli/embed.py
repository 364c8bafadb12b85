"""wordvane embed"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from wordvane.analysis.documents.embedding import embed
from wordvane.analysis.documents.reading import Location
from wordvane.cli.corpus_options import DEFAULTS, CorpusOptions, Threads
from wordvane.cli.neighbors import Limit
from wordvane.cli.output import Json, print_json, print_matrix
from wordvane.common.progress import say
from wordvane.errors import OutputError, SettingError
from wordvane.results.table_file import SUFFIXES, check_table, write_table
from wordvane.vectors import check_destination, load
from wordvane.vectors.formats import EXTENSIONS

Output = Annotated[Path | None, Parameter(name=["--output", "-o"])]
Names = Annotated[
    str | None, Parameter(help="The column that names the documents. Default: file and row.")
]


def command(
    vectors: Path,
    /,
    *documents: str,
    output: Output = None,
    method: str | None = None,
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
        mean, tf-idf, sif, or paragraph to train paragraph vectors on the documents. Default: an
        LSA or LDA model's own document vectors, and otherwise mean.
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
    options = {
        "method": method,
        "names": names,
        "seed": seed,
        "threads": threads,
        **reading.given(),
    }
    found = embed(load(vectors, limit), locations(documents), progress=True, **options)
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


def locations(documents: Sequence[str]) -> list[Location]:
    """A command's arguments, marked so that they are not taken for texts."""
    if not documents:
        raise SettingError("Name the documents: files, a folder, a table, or - for standard input.")
    return list(map(Location, documents))
