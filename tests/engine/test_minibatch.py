"""One minibatch against NumPy, for every kind of hidden vector and loss."""

import numpy as np
import pytest
from corpora import job_for, topics
from reference import logistic, softmax

from wordvane import CBOW, CWindow, SkipGram, StructuredSkipGram
from wordvane.engine.examples.job import Hidden
from wordvane.engine.losses.huffman import cut_tree, huffman_tree
from wordvane.engine.sgd.learning_rate import BIAS_LR_SCALE, POSITION_LR_SCALE
from wordvane.engine.trainers.cbow import CBOWTrainer
from wordvane.engine.trainers.word2vec import Word2VecTables

SENTENCES = [list("abcadeb"), list("f"), list("fgabhcaidaefbagc"), list("ha")] * 4
DIM, WINDOW, RATE = 5, 2, 1e-4
KINDS = {
    "mean": (CBOW, {}),
    "sum": (CBOW, {"context": "sum"}),
    "joined": (CWindow, {}),
    "center": (SkipGram, {}),
    "structured": (StructuredSkipGram, {}),
}


def examples(job, layer, chunk, room, end):
    """Each position's {slot in the hidden vector: input rows}, scale, and (table, target)s."""
    rows, left, right = (array.astype(int) for array in layer.windows)
    for t in range(chunk * room, end):
        near = [(d + WINDOW - (d > 0), rows[t + d]) for d in range(-left[t], right[t] + 1) if d]
        if job.hidden == Hidden.CENTER:
            for slot, word in near:
                if job.loss == "hierarchical":  # the window's words are the inputs
                    yield [(0, word)], 1, (2 * WINDOW - 1 - slot) * job.by_position, rows[t]
                else:
                    yield [(0, rows[t])], 1, slot * job.by_position, word
        elif near:
            sources = [(slot * (job.hidden == Hidden.JOINED), word) for slot, word in near]
            yield sources, 1 / len(near) if job.hidden == Hidden.MEAN else 1, 0, rows[t]


def first_minibatch(kind, loss, sentences=SENTENCES, **more):
    """Noise is always the second row, so that the draws are known."""
    settings, extra = KINDS[kind]
    chosen = settings(dim=DIM, window=WINDOW, loss=loss, lr=RATE, epochs=10**6, **extra, **more)
    job, _ = job_for(sentences, chosen)
    trainer, random = CBOWTrainer(Word2VecTables(job), 1), np.random.default_rng(0)
    for table in (trainer.tables.inputs, trainer.tables.loss.outputs.reshape(-1, job.width)):
        table[:, :DIM] = random.normal(0, 0.5, (len(table), DIM))
    tables = trainer._loss
    if loss != "hierarchical":
        (tables.output if loss == "negative" else tables).alias[:] = 0, 1
    before = {name: array.astype(float) for name, array in trainer.state().items()}
    trainer.run(0, 0, 1, lambda _: None)
    return job, trainer, before


