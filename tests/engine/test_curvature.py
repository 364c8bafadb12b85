import numpy as np
import pytest
from corpora import job_for, topics

from wordvane import SkipGram
from wordvane.engine.trainers.curvature import STEEP, Curvature
from wordvane.engine.trainers.word2vec import Word2VecTables


def measure(outputs):
    job, _ = job_for(topics(), SkipGram(dim=outputs.shape[1]))
    moment = outputs.T * job.vocab.traffic @ outputs / job.vocab.traffic.sum()
    loss = Word2VecTables(job).loss
    loss.outputs, loss.row_of = outputs.astype(np.float32), np.arange(400)
    return moment, *Curvature(job, loss).measure()


def test_the_steep_directions_are_the_top_eigenvectors_of_the_outputs():
    lengths = np.r_[4, np.full(STEEP - 1, 2), 0.5, np.full(15, 0.05)]
    moment, directions, curvatures = measure(np.random.default_rng(0).normal(0, lengths, (400, 24)))
    values, vectors = np.linalg.eigh(moment)
    top = vectors[:, -STEEP:]
    np.testing.assert_allclose(directions.T @ directions, top @ top.T, atol=0.02)
    assert curvatures == pytest.approx((values[-1], values[-STEEP - 1]), rel=0.15)


@pytest.mark.parametrize("rank", [0, 1, 3])
def test_outputs_of_low_rank_give_only_as_many_directions(rank):
    random = np.random.default_rng(0)
    _, directions, _ = measure(random.normal(size=(400, rank)) @ random.normal(size=(rank, 16)))
    assert np.linalg.norm(directions, axis=1).round(4).tolist() == [1] * rank + [0] * (STEEP - rank)
