"""wordvane drift"""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from typing import Annotated

from cyclopts import Parameter

from wordvane.cli.corpus_options import Cluster, CorpusOptions, Threads
from wordvane.cli.output import Json, print_json, print_rows
from wordvane.cli.research_options import NO_CHOICE, Figure, ModelOptions, Seed, drawer, sources
from wordvane.common.arguments import whole_number
from wordvane.common.progress import say
from wordvane.errors import SettingError, UnknownWordError


@dataclass(frozen=True, kw_only=True)
class Reading(CorpusOptions):
    def refuse(self, names: Collection[str], when: str) -> None:
        """Here --date-format serves --groups too, so `drift` says whether it has an effect."""
        super().refuse(set(names) - {"date_format"}, when)


DEFAULTS = Reading()


def command(
    *corpora: str,
    by: str | None = None,
    groups: Annotated[list[str] | None, Parameter(consume_multiple=False)] = None,
    top: int | None = None,
    words: str | None = None,
    neighbors: int = 5,
    independent: bool = False,
    shuffles: int = 20,
    fdr: float = 0.05,
    model: ModelOptions = NO_CHOICE,
    reading: Reading = DEFAULTS,
    seed: Seed = 1,
    threads: Threads = None,
    cluster: Cluster = None,
    figure: Figure = None,
    json: Json = False,
) -> None:
    """Rank words by their change of meaning between corpora.

    Parameters
    ----------
    corpora
        Two or more files, folders, archives or tables; or, with --by, the paths of one corpus.
    by
        The column of a table, or of --metadata, that splits the corpus into groups.
    groups
        Which values or ranges of it to compare, between commas: 1800..1899,1990..
    top
        How many words to list. Default: 20.
    words
        List these words instead: a file, or words between commas.
    neighbors
        How many of a word's neighbours to show in each group.
    independent
        Train each model from nothing, rather than from one of all the text: slower and noisier.
    shuffles
        How often to deal the documents at random.
    fdr
        The false discovery rate among the words that are called changed.
    """
    from wordvane.analysis.research import drift
    from wordvane.analysis.research.lists import read_words

    if words is not None and top is not None:
        raise SettingError("--top has no effect with --words; leave it out.")
    top, neighbors = (
        whole_number("--top", 20 if top is None else top),
        whole_number("--neighbors", neighbors),
    )
    asked = None if words is None else read_words(words)
    draw = drawer(figure, "plot_drift", filter(None, [words]), (reading, sources(corpora)))
    result = drift(
        *corpora,
        by=by,
        groups=groups and [name for some in groups for name in some.split(",") if name.strip()],
        settings=model.settings(),
        independent=independent,
        shuffles=shuffles,
        fdr=fdr,
        seed=seed,
        threads=threads,
        cluster=cluster,
        progress=True,
        **reading.given(),
    )
    for line in result.summary():
        say(line)
    chosen = result.words[:top] if asked is None else []
    for word in asked or ():
        try:
            chosen.append(result[word])
        except UnknownWordError as error:  # which must not cost the others their minutes
            say(f"Note: {error}")
    near = [
        {group: [word for word, _ in answer] for group, answer in found.items()}
        for found in result.neighbors_many([one.word for one in chosen], neighbors)
    ]
    if json:
        print_json([asdict(one) | {"neighbors": n} for one, n in zip(chosen, near, strict=True)])
    else:
        titles = [f"near in {group}" for group in result.vectors]
        print_rows([["word", "distance", "expected", "q", "changed", "counts", *titles]])
        print_rows(
            [
                *(one.word, f"{one.distance:.3f}", f"{one.expected:.3f}", f"{one.q_value:.2g}"),
                *("yes" if one.changed else "no", "/".join(map(str, one.counts.values()))),
                *(", ".join(map(str, found.get(group, ()))) for group in result.vectors),
            ]
            for one, found in zip(chosen, near, strict=True)
        )
    draw(result, [one.word for one in chosen])
