"""From a corpus to `Auto`'s model: train the recipe's members, blend them, and refine that."""

from dataclasses import asdict, replace
from functools import cache
from statistics import fmean
from typing import Any

import numpy as np

from wordvane.corpus import Corpus
from wordvane.engine.trainers.ensemble import Ensemble
from wordvane.errors import SettingError
from wordvane.models.auto.affixes import affix_pairs
from wordvane.models.auto.blend import blend, unit_rows
from wordvane.models.auto.model import AutoModel
from wordvane.models.auto.ngram_regression import fit_subwords
from wordvane.models.auto.recipe import Recipe, choose_recipe, single_model
from wordvane.models.auto.settings import Auto
from wordvane.models.auto.smoothing import smooth
from wordvane.models.catalog import fit_function
from wordvane.models.counts.ppmi import ppmi
from wordvane.models.counts.svd import truncated_svd
from wordvane.models.model import Model
from wordvane.models.naming import settings_of
from wordvane.models.training.data import TrainingData
from wordvane.models.training.epochs import EpochLoop, History
from wordvane.models.training.results import identity
from wordvane.models.training.run import Run
from wordvane.models.word2vec.fit import held_out_windows, make_job, worst_loss
from wordvane.models.word2vec.network import Learned, Network
from wordvane.models.word2vec.prediction import cross_entropy
from wordvane.models.word2vec.settings import SkipGram
from wordvane.system.memory import check_memory
from wordvane.vectors import Vectors

_OUTPUT_WEIGHT, _COUNTS_WEIGHT = 0.7, 1.2  # in the blend, where an input table has 1


def fit(corpus: Corpus, settings: Auto, run: Run) -> Model:
    if (single := single_model(settings, corpus)) is None:
        return _fit_blend(corpus, settings, run)
    if settings.subwords:
        raise _no_spelling()
    for name in ("held_out", "callback"):
        if getattr(run, name) and name not in single.takes:
            raise SettingError(f"auto cannot use {name} on this corpus; name a word2vec model.")
    run.say(f"This corpus is no text, and auto chose {single.name} for it.")
    return fit_function(single)(corpus, single, run)


def _no_spelling() -> SettingError:
    return SettingError("This corpus has keys, not words; leave out subwords.")


def _fit_blend(corpus: Corpus, settings: Auto, run: Run) -> Model:
    text, held_out = TrainingData.of(corpus).holding_out(run.held_out)
    text = text.with_words(text.trainable())
    tokens, words = len(text.ids), text.words
    settings = settings.for_corpus(tokens)
    recipe = choose_recipe(settings, text, run.backend)
    if settings.subwords and not recipe.spelling:
        raise _no_spelling()
    check_memory(
        (8 * len(recipe.networks) + 24) * len(words) * recipe.dim,
        f"The tables for {len(words):,} words",
        "lower --dim, raise --min-count, or train one model, such as skipgram",
    )
    members: list[Any] = list(map(settings_of, recipe.networks))
    members = [member.for_corpus(tokens, len(words)) for member in members]
    jobs = [make_job(text, member, run.seed) for member in members]
    networks = [Network(job, member, words, run) for job, member in zip(jobs, members, strict=True)]
    run.announce(settings)
    run.say(f"The recipe is {recipe.describe()}.")
    factored = cache(lambda: [_factored(text, name, run) for name in recipe.counts])

    def snapshot(history: History, last: bool = False) -> AutoModel:
        learned = [network.read_out(last) for network in networks]
        matrix = _combine(learned, factored(), recipe, text, settings.dim, run.threads)
        subwords = None
        if settings.subwords:
            usual: Any = SkipGram(subwords=True).for_corpus(tokens, len(words))
            sizes = usual.min_n, usual.max_n, usual.buckets
            subwords = fit_subwords(list(map(str, words)), matrix, sizes)
        return AutoModel(
            settings=settings,
            recipe=recipe.steps(),
            vectors=Vectors(
                words, matrix, counts=text.counts, tokenizer=corpus.tokenizer, subwords=subwords
            ),
            arrays={},
            seed=run.seed,
            corpus=corpus.facts(),
            **asdict(history),
        )

    held_out_loss = None
    if held_out:
        windows = held_out_windows(held_out.with_words(words), members[0])

        def held_out_loss() -> float:
            return cross_entropy(_as_model(networks[0].read_out(), members[0], text), windows)

    loop = EpochLoop(
        trainer=Ensemble([network.trainer for network in networks]),
        epochs=jobs[0].epochs,
        words=tokens,
        worst_loss=fmean(map(worst_loss, jobs)),
        identify=lambda: identity(settings, run, text) | {"recipe": recipe.networks},
        snapshot=snapshot,
        held_out_loss=held_out_loss,
    )
    history = loop.run(run)
    run.say("Blending.")
    return snapshot(history, last=True)


def _combine(
    learned: list[Learned],
    factored: list[np.ndarray],
    recipe: Recipe,
    text: TrainingData,
    dim: int,
    threads: int,
) -> np.ndarray:
    tables = [(network.inputs, 1.0) for network in learned]
    tables += [(network.arrays["output"], _OUTPUT_WEIGHT) for network in learned]
    tables += [(table, _COUNTS_WEIGHT) for table in factored]
    matrix = blend(tables, text.counts, recipe.dim, threads)
    if recipe.spelling:
        matrix = smooth(matrix, text.counts, affix_pairs(list(map(str, text.words))))
    # Skip-gram gives a word that says more a longer row, which is a good weight in a text's mean.
    return unit_rows(matrix[:, :dim]) * np.linalg.norm(learned[0].inputs, axis=1, keepdims=True)


def _factored(text: TrainingData, name: str, run: Run) -> np.ndarray:
    """PPMI-SVD's vectors, with a row for every word. Zeros add nothing to a blend."""
    settings: Any = settings_of(name)
    run = replace(run, progress=False)
    matrix = ppmi(text, settings, run)
    if not matrix.nnz:
        return np.zeros((len(text.words), settings.dim), np.float32)
    left, values, _, _ = truncated_svd(matrix, settings.dim, run, warn=False)
    return (left * values**settings.eigenvalue_weight).astype(np.float32)


def _as_model(learned: Learned, settings: SkipGram, text: TrainingData) -> Model:
    vectors, arrays = Vectors(text.words, learned.inputs), learned.arrays
    return Model(settings=settings, vectors=vectors, arrays=arrays, seed=0, losses=[], corpus={})
