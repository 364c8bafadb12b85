"""wordvane examples"""

from typing import Literal

from wordvane.cli.corpus_options import DEFAULTS, CorpusOptions
from wordvane.cli.output import Json, print_json
from wordvane.common.arguments import DEFAULT_SEED
from wordvane.common.progress import say
from wordvane.errors import SettingError
from wordvane.models.examples import examples, for_listing
from wordvane.models.naming import settings_of
from wordvane.results.text_table import aligned


def command(
    model: str,
    /,
    *corpus: str,
    text: str | None = None,
    window: int | Literal["all"] | None = None,
    reach: Literal["drawn", "fixed"] | None = None,
    loss: Literal["negative", "hierarchical", "sampled-softmax", "softmax"] | None = None,
    negative: int | None = None,
    noise_exponent: float | None = None,
    sample: float | None = None,
    seed: int = DEFAULT_SEED,
    epoch: int = 1,
    reading: CorpusOptions = DEFAULTS,
    json: Json = False,
) -> None:
    """List the pairs and noise words that a model trains on.

    Parameters
    ----------
    model
        skipgram, cbow, structured-skipgram or cwindow.
    corpus
        A small corpus, in place of --text.
    text
        The text itself, with a sentence to a line. Every word is kept.
    window
        How many words on each side are context, or 'all' for baskets. Default: 5.
    reach
        Each word draws its window from 1..window, or takes all of it. Default: fixed.
    loss
        What the model minimises. Default: negative.
    negative
        Noise words for each example. Default: 5.
    noise_exponent
        Noise is drawn by count to this power. Default: 0.75.
    sample
        Thin out words commoner than this share. Default: 0, which keeps all.
    seed
        Decides the noise, drawn windows and subsampling.
    epoch
        Each epoch draws anew.
    """
    if bool(corpus) == (text is not None):
        raise SettingError("Give --text 'the dog barked', or else a corpus.")
    given = {"window": window, "reach": reach, "loss": loss, "negative": negative}
    given |= {"noise_exponent": noise_exponent, "sample": sample}  # type: ignore[dict-item]
    settings = for_listing(settings_of(model, **{k: v for k, v in given.items() if v is not None}))
    if text is None:
        source = reading.read(list(corpus), progress=False)
    else:
        from wordvane.corpus import Corpus

        source = Corpus.from_texts([text], **{"min_count": 1} | reading.given())
    found = examples(source, settings, seed=seed, epoch=epoch)
    if json:
        print_json([example._asdict() for example in found])
        return
    if not found:
        say("Subsampling left no two words together; raise --sample.")
        return
    inputs, targets, positions, noise, codes = zip(*found, strict=True)
    signed = {some: " ".join(f"{p:+}" for p in some) for some in set(positions)}
    pairs = settings.predicts_context
    columns = [
        ["input" if pairs else "context", *map(_words, inputs)],
        ["target", *map(str, targets)],
        ["position" if pairs else "positions", *map(signed.__getitem__, positions)],
        ["noise", *map(_words, noise)],
        ["code", *codes],
    ]
    used = [column for column in columns if column[1]]
    print("\n".join(aligned(list(zip(*used, strict=True)), left=len(used))))


def _words(keys: tuple[object, ...]) -> str:
    return " ".join(map(str, keys))
