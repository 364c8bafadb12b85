"""One run on several nodes against the same run on threads."""

import time

import numpy as np
import psutil
import pytest
import ray
from corpora import topics

import wordvane
from wordvane import Corpus, GloVe, SkipGram, StructuredSkipGram
from wordvane.backends.ray import split_trainer
from wordvane.errors import TrainingError, WordvaneWarning
from wordvane.models.training import checkpoint

MODELS = [
    SkipGram(dim=12, epochs=2),
    StructuredSkipGram(dim=12, window=2, epochs=2),
    GloVe(dim=12, epochs=3),
]
every_model = pytest.mark.parametrize("settings", MODELS, ids=lambda settings: settings.name)


@pytest.fixture(scope="module")
def corpus():
    return Corpus(topics(count=20, words=90, lines=12_000))  # 16 blocks, and several rounds


def assert_same(model, expected):
    assert model.vectors.matrix.tobytes() == expected.vectors.matrix.tobytes()
    assert (model.losses, model.held_out_losses) == (expected.losses, expected.held_out_losses)
    for name, array in expected.arrays.items():
        np.testing.assert_array_equal(model.arrays[name], array)


def processes(cluster, title):
    found = psutil.Process(cluster.keeper.pid).children(recursive=True)
    return [p for p in found if p.status() != psutil.STATUS_ZOMBIE and title in p.name()]


def before_stages(monkeypatch, act):
    """Call `act(trainer, number)` before each stage is ordered."""
    order, seen = split_trainer.SplitTrainer._submit, []

    def watched(trainer, stage, *more):
        seen.append(stage)
        act(trainer, len(seen))
        return order(trainer, stage, *more)

    monkeypatch.setattr(split_trainer.SplitTrainer, "_submit", watched)


class TestTwoNodes:
    @pytest.fixture(scope="class")
    @classmethod
    def cluster(cls, start_cluster):
        return start_cluster(1, 1)

    @every_model
    def test_a_killed_worker_changes_no_bit(self, cluster, corpus, settings, monkeypatch):
        def kill(trainer, number):
            if number == 4:
                processes(cluster, "ray::Worker")[-1].kill()

        before_stages(monkeypatch, kill)
        with pytest.warns(WordvaneWarning, match="A worker was lost"):
            model = wordvane.train(corpus, settings, cluster=cluster.address)
        assert_same(model, wordvane.train(corpus, settings))

    def test_each_worker_holds_half_of_each_table(self, cluster, corpus, monkeypatch):
        held = []

        def look(trainer, number):
            if number == 2:
                held.extend(
                    ray.get([w.give.remote(["inputs", "outputs"]) for w in trainer._workers])
                )

        before_stages(monkeypatch, look)
        model = wordvane.train(corpus, MODELS[0], cluster=cluster.address)
        assert_same(model, wordvane.train(corpus, MODELS[0]))
        for name in ("inputs", "outputs"):
            (first, low), (second, high) = sorted(
                (h[name].first, len(h[name].values)) for h in held
            )
            assert (first, second, low + high) == (0, low, len(corpus.words))
            assert low == pytest.approx(high, rel=0.05)

    def test_a_start_is_frozen_and_text_held_out_as_on_threads(self, cluster, corpus):
        start = wordvane.train(topics(lines=500), MODELS[0])
        more = {"start": start, "freeze": True, "held_out": True}
        model = wordvane.train(corpus, MODELS[0], cluster=cluster.address, **more)
        assert_same(model, wordvane.train(corpus, MODELS[0], **more))

    def test_an_interrupted_run_frees_its_cores_and_goes_on_from_its_file(
        self, cluster, corpus, monkeypatch, tmp_path, capsys
    ):
        def interrupt(trainer, number):
            if number == 7:
                raise KeyboardInterrupt

        before_stages(monkeypatch, interrupt)
        monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN", 0)
        more = {"cluster": cluster.address, "checkpoint": tmp_path / "run"}
        with pytest.raises(KeyboardInterrupt) as still_held:  # as a notebook holds a traceback
            wordvane.train(corpus, MODELS[0], **more)
        model = wordvane.train(corpus, MODELS[0], resume=True, progress=True, **more)
        said = capsys.readouterr().err
        assert still_held and "Going on from" in said and "Workers: 2, with 1 core each." in said
        assert_same(model, wordvane.train(corpus, MODELS[0]))

    def test_workers_that_keep_dying_end_the_run(self, cluster, corpus, monkeypatch):
        monkeypatch.setattr(split_trainer, "_MOST_FAILURES", 2)
        before_stages(monkeypatch, lambda trainer, _: ray.kill(trainer._workers[0]))
        with pytest.warns(WordvaneWarning), pytest.raises(TrainingError, match="again and again"):
            wordvane.train(corpus, MODELS[0], cluster=cluster.address)

    def test_the_command_writes_the_same_file(self, cluster, run, tmp_path):
        text = tmp_path / "text.txt"
        text.write_text("\n".join(map(" ".join, topics())))
        for name, more in (("one.bin", []), ("two.bin", ["--cluster", cluster.address])):
            done = run("train", "skipgram", text, "-o", tmp_path / name, "--epochs", 2, *more)
            assert not done.code, done.err
        assert "Workers: 2" in done.err
        assert (tmp_path / "one.bin").read_bytes() == (tmp_path / "two.bin").read_bytes()


class TestFourNodes:
    @pytest.fixture(scope="class")
    @classmethod
    def cluster(cls, start_cluster):
        return start_cluster(2, 2, 2, 2)

    @pytest.mark.parametrize("settings", MODELS[1:], ids=lambda settings: settings.name)
    def test_workers_with_threads_give_the_same_bits(self, cluster, corpus, settings, capsys):
        model = wordvane.train(corpus, settings, cluster=cluster.address, progress=True)
        assert "Workers: 4, with 2 cores each." in capsys.readouterr().err
        assert_same(model, wordvane.train(corpus, settings))

    def test_fewer_workers_go_on_when_a_node_is_gone(self, cluster, corpus, monkeypatch, capsys):
        def end_a_node(trainer, number):
            if number == 14:
                assert trainer._copied > 0
                raylets = processes(cluster, "raylet")
                next(p for p in raylets if "--head" not in p.cmdline()).terminate()
                while all(node["Alive"] for node in ray.nodes()):
                    time.sleep(0.05)

        before_stages(monkeypatch, end_a_node)
        monkeypatch.setattr(split_trainer, "SECONDS_BETWEEN_COPIES", 0)
        monkeypatch.setattr(split_trainer, "_WORK_FOR_A_COPY", 0)
        with pytest.warns(WordvaneWarning, match=r"going on from [1-9]\d*% of epoch 1"):
            model = wordvane.train(
                corpus, MODELS[0], cluster=cluster.address, threads=1, progress=True
            )
        said = capsys.readouterr().err
        assert "Workers: 4, with 1 core each." in said and "Workers: 2, with 1 core each." in said
        assert_same(model, wordvane.train(corpus, MODELS[0]))
