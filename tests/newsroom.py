"""Small labelled documents, and word vectors that suit them."""

import numpy as np

from wordvane import Vectors
from wordvane.text import Tokenizer

CLASSES = ["arts", "money", "sport"]
WORDS = ["the", "and", *(f"{name}{i}" for name in CLASSES for i in range(20))]


def vectors(**more):
    """Each class's words lie around an axis of their own."""
    matrix = np.random.default_rng(0).normal(0, 0.3, (len(WORDS), 6))
    matrix[np.arange(2, len(WORDS)), np.arange(60) // 20] += 1
    more = {"counts": 1000 // np.arange(1, len(WORDS) + 1), "tokenizer": Tokenizer(), **more}
    return Vectors(WORDS, matrix, **more)


def articles(each=12, length=10, seed=0):
    """Texts, and the class of each."""
    random, labels = np.random.default_rng(seed), np.repeat(CLASSES, each).tolist()
    bodies = (" ".join(f"{label}{i}" for i in random.integers(20, size=length)) for label in labels)
    return [f"The {body}, and so on." for body in bodies], labels


def write_folders(root, texts, labels):
    for number, (text, label) in enumerate(zip(texts, labels, strict=True)):
        (root / label).mkdir(parents=True, exist_ok=True)
        (root / label / f"{number:03}.txt").write_text(text, "utf-8")
    return root


def write_table(path, texts, labels, column="label"):
    rows = (
        f'n{i},{label},"{text}"\n'
        for i, (text, label) in enumerate(zip(texts, labels, strict=True))
    )
    path.write_text(f"id,{column},text\n" + "".join(rows), "utf-8")
    return path
