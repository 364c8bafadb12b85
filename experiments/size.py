"""CBOW's accuracy by dimension and amount of text: Table 2 of Mikolov et al. (2013a)."""

from itertools import pairwise

import wordvane
from experiments.lab import TOP_WORDS, Lab
from experiments.recipes import Recipe, usual
from experiments.showing import cell, print_table

PUBLISHED = {50: 13.4, 100: 19.4, 300: 23.2, 600: 24.0}  # per cent, with 24 M words
STRIDES = (8, 4, 2, 1)
RECIPES = {
    (dim, stride): Recipe(
        usual(wordvane.CBOW, dim=dim, window=4), max_words=TOP_WORDS, stride=stride
    )
    for dim in PUBLISHED
    for stride in STRIDES
}


def report(lab: Lab) -> None:
    runs = lab.train_all(RECIPES)
    scores = {key: lab.analogies(run)["all"] for key, run in runs.items()}
    sizes = [f"{runs[100, stride].tokens / 1e6:.2g} M tokens" for stride in STRIDES]
    print_table(
        ["dimensions", *sizes, "the paper, 24 M"],
        [
            *([d, *(cell(scores[d, s]) for s in STRIDES), paper] for d, paper in PUBLISHED.items()),
            ["questions", *(f"{scores[100, stride]['answered']:,}" for stride in STRIDES), ""],
        ],
    )
    print_table(
        ["dimensions", "gain with all the text", "the paper's"],
        (
            [
                f"{fewer} to {more}",
                cell(lab.analogies(runs[more, 1], runs[fewer, 1])["all"]),
                f"{PUBLISHED[more] - PUBLISHED[fewer]:+.1f}",
            ]
            for fewer, more in pairwise(PUBLISHED)
        ),
    )
