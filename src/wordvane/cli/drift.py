"""wordvane drift"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated

from cyclopts import Parameter

from wordvane.cli.corpus_options import Cluster, CorpusOptions, Threads
from wordvane.cli.model_options import ModelName, ModelOptions, given
from wordvane.cli.research_options import PRINTED, Outputs, Seed
from wordvane.common.arguments import DEFAULT_SEED
from wordvane.common.progress import say
from wordvane.models.naming import settings_of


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
    model: ModelName = "skipgram",
    options: ModelOptions = None,
    reading: Reading = DEFAULTS,
    seed: Seed = DEFAULT_SEED,
    threads: Threads = None,
    cluster: Cluster = None,
    outputs: Outputs = PRINTED,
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
        How many words to list. Default: 20, and all in the table of -o.
    words
        List these words instead: a file, or words between commas.
    neighbors
        How many of a word's neighbours to show in each group.
    independent
        Train each model from nothing, rather than from one of all the text: slower and noisier.
    shuffles
        How often to reassign the documents to the groups at random.
    fdr
        The false discovery rate among the words that are called changed.
    """
    from wordvane.analysis.research import drift
    from wordvane.analysis.research.lists import read_words

    outputs.check([words])
    outputs.check_corpus(reading, corpora)
    result = drift(
        *corpora,
        by=by,
        groups=groups and [name for some in groups for name in some.split(",") if name.strip()],
        top=top,
        words=None if words is None else read_words(words),
        neighbors=neighbors,
        settings=settings_of(model, **given(options)),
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
    outputs.write(result, "plot_drift")
