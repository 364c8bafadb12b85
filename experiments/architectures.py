"""Skip-gram against CBOW: loss and accuracy over time, and maps."""

import wordvane
from experiments.lab import Lab
from experiments.recipes import Recipe, usual
from experiments.showing import draw_progress, print_scores
from wordvane import report as figures

RECIPES = {
    "skip-gram": Recipe(usual(wordvane.SkipGram, epochs=8), watch=1),
    "CBOW": Recipe(usual(wordvane.CBOW, epochs=8), watch=1),
    "CBOW at 0.075": Recipe(usual(wordvane.CBOW, epochs=8, lr=0.075), watch=1),
}
THEMES = {
    "countries": "france germany italy spain japan china russia",
    "nationalities": "french german italian spanish japanese chinese russian",
    "people": "painter singer soldier priest scientist farmer",
    "their work": "painting song battle church experiment crops",
    "verbs": "painted sang fought prayed measured planted",
}


def report(lab: Lab) -> None:
    runs = lab.train_all(RECIPES)
    print_scores(lab, runs, [("skip-gram", "CBOW"), ("skip-gram", "CBOW at 0.075")])

    figure, (left, right) = figures.new_figure(1, 2, size=(7.5, 2.8))
    for run in runs.values():
        left.plot([seconds for _, seconds in run.stages], run.losses, "o-", markersize=3)
    left.set(xlabel="seconds", ylabel="training loss", xlim=(0, None))
    draw_progress(right, lab, runs)
    lab.save(figure, "architectures")

    figure, panels = figures.new_figure(1, 2, size=(9, 4))
    for name, axes in zip(("skip-gram", "CBOW"), panels, strict=True):
        vectors = runs[name].vectors
        groups = {key: [w for w in words.split() if w in vectors] for key, words in THEMES.items()}
        figures.plot_map(vectors, groups, title=name, axes=axes, seed=lab.seed, threads=lab.threads)
    panels[0].get_legend().remove()
    lab.save(figure, "maps")