def check(job, trainer, before, loss_of):
    """`loss_of(hidden, table, target)` gives the loss, the error, rows and their gradients."""
    model = trainer._model
    steps, losses = {name: np.zeros_like(array) for name, array in before.items()}, []
    for chunk, end in enumerate(model.ends):
        for sources, scale, table, target in examples(
            job, model.layer, chunk, model.targets.room, end
        ):
            hidden = np.zeros((job.hidden_width // job.width, job.width))
            for slot, word in sources:
                hidden[slot] += scale * before["inputs"][word]
            loss, error, rows, gradients = loss_of(hidden.ravel(), table, target)
            losses.append(loss)
            for slot, word in sources:  # the whole error, also for a mean
                steps["inputs"][word] -= error.reshape(hidden.shape)[slot]
            for name, gradient in gradients.items():
                np.subtract.at(steps[name], rows, gradient)
    assert len(losses) > 10
    assert trainer.take_loss() == pytest.approx(np.mean(losses), rel=2e-3)
    for name in {"inputs", "outputs", "bias"} & steps.keys():
        moved = (trainer.state()[name] - before[name]) / RATE
        np.testing.assert_allclose(moved, steps[name], atol=0.02 * abs(steps[name]).max())


@pytest.mark.parametrize("sentences", [SENTENCES, topics(lines=200)], ids=["whole", "cut"])
@pytest.mark.parametrize("kind", KINDS)
def test_hierarchical_softmax(kind, sentences):
    job, trainer, before = first_minibatch(kind, "hierarchical", sentences)
    assert (trainer._loss.paths.shared > 0) == (sentences is not SENTENCES)
    tree, word_of = trainer.tables.loss.saved_arrays()["tree"], np.argsort(job.vocab.blocks.row_of)

    def loss_of(hidden, table, target):
        links = [tree[word_of[target]]]
        while (link := tree[len(word_of) + (links[-1] >> 1)]) >= 0:
            links.append(link)
        rows = trainer.tables.loss.row_of[np.array(links) >> 1] * job.tables + table
        loss, error, gradient = logistic(hidden, before["outputs"][rows], np.array(links) & 1)
        return loss, error, rows, {"outputs": gradient}

    check(job, trainer, before, loss_of)


@pytest.mark.parametrize("loss", ["softmax", "sampled-softmax"])
@pytest.mark.parametrize("kind", KINDS)
def test_softmaxes(kind, loss):
    sampled = loss != "softmax"
    job, trainer, before = first_minibatch(kind, loss, **({"negative": 3} if sampled else {}))
    candidates, correction = np.arange(len(job.vocab)), np.zeros(len(job.vocab))
    if sampled:
        candidates = np.array([1, 1, 1])
        correction = np.log(
            3 * job.vocab.blocks.by_row(job.vocab.counts**0.75) / (job.vocab.counts**0.75).sum()
        )

    def loss_of(hidden, table, target):
        words = np.r_[target, candidates if sampled else candidates[candidates != target]]
        rows = words * job.tables + table
        bias = before["bias"][rows] - correction[words]
        value, error, gradient, slope = softmax(hidden, before["outputs"][rows], bias)
        return value, error, rows, {"outputs": gradient, "bias": BIAS_LR_SCALE * slope}

    check(job, trainer, before, loss_of)


@pytest.mark.parametrize("negative", [1, 5, 12])
@pytest.mark.parametrize("kind", ["mean", "sum", "joined"])
def test_negative_sampling(kind, negative):
    job, trainer, before = first_minibatch(kind, "negative", negative=negative)

    def loss_of(hidden, table, target):
        rows = np.r_[target, [1] * negative]
        loss, error, gradient = logistic(hidden, before["outputs"][rows], np.eye(len(rows))[0])
        return loss, error, rows, {"outputs": gradient}

    check(job, trainer, before, loss_of)


def test_position_weights():
    chosen = CBOW(dim=DIM, window=WINDOW, lr=RATE, epochs=10**6, position_weights=True)
    job, _ = job_for(SENTENCES, chosen)
    trainer, random = CBOWTrainer(Word2VecTables(job), 1), np.random.default_rng(0)
    for table in (
        trainer.state()["inputs"],
        trainer.tables.loss.outputs,
        trainer.tables.position_weights,
    ):
        table[:, :DIM] = random.normal(0, 0.5, (len(table), DIM))
    trainer._loss.output.alias[:] = 0, 1
    before = {name: array.astype(float) for name, array in trainer.state().items()}
    trainer.run(0, 0, 1, lambda _: None)

    inputs, weights, model = before["inputs"], before["position_weights"], trainer._model
    input_steps, weight_steps = np.zeros_like(inputs), np.zeros_like(weights)
    rows, left, right = (array.astype(int) for array in model.layer.windows)
    for chunk, end in enumerate(model.ends):
        for t in range(chunk * model.targets.room, end):
            offsets = np.r_[-left[t] : 0, 1 : right[t] + 1]
            if len(offsets):
                words, slots = rows[t + offsets], offsets + WINDOW - (offsets > 0)
                hidden = (inputs[words] * weights[slots]).mean(axis=0)
                outputs = before["outputs"][[rows[t], 1, 1, 1, 1, 1]]
                error = logistic(hidden, outputs, np.eye(6)[0])[1]
                np.subtract.at(input_steps, words, weights[slots] * error)
                np.subtract.at(weight_steps, slots, inputs[words] * error)
    weight_steps *= POSITION_LR_SCALE * DIM**0.5 / np.linalg.norm(weight_steps, axis=1)[:, None]
    for name, steps in (("inputs", input_steps), ("position_weights", weight_steps)):
        moved = (trainer.state()[name] - before[name]) / RATE
        np.testing.assert_allclose(moved, steps, atol=0.02 * abs(steps).max())


def test_the_huffman_tree_is_the_shortest_code():
    weights = np.array([45.0, 16, 13, 12, 9, 5])
    tree, totals = huffman_tree(weights)
    assert totals[6:].sum() == 224
    assert sorted(tree) == [-1, *range(10)]


def test_no_two_blocks_have_a_node_under_the_shared_ones_in_common():
    traffic, row_of = 1 / np.arange(1, 2001), np.random.default_rng(0).permutation(2000)
    tree = cut_tree(traffic, row_of, 8)
    nodes, owners = tree.paths.steps >> 1, tree.block_of.repeat(np.diff(tree.paths.starts))
    own = nodes >= tree.paths.shared
    assert 8 <= tree.paths.shared <= 32
    assert len(set(zip(nodes[own], owners[own], strict=True))) == 1999 - tree.paths.shared
    work = np.bincount(tree.block_of[row_of], traffic * np.diff(tree.paths.starts)[row_of])
    assert work.max() < 1.2 * work.mean()
