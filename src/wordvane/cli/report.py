"""wordvane report"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from wordvane import report
from wordvane.cli.corpus_options import Threads
from wordvane.cli.plot import Method, Title
from wordvane.cli.research_options import Seed
from wordvane.common.arguments import DEFAULT_SEED
from wordvane.common.progress import say

Tests = Annotated[
    list[str] | None,
    Parameter(
        consume_multiple=True,
        help="Files of analogies or rated pairs to score on, or standard sets such as wordsim353.",
    ),
]


def command(
    vectors: Path,
    /,
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    test: Tests = None,
    title: Title = None,
    word: str | None = None,
    top_words: int | None = None,
    search_words: int | None = None,
    clusters: int | None = None,
    method: Method = "tsne",
    seed: Seed = DEFAULT_SEED,
    threads: Threads = None,
) -> None:
    """Write one HTML page in which to explore vectors. It works offline.

    Parameters
    ----------
    vectors
        A vector file in any format. A model's .wv file also gives losses and settings.
    output
        Ending in .html.
    word
        The word whose neighbours the page opens with.
    top_words
        Map this many of the commonest words. Default: 5,000.
    search_words
        Search this many. Default: as many as make a page of about 7 MB.
    clusters
        How many colours, up to 20. Default: 12.
    """
    report.write_report(
        vectors,
        output,
        tests=test or (),
        title=title,
        word=word,
        top_words=top_words,
        search_words=search_words,
        clusters=clusters,
        method=method,
        seed=seed,
        threads=threads,
        progress=True,
    )
    say(f"Saved {output}; open it in a browser.")
