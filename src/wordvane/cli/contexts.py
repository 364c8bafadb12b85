"""wordvane contexts"""

from typing import Annotated

from cyclopts import Parameter

from wordvane.cli.corpus_options import Threads
from wordvane.cli.research_options import (
    PRINTED,
    READING,
    Columns,
    Groups,
    Outputs,
    Reading,
    between_commas,
)
from wordvane.common.progress import say
from wordvane.corpus.sources.strings import Paths
from wordvane.errors import SettingError


def command(
    *corpus_and_word: str,
    near: str | None = None,
    by: str | None = None,
    groups: Groups = None,
    show: Columns = None,
    top: int | None = None,
    every: Annotated[bool, Parameter(name="--all")] = False,
    width: int = 10,
    names: str | None = None,
    reading: Reading = READING,
    threads: Threads = None,
    outputs: Outputs = PRINTED,
) -> None:
    """Show the passages in which a word occurs.

    Parameters
    ----------
    corpus_and_word
        The corpus's files or folders, and then the word; or, in quotation marks, several words
        or a pattern such as 'immigra*'.
    near
        Only the passages that have this word too.
    by
        Take passages from each group of this column. year/50 makes periods of 50.
    show
        Columns of metadata to give with each passage, between commas.
    top
        How many passages to show, evenly spaced over all, or over each group's. Default: 20.
    every
        Show every passage.
    width
        Words on each side, for --near and for the tokens in the table.
    names
        The column that names the documents. Default: file and row.
    """
    from wordvane.analysis.research import contexts

    if len(corpus_and_word) < 2:
        raise SettingError("Name a corpus and then a word, as in: wordvane contexts speeches war.")
    if every and top is not None:
        raise SettingError("--top has no effect with --all; leave it out.")
    *corpus, word = corpus_and_word
    outputs.check_corpus(reading, corpus)
    top = None if every else 20 if top is None else top
    result = contexts(
        Paths(corpus),
        word,
        near=near,
        by=by,
        groups=groups and between_commas(groups),
        show=between_commas(show),
        top=top,
        width=width,
        names=names,
        threads=threads,
        progress=True,
        **reading.given(),
    )
    say(result.summary())
    outputs.write(result, "plot_contexts")
