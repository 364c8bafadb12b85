import os
import shlex
import subprocess
import sys

import numpy as np
import pytest
from corpora import topic_purity, topics

import wordvane
from wordvane import CBOW, Corpus, CWindow, SkipGram, WordvaneError, WordvaneWarning, train
from wordvane.errors import InputError, SettingError, TrainingError
from wordvane.models.training import checkpoint

BOTH = pytest.mark.parametrize("kind", [SkipGram, CBOW])
TOPICS = topics()


def quick(kind=SkipGram, **more):
    return kind(**{"dim": 12, "epochs": 3} | more)


@BOTH
def test_one_sentence_trains_at_default_settings(kind):
    model = train(Corpus.from_texts(["She ate her dog's homework."]), kind())
    assert sorted(model.vectors.words) == ["ate", "dog's", "her", "homework", "she"]
    assert (model.corpus["min_count"], model.settings.sample) == (1, 0)
    assert len(model.losses) == model.settings.epochs
    assert model.losses[-1] < model.losses[0]


@BOTH
@pytest.mark.parametrize("threads", [2, 7, 64])
def test_many_blocks_give_the_same_bits_on_any_threads(kind, threads):
    corpus = Corpus(topics(count=20, words=200, lines=6000), min_count=1)
    one, many = (train(corpus, quick(kind, epochs=1), threads=n) for n in (1, threads))
    assert np.array_equal(one.vectors.matrix, many.vectors.matrix)
    assert one.losses == many.losses


def test_file_memory_generator_and_hash_seed_give_the_same_bits(tmp_path):
    (tmp_path / "in.txt").write_text("\n".join(map(" ".join, TOPICS)))
    command = shlex.split("-m wordvane train skipgram in.txt -o out.wv --dim 12 --epochs 3")
    environment = os.environ | {"PYTHONHASHSEED": "99"}
    subprocess.run([sys.executable, *command], cwd=tmp_path, env=environment, check=True)
    expected = wordvane.load(tmp_path / "out.wv")
    for source in (TOPICS, (line for line in TOPICS)):
        vectors = train(source, quick()).vectors
        assert vectors.words == expected.words
        assert np.array_equal(vectors.matrix, expected.matrix)
    assert not np.array_equal(train(TOPICS, quick(), seed=2).vectors.matrix, expected.matrix)


@BOTH
@pytest.mark.parametrize("hard", [{"lr": 0.1}, {"sample": 0}, {"lr": 0.1, "sample": 0}])
def test_a_word_that_is_everywhere_brings_no_collapse(kind, hard):
    lines = [[word for token in line for word in ("the", token)] for line in topics(16, lines=4000)]
    model = train(lines, kind(dim=32, epochs=5, **hard))
    assert topic_purity(model.vectors) > 0.98
    assert model.losses[-1] < model.losses[0]


@BOTH
@pytest.mark.parametrize("lr", [0.025, 0.1])
def test_two_words_learn_to_alternate(kind, lr):
    model = train([["tick", "tock"] * 500] * 20, quick(kind, window=1, sample=0, lr=lr))
    guess = model.predict_context("tick") if kind is SkipGram else model.predict(["tick", "tick"])
    assert guess[0][0] == "tock"
    assert guess[0][1] > 0.9


@BOTH
@pytest.mark.parametrize("lr", [0.025, 0.1])
def test_thirty_words_find_their_topics(kind, lr):
    model = train(topics(count=5, words=6, lines=5000), quick(kind, sample=0, lr=lr))
    assert topic_purity(model.vectors) == 1


@BOTH
@pytest.mark.parametrize(
    "odd", [{"dim": 1}, {"dim": 1000}, {"window": 1000}, {"negative": 1}, {"negative": 100}]
)
def test_any_size_trains(kind, odd):
    model = train([line * 4 for line in TOPICS[:80]], quick(kind, **odd))
    assert model.vectors.matrix.shape[1] == model.settings.dim
    assert model.losses[-1] < model.losses[0]


