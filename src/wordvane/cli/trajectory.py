"""wordvane trajectory"""

from wordvane.cli.corpus_options import Threads
from wordvane.cli.model_options import ModelName, ModelOptions
from wordvane.cli.research_options import (
    PRINTED,
    READING,
    Groups,
    Outputs,
    Reading,
    SampleBy,
    Seed,
    VectorFile,
    between_commas,
    shared_model,
)
from wordvane.common.arguments import DEFAULT_SEED
from wordvane.common.progress import say


def command(
    corpus: str,
    /,
    *words: str,
    by: str,
    groups: Groups = None,
    anchors: str | None = None,
    sample_by: SampleBy = None,
    width: int = 5,
    neighbors: int = 5,
    vectors: VectorFile = None,
    model: ModelName | None = None,
    options: ModelOptions = None,
    reading: Reading = READING,
    seed: Seed = DEFAULT_SEED,
    threads: Threads = None,
    outputs: Outputs = PRINTED,
) -> None:
    """Follow words through periods, with intervals.

    Parameters
    ----------
    corpus
        A file, folder, quoted glob, archive or table.
    words
        Each a word, a list of words, or in quotation marks a pattern such as 'immigra*'.
    by
        The column whose values are the periods. year/20 makes periods of 20.
    anchors
        Words to measure the similarity to: a file, or words between commas.
    width
        How many words on each side are a word's context.
    neighbors
        How many words describe each group.
    """
    from wordvane.analysis.research import trajectory
    from wordvane.analysis.research.lists import read_words

    outputs.check([vectors, *words, anchors])
    outputs.check_corpus(reading, [corpus])
    result = trajectory(
        corpus,
        [word for given in words for word in read_words(given)],
        groups=groups and between_commas(groups),
        by=by,
        anchors=() if anchors is None else read_words(anchors),
        sample_by=sample_by,
        width=width,
        neighbors=neighbors,
        seed=seed,
        threads=threads,
        progress=True,
        **shared_model(vectors, model, options),
        **reading.given(),
    )
    say(result.summary())
    outputs.write(result, "plot_trajectory")
