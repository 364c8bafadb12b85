"""Telling someone who ports a gensim script what its models' names and arguments are here."""

from collections.abc import Callable, Collection, Iterable
from functools import wraps
from inspect import signature
from typing import Any, TypeVar, cast

from wordvane.errors import SettingError

Function = TypeVar("Function", bound=Callable[..., Any])

ATTRIBUTES = {
    "wv": "model.vectors",
    "vector_size": "model.vectors.dim",
    "syn1": "model.output_vectors",
    "syn1neg": "model.output_vectors",
    "predict_output_word": "model.predict for CBOW, or model.predict_context for skip-gram",
    "get_latest_training_loss": "model.losses",
    "build_vocab": "wordvane.train(new_text, start=model)",
    "train": "wordvane.train(new_text, start=model)",
    "show_topic": "model.top_words",
    "print_topics": "model.top_words for each topic",
    "get_topics": "model.topics",
    "get_document_topics": "model.embed",
}
# A model's settings, under gensim's names for them.
_SETTINGS = {
    "vector_size": "dim",
    "size": "dim",
    "num_topics": "dim",
    "alpha": "lr",
    "eta": "beta",
    "iter": "epochs",
    "passes": "epochs",
    "ns_exponent": "noise_exponent",
    "bucket": "buckets",
    "hs": "loss",
    "cbow_mean": "context",
    "shrink_windows": "reach",
} | {name: name for name in ("window", "negative", "sample", "epochs", "min_n", "max_n")}
_ELSEWHERE = {
    "sentences": "wordvane.train(sentences, settings)",
    "corpus_file": "wordvane.train(path, settings)",
    "sg": "wordvane.SkipGram() or wordvane.CBOW() as the settings",
    "min_count": "wordvane.train(wordvane.Corpus(text, min_count=...), settings)",
    "max_final_vocab": "wordvane.train(wordvane.Corpus(text, max_words=...), settings)",
    "workers": "wordvane.train(..., threads=...)",
    "seed": "wordvane.train(..., seed=...)",
    "random_state": "wordvane.train(..., seed=...)",
    "callbacks": "wordvane.train(..., callback=...)",
    "compute_loss": "model.losses, which is always there",
}


def check_arguments(callee: str, given: Iterable[str], known: Collection[str]) -> None:
    """Refuse an argument of gensim's that a settings class or `train` lacks, and name ours."""
    for name in (name for name in given if name not in known):
        if callee == "train" and name in _SETTINGS:
            instead = f"the settings, as in wordvane.SkipGram({_SETTINGS[name]}=...)"
        elif _SETTINGS.get(name) in known:
            instead = _SETTINGS[name]
        elif not (instead := _ELSEWHERE.get(name, "")):
            continue
        raise SettingError(f"{callee} has no argument {name!r}, which is gensim's; use {instead}.")


def with_hints(function: Function) -> Function:
    known = signature(function).parameters

    @wraps(function)
    def checked(*args: Any, **named: Any) -> Any:
        check_arguments(function.__name__, named, known)
        return function(*args, **named)

    return cast(Function, checked)
