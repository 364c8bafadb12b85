"""wordvane examples"""

from wordvane.cli.corpus_options import DEFAULTS, CorpusOptions
from wordvane.cli.model_options import ExampleOptions, given
from wordvane.cli.output import Json, TableFile, report
from wordvane.common.arguments import DEFAULT_SEED
from wordvane.common.progress import say
from wordvane.errors import SettingError
from wordvane.models.examples import examples, for_listing
from wordvane.models.naming import settings_of
from wordvane.results.table_file import check_table


def command(
    model: str,
    /,
    *corpus: str,
    text: str | None = None,
    options: ExampleOptions = None,
    seed: int = DEFAULT_SEED,
    epoch: int = 1,
    reading: CorpusOptions = DEFAULTS,
    output: TableFile = None,
    json: Json = False,
) -> None:
    """List the pairs and noise words that a model trains on.

    Parameters
    ----------
    model
        skipgram, cbow, structured-skipgram or cwindow. Unless you give --reach or --sample, windows
        are fixed and no word is thinned out.
    corpus
        A small corpus, in place of --text.
    text
        The text itself, with a sentence to a line. Every word is kept.
    seed
        Decides the noise, drawn windows and subsampling.
    epoch
        Each epoch draws anew.
    """
    if bool(corpus) == (text is not None):
        raise SettingError("Give --text 'the dog barked', or else a corpus.")
    settings = for_listing(settings_of(model, **given(options)))
    if output:
        check_table(output, reading.inputs(list(corpus), output))
    if text is None:
        source = reading.read(list(corpus), progress=False)
    else:
        from wordvane.corpus import Corpus

        source = Corpus.from_texts([text], **{"min_count": 1} | reading.given())
    found = examples(source, settings, seed=seed, epoch=epoch)
    if not found:
        say("Subsampling left no two words together; raise --sample.")
    report(found, json, output)
