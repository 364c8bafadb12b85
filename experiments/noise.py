"""Uniform, unigram and unigram^0.75 noise, with and without subsampling."""

from itertools import product

from experiments.lab import Lab
from experiments.recipes import ARCHITECTURES, Recipe, usual
from experiments.showing import cell, print_table

NOISES = {"unigram^0.75": 0.75, "unigram": 1, "uniform": 0}
USUAL = (1e-3, "unigram^0.75")
CASES = [*product((1e-3, 0), NOISES), (1e-5, "unigram^0.75")]
RECIPES = {
    (name, sample, noise): Recipe(usual(model, sample=sample, noise_exponent=NOISES[noise]))
    for name, model in ARCHITECTURES.items()
    for sample, noise in CASES
}


def report(lab: Lab) -> None:
    runs, rows = lab.train_all(RECIPES), []
    for (name, sample, noise), run in runs.items():
        # Each run is set against the one that differs from it in a single setting.
        rival = runs[name, *USUAL] if noise == USUAL[1] else runs[name, sample, USUAL[1]]
        row = [name, f"{sample:g}", noise, f"{run.seconds:.1f}", cell(lab.analogies(run)["all"])]
        if rival is run:
            rows.append([*row, "", cell(lab.pairs(run)), ""])
        else:
            gaps = lab.analogies(run, rival)["all"], lab.pairs(run, rival)
            rows.append([*row, cell(gaps[0]), cell(lab.pairs(run)), cell(gaps[1])])
    header = ["model", "`sample`", "noise", "seconds", "analogies", "change", "MEN", "change"]
    print_table(header, rows)
