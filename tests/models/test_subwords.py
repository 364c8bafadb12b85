import numpy as np
import pytest
from corpora import job_for, topics

from wordvane import CBOW, SkipGram, load, load_model, train
from wordvane.engine.trainers.skipgram import SkipGramTrainer
from wordvane.engine.trainers.subwords import SubwordTrainer
from wordvane.engine.trainers.word2vec import Word2VecTables
from wordvane.errors import SettingError
from wordvane.text.ngrams import ngram_buckets

STEMS = dict(zip("abcd", ["harvest", "tariff", "senator", "railway"], strict=True))
LINES = [[STEMS[word[0]] + word[1:] for word in line] for line in topics(count=4, words=30)]


@pytest.mark.parametrize("kind", [SkipGram, CBOW])
def test_misspelt_words_get_vectors_also_after_saving(kind, tmp_path):
    model = train(LINES, kind(dim=12, subwords=True, epochs=5))
    model.save(tmp_path / "model.wv")
    for vectors in (load(tmp_path / "model.wv"), load_model(tmp_path / "model.wv").vectors):
        assert np.array_equal(vectors["tarrif"], model.vectors["tarrif"])
        for typed, stem in (("tarrif", "tariff"), ("harvesting", "harvest"), ("senate", "senator")):
            assert all(word.startswith(stem) for word, _ in vectors.most_similar(typed))


def test_a_word_is_the_mean_of_its_pieces_and_each_piece_takes_its_words_changes():
    job, words = job_for(LINES, SkipGram(dim=12, lr=1e-5, epochs=1))
    trainer, (buckets, offsets) = (
        SkipGramTrainer(Word2VecTables(job), 1),
        ngram_buckets(words, 3, 6, 500),
    )
    trainer.tables.loss.outputs[:, :12] = np.random.default_rng(0).normal(size=(len(words), 12))
    ngrams = SubwordTrainer(trainer, trainer.tables, buckets, offsets, 1)
    holds = np.eye(len(words), len(ngrams.pieces))
    holder = job.vocab.blocks.row_of.repeat(np.diff(offsets))
    np.add.at(holds, (holder, len(words) + np.searchsorted(ngrams.used, buckets)), 1)
    means, pieces = holds / holds.sum(axis=1, keepdims=True), ngrams.pieces.copy()
    np.testing.assert_allclose(trainer.tables.inputs, means @ pieces, atol=1e-6)

    alone = SkipGramTrainer(Word2VecTables(job), 1)
    alone.tables.inputs[:], alone.tables.loss.outputs[:], alone.tables.lr_scale[:] = (
        trainer.tables.inputs,
        trainer.tables.loss.outputs,
        trainer.tables.lr_scale,
    )
    alone.run(0, 0, trainer.rounds // ngrams.rounds, lambda _: None)
    change = alone.tables.inputs - trainer.tables.inputs
    ngrams.run(0, 0, 1, lambda _: None)
    assert abs(change).max() > 3e-4
    np.testing.assert_allclose(ngrams.pieces, pieces + holds.T @ change, atol=1e-5)
    np.testing.assert_allclose(trainer.tables.inputs, means @ ngrams.pieces, atol=1e-6)


def test_numbers_have_no_subwords():
    with pytest.raises(SettingError, match="strings"):
        train([[1, 2, 3]], SkipGram(subwords=True))
