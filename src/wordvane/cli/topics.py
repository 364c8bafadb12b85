"""wordvane topics"""

from typing import Annotated, Any

from cyclopts import Parameter

from wordvane.analysis.documents.reading import refuse
from wordvane.analysis.topics import choose_topics, topics
from wordvane.cli.corpus_options import DEFAULTS, CorpusOptions, Threads, read_aloud
from wordvane.cli.embed import Names, locations
from wordvane.cli.research_options import PRINTED, Outputs, SampleBy
from wordvane.common.arguments import DEFAULT_SEED
from wordvane.errors import SettingError

By = Annotated[
    str | None,
    Parameter(help="A column to group by, or year/20. Default: label or folder."),
]


def command(
    model: str,
    /,
    *documents: str,
    by: By = None,
    sample_by: SampleBy = None,
    names: Names = None,
    topn: int | None = None,
    top_documents: int | None = None,
    choose: str | None = None,
    seed: int | None = None,
    threads: Threads = None,
    outputs: Outputs = PRINTED,
    reading: CorpusOptions = DEFAULTS,
) -> None:
    """Describe an LDA model's topics, or choose how many to have.

    Parameters
    ----------
    model
        A .wv file from 'train lda'. With --choose, give only the documents.
    documents
        Files, folders, globs, archives or tables, for top documents, coherence and prevalence.
    topn
        The words in each list. Default: 10.
    top_documents
        How many to list for each topic. Default: 3.
    choose
        Numbers of topics, such as 5,10,20,40. Trains a model with each, and scores it.
    seed
        For --choose. Default: 1.
    """
    given: dict[str, Any] = {
        "by": by,
        "sample_by": sample_by,
        "names": names,
        "top_documents": top_documents,
    }
    if choose is not None:
        refuse(given | {"topn": topn}, "with --choose")
        if model.lower().endswith(".wv"):
            raise SettingError(f"--choose trains its own models; leave out {model}.")
        dims = choose.replace(",", " ").split()
        if not all(map(str.isdecimal, dims)):
            raise SettingError("--choose takes numbers of topics, such as 5,10,20,40.")
        outputs.check_corpus(reading, (model, *documents))
        corpus = read_aloud(reading, (model, *documents), threads)
        seed = DEFAULT_SEED if seed is None else seed
        choice = choose_topics(corpus, map(int, dims), seed=seed, threads=threads, progress=True)
        outputs.write(choice, "plot_topic_choice", "topics")
        return
    refuse({"seed": seed}, "without --choose")
    outputs.check([model])
    if documents:
        outputs.check_corpus(reading, documents)
    found = topics(
        model,
        locations(documents) if documents else None,
        topn=10 if topn is None else topn,
        threads=threads,
        progress=True,
        **given | reading.given(),
    )
    outputs.write(found, "plot_topics", "topics")
