"""Whole runs through `train`. Batches here are a far larger part of a run than a user's are."""

import itertools

import numpy as np
import pytest
import torch
from corpora import job_for, topic_purity, topics

import wordvane
from wordvane import CBOW, Corpus, GloVe, SkipGram
from wordvane.backends.cuda import gpu, stream, word2vec
from wordvane.engine.trainers.word2vec import Word2VecTables
from wordvane.errors import InputError, SettingError, TrainingError
from wordvane.models.training import checkpoint

BOTH = pytest.mark.parametrize("kind", [SkipGram, CBOW])
ALL = pytest.mark.parametrize("kind", [SkipGram, CBOW, GloVe])
FEW = topics(count=3, words=4, lines=9, length=8)


def train(lines, settings, **more):
    return wordvane.train(Corpus(lines, min_count=1), settings, **{"device": "cuda"} | more)


def same(one, other):
    return np.array_equal(one.vectors.matrix, other.vectors.matrix) and one.losses == other.losses


@pytest.mark.parametrize(
    "settings",
    [
        SkipGram(dim=16, epochs=2, sample=0, lr=0.1),
        SkipGram(dim=16, epochs=2, sample=0, lr=1),
        CBOW(dim=16, epochs=2, sample=0, lr=0.3),
        GloVe(dim=16, epochs=12, lr=1),
    ],
    ids=lambda settings: f"{settings.name}-{settings.lr}",
)
def test_twenty_words_find_their_topics_at_high_rates_with_no_subsampling(settings, batches):
    batches({"skipgram": 40, "cbow": 20, "glove": 4}[settings.name])
    model = train(topics(count=4, words=5, lines=48), settings)
    assert topic_purity(model.vectors) == 1
    assert model.losses[-1] < model.losses[0]


@BOTH
def test_two_words_learn_to_alternate_though_each_is_half_of_every_batch(kind, batches):
    batches(20 if kind is SkipGram else 10)
    model = train([["tick", "tock"] * 40], kind(dim=8, window=1, sample=0, lr=1, epochs=20))
    guess = model.predict_context("tick") if kind is SkipGram else model.predict(["tick", "tick"])
    assert guess[0][0] == "tock" and guess[0][1] > 0.9


@pytest.mark.parametrize("options", [{"lr": 100, "x_max": 1e-3}, {"alpha": 2, "x_max": 1e6}])
def test_glove_stays_finite_on_skewed_counts(options):
    model = train([["a"] * 9000 + ["b", "c"] * 5], GloVe(dim=4, epochs=15, **options))
    assert np.isfinite(model.vectors.matrix).all() and model.losses[-1] <= model.losses[0]


@ALL
def test_the_order_of_programs_changes_no_bit(kind, device, batches, monkeypatch):
    """A GPU has an order of its own each time. The interpreter is given another."""
    batches(1 if kind is CBOW else 2)
    lines, settings = topics(count=2, words=12, lines=10), kind(dim=5, epochs=2)
    first = train(lines, settings)
    if device.type == "cpu":
        from triton.runtime.interpreter import interpreter_builder as builder

        place = builder.set_grid_idx
        backwards = lambda x, y, z: place(builder.grid_dim[0] - 1 - x, y, z)  # noqa: E731
        monkeypatch.setattr(builder, "set_grid_idx", backwards)
    assert same(first, train(lines, settings))
    assert not same(first, train(lines, settings, seed=2))


@ALL
def test_a_full_size_run_repeats_and_learns_as_on_the_cpu(kind, device):
    if device.type == "cpu":
        pytest.skip("needs a GPU")
    lines = topics(count=26, words=400, lines=200_000)
    lines = [[word for token in line for word in ("_the", token)] for line in lines]
    first, again = (train(lines, kind(epochs=15)) for _ in range(2))
    assert same(first, again)
    cpu = train(lines, kind(epochs=15), device="cpu")
    assert topic_purity(first.vectors) > topic_purity(cpu.vectors) - 0.01


def interrupt(path, settings, monkeypatch, **more):
    def stop(model):
        if len(model.losses) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN", 0)
    with pytest.raises(KeyboardInterrupt):
        train(FEW, settings, checkpoint=path, callback=stop, **more)


@pytest.mark.parametrize("kind", [SkipGram, GloVe])
def test_a_checkpoint_goes_on_to_the_same_bits_and_only_on_its_device(
    kind, batches, tmp_path, monkeypatch
):
    batches(1)
    monkeypatch.setattr(stream, "ROUND", 20)
    settings, paths = kind(dim=4, epochs=2), {"cuda": tmp_path / "gpu", "cpu": tmp_path / "cpu"}
    for name, path in paths.items():
        interrupt(path, settings, monkeypatch, device=name)
    for made, resumed in itertools.permutations(paths):
        with pytest.raises(InputError):
            train(FEW, settings, checkpoint=paths[made], resume=True, device=resumed)
    epochs = []
    model = train(FEW, settings, checkpoint=paths["cuda"], resume=True, callback=epochs.append)
    assert len(epochs) == 1 and same(model, train(FEW, settings))


def test_tables_come_back_only_when_they_are_read(batches):
    batches(1)
    trainer = word2vec.CudaWord2VecTrainer(
        Word2VecTables(job_for(FEW, SkipGram(dim=4, epochs=1))[0])
    )
    outputs = trainer.tables.loss.outputs
    trainer.run(0, 0, 1, lambda _: None)
    assert trainer.take_loss() > 0 and not outputs.any()
    assert any(array is outputs for array in trainer.state().values()) and outputs.any()


def test_a_callback_held_out_text_and_frozen_vectors_work(batches):
    batches(1)
    start, seen = train(FEW, CBOW(dim=4, epochs=2), device="cpu"), []
    lines = [[*line, "new"] for line in topics(count=3, words=4, lines=24)]
    more = {"start": start, "freeze": True, "held_out": True, "callback": seen.append}
    model = train(lines, CBOW(dim=4, epochs=2), **more)
    assert np.array_equal(model.vectors.matrix[:-1], start.vectors.matrix)
    assert not np.array_equal(seen[0].vectors["new"], model.vectors["new"])
    assert same(seen[1], model) and len(model.held_out_losses) == 2


def test_the_command_saves_a_model(run, batches, tmp_path):
    batches(1)
    (tmp_path / "in.txt").write_text("\n".join(map(" ".join, FEW)))
    options = "--device", "cuda", "--dim", 4, "--epochs", 1, "--min-count", 1
    assert not run("train", "skipgram", tmp_path / "in.txt", "-o", tmp_path / "a.wv", *options).code
    assert same(wordvane.load_model(tmp_path / "a.wv"), train(FEW, SkipGram(dim=4, epochs=1)))


def test_no_example_is_an_error():
    with pytest.raises(TrainingError, match="no example"):
        train([["a", "b"]], SkipGram(sample=1e-9))


@ALL
def test_too_little_memory_is_refused(kind, monkeypatch):
    monkeypatch.setattr(gpu, "free_bytes", lambda device: 1000)
    with pytest.raises(SettingError, match=r"12 words needs .* GB on the GPU"):
        train(FEW, kind())


def test_memory_that_runs_out_later_is_one_sentence(monkeypatch):
    def full(*_):
        raise torch.cuda.OutOfMemoryError

    monkeypatch.setattr(stream, "_make_windows", full)
    with pytest.raises(SettingError, match="ran out of memory"):
        train(FEW, SkipGram(dim=4))
