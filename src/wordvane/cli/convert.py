"""wordvane convert"""

from pathlib import Path

from wordvane.cli.neighbors import Limit
from wordvane.common.progress import say
from wordvane.vectors import formats


def command(
    source: Path,
    output: Path,
    /,
    *,
    format: str | None = None,
    precision: str | None = None,
    vectors_only: bool = False,
    limit: Limit = None,
) -> None:
    """Write a vector file in another format, or in fewer bytes.

    Parameters
    ----------
    source
        A vector file in any format.
    output
        Its extension picks the format: .wv, .bin (word2vec binary), .txt or .vec (word2vec text),
        or .tsv (the TensorBoard projector). Add .gz, .bz2 or .xz to compress it.
    format
        wv, word2vec-binary, word2vec-text, glove or projector, whatever the extension.
    precision
        For a .wv file: float16 (half the size), int8 (a quarter), pq (a twelfth) or float32.
        The first three leave out the model's training tables too.
    vectors_only
        Leave out the model and its training tables, which are needed only by load_model.
    """
    format = formats.check_destination(output, [source], format, precision)
    vectors = formats.read(source, limit)
    formats.save(
        output, vectors, format, tell_all=True, precision=precision, vectors_only=vectors_only
    )
    labels = f" and {formats.projector.labels_path(output)}" if format == "projector" else ""
    say(f"Wrote {len(vectors):,} vectors of {vectors.dim} numbers to {output}{labels} ({format}).")
