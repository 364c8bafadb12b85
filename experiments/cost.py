"""Accuracy and cost of NNLM, CBOW, skip-gram, LSA and LDA: Table 3 of Mikolov et al. (2013a)."""

import math
from typing import Any

import wordvane
from experiments import losses
from experiments.lab import Lab
from experiments.recipes import Recipe, usual
from experiments.showing import cell, print_table

RECIPES = {
    "NNLM": Recipe(wordvane.NNLM(dim=100, window=4, hidden=128, negative=20, epochs=1)),
    "CBOW": Recipe(usual(wordvane.CBOW)),
    "skip-gram": Recipe(usual(wordvane.SkipGram)),
    "skip-gram, tree": losses.RECIPES["hierarchical"],
    "LSA": Recipe(wordvane.LSA(dim=100)),
    "LDA": Recipe(wordvane.LDA(dim=100, epochs=50)),
}
PUBLISHED = {"NNLM": "23, 53", "CBOW": "24, 64", "skip-gram": "55, 59"}
GAPS = [
    ("skip-gram", "CBOW"),
    ("CBOW", "NNLM"),
    ("CBOW", "LSA"),
    ("NNLM", "LSA"),
]
KINDS = ("semantic", "syntactic")


def work_for_a_word(settings: Any, words: int) -> float | None:
    """Q of the paper's equations 2, 4 and 5. A sampled loss has k + 1 outputs for its log2(V)."""
    if not hasattr(settings, "loss"):
        return None
    dim, window = settings.dim, settings.window
    outputs = math.log2(words) if settings.loss == "hierarchical" else settings.negative + 1
    if isinstance(settings, wordvane.NNLM):
        return window * dim + window * dim * settings.hidden + settings.hidden * outputs
    if isinstance(settings, wordvane.CBOW):
        return 2 * window * dim + dim * outputs
    return window * (dim + dim * outputs)


def report(lab: Lab) -> None:
    runs = lab.train_all(RECIPES)

    def accuracies(*names: str) -> list[str]:
        """As in the paper, every word takes part."""
        scores = lab.analogies(*(runs[name] for name in names), top_words=runs["CBOW"].words)
        return [cell(scores[kind]) for kind in KINDS]

    print_table(
        ["model", *KINDS, "the paper's"],
        [
            *([name, *accuracies(name), PUBLISHED.get(name, "")] for name in runs),
            *([f"{a} − {b}", *accuracies(a, b), ""] for a, b in GAPS),
        ],
    )
    rows = []
    for name, run in runs.items():
        settings: Any = RECIPES[name].settings
        cells = ["", "", ""]
        if work := work_for_a_word(settings, run.words):
            total = settings.epochs * run.tokens * work
            cells = [f"{work:,.0f}", f"{total / 1e9:,.0f}", f"{total / 1e9 / run.seconds:.1f}"]
        rows.append([name, getattr(settings, "epochs", ""), *cells, f"{run.seconds:.1f}"])
    print_table(["model", "E", "Q", "E × T × Q, billions", "billions a second", "seconds"], rows)
