"""wordvane concepts"""

from pathlib import Path

from wordvane.analysis.concepts import concepts
from wordvane.analysis.research.lists import read_words
from wordvane.cli.corpus_options import DEFAULTS, CorpusOptions, Threads
from wordvane.cli.embed import Names, locations
from wordvane.cli.neighbors import Limit
from wordvane.cli.research_options import PRINTED, Outputs, SampleBy
from wordvane.cli.topics import By
from wordvane.vectors import load


def command(
    vectors: Path,
    /,
    *documents: str,
    seeds: str,
    topn: int = 100,
    exclude: str | None = None,
    by: By = None,
    sample_by: SampleBy = None,
    names: Names = None,
    limit: Limit = None,
    threads: Threads = None,
    outputs: Outputs = PRINTED,
    reading: CorpusOptions = DEFAULTS,
) -> None:
    """Grow a dictionary from seed words, and score documents by it.

    Words under --min-count are not added; by default that is 1 for 25,000 tokens, and at most 50.

    Parameters
    ----------
    vectors
        A file of word vectors in any format.
    documents
        Files, folders, globs, archives or tables. With none, only the dictionary is made.
    seeds
        Words between commas, or a file with one to a line.
    topn
        The most words that are added to the seeds. With 0, the seeds are the dictionary.
    exclude
        Words not to add, given as the seeds are.
    """
    outputs.check([vectors, seeds, exclude])
    if documents:
        outputs.check_corpus(reading, documents)
    found = concepts(
        load(vectors, limit),
        read_words(seeds),
        locations(documents) if documents else None,
        topn=topn,
        exclude=None if exclude is None else read_words(exclude),
        by=by,
        sample_by=sample_by,
        names=names,
        threads=threads,
        progress=True,
        **reading.given(),
    )
    outputs.write(found, "plot_concept", "topics")