@pytest.mark.parametrize("loss", ["negative", "hierarchical", "softmax"])
def test_one_word_is_refused(loss):
    with pytest.raises(TrainingError, match="two different words"):
        train([["ha"] * 50], quick(loss=loss))


def test_divergence_is_an_error():
    with pytest.raises(TrainingError, match="diverged"):
        train(TOPICS, CBOW(lr=1, loss="hierarchical", epochs=3))


def test_no_example_is_an_error():
    with pytest.raises(TrainingError, match="two different words"):
        train([["a"], ["b"]], quick())
    with pytest.raises(TrainingError, match="no example"):
        train([["a", "b"]], quick(sample=1e-9))


def test_a_word_that_is_always_alone_gets_no_random_vector():
    with pytest.warns(WordvaneWarning, match="'preface'"):
        model = train([["preface"]] * 9 + TOPICS, quick())
    assert np.array_equal(model.vectors.matrix, train(TOPICS, quick()).vectors.matrix)


def test_tables_that_cannot_fit_are_refused():
    with pytest.raises(SettingError, match="GB of memory"):
        train(
            Corpus(np.arange(200_000).reshape(-1, 2), min_count=1), CWindow(dim=10_000, window=50)
        )


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"dim": 0}, "dim"),
        ({"dim": 2.5}, "dim"),
        ({"dim": None}, "dim"),
        ({"window": "wide"}, "window"),
        ({"epochs": True}, "epochs"),
        ({"lr": float("nan")}, "lr"),
        ({"lr": 0}, "lr"),
        ({"lr": 25}, "lr"),
        ({"sample": -1}, "sample"),
        ({"loss": "nce"}, "'hierarchical'"),
        ({"reach": "near"}, "'drawn'"),
        ({"subwords": "yes"}, "True or False"),
        ({"loss": "hierarchical", "negative": 5}, "no effect"),
        ({"loss": "softmax", "noise_exponent": 1}, "no effect"),
        ({"min_n": 2}, "without subwords"),
        ({"subwords": True, "min_n": 5, "max_n": 4}, "max_n"),
        ({"window": "all", "reach": "drawn"}, "no effect"),
    ],
)
def test_a_bad_setting_is_named(settings, cause):
    with pytest.raises(SettingError, match=cause):
        SkipGram(**settings)


@pytest.mark.parametrize(
    "argument",
    [{"seed": -1}, {"threads": 0}, {"device": "tpu"}, {"resume": True}, {"freeze": True}],
)
def test_a_bad_argument_is_refused_before_reading(argument):
    with pytest.raises(SettingError):
        train("no such file", **argument)


def test_the_exact_softmax_states_its_limit():
    with pytest.raises(SettingError, match="5,000 words"):
        train(Corpus(np.arange(5002).reshape(-1, 2), min_count=1), quick(loss="softmax"))


def test_a_callback_sees_each_epoch_and_may_stop():
    seen = []

    def watch(model):
        seen.append(model)
        return len(model.losses) < 2

    model = train(TOPICS, quick(epochs=9), callback=watch, held_out=True)
    assert [(len(m.losses), len(m.held_out_losses)) for m in seen] == [(1, 1), (2, 2)]
    assert np.array_equal(seen[1].vectors.matrix, model.vectors.matrix)
    assert not np.array_equal(seen[0].vectors.matrix, model.vectors.matrix)


@pytest.fixture
def interrupted(tmp_path, monkeypatch):
    def stop(model):
        raise KeyboardInterrupt

    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN", 0)
    with pytest.raises(KeyboardInterrupt):
        train(TOPICS, quick(), checkpoint=tmp_path / "state", callback=stop)
    return tmp_path / "state"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"corpus": TOPICS[::-1]}, "corpus"),
        ({"settings": quick(lr=0.01)}, "lr"),
        ({"seed": 5}, "seed"),
    ],
)
def test_resuming_refuses_a_changed_run(interrupted, change, cause):
    before = interrupted.read_bytes()
    with pytest.raises(InputError, match=f"differs in: {cause};"):
        train(
            **{"corpus": TOPICS, "settings": quick()} | change, checkpoint=interrupted, resume=True
        )
    assert interrupted.read_bytes() == before


