"""Scoring vectors on analogies and on word pairs rated by people."""

from wordvane.analysis.evaluation.scores import Comparison, Score, ScoreTable
from wordvane.analysis.evaluation.scoring import compare_scores, evaluate

__all__ = ["Comparison", "Score", "ScoreTable", "compare_scores", "evaluate"]
