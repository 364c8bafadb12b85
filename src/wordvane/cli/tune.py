"""wordvane tune"""

from dataclasses import asdict
from typing import Any

from wordvane.cli.corpus_options import DEFAULTS, Cluster, CorpusOptions, Threads
from wordvane.cli.output import Json, print_json, print_rows
from wordvane.cli.research_options import (
    NO_CHOICE,
    Figure,
    ModelOptions,
    Seed,
    between,
    drawer,
    sources,
)


def command(
    *corpus: str,
    test: str | None = None,
    classify: bool = False,
    label: str | None = None,
    documents: str | None = None,
    next_item: bool = False,
    seconds: float | None = None,
    trials: int | None = None,
    model: ModelOptions = NO_CHOICE,
    reading: CorpusOptions = DEFAULTS,
    seed: Seed = 1,
    threads: Threads = None,
    cluster: Cluster = None,
    figure: Figure = None,
    json: Json = False,
) -> None:
    """Search for the settings that score best on your own test.

    It tries skip-gram and CBOW, or those that --model names. Settings that you give stay fixed.

    Parameters
    ----------
    corpus
        Files, folders, globs, archives or tables.
    test
        Aim at a file of analogies or of rated pairs, or at a standard set such as men3000.
    classify
        Aim at classifying the corpus's documents, by their folders or a column of labels.
    label
        The column that holds those labels.
    documents
        Classify these labelled documents, rather than the corpus's.
    next_item
        Aim at recommending each sequence's last item, which is held out.
    seconds
        When to stop. Default: 300, unless --trials is given.
    trials
        The most settings to try.
    """
    from wordvane.analysis.research import tune

    inputs = [*filter(None, [test]), *(DEFAULTS.inputs([documents]) if documents else ())]
    draw = drawer(figure, "plot_tuning", inputs, (reading, sources(corpus)))
    result = tune(
        list(corpus),
        test,
        labels=label or classify,
        documents=documents,
        next_item=next_item,
        models=model.names("skipgram,cbow"),
        seconds=seconds,
        trials=trials,
        seed=seed,
        threads=threads,
        cluster=cluster,
        progress=True,
        **reading.given(),
    )
    held = result.held_out
    if json:
        plain = {name: getattr(result, name) for name in ("command", "measure", "search_score")}
        tried = [asdict(trial) | _named(trial.settings) for trial in result.trials]
        print_json(_named(result.settings) | plain | {"held_out": asdict(held), "trials": tried})
    else:
        gain = between(held.difference_interval, "+.3f")
        print_rows(
            [
                [f"The best of {len(result.trials):,} trials, by {result.measure}"],
                ["in the search", f"{result.search_score:.3f}"],
                [f"on {held.size:,} unseen", f"{held.score:.3f}", between(held.interval, ".3f")],
                ["starting settings", f"{held.default_score:.3f}"],
                ["difference", f"{held.score - held.default_score:+.3f}", gain],
                [result.command],
            ]
        )
    draw(result)


def _named(settings: Any) -> dict[str, Any]:
    return {"model": settings.name, "settings": asdict(settings)}
