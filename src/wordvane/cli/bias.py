"""wordvane bias"""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from wordvane.analysis.research import project, weat
from wordvane.analysis.research.lists import read_pairs, read_words
from wordvane.cli.neighbors import Limit
from wordvane.cli.research_options import PRINTED, Outputs
from wordvane.common.progress import say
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
    """
    sets = [given for given in (x, y, a, b) if given is not None]
    options: dict[str, Any] = {
        n: v for n, v in (("permutations", permutations), ("seed", seed)) if v is not None
    }
    outputs.check([vectors, axis, *words, *sets])
    if axis is not None and not sets and not options:
        pairs, listed = read_pairs(axis), [word for given in words for word in read_words(given)]
        projection = project(load(vectors, limit), pairs, listed if words else None, top=top)
        say(projection.summary())
        outputs.write(projection, "plot_projection")
    elif axis is None and len(sets) == 4 and not words and top is None:
        lists = list(map(read_words, sets))
        outputs.write(weat(load(vectors, limit), *lists, **options), "plot_weat")
    else:
        raise SettingError(
            "Give either all of -x, -y, -a and -b (with --permutations or --seed, if you like), "
            "or --axis with words or --top."
        )
