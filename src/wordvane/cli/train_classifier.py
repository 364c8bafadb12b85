"""wordvane train classifier"""

from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from wordvane.cli.classify import ClassWeight, LabelColumn, LabelSeparator
from wordvane.cli.corpus_options import DEFAULTS, CorpusOptions, Threads
from wordvane.cli.embed import locations
from wordvane.cli.output import Json, print_json, report
from wordvane.common.arguments import DEFAULT_SEED
from wordvane.common.messages import counted
from wordvane.common.progress import say


def command(
    *documents: str,
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    label: LabelColumn = None,
    label_separator: LabelSeparator = None,
    class_weight: ClassWeight = None,
    vectors: Path | None = None,
    test: list[str] | None = None,
    max_features: int | None = None,
    precision: Literal["float32", "float16", "int8"] = "float32",
    seed: int = DEFAULT_SEED,
    threads: Threads = None,
    json: Json = False,
    reading: CorpusOptions = DEFAULTS,
) -> None:
    """A text classifier on word and character n-grams, which tunes itself.

    Parameters
    ----------
    documents
        A folder with a folder for each class, a table with a column of labels, or a file with
        fastText's labels.
    output
        The .wv file to write.
    vectors
        Word vectors in any format, which are used if they help in validation.
    test
        Score the classifier on these other documents, beside a tf-idf baseline.
    max_features
        Keep only this many n-grams, for a smaller file.
    precision
        Of the saved coefficients.
    seed
        The same seed gives the same bits.
    """
    from wordvane.analysis import documents as analysis
    from wordvane.analysis.documents.classifiers.files import check_name

    inputs = reading.inputs([*documents, *(test or [])], output)
    check_name(output, [*inputs, *([vectors] if vectors else [])])
    options: dict[str, Any] = {
        "method": "ngrams",
        "label_separator": label_separator,
        "class_weight": class_weight,
        "max_features": max_features,
        "seed": seed,
        "threads": threads,
        "progress": True,
        **reading.given(),
    }
    if test:
        scores = analysis.classify(
            vectors, locations(documents), label, test=locations(test), **options
        )
        report(scores, json)
        classifier = scores.classifier
    else:
        classifier = analysis.train_classifier(locations(documents), label, vectors, **options)
        if json:
            print_json({"classes": classifier.classes, "settings": classifier.settings})
    classifier.save(output, precision)
    if (validation := classifier.settings["validation"])["documents"]:
        say(
            f"In validation, on {counted(validation['documents'], 'document')}: "
            f"{'micro F1' if classifier.multilabel else 'accuracy'} {validation['micro_f1']:.1%}, "
            f"macro F1 {validation['macro_f1']:.1%}."
        )
    if vectors and not classifier.settings["vectors"]:
        say("The word vectors did not help, and were left out.")
    say(f"Saved the classifier; label new documents with: wordvane classify {output} DOCUMENTS")
