"""What each precision saves in bytes, and costs in scores and in true neighbours."""

import tempfile
from pathlib import Path

import numpy as np
from harness import parser, print_table

import wordvane
from wordvane.vectors.quantized import PRECISIONS, Quantized

TESTS = [
    "questions-words.txt",
    "wordsim353.tsv",
    "men3000.txt",
    "mturk771.txt",
    "simlex999.txt",
    "rw.txt",
]


def size(matrix):
    tensors = matrix.tensors().values() if isinstance(matrix, Quantized) else [matrix]
    return sum(tensor.nbytes for tensor in tensors)


def kept(exact, narrow, words):
    """The share of the ten true neighbours that are still among the ten nearest."""
    pairs = zip(exact.most_similar_many(words), narrow.most_similar_many(words), strict=True)
    return np.mean([len(dict(one).keys() & dict(other).keys()) / 10 for one, other in pairs])


def row(exact, path, data):
    narrow = wordvane.load(path)
    yield from (narrow.precision, f"{path.stat().st_size / 1e6:.1f}")
    yield f"{size(exact.matrix) / size(narrow.stored):.1f}x"
    yield from (f"{100 * wordvane.evaluate(narrow, data / 'eval' / t).score:.2f}" for t in TESTS)
    samples = [exact.words[:10_000:20], exact.words[-10_000::20]]
    if exact.subwords:
        samples.append([f"{word}ish" for word in samples[0] if word.isalpha()])
    yield ", ".join(f"{kept(exact, narrow, words):.0%}" for words in samples)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("vectors", type=Path, help="lower-case English vectors")
    options = arguments.parse_args()
    exact = wordvane.load(options.vectors)

    def rows(folder):
        for precision in PRECISIONS:
            exact.save(path := folder / f"{precision}.wv", precision=precision, vectors_only=True)
            yield list(row(exact, path, options.data))

    header = ["", "file (MB)", "matrix", *TESTS, "neighbours kept: common, rare, unseen"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, rows(Path(folder)))


if __name__ == "__main__":
    main()
