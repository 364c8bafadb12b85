"""wordvane contexts"""

from typing import Annotated

from cyclopts import Parameter

from wordvane.cli.corpus_options import DEFAULTS, CorpusOptions, Threads
from wordvane.cli.research_options import PRINTED, Outputs
from wordvane.common.progress import say
from wordvane.corpus.sources.strings import Paths
from wordvane.errors import SettingError


def command(
    *corpus_and_word: str,
    near: str | None = None,
    top: int | None = None,
    every: Annotated[bool, Parameter(name="--all")] = False,
    width: int = 10,
    names: str | None = None,
    reading: CorpusOptions = DEFAULTS,
    threads: Threads = None,
    outputs: Outputs = PRINTED,
) -> None:
    """Show the passages in which a word occurs.

    Parameters
    ----------
    corpus_and_word
        The corpus's files or folders, and then the word, or several words in quotation marks.
    near
        Only the passages that have this word too.
    top
        How many passages to show, evenly spaced over all. Default: 20.
    every
        Show every passage.
    width
        Words on each side.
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
        top=top,
        width=width,
        names=names,
        threads=threads,
        progress=True,
        **reading.given(),
    )
    say(result.summary())
    outputs.write(result, "plot_contexts")
