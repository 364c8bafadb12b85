import gc
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from buckets import sorted_pairs
from corpora import job_for, topics

import wordvane
from wordvane import CBOW, CWindow, GloVe, SkipGram, StructuredSkipGram
from wordvane.engine.examples.windows import list_windows
from wordvane.engine.trainers.skipgram import SkipGramTrainer
from wordvane.engine.trainers.word2vec import Word2VecTables
from wordvane.errors import SettingError

TEXT = "The dog barked at the mailman."


def test_the_textbook_pairs_come_in_the_order_of_the_text():
    found = wordvane.examples(TEXT, SkipGram(window=1))
    assert ", ".join(f"{e.inputs[0]} {e.target} {e.positions[0]:+}" for e in found) == (
        "the dog +1, dog the -1, dog barked +1, barked dog -1, barked at +1, at barked -1, "
        "at the +1, the at -1, the mailman +1, mailman the -1"
    )
    assert {len(example.noise) for example in found} == {5}


def test_contexts_keep_their_order_and_stop_at_a_line():
    found = wordvane.examples("a b c d\ne f", "cwindow:window=2,negative=1")
    assert [("".join(e.inputs), e.target, e.positions) for e in found] == [
        ("bc", "a", (1, 2)),
        ("acd", "b", (-1, 1, 2)),
        ("abd", "c", (-2, -1, 1)),
        ("bc", "d", (-2, -1)),
        ("f", "e", (1,)),
        ("e", "f", (-1,)),
    ]


def test_drawn_and_thinned_pairs_are_those_in_the_trainers_buckets():
    lines = topics(2, 10, lines=20)
    settings = StructuredSkipGram(dim=8, window=3, reach="drawn", sample=0.01)
    job, words = job_for(lines, settings, seed=7)
    trainer, trained = SkipGramTrainer(Word2VecTables(job), 1), Counter()
    for index in range(trainer.rounds):
        trainer.run(1, index, index + 1, lambda _: None)
        for target, slot, given in sorted_pairs(job, trainer.runner.buckets):
            trained[words[given], words[target], slot - 3 + (slot > 2)] += 1
    corpus = wordvane.Corpus(lines, min_count=1)
    found = wordvane.examples(corpus, settings, seed=7, epoch=2)
    assert Counter((*e.inputs, e.target, *e.positions) for e in found) == trained
    assert 0 < len(found) < len(wordvane.examples(corpus, replace(settings, sample=None)))


@pytest.mark.parametrize(
    "settings", [CBOW(reach="drawn", sample=0.01), CBOW(window="all", sample=0)]
)
def test_contexts_are_the_engines_windows(settings):
    lines = topics(2, 10, lines=6, length=50)
    job, words = job_for(lines, settings)
    rows, left, right = list_windows(job)
    named = [words[row] for row in rows]
    expected = Counter(
        ((*named[t - left[t] : t], *named[t + 1 : t + 1 + right[t]]), named[t])
        for t in np.flatnonzero(left + right)
    )
    assert Counter(example[:2] for example in wordvane.examples(lines, settings)) == expected


@pytest.mark.parametrize(("exponent", "share"), [(0, 1 / 2), (0.5, 3 / 4), (1, 9 / 10)])
def test_noise_follows_the_counts_to_a_power(exponent, share):
    found = wordvane.examples("a " * 90 + "b " * 10, CBOW(negative=20, noise_exponent=exponent))
    drawn = [word for example in found for word in example.noise]
    assert drawn.count("a") / len(drawn) == pytest.approx(share, abs=0.01)


def test_the_hierarchical_loss_has_codes_and_no_noise():
    found = wordvane.examples("a a a a a b b b c d", CWindow(loss="hierarchical"))
    codes = {example.target: example.code for example in found}
    assert [len(codes[word]) for word in "abcd"] == [1, 2, 3, 3]
    assert not any(a != b and b.startswith(a) for a in codes.values() for b in codes.values())
    assert not any(example.noise for example in found)


def test_a_corpus_mapped_from_its_file_gives_the_same(tmp_path):
    wordvane.Corpus.from_texts([TEXT], min_count=1).save(tmp_path / "dog.wvc")
    assert wordvane.examples(wordvane.Corpus(tmp_path / "dog.wvc")) == wordvane.examples(TEXT)


def test_what_cannot_be_listed_is_refused():
    with pytest.raises(SettingError, match="not for glove"):
        wordvane.examples(TEXT, GloVe())
    with pytest.raises(SettingError, match="shorter text"):
        wordvane.examples("a b " * 2000, SkipGram(window=1000))


@pytest.mark.parametrize("enabled", [False, True])
def test_the_garbage_collector_is_left_as_it_was(enabled):
    gc.enable() if enabled else gc.disable()
    try:
        wordvane.examples("the dog barked")
        assert gc.isenabled() == enabled
    finally:
        gc.enable()


def test_strings_in_a_list_are_texts_and_names_of_files_are_refused(tmp_path):
    assert wordvane.examples(["a b", "c d"]) == wordvane.examples("a b\nc d")
    (path := tmp_path / "dog.txt").write_text(TEXT, "utf-8")
    assert wordvane.examples([path]) == wordvane.examples(TEXT)
    with pytest.raises(wordvane.WordvaneError, match="names a file"):
        wordvane.examples([str(path)])
