"""BBC articles: document vectors, their map, K-means and classification."""

from typing import Any

import wordvane
from experiments import architectures
from experiments.lab import Lab
from experiments.recipes import Recipe
from experiments.showing import cell, print_table
from wordvane import report as figures

OWN = "skip-gram, the articles"
RECIPES = {
    OWN: Recipe(wordvane.SkipGram(), "articles"),
    "CBOW, the articles": Recipe(wordvane.CBOW(), "articles"),
    "skip-gram, the corpus": architectures.RECIPES["skip-gram"],
    "CBOW, the corpus": architectures.RECIPES["CBOW"],
}


def report(lab: Lab) -> None:
    runs, articles = lab.train_all(RECIPES), lab.source("articles")
    how: dict[str, Any] = {"encoding_errors": "replace", "seed": lab.seed, "threads": lab.threads}
    rows, clusterings = [], {}
    for name, run in runs.items():
        scored = wordvane.classify(run.vectors, articles, method="tf-idf", **how)
        found = clusterings[name] = wordvane.cluster(run.vectors, articles, method="tf-idf", **how)
        baseline: Any = scored.baseline
        gap = scored.accuracy - baseline.accuracy
        accuracy = cell({"score": scored.accuracy, "interval": scored.interval})
        change = cell({"difference": gap, "interval": scored.difference_interval})
        rows.append([name, accuracy, change, f"{found.purity:.1%}", f"{found.nmi:.3f}"])
    accuracy = cell({"score": baseline.accuracy, "interval": baseline.interval})
    rows.append(["none: tf-idf and a linear SVM", accuracy, "", "", ""])
    print_table(["word vectors", "accuracy", "less the baseline's", "purity", "NMI"], rows)

    own: Any = clusterings[OWN]
    print_table(
        ["a cluster's typical words", *own.classes],
        (
            [", ".join(words[:5]), *counts]
            for words, counts in zip(own.typical_words, own.table, strict=True)
        ),
    )
    figure, axes = figures.new_figure(size=(6, 4))
    figures.plot_documents(runs[OWN].vectors, articles, labels=0, axes=axes, **how)
    lab.save(figure, "news")
