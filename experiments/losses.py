"""The two-table skip-gram, by negative sampling or a tree, against the sampled softmax."""

import wordvane
from experiments.lab import Lab
from experiments.recipes import Recipe, usual
from experiments.showing import print_scores, print_table

RECIPES = {
    loss: Recipe(usual(wordvane.SkipGram, loss=loss), held_out=True)
    for loss in ("negative", "sampled-softmax", "hierarchical")
}


def report(lab: Lab) -> None:
    runs = lab.train_all(RECIPES)
    print_scores(lab, runs, [("sampled-softmax", "negative"), ("hierarchical", "negative")])
    epochs = len(runs["negative"].held_out_losses)
    print_table(
        ["held-out cross-entropy, nats", *(f"epoch {number + 1}" for number in range(epochs))],
        ([name, *(f"{loss:.3f}" for loss in run.held_out_losses)] for name, run in runs.items()),
    )
