"""wordvane plot"""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from wordvane import report
from wordvane.cli.corpus_options import DEFAULTS, CorpusOptions, Threads
from wordvane.cli.embed import locations
from wordvane.cli.neighbors import Limit, key_for
from wordvane.cli.research_options import Seed
from wordvane.common.arguments import DEFAULT_SEED
from wordvane.common.progress import say
from wordvane.errors import SettingError
from wordvane.vectors import load

command = App(name="plot", help="Draw a map, loss curves or analogy arrows as PNG or SVG.")

Picture = Annotated[Path, Parameter(name=["--output", "-o"], help="Ending in .png or .svg.")]
Method = Annotated[str, Parameter(help="tsne keeps neighbours together; pca keeps lines straight.")]
Title = Annotated[str | None, Parameter(help="A heading.")]


@command.command(name="words", sort_key=0)
def words(
    vectors: Path,
    /,
    *words: str,
    output: Picture,
    top_words: int | None = None,
    near: int = 0,
    clusters: int | None = None,
    method: Method = "tsne",
    labels: int | None = None,
    title: Title = None,
    limit: Limit = None,
    seed: Seed = DEFAULT_SEED,
    threads: Threads = None,
) -> None:
    """A map of the commonest words, or of those named.

    Parameters
    ----------
    vectors
        A vector file in any format.
    words
        The words to draw.
    top_words
        Draw this many of the commonest (default: 1,000), or search only those for --near.
    near
        Add this many neighbours of each word, in that word's colour.
    clusters
        Colour by this many clusters of K-means.
    labels
        The most labels to write. Default: all the words named, or else 150.
    """
    report.check_figure(output, [vectors])
    loaded = load(vectors, limit)
    figure = report.plot_map(
        loaded,
        words or None,
        top_words=top_words,
        near=near,
        clusters=clusters,
        method=method,
        labels=labels,
        title=title,
        seed=seed,
        threads=threads,
    )
    for word in words:
        key_for(loaded, word)  # tells of those built from n-grams
    _save(figure, output)


@command.command(name="documents", sort_key=1)
def documents(
    vectors: Path,
    /,
    *documents: str,
    output: Picture,
    label: str | None = None,
    clusters: int | None = None,
    embedding: str | None = None,
    method: Method = "tsne",
    labels: int | None = None,
    names: str | None = None,
    title: Title = None,
    seed: Seed = DEFAULT_SEED,
    threads: Threads = None,
    reading: CorpusOptions = DEFAULTS,
) -> None:
    """A map of documents, coloured by their folders, a column or K-means.

    Parameters
    ----------
    vectors
        A vector file in any format.
    documents
        Files, folders or a table.
    label
        The column to colour by. Default: the folders, or a column with a name such as 'label'.
    clusters
        Colour by this many clusters of K-means instead.
    embedding
        How a document gets its vector: as for cluster's --method.
    labels
        The most names to write. Default: all of up to 100 documents, or else none.
    names
        The column that names the documents. Default: file and row.
    """
    report.check_figure(output, [vectors, *reading.inputs(list(documents), output)])
    figure = report.plot_documents(
        vectors,
        locations(documents),
        label,
        clusters=clusters,
        embedding=embedding,
        method=method,
        labels=labels,
        names=names,
        title=title,
        seed=seed,
        threads=threads,
        **reading.given(),
    )
    _save(figure, output)


@command.command(name="losses", sort_key=2)
def losses(*models: Path, output: Picture, title: Title = None) -> None:
    """The loss at each epoch. Only losses that can be compared share a panel.

    Parameters
    ----------
    models
        One .wv file or several.
    """
    if not models:
        raise SettingError("Name a model's .wv file.")
    report.check_figure(output, models)
    short = len({path.name for path in models}) == len(set(models))
    named = {path.name if short else str(path): load(path) for path in models}
    _save(report.plot_losses(named, title=title), output)


@command.command(name="analogies", sort_key=3)
def analogies(
    vectors: Path, /, *words: str, output: Picture, title: Title = None, limit: Limit = None
) -> None:
    """An arrow from the first word of each pair to the second.

    Parameters
    ----------
    vectors
        A vector file in any format.
    words
        Pair after pair: man woman king queen, or man:woman king:queen.
    """
    report.check_figure(output, [vectors])
    loaded = load(vectors, limit)
    if words and all(word.count(":") == 1 and word not in loaded.words for word in words):
        words = tuple(part for word in words for part in word.split(":"))
    if not words or len(words) % 2:
        raise SettingError("Give the words in pairs, as in: man woman king queen.")
    figure = report.plot_analogies(loaded, zip(words[::2], words[1::2], strict=True), title=title)
    for word in words:
        key_for(loaded, word)
    _save(figure, output)


def _save(figure: object, output: Path) -> None:
    report.save_figure(figure, output)  # type: ignore[arg-type]
    say(f"Saved {output}.")
