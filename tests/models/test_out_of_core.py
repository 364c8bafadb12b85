import numpy as np
import pytest
from corpora import topics
from sizes import as_if_huge

import wordvane
from wordvane import Corpus, SkipGram
from wordvane.engine.examples.windows import list_windows
from wordvane.models import MODELS
from wordvane.models.training.data import TrainingData
from wordvane.models.word2vec.fit import make_job
from wordvane.system.mapped import mapping_of


@pytest.mark.parametrize(
    ("settings", "lengths"),
    [
        (SkipGram(), [1, 2, 1, 3, 1, 1] * 900),
        (SkipGram(sample=1e-6), [9000, 7]),  # so neighbours lie outside the stretch that is read
        (SkipGram(window="all"), [5000, 3, 40]),
        (SkipGram(window=400), [20_000]),  # a chunk is longer than a stretch
    ],
)
def test_windows_from_files_are_those_from_memory(monkeypatch, tmp_path, settings, lengths):
    chance = np.random.default_rng(0)
    sentences = [chance.zipf(1.5, length).tolist() for length in lengths]

    def windows(source):
        text = TrainingData.of(Corpus(source, min_count=1))
        job = make_job(text, settings.for_corpus(len(text.ids), len(text.words)), seed=1)
        return [array.tolist() for array in list_windows(job)], mapping_of(job.ids)

    expected, _ = windows(sentences)
    Corpus(sentences, min_count=1).save(tmp_path / "a.wvc")
    monkeypatch.setattr("wordvane.system.mapped.IN_MEMORY", 1)
    for source in (sentences, tmp_path / "a.wvc"):
        found, mapping = windows(source)
        assert mapping and found == expected and any(found[1])


@pytest.mark.filterwarnings("ignore:Left out")
@pytest.mark.parametrize("name", ["skipgram", "cbow", "glove", "lsa"])
def test_no_bit_depends_on_where_the_corpus_is(monkeypatch, tmp_path, name):
    sentences = [*topics()[:300], *[["alone"]] * 9]
    settings = MODELS[name](dim=8, **({} if name == "lsa" else {"epochs": 1}))
    options = {"held_out": "held_out" in settings.takes}
    expected = wordvane.train(sentences, settings, **options)
    Corpus(sentences).save(tmp_path / "a.wvc")
    as_if_huge(monkeypatch)
    for source in (sentences, tmp_path / "a.wvc"):
        model = wordvane.train(source, settings, **options)
        assert np.array_equal(model.vectors.matrix, expected.vectors.matrix)
        assert model.held_out_losses == expected.held_out_losses


def test_held_out_passages_are_cut_from_their_sentences(monkeypatch):
    as_if_huge(monkeypatch)
    corpus = Corpus([range(140), range(140, 440), range(440, 600)], min_count=1)
    spans = [
        [
            (part.ids[a], part.ids[b - 1] + 1)
            for a, b in zip(part.bounds, part.bounds[1:], strict=False)
        ]
        for part in TrainingData.of(corpus).split()
    ]
    assert spans == [
        [(0, 140), (140, 150), (180, 440), (440, 450), (480, 600)],
        [(150, 180), (450, 480)],
    ]
