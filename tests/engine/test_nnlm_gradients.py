import numpy as np
import pytest

from wordvane import NNLM, Corpus
from wordvane.engine.sgd.learning_rate import ADAM_LR_SCALE, BIAS_LR_SCALE
from wordvane.engine.trainers.nnlm import NNLMTrainer
from wordvane.models.nnlm.fit import make_job, read_out
from wordvane.models.training.data import TrainingData

SETTINGS = NNLM(dim=3, hidden=5, window=2, loss="softmax", epochs=1, lr=0.01)
SENTENCES = [[0, 1, 2, 1], [3, 0], [2, 2, 4]]  # one round's worth


def tables(trainer):
    inputs, arrays = read_out(trainer)
    arrays["inputs"] = np.vstack([inputs, arrays["boundary"]])
    names = ("inputs", "hidden", "hidden_bias", "output", "bias")
    return {name: arrays[name].astype(float) for name in names}


def summed_loss(net, corpus):
    total, boundary = 0, len(corpus.words)
    for sentence in np.split(corpus.ids, corpus.sentence_bounds[1:-1]):
        padded = [boundary, boundary, *sentence, boundary]
        for t in range(2, len(padded)):
            joined = net["inputs"][padded[t - 2 : t]].ravel()
            hidden = np.tanh(joined @ net["hidden"] + net["hidden_bias"])
            scores = net["output"] @ hidden + net["bias"][:, 0]
            total += np.log(np.exp(scores).sum()) - scores[padded[t]]
    return total


def numerical_gradient(net, name, corpus):
    result = np.zeros_like(net[name])
    for at in np.ndindex(result.shape):
        for step in (1e-5, -1e-5):
            moved = net[name].copy()
            moved[at] += step
            result[at] += summed_loss({**net, name: moved}, corpus) / (2 * step)
    return result


def test_a_round_follows_the_numerical_gradient_of_the_cross_entropy():
    corpus, random = Corpus(SENTENCES), np.random.default_rng(0)
    trainer = NNLMTrainer(make_job(TrainingData.of(corpus), SETTINGS, 1), threads=1)
    trainer.model.inputs[:, :3] = random.uniform(-0.5, 0.5, (6, 3))
    trainer.loss.outputs[:, :5] = random.uniform(-1, 1, (6, 5))
    before = tables(trainer)
    assert trainer.rounds == 1
    trainer.run(0, 0, 1, lambda _: None)
    after, lr = tables(trainer), SETTINGS.lr / 2
    assert trainer.take_loss() == pytest.approx(summed_loss(before, corpus) / 12, rel=1e-3)
    gradients = {name: numerical_gradient(before, name, corpus) for name in before}
    for name, lr_scale in (("inputs", 1), ("output", 1), ("bias", BIAS_LR_SCALE)):
        step = (before[name] - after[name]) / (lr * lr_scale)
        np.testing.assert_allclose(step, gradients[name], atol=0.01)
    for name in ("hidden", "hidden_bias"):  # Adam's first step has only the gradient's sign
        step = np.sign(gradients[name]) * lr * ADAM_LR_SCALE
        np.testing.assert_allclose(before[name] - after[name], step, rtol=0.01)
    trainer.model.weights[:] = trainer.model.moments[: len(trainer.model.weights)] * -12 / 0.1
    for name in ("hidden", "hidden_bias"):  # and its running mean has the size
        np.testing.assert_allclose(tables(trainer)[name], gradients[name], atol=0.01)
