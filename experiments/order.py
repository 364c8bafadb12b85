"""Structured skip-gram and CWindow against their plain forms."""

import wordvane
from experiments.lab import Lab
from experiments.recipes import Recipe, usual
from experiments.showing import print_scores

# The ordered models take the whole window, so the plain ones do too.
RECIPES = {
    "skip-gram": Recipe(usual(wordvane.SkipGram, reach="fixed")),
    "structured": Recipe(usual(wordvane.StructuredSkipGram)),
    "CBOW": Recipe(usual(wordvane.CBOW, reach="fixed")),
    "CWindow": Recipe(usual(wordvane.CWindow)),
}


def report(lab: Lab) -> None:
    print_scores(lab, lab.train_all(RECIPES), [("structured", "skip-gram"), ("CWindow", "CBOW")])