def test_another_runs_checkpoint_is_neither_replaced_nor_removed(interrupted):
    def stop(model):
        if len(model.losses) == 2:
            raise KeyboardInterrupt

    before, other = interrupted.read_bytes(), {"checkpoint": interrupted, "seed": 5}
    with pytest.warns(WordvaneWarning, match="It is kept"), pytest.raises(KeyboardInterrupt):
        train(TOPICS, quick(), callback=stop, **other)
    assert len(list(interrupted.parent.iterdir())) == 2
    seen = []
    resumed = train(TOPICS, quick(), resume=True, callback=seen.append, **other)
    assert len(seen) < 3
    assert np.array_equal(resumed.vectors.matrix, train(TOPICS, quick(), seed=5).vectors.matrix)
    assert list(interrupted.parent.iterdir()) == [interrupted]
    assert interrupted.read_bytes() == before


def test_a_checkpoint_that_another_run_writes_meanwhile_is_kept(interrupted):
    theirs = interrupted.read_bytes()
    interrupted.unlink()

    def write_theirs(model):
        if len(model.losses) == 1:
            interrupted.write_bytes(theirs)

    train(TOPICS, quick(), seed=5, checkpoint=interrupted, callback=write_theirs)
    assert list(interrupted.parent.iterdir()) == [interrupted]
    assert interrupted.read_bytes() == theirs


def test_resuming_refuses_another_cpu_architecture(interrupted, monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "pdp11")
    with pytest.raises(InputError, match="differs in: kind of CPU;"):
        train(TOPICS, quick(), checkpoint=interrupted, resume=True)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_the_gpu_kernels_source_matters_only_on_a_gpu(tmp_path, monkeypatch, device):
    def opened():
        files = checkpoint.CheckpointFiles(tmp_path / "state")
        return checkpoint.Checkpoint(files, lambda: {"device": device})

    state, sources = {"table": np.ones(2)}, {"engine": "a", "backends/cuda": "b"}
    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN", 0)
    monkeypatch.setattr("wordvane.system.jit.source_digest", sources.get)
    opened().save_if_due(lambda: state, {"round": 7})
    sources["backends/cuda"] = "changed"
    if device == "cpu":
        assert opened().restore(state, insist=True) == {"round": 7}
    else:
        with pytest.raises(InputError, match="differs in: wordvane version"):
            opened().restore(state, insist=True)


def test_a_damaged_checkpoint_or_another_file_is_never_used_or_lost(interrupted):
    flipped = bytearray(interrupted.read_bytes())
    flipped[len(flipped) // 2] ^= 1
    for content in (flipped, flipped[:500], b"my notes"):
        interrupted.write_bytes(content)
        with pytest.raises(InputError, match="damaged or is no checkpoint"):
            train(TOPICS, quick(), checkpoint=interrupted)
        assert interrupted.read_bytes() == content


def test_only_a_wv_file_takes_a_model(tmp_path):
    model = train(TOPICS, quick())
    with pytest.raises(WordvaneError, match=r"model\.vectors\.save"):
        model.save(tmp_path / "model.bin")
    model.vectors.save(tmp_path / "vectors.wv")
    with pytest.raises(InputError, match="no model"):
        wordvane.load_model(tmp_path / "vectors.wv")


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        (CBOW(), "cbow"),
        (wordvane.LDA(), "lda"),
        (SkipGram(loss="hierarchical"), "skipgram with the hierarchical loss"),
        (SkipGram(subwords=True), "skipgram with subwords"),
    ],
)
def test_a_run_that_cannot_be_split_says_so_before_reading(settings, named):
    with pytest.raises(SettingError, match=f"One run of {named} cannot be split"):
        train("no such file", settings, cluster="local")
