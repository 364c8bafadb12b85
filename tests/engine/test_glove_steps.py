import numpy as np

from wordvane import Corpus, cooccurrences
from wordvane.engine.examples.blocks import make_blocks
from wordvane.engine.examples.cooccurrence import Counter
from wordvane.engine.losses.glove_weighting import (
    BIAS,
    BIAS_SUM,
    CONTEXTS,
    GROUP,
    GROWTH,
    LOGS,
    VECTOR_SUM,
    WEIGHTS,
)
from wordvane.engine.trainers.glove import GloVeJob, GloVeTrainer, make_tables
from wordvane.engine.trainers.glove_cells import sort_cells
from wordvane.system.spill import Budget


def sorted_cells(corpus):
    text = corpus.ids, corpus.sentence_bounds, corpus.counts
    counter = Counter(*text, 1 / np.arange(1, 4), True, Budget(None), threads=2)
    blocks = make_blocks(counter.sizes)
    return sort_cells(counter, blocks, x_max=3.0, alpha=0.75, key=5), blocks


def groups(cells, block, other):
    """Each group's word, and its cells' contexts, logarithms and weights."""
    for at in range(*cells.starts[block, other : other + 2]):
        weights = cells.numbers[at, WEIGHTS : WEIGHTS + GROUP]
        contexts = cells.rows[at, CONTEXTS : CONTEXTS + GROUP][weights > 0]
        logs = cells.numbers[at, LOGS : LOGS + GROUP][weights > 0]
        yield cells.rows[at, 0], contexts, logs, weights[weights > 0]


def test_every_cell_is_filed_once_in_its_bucket_with_its_weight():
    corpus = Corpus(np.random.default_rng(0).zipf(1.1, (60, 100)) % 450, min_count=1)
    cells, blocks = sorted_cells(corpus)
    assert len(cells.starts) == 4
    counts, weighted = np.zeros((2, len(corpus.words), len(corpus.words)))
    for block, other in np.ndindex(4, 4):
        for word, contexts, logs, weights in groups(cells, block, other):
            assert blocks.block_of[word] == block and (blocks.block_of[contexts] == other).all()
            counts[word, contexts] += np.exp(logs)
            weighted[word, contexts] += weights
    expected, by_word = cooccurrences(corpus, window=3).toarray(), np.ix_(*[blocks.row_of] * 2)
    np.testing.assert_allclose(counts[by_word], expected, rtol=1e-5)
    np.testing.assert_allclose(weighted[by_word], np.minimum(1, expected / 3) ** 0.75, rtol=1e-5)


def test_an_epoch_is_adagrad_on_numerical_gradients():
    dim, random = 11, np.random.default_rng(0)
    cells, blocks = sorted_cells(Corpus(random.integers(0, 7, (3, 9)), min_count=1))
    tables = make_tables(len(blocks.row_of), dim, lr=0.3, bias_lr=0.7, seed=1)
    trainer = GloVeTrainer(GloVeJob(tables, cells, blocks.first, dim, seed=1), threads=1)
    sides = tables.words, tables.contexts
    for side in sides:
        side.vectors[:, :dim] = random.normal(0, 0.4, (len(side.vectors), dim))

    def read(*columns):
        return np.array([side.scalars[:, columns] for side in sides], float)

    def parameters():
        return np.concatenate([[side.vectors[:, :dim] for side in sides], read(BIAS)], axis=2)

    def loss(net, word, context, log, weight):
        w, c = net[0, word], net[1, context]
        return 0.5 * weight * (w[:dim] @ c[:dim] + w[dim] + c[dim] - log) ** 2

    net, sums, losses = parameters(), read(VECTOR_SUM, BIAS_SUM), []
    for word, *group in groups(cells, 0, 0):
        total = np.zeros_like(net)
        for cell in zip(*group, strict=True):
            gradient = np.zeros_like(net)
            for at in np.ndindex(net.shape):
                nudge = np.zeros_like(net)
                nudge[at] = 1e-6
                gradient[at] = (
                    loss(net + nudge, word, *cell) - loss(net - nudge, word, *cell)
                ) / 2e-6
            sums[..., 0] += GROWTH * (gradient[..., :dim] ** 2).mean(axis=2)
            sums[..., 1] += gradient[..., dim] ** 2
            total += gradient
            losses.append(loss(net, word, *cell))
        net -= total / np.sqrt(sums).repeat([dim, 1], axis=2)
    trainer.run(0, 0, 1, lambda _: None)
    np.testing.assert_allclose(parameters(), net, atol=1e-4)
    np.testing.assert_allclose(trainer.take_loss(), np.mean(losses), rtol=1e-4)
