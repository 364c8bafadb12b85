"""wordvane drift"""

from wordvane.cli.corpus_options import Cluster, Threads
from wordvane.cli.model_options import ModelName, ModelOptions, given
from wordvane.cli.research_options import (
    PRINTED,
    READING,
    Columns,
    Groups,
    Outputs,
    Reading,
    SampleBy,
    Seed,
    between_commas,
)
from wordvane.common.arguments import DEFAULT_SEED
from wordvane.common.progress import say
from wordvane.models.naming import settings_of


def command(
    *corpora: str,
    by: str | None = None,
    groups: Groups = None,
    sample_by: SampleBy = None,
    controls: Columns = None,
    top: int | None = None,
    words: str | None = None,
    neighbors: int = 5,
    shuffles: int = 100,
    fdr: float = 0.05,
    model: ModelName = "skipgram",
    options: ModelOptions = None,
    reading: Reading = READING,
    seed: Seed = DEFAULT_SEED,
    threads: Threads = None,
    cluster: Cluster = None,
    outputs: Outputs = PRINTED,
) -> None:
    """Rank words by their change of meaning between corpora.

    Parameters
    ----------
    corpora
        Two or more files, folders, archives or tables; or, with --by, the paths of one corpus.
    by
        The column that splits the corpus into groups. year/50 makes periods of 50.
    controls
        Columns, between commas. Documents are shuffled only among those with the same values.
    top
        How many words to list, besides all that changed. Default: 20, and all in the table of -o.
    words
        Test only these words, chosen in advance: a file, or words between commas.
    neighbors
        How many of a word's neighbours to show in each group.
    shuffles
        How often to reassign the documents to the groups at random.
    fdr
        The false discovery rate among the words that are called changed.
    """
    from wordvane.analysis.research import drift
    from wordvane.analysis.research.lists import read_words

    outputs.check([words])
    outputs.check_corpus(reading, corpora)
    result = drift(
        *corpora,
        by=by,
        groups=groups and between_commas(groups),
        sample_by=sample_by,
        controls=between_commas(controls),
        top=top,
        words=None if words is None else read_words(words),
        neighbors=neighbors,
        settings=settings_of(model, **given(options)),
        shuffles=shuffles,
        fdr=fdr,
        seed=seed,
        threads=threads,
        cluster=cluster,
        progress=True,
        **reading.given(),
    )
    for line in result.summary():
        say(line)
    outputs.write(result, "plot_drift")
