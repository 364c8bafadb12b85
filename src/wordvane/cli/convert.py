"""wordvane convert"""

from pathlib import Path

from wordvane.cli.neighbors import Limit
from wordvane.common.progress import say
from wordvane.vectors import formats


def command(
    source: Path, output: Path, /, *, format: str | None = None, limit: Limit = None
) -> None:
    """Write a vector file in another format.

    Parameters
    ----------
    source
        A vector file in any format.
    output
        Its extension picks the format: .wv, .bin (word2vec binary), .txt or .vec (word2vec text),
        or .tsv (the TensorBoard projector). Add .gz, .bz2 or .xz to compress it.
    format
        wv, word2vec-binary, word2vec-text, glove or projector, whatever the extension.
    """
    format = formats.check_destination(output, [source], format)
    vectors = formats.read(source, limit)
    formats.save(output, vectors, format, tell_all=True)
    labels = f" and {formats.projector.labels_path(output)}" if format == "projector" else ""
    say(f"Wrote {len(vectors):,} vectors of {vectors.dim} numbers to {output}{labels} ({format}).")
