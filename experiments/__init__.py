"""The classic experiments on word vectors; docs/experiments.md has their results.

Each module in `NAMES` has `RECIPES`, the models that it needs, and `report(lab)`.
"""

NAMES = ("architectures", "losses", "noise", "order", "glove", "size", "cost", "news")
