"""wordvane bias"""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from wordvane.analysis.research import project, weat
from wordvane.analysis.research.lists import read_pairs, read_words
from wordvane.cli.corpus_options import Threads
from wordvane.cli.neighbors import Limit
from wordvane.cli.research_options import (
    PRINTED,
    READING,
    Groups,
    Outputs,
    Reading,
    SampleBy,
    between_commas,
)
from wordvane.common.progress import say
from wordvane.corpus.options import flag
from wordvane.corpus.sources.strings import Paths
from wordvane.errors import SettingError
from wordvane.vectors import load


def command(
    vectors: Path,
    /,
    *words: str,
    x: Annotated[str | None, Parameter(name=["--x", "-x"])] = None,
    y: Annotated[str | None, Parameter(name=["--y", "-y"])] = None,
    a: Annotated[str | None, Parameter(name=["--a", "-a"])] = None,
    b: Annotated[str | None, Parameter(name=["--b", "-b"])] = None,
    permutations: int | None = None,
    seed: int | None = None,
    axis: str | None = None,
    top: int | None = None,
    limit: Limit = None,
    corpus: Annotated[list[str] | None, Parameter(consume_multiple=False)] = None,
    by: str | None = None,
    groups: Groups = None,
    sample_by: SampleBy = None,
    width: int | None = None,
    reading: Reading = READING,
    threads: Threads = None,
    outputs: Outputs = PRINTED,
) -> None:
    """Measure associations between sets of words (WEAT), or along an axis.

    Each list is a file with one entry to a line, or the entries themselves between commas.

    Parameters
    ----------
    vectors
        A vector file in any format.
    words
        With --axis: the words to place on it, or lists of them.
    x
        For WEAT: the first target words, such as flowers.
    y
        The second target words, such as insects.
    a
        The first attribute words, such as pleasant ones.
    b
        The second attribute words, such as unpleasant ones.
    permutations
        The most splits to try; the p-value is exact if there are no more. Default: 200,000.
    seed
        For the random splits.
    axis
        Pairs that make an axis, such as he:she,man:woman.
    top
        With --axis and no words: how many to list at each end. Default: 10.
    corpus
        Measure how the words are used in these texts, in each group of --by.
    by
        The column that splits the corpus into groups. year/50 makes periods of 50.
    width
        With --corpus: how many words on each side are a word's context. Default: 5.
    """
    sets = {
        name: given for name, given in zip("xyab", (x, y, a, b), strict=True) if given is not None
    }
    for_weat = _given(permutations=permutations, seed=seed)
    for_corpus = reading.given() | _given(
        by=by,
        groups=groups and between_commas(groups),
        sample_by=sample_by,
        width=width,
        threads=threads,
    )
    outputs.check([vectors, axis, *words, *sets.values()])
    if corpus:
        _refuse(for_weat | _given(top=top), "with --corpus")
        outputs.check_corpus(reading, corpus)
        if by is None:
            raise SettingError("--corpus needs --by, to name the column of its groups.")
    else:
        _refuse(for_corpus, "without --corpus")
    on_axis = axis is not None and not sets and not for_weat
    if not on_axis and (axis is not None or len(sets) < 4 or words or top is not None):
        raise SettingError(
            "Give either all of -x, -y, -a and -b (with --permutations or --seed, if you like), "
            "or --axis with words or --top."
        )
    lists: dict[str, Any] = {name: read_words(given) for name, given in sets.items()}
    pairs = None if axis is None else read_pairs(axis)
    listed = [word for given in words for word in read_words(given)] if words else None
    loaded = load(vectors, limit)
    if corpus:
        from wordvane.analysis.research import bias

        leans = bias(
            loaded, Paths(corpus), listed, axis=pairs, progress=True, **lists, **for_corpus
        )
        say(leans.summary())
        outputs.write(leans, "plot_bias")
    elif pairs is not None:
        projection = project(loaded, pairs, listed, top=top)
        say(projection.summary())
        outputs.write(projection, "plot_projection")
    else:
        outputs.write(weat(loaded, **lists, **for_weat), "plot_weat")


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _refuse(options: dict[str, Any], when: str) -> None:
    if options:
        raise SettingError(f"{flag(min(options))} has no effect {when}; leave it out.")
