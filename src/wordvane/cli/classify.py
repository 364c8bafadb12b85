"""wordvane classify"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from cyclopts import Parameter

from wordvane.analysis import documents as analysis
from wordvane.analysis.documents.classifier import check_name, holds_classifier, load_classifier
from wordvane.analysis.documents.collection import CUTTING
from wordvane.analysis.documents.methods import Method
from wordvane.analysis.documents.scores import Classification, Scores
from wordvane.cli.corpus_options import DEFAULTS, CorpusOptions, Threads
from wordvane.cli.embed import Names, Output, read_for
from wordvane.cli.neighbors import Limit
from wordvane.cli.output import Json, print_aligned, print_json, print_rows
from wordvane.common.messages import counted
from wordvane.common.progress import printable, say
from wordvane.errors import SettingError
from wordvane.results.table_file import check_table, write_table
from wordvane.vectors import load

LabelColumn = Annotated[
    str | None,
    Parameter(
        name=["--label", "--label-column"],
        help="The column of labels. Default: one with a name such as label, or else the folders.",
    ),
]

_NAMED_COLUMNS = 10  # a wider table's columns are numbered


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
        How documents get vectors: mean (the default), tf-idf, sif or paragraph.
    folds
        For cross-validation. Default: 5.
    save
        Write the classifier, with the word vectors, to this file.
    output
        Write each document's predicted label to this .csv, .tsv or .parquet file.
    seed
        Deals the folds. Default: 1.
    """
    if output or save:
        inputs = [vectors, *reading.inputs([*documents, *(test or [])])]
        if output:
            check_table(output, inputs)
        if save:
            check_name(save, inputs)
    loaded = load(vectors, limit)
    if holds_classifier(loaded):
        if any(x is not None for x in (label, test, method, folds, save, seed, limit)):
            raise SettingError(
                f"{vectors} is a trained classifier, which takes none of --label, --test, "
                "--method, --folds, --save, --seed and --limit."
            )
        _apply(vectors, documents, reading, names, threads, output, json)
        return
    chosen: dict[str, Any] = {"method": method or "mean", "seed": 1 if seed is None else seed}
    Method.of(loaded, chosen["method"], chosen["seed"], threads)
    corpus = read_for(loaded, documents, reading, threads)
    if test:
        uncut: dict[str, Any] = dict.fromkeys(CUTTING)
        chosen["test"] = read_for(loaded, test, replace(reading, **uncut), threads)
    result = analysis.classify(
        loaded, corpus, label, folds=folds, names=names, threads=threads, **chosen
    )
    if json:
        print_json(result.to_dict())
    else:
        _print_scores(result)
    say("No weight or classifier saw the documents it was scored on; the word vectors may have.")
    if output:
        write_table(
            output, {"name": result.names, "label": result.labels, "predicted": result.predicted}
        )
    if save:
        result.classifier.save(save)
        say(f"Saved the classifier; label new documents with: wordvane classify {save} DOCUMENTS")


def _apply(
    path: Path,
    documents: Sequence[str],
    reading: CorpusOptions,
    names: str | None,
    threads: int | None,
    output: Path | None,
    json: bool,
) -> None:
    classifier = load_classifier(path)
    corpus = read_for(classifier, documents, reading, threads)
    found = classifier.apply(corpus, names=names, threads=threads)
    if output:
        keys, labels, chances = zip(*found, strict=True)
        write_table(
            output, {"name": keys, "label": labels, "probability": np.array(chances, float)}
        )
        say(f"Saved the labels of {counted(len(found), 'document')} in {output}.")
    if json:
        print_json([prediction._asdict() for prediction in found])
    elif not output:
        print_rows((n, "", "") if p is None else (n, label, f"{p:.3f}") for n, label, p in found)


def _print_scores(result: Classification) -> None:
    def row(name: str, scores: Any) -> list[str]:
        interval = "{:.1%} to {:.1%}".format(*scores.interval)
        return [name, f"{scores.accuracy:.1%}", interval, f"{scores.macro_f1:.3f}"]

    how = f"{result.folds}-fold cross-validation" if result.folds else "The test set"
    size = f"{counted(len(result.names), 'document')}, labelled by {result.labelled_by}"
    print(printable(f"{how}: {size}."))
    if result.duplicates:
        fate = "kept with their originals" if result.folds else "left out of training"
        print(f"Duplicates {fate}: {result.duplicates:,}.")
    print(f"Tokens with a vector: {result.coverage:.1%}. Commonest class: {result.majority:.1%}.\n")
    baseline: Scores | None = result.baseline
    assert baseline and result.difference_interval
    gain = f"{result.accuracy - baseline.accuracy:+.1%}"
    print_aligned(
        [
            ["", "accuracy", "95% interval", "macro F1"],
            row(f"vectors ({result.method})", result),
            row("tf-idf baseline", baseline),
            ["difference", gain, "{:+.1%} to {:+.1%}".format(*result.difference_interval), ""],
        ]
    )
    print()
    classes = heads = list(map(str, result.classes))
    if len(classes) > _NAMED_COLUMNS:
        heads = [str(number) for number in range(1, len(classes) + 1)]
        classes = [f"{head} {name}" for head, name in zip(heads, classes, strict=True)]
    counts = zip(classes, result.confusion.tolist(), strict=True)
    print_aligned([["true \\ predicted", *heads], *([c, *map(str, row)] for c, row in counts)])
