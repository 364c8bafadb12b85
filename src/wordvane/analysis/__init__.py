"""What is done with vectors once they exist."""

from wordvane.analysis.evaluation import Comparison, Score, compare_scores, evaluate

__all__ = ["Comparison", "Score", "compare_scores", "evaluate"]
