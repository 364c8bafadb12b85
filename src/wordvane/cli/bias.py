"""wordvane bias"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from wordvane.analysis.research import project, weat
from wordvane.analysis.research.lists import read_pairs, read_words
from wordvane.cli.neighbors import Limit
from wordvane.cli.output import Json, print_json, print_rows
from wordvane.cli.research_options import Figure, between, drawer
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
    figure: Figure = None,
    json: Json = False,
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
    if axis is not None and not sets and not options:
        pairs, listed = read_pairs(axis), [word for given in words for word in read_words(given)]
        draw = drawer(figure, "plot_projection", [vectors, axis, *words])
        result: Any = project(load(vectors, limit), pairs, listed if words else None, top=top)
    elif axis is None and len(sets) == 4 and not words and top is None:
        lists = list(map(read_words, sets))
        draw = drawer(figure, "plot_weat", [vectors, *sets])
        result = weat(load(vectors, limit), *lists, **options)
    else:
        raise SettingError(
            "Give either all of -x, -y, -a and -b (with --permutations or --seed, if you like), "
            "or --axis with words or --top."
        )
    if json:
        print_json(asdict(result))
    elif axis is None:
        _print_weat(result)
    else:
        _print_projection(result)
    draw(result)


def _print_weat(result: Any) -> None:
    how = f"{'all' if result.exact else 'random'}, {result.permutations:,}"
    missing = [(name, words) for name, words in result.missing.items() if words]
    print_rows(
        [
            ["effect size", f"{result.effect_size:.3f}"],
            ["statistic", f"{result.statistic:.4f}"],
            ["p, one-sided", f"{result.p_value:.3g}"],
            ["p, two-sided", f"{result.two_sided_p_value:.3g}"],
            ["splits", how],
            *([f"missing from {name}", ", ".join(map(str, words))] for name, words in missing),
        ]
    )


def _print_projection(result: Any) -> None:
    first, second = result.pairs[0]
    agreement = "" if result.agreement is None else f" The pairs agree by {result.agreement:.2f}."
    say(f"Negative is towards {first}, and positive towards {second}.{agreement}")
    print_rows([["word", "score", "95% interval"]])
    print_rows([p.word, f"{p.score:+.3f}", between(p.interval, "+.3f")] for p in result.words)
