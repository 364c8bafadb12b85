"""wordvane stability"""

import pkgutil
import sys
from typing import Annotated, Any

from cyclopts import Parameter

from wordvane.cli.corpus_options import DEFAULTS, Cluster, CorpusOptions, Threads
from wordvane.cli.model_options import ModelName, ModelOptions, given
from wordvane.cli.research_options import PRINTED, Outputs, SampleBy, Seed
from wordvane.common.arguments import DEFAULT_SEED
from wordvane.errors import SettingError
from wordvane.models.naming import settings_of


def command(
    corpus: str,
    /,
    *words: str,
    statistic: Annotated[list[str] | None, Parameter(consume_multiple=False)] = None,
    sample_by: SampleBy = None,
    runs: int = 20,
    top: int = 10,
    model: ModelName = "skipgram",
    options: ModelOptions = None,
    reading: CorpusOptions = DEFAULTS,
    seed: Seed = DEFAULT_SEED,
    threads: Threads = None,
    cluster: Cluster = None,
    outputs: Outputs = PRINTED,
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
    outputs.check_corpus(reading, [corpus])
    result = stability(
        corpus,
        words,
        settings_of(model, **given(options)),
        statistic=functions,
        sample_by=sample_by,
        runs=runs,
        top=top,
        seed=seed,
        threads=threads,
        cluster=cluster,
        progress=True,
        **reading.given(),
    )
    outputs.write(result, "plot_stability")


def _function(name: str) -> Any:
    sys.path.append("")  # a module in the current folder, as python itself would find it
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise SettingError(f"Cannot load the statistic {name} as MODULE:NAME: {error}.") from error
    finally:
        sys.path.pop()
