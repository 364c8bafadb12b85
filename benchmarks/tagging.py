"""Part-of-speech tagging by a linear probe on a word's vector and its two neighbours'."""

import lzma
from pathlib import Path

import numpy as np
from harness import parser, print_table
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import wordvane


def examples(path: Path, vectors: wordvane.Vectors) -> tuple[np.ndarray, np.ndarray]:
    """Only words that have a vector are tagged; a missing neighbour is zeros."""
    with lzma.open(path, "rt", encoding="utf-8") as file:
        lines = [("", ""), *(line.rstrip("\n").partition("\t")[::2] for line in file), ("", "")]
    row_of = {word: row for row, word in enumerate(vectors.words)}
    rows = np.array([row_of.get(word.lower(), -1) for word, _ in lines])
    table = np.vstack([vectors.matrix / vectors.norms[:, None], np.zeros(vectors.dim, np.float32)])
    known = np.flatnonzero(rows >= 0)
    features = table[rows[known[:, None] + [-1, 0, 1]]].reshape(len(known), -1)
    return features, np.array([tag for _, tag in lines])[known]


def accuracy(path: Path, data: Path) -> str:
    vectors = wordvane.load(path)
    train, test = (
        examples(data / f"eval/ewt-pos.{part}.tsv.xz", vectors) for part in ("train", "test")
    )
    return f"{100 * LinearDiscriminantAnalysis(solver='lsqr').fit(*train).score(*test):.1f}"


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("vectors", nargs="+", type=Path)
    chosen = options.parse_args()
    print_table(
        ["vectors", "% right"], ([p.name, accuracy(p, chosen.data)] for p in chosen.vectors)
    )
