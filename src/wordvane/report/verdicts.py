"""A comparison's result on one test, in words."""

from collections.abc import Sequence

from wordvane.analysis.comparison import Entry
from wordvane.analysis.evaluation import Comparison
from wordvane.common.messages import listed

BEST, BEHIND, AHEAD = "highest score", "clearly behind", "ahead on shared questions"
UNCLEAR, UNKNOWN = "no clear difference", "too few questions"

_SENTENCES = {
    BEHIND: "It is clearly ahead of {}.",
    UNCLEAR: "This test cannot tell it from {}.",
    AHEAD: "On the questions that both answer, it is clearly behind {}.",
    UNKNOWN: "Too few questions were answered to compare it with {}.",
}


def verdict(gap: Comparison | None) -> str:
    """What a model's paired difference from the best one shows."""
    if gap is None:
        return BEST
    if gap.interval is None:
        return UNKNOWN
    low, high = gap.interval
    return BEHIND if high < 0 else AHEAD if low > 0 else UNCLEAR


def conclusion(entries: Sequence[Entry], test: int) -> str:
    """Which model has the highest score, and from which others the test can tell it."""
    best = next(entry for entry in entries if entry.gaps[test] is None)
    if best.scores[test].score is None:
        return "No model could answer enough questions for a score."
    sentences = [f"{best.name} has the highest score."]
    for kind, sentence in _SENTENCES.items():
        if names := [entry.name for entry in entries if verdict(entry.gaps[test]) == kind]:
            sentences.append(sentence.format(listed(names, len(names))))
    return " ".join(sentences)
