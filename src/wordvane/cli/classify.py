"""wordvane classify"""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from wordvane.analysis import documents as analysis
from wordvane.cli.corpus_options import DEFAULTS, CorpusOptions, Threads
from wordvane.cli.embed import Names, Output, locations
from wordvane.cli.neighbors import Limit
from wordvane.cli.output import Json, report
from wordvane.common.arguments import DEFAULT_SEED
from wordvane.common.progress import say
from wordvane.corpus.options import NAMES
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
LabelSeparator = Annotated[
    str | None,
    Parameter(
        help="What stands between several labels in a cell, or none. Default: told from them."
    ),
]
ClassWeight = Annotated[
    Literal["balanced"] | None, Parameter(help="Make every class count alike, whatever its size.")
]


def command(
    vectors: Path,
    /,
    *documents: str,
    label: LabelColumn = None,
    label_separator: LabelSeparator = None,
    class_weight: ClassWeight = None,
    test: list[str] | None = None,
    method: str | None = None,
    folds: int | None = None,
    save: Path | None = None,
    output: Output = None,
    names: Names = None,
    stream: bool = False,
    seed: int | None = None,
    limit: Limit = None,
    threads: Threads = None,
    json: Json = False,
    reading: CorpusOptions = DEFAULTS,
) -> None:
    """Score a classifier beside a tf-idf baseline, or label documents with a saved one.

    Parameters
    ----------
    vectors
        A file of word vectors in any format; or a classifier, saved by wordvane or fastText.
    documents
        A folder with a folder for each class, or a table with a column of labels.
    test
        Score on these other documents, in place of cross-validation.
    method
        ngrams, or from the vectors alone: mean, tf-idf, sif or paragraph. Default: an LSA or LDA
        model's own, and otherwise ngrams.
    folds
        For cross-validation. Default: 5.
    save
        Write the classifier to this file.
    output
        Write each document's predicted label to this .csv, .tsv or .parquet file.
    stream
        With a classifier: label the lines of one file, or of -, in bounded memory.
    seed
        Assigns the folds. Default: 1.
    """
    from wordvane.analysis.documents.classifiers import files

    if output or save:
        inputs = [vectors, *reading.inputs([*documents, *(test or [])])]
        if output:
            check_table(output, inputs)
        if save:
            files.check_name(save, inputs)
    options = {"names": names, "threads": threads, "progress": True, **reading.given()}
    training = (label, label_separator, class_weight, test, method, folds, save, seed, limit)
    trains = any(option is not None for option in training)
    # A supervised .bin holds word vectors too, which an option for training asks for.
    as_vectors = trains and vectors.suffix.lower() != ".ftz"
    loaded = (
        load(vectors, limit) if as_vectors or not files.is_fasttext_classifier(vectors) else None
    )
    if loaded is None or files.holds_classifier(loaded):
        if trains:
            raise SettingError(
                f"{vectors} is a trained classifier, which takes none of --label, "
                "--label-separator, --class-weight, --test, --method, --folds, --save, --seed and "
                "--limit."
            )
        classifier = analysis.load_classifier(vectors)
        if stream:
            if output or json or names or len(documents) != 1:
                raise SettingError(
                    "--stream prints the labels of one file, without -o, --json or --names."
                )
            for batch in classifier.stream(_lines(documents[0], reading), start=1, threads=threads):
                print(batch, flush=True)
            return
        predictions = classifier.apply(locations(documents), **options)
        if output and not json:
            predictions.save(output)
            say(f"Saved {predictions.headline()} in {output}.")
        else:
            report(predictions, json, output)
        return
    if stream:
        raise SettingError(f"--stream needs a trained classifier, but {vectors} holds vectors.")
    result = analysis.classify(
        loaded,
        locations(documents),
        label,
        test=locations(test) if test else None,
        method=method,
        class_weight=class_weight,
        label_separator=label_separator,
        folds=folds,
        seed=DEFAULT_SEED if seed is None else seed,
        **options,
    )
    report(result, json, output)
    say("No weight or classifier saw the documents it was scored on; the word vectors may have.")
    if save:
        result.classifier.save(save)
        say(f"Saved the classifier; label new documents with: wordvane classify {save} DOCUMENTS")


def _lines(path: str, reading: CorpusOptions) -> Iterator[str]:
    from wordvane.corpus.report import Report
    from wordvane.corpus.sources.decoding import decode, regrouped
    from wordvane.corpus.sources.files import open_one

    reading.refuse(set(NAMES) - {"encoding", "encoding_errors"}, "with --stream")
    with open_one(path) as source:
        for text in regrouped(decode(source, reading, Report()), "\n"):
            yield from text.removesuffix("\n").split("\n") if text else ()
