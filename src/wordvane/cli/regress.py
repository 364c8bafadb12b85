"""wordvane regress"""

from wordvane.cli.corpus_options import Threads
from wordvane.cli.model_options import ModelName, ModelOptions
from wordvane.cli.research_options import (
    PRINTED,
    READING,
    Columns,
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
    on: str,
    groups: Groups = None,
    controls: Columns = None,
    sample_by: SampleBy = None,
    permutations: int = 999,
    passages: int = 2,
    width: int = 5,
    neighbors: int = 8,
    vectors: VectorFile = None,
    model: ModelName | None = None,
    options: ModelOptions = None,
    reading: Reading = READING,
    seed: Seed = DEFAULT_SEED,
    threads: Threads = None,
    outputs: Outputs = PRINTED,
) -> None:
    """Test whether a word's use differs between groups, given controls.

    Parameters
    ----------
    corpus
        A file, folder, quoted glob, archive or table.
    words
        Each a word, a list of words, or in quotation marks a pattern such as 'immigra*'.
    on
        The column whose values are the groups. Each is compared with the first.
    controls
        Columns to hold fixed, between commas. Numbers enter as a trend; year/20 as periods of 20.
    permutations
        How often to reassign the documents to the groups at random.
    passages
        How many typical passages to quote for each group.
    width
        How many words on each side are a word's context.
    neighbors
        How many words describe each group.
    """
    from wordvane.analysis.research import regress
    from wordvane.analysis.research.lists import read_words

    outputs.check([vectors, *words])
    outputs.check_corpus(reading, [corpus])
    result = regress(
        corpus,
        [word for given in words for word in read_words(given)],
        groups=groups and between_commas(groups),
        on=on,
        controls=between_commas(controls),
        permutations=permutations,
        passages=passages,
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
    outputs.write(result, "plot_regression")
