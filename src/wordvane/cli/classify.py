"""wordvane classify"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from wordvane.analysis import documents as analysis
from wordvane.analysis.documents.classifier import check_name, holds_classifier, load_classifier
from wordvane.cli.corpus_options import DEFAULTS, CorpusOptions, Threads
from wordvane.cli.embed import Names, Output, locations
from wordvane.cli.neighbors import Limit
from wordvane.cli.output import Json, report
from wordvane.common.arguments import DEFAULT_SEED
from wordvane.common.progress import say
from wordvane.errors import SettingError
from wordvane.results.table_file import check_table
from wordvane.vectors import load

LabelColumn = Annotated[
    str | None,
    Parameter(
        name=["--label", "--label-column"],
        help="The column of labels. Default: one with a name such as label, or else the folders.",
    ),
]


def command(
    vectors: Path,
    /,
    *documents: str,
    label: LabelColumn = None,
    test: list[str] | None = None,
    method: str | None = None,
    folds: int | None = None,
    save: Path | None = None,
    output: Output = None,
    names: Names = None,
    seed: int | None = None,
    limit: Limit = None,
    threads: Threads = None,
    json: Json = False,
    reading: CorpusOptions = DEFAULTS,
) -> None:
    """Learn documents' labels from their vectors, beside a tf-idf baseline.

    Given a classifier that --save wrote in place of VECTORS, it labels new documents.

    Parameters
    ----------
    vectors
        A file of word vectors in any format, or a saved classifier.
    documents
        A folder with a folder for each class, or a table with a column of labels.
    test
        Score on these other documents, in place of cross-validation.
    method
        How documents get vectors: mean, tf-idf, sif or paragraph. Default: an LSA or LDA model's
        own, and otherwise mean.
    folds
        For cross-validation. Default: 5.
    save
        Write the classifier, with the word vectors, to this file.
    output
        Write each document's predicted label to this .csv, .tsv or .parquet file.
    seed
        Assigns the folds. Default: 1.
    """
    if output or save:
        inputs = [vectors, *reading.inputs([*documents, *(test or [])])]
        if output:
            check_table(output, inputs)
        if save:
            check_name(save, inputs)
    loaded = load(vectors, limit)
    options = {"names": names, "threads": threads, "progress": True, **reading.given()}
    if holds_classifier(loaded):
        if any(x is not None for x in (label, test, method, folds, save, seed, limit)):
            raise SettingError(
                f"{vectors} is a trained classifier, which takes none of --label, --test, "
                "--method, --folds, --save, --seed and --limit."
            )
        predictions = load_classifier(vectors).apply(locations(documents), **options)
        if output and not json:
            predictions.save(output)
            say(f"Saved {predictions.headline()} in {output}.")
        else:
            report(predictions, json, output)
        return
    result = analysis.classify(
        loaded,
        locations(documents),
        label,
        test=locations(test) if test else None,
        method=method,
        folds=folds,
        seed=DEFAULT_SEED if seed is None else seed,
        **options,
    )
    report(result, json, output)
    say("No weight or classifier saw the documents it was scored on; the word vectors may have.")
    if save:
        result.classifier.save(save)
        say(f"Saved the classifier; label new documents with: wordvane classify {save} DOCUMENTS")
