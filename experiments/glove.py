"""GloVe against skip-gram and CBOW, with the same text, words, window and about the same time."""

import wordvane
from experiments import architectures, order
from experiments.lab import Lab
from experiments.recipes import Recipe
from experiments.showing import draw_progress, print_scores
from wordvane import report as figures

RECIPES = {
    **architectures.RECIPES,
    "GloVe": Recipe(wordvane.GloVe(dim=100, window=5, epochs=32), watch=4),
    "structured": order.RECIPES["structured"],
    "CWindow": order.RECIPES["CWindow"],
}


def report(lab: Lab) -> None:
    runs = lab.train_all(RECIPES)
    print_scores(lab, runs, [("GloVe", name) for name in runs if name != "GloVe"], ["GloVe"])
    figure, axes = figures.new_figure(size=(5.5, 3))
    draw_progress(axes, lab, {name: run for name, run in runs.items() if run.stages})
    lab.save(figure, "glove")
