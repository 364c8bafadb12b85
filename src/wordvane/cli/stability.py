"""wordvane stability"""

import pkgutil
import sys
from dataclasses import asdict
from typing import Annotated, Any

from cyclopts import Parameter

from wordvane.cli.corpus_options import DEFAULTS, Cluster, CorpusOptions, Threads
from wordvane.cli.output import Json, print_json, print_rows
from wordvane.cli.research_options import NO_CHOICE, Figure, ModelOptions, Seed, between, drawer
from wordvane.errors import SettingError


def command(
    corpus: str,
    /,
    *words: str,
    statistic: Annotated[list[str] | None, Parameter(consume_multiple=False)] = None,
    runs: int = 20,
    top: int = 10,
    model: ModelOptions = NO_CHOICE,
    reading: CorpusOptions = DEFAULTS,
    seed: Seed = 1,
    threads: Threads = None,
    cluster: Cluster = None,
    figure: Figure = None,
    json: Json = False,
) -> None:
    """Find which neighbours of a word survive resampling the documents.

    Parameters
    ----------
    corpus
        A file, folder, quoted glob, archive or table.
    words
        Whose neighbours to follow.
    statistic
        A function from vectors to a number, as MODULE:NAME. May be given more than once.
    runs
        How many models to train. 20 give 90% ranges, and 39 or more give 95% ranges.
    top
        How many words count as neighbours.
    """
    from wordvane.analysis.research import stability

    functions = {name: _function(name) for name in statistic or ()}
    draw = drawer(figure, "plot_stability", [], (reading, [corpus]))
    result = stability(
        corpus,
        words,
        model.settings(),
        statistic=functions,
        runs=runs,
        top=top,
        seed=seed,
        threads=threads,
        cluster=cluster,
        progress=True,
        **reading.given(),
    )
    if json:
        print_json(asdict(result) | {"model": result.settings.name})
    elif result.neighbors:
        print_rows([["word", "neighbor", "frequency", "rank", "range", "cosine", "range", "level"]])
        print_rows(
            [
                *(word, near.word, f"{near.frequency:.0%}"),
                *(f"{near.rank.median:g}", between(near.rank.interval, "d")),
                *_cells(near.cosine, ".3f"),
            ]
            for word, neighbors in result.neighbors.items()
            for near in neighbors
        )
    if result.statistics and not json:
        print_rows([["statistic", "median", "range", "level"]])
        print_rows([name, *_cells(value, ".4g")] for name, value in result.statistics.items())
    draw(result)


def _cells(estimate: Any, style: str) -> list[str]:
    level = f"{estimate.level:.0%}"
    return [format(estimate.median, style), between(estimate.interval, style), level]


def _function(name: str) -> Any:
    sys.path.append("")  # a module in the current folder, as python itself would find it
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise SettingError(f"Cannot load the statistic {name} as MODULE:NAME: {error}.") from error
    finally:
        sys.path.pop()
