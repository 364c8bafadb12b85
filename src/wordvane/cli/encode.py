"""wordvane encode"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from wordvane.cli.corpus_options import DEFAULTS, Cluster, CorpusOptions, Threads, read_aloud
from wordvane.common.progress import say


def command(
    *corpus: str,
    output: Annotated[Path, Parameter(alias="-o")],
    reading: CorpusOptions = DEFAULTS,
    threads: Threads = None,
    cluster: Cluster = None,
) -> None:
    """Save a tokenized corpus that later commands open at once.

    Parameters
    ----------
    corpus
        Files, folders, globs, archives, tables or addresses; - is standard input.
    output
        The file to write; its name ends in .wvc.
    """
    from wordvane.corpus.encoded import check_name

    check_name(output, reading.inputs(list(corpus), output))
    read_aloud(reading, corpus, threads, cluster).save(output)
    say(f"Saved {output}.")
