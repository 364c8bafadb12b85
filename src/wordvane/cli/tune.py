"""wordvane tune"""

from wordvane.cli.corpus_options import DEFAULTS, Cluster, CorpusOptions, Threads
from wordvane.cli.model_options import ModelName, ModelOptions, given
from wordvane.cli.research_options import PRINTED, Outputs, Seed
from wordvane.common.arguments import DEFAULT_SEED
from wordvane.corpus.sources.strings import Paths
from wordvane.models.naming import specs_of


def command(
    *corpus: str,
    test: str | None = None,
    classify: bool = False,
    label: str | None = None,
    documents: str | None = None,
    next_item: bool = False,
    seconds: float | None = None,
    trials: int | None = None,
    model: ModelName = "skipgram,cbow",
    options: ModelOptions = None,
    reading: CorpusOptions = DEFAULTS,
    seed: Seed = DEFAULT_SEED,
    threads: Threads = None,
    cluster: Cluster = None,
    outputs: Outputs = PRINTED,
) -> None:
    """Search for the settings that score best on your own test.

    It tries skip-gram and CBOW, or those that --model names. Settings that you give stay fixed.

    Parameters
    ----------
    corpus
        Files, folders, globs, archives or tables.
    test
        Aim at a file of analogies or of rated pairs, at a standard set such as men3000, or
        with 'corpus' at a test made from the corpus itself.
    classify
        Aim at classifying the corpus's documents, by their folders or a column of labels.
    label
        The column that holds those labels.
    documents
        Classify these labelled documents, rather than the corpus's.
    next_item
        Aim at recommending each sequence's last item, which is held out.
    seconds
        When to stop. Default: 300, unless --trials is given.
    trials
        The most settings to try.
    """
    from wordvane.analysis.research import tune

    outputs.check([test])
    outputs.check_corpus(reading, corpus)
    if documents:
        outputs.check_corpus(DEFAULTS, [documents])
    result = tune(
        Paths(corpus),
        test,
        labels=label or classify,
        documents=documents,
        next_item=next_item,
        models=specs_of(model, **given(options)),
        seconds=seconds,
        trials=trials,
        seed=seed,
        threads=threads,
        cluster=cluster,
        progress=True,
        **reading.given(),
    )
    outputs.write(result, "plot_tuning")
