"""wordvane compare"""

import warnings
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from wordvane.analysis.comparison import USUAL_MODELS, by_name, check_top_words, compare, read_tests
from wordvane.cli.corpus_options import DEFAULTS, Cluster, CorpusOptions, Threads, read_aloud
from wordvane.cli.output import Json, print_json
from wordvane.cli.report import Tests
from wordvane.common.arguments import DEFAULT_SEED
from wordvane.common.progress import say
from wordvane.errors import SettingError, TrainingError


def command(
    *corpus: str,
    models: Annotated[
        list[str] | None, Parameter(name=["--models", "--model", "-m"], consume_multiple=True)
    ] = None,
    test: Tests = None,
    output: Annotated[Path | None, Parameter(name=["--output", "-o"])] = None,
    dim: int | None = None,
    window: int | None = None,
    epochs: int | None = None,
    top_words: int | None = None,
    map_words: int | None = None,
    title: str | None = None,
    seed: int = DEFAULT_SEED,
    threads: Threads = None,
    cluster: Cluster = None,
    reading: CorpusOptions = DEFAULTS,
    json: Json = False,
) -> None:
    """Train several models on one corpus, and compare their times and scores.

    Parameters
    ----------
    corpus
        Files, folders, globs, archives, tables or addresses; - is standard input.
    models
        Names as in 'wordvane train', with any settings after a colon: cbow:dim=50,window=10.
        Default: skipgram cbow glove.
    output
        Also write an .html page, with loss curves and maps side by side.
    dim
        For each model that does not set its own.
    window
        For each model that has a window and does not set its own.
    epochs
        For each model that has epochs and does not set its own.
    top_words
        Score only on this many of the commonest words, as 'wordvane evaluate' does.
    map_words
        Words on each of the page's maps. Default: 2,000.
    title
        The page's heading.
    seed
        The same seed gives the same bits.
    """
    shared = {"dim": dim, "window": window, "epochs": epochs}
    named = by_name(models or USUAL_MODELS, **{k: v for k, v in shared.items() if v is not None})
    if output:
        from wordvane.report.map_data import MAX_MAPPED, MapOptions
        from wordvane.report.page import check_page

        check_page(output, [*reading.inputs(list(corpus), output), *(test or ())])
        MapOptions.of(MAX_MAPPED if map_words is None else map_words)
    elif map_words is not None or title is not None:
        raise SettingError("--map-words and --title have no effect without a page; add -o.")
    questions = read_tests(test or ())
    check_top_words(top_words, questions)
    text = read_aloud(reading, corpus, threads, cluster)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* was not trained")  # the table and the exit say so
        how = {"seed": seed, "threads": threads, "cluster": cluster, "progress": True}
        standings = compare(text, named, questions, top_words=top_words, **how)  # type: ignore[arg-type]
    if json:
        print_json(standings.facts())
    else:
        print(standings, flush=True)
    if not questions:
        say("For scores, add --test with a file or a standard set such as wordsim353.")
    if output:
        from wordvane.report import write_report

        write_report(
            standings, output, title=title, top_words=map_words, threads=threads, progress=True
        )
        say(f"Saved {output}; open it in a browser.")
    if standings.failed:
        raise TrainingError(f"Not all models could be trained: {', '.join(standings.failed)}.")
