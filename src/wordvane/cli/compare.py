"""wordvane compare"""

import warnings
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from wordvane.analysis.comparison import USUAL_MODELS, by_name, check_top_words, compare, read_tests
from wordvane.cli.corpus_options import DEFAULTS, Cluster, CorpusOptions, Threads, read_aloud
from wordvane.cli.model_options import ModelOptions, given
from wordvane.cli.output import Json, report
from wordvane.cli.report import Tests
from wordvane.common.arguments import DEFAULT_SEED
from wordvane.common.progress import say
from wordvane.errors import OutputError, SettingError, TrainingError
from wordvane.models.naming import specs_of
from wordvane.results.table_file import SUFFIXES, check_table


def command(
    *corpus: str,
    models: Annotated[
        list[str] | None, Parameter(name=["--models", "--model", "-m"], consume_multiple=True)
    ] = None,
    test: Tests = None,
    output: Annotated[
        list[Path] | None, Parameter(name=["--output", "-o"], consume_multiple=False)
    ] = None,
    options: ModelOptions = None,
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
        An option such as --dim goes to each that has that setting and does not give its own.
        Default: skipgram cbow glove.
    output
        Also write an .html page, with loss curves and maps side by side, or the table as .csv, .tsv
        or .parquet. Give it twice for both.
    top_words
        Score only on this many of the commonest words, as 'wordvane evaluate' does.
    map_words
        Words on each of the page's maps. Default: 2,000.
    title
        The page's heading.
    seed
        The same seed gives the same bits.
    """
    named = by_name(specs_of(models or USUAL_MODELS, **given(options)))
    table, page = _table_and_page(output or [])
    if table:
        check_table(table, [*reading.inputs(list(corpus), table), *(test or ())])
    if page:
        from wordvane.report.map_data import MAX_MAPPED, MapOptions
        from wordvane.report.page import check_page, write_report

        check_page(page, [*reading.inputs(list(corpus), page), *(test or ())])
        MapOptions.of(MAX_MAPPED if map_words is None else map_words)
    elif map_words is not None or title is not None:
        raise SettingError("--map-words and --title have no effect without a page; add -o x.html.")
    questions = read_tests(test or ())
    check_top_words(top_words, questions)
    text = read_aloud(reading, corpus, threads, cluster)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* was not trained")  # the table and the exit say so
        how = {"seed": seed, "threads": threads, "cluster": cluster, "progress": True}
        standings = compare(text, named, questions, top_words=top_words, **how)  # type: ignore[arg-type]
    try:
        report(standings, json, table)
    finally:  # a closed pipe must not cost the page
        if page:
            write_report(
                standings,
                page,
                title=title,
                top_words=map_words,
                seed=seed,
                threads=threads,
                progress=True,
            )
            say(f"Saved {page}; open it in a browser.")
    if not questions:
        say("For scores, add --test with a file, a standard set such as wordsim353, or corpus.")
    if standings.failed:
        raise TrainingError(f"Not all models could be trained: {', '.join(standings.failed)}.")


def _table_and_page(outputs: list[Path]) -> tuple[Path | None, Path | None]:
    tables = [path for path in outputs if path.suffix.lower() in SUFFIXES]
    pages = [path for path in outputs if path.suffix.lower() in (".html", ".htm")]
    if len(tables) + len(pages) < len(outputs) or len(tables) > 1 or len(pages) > 1:
        raise OutputError(
            "-o takes one page and one table; end it in .html, or in .csv, .tsv or .parquet."
        )
    return next(iter(tables), None), next(iter(pages), None)
