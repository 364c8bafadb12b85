from collections import Counter

import numpy as np
import pytest
from buckets import sorted_pairs
from corpora import job_for, topics
from hypothesis import given
from hypothesis import strategies as st

from wordvane import SkipGram, StructuredSkipGram
from wordvane.engine.examples.windows import list_windows
from wordvane.engine.trainers.skipgram import SkipGramTrainer
from wordvane.engine.trainers.word2vec import Word2VecTables
from wordvane.text import Tokenizer


def pairs_of(job, epoch=0):
    words, left, right = list_windows(job, epoch)
    return Counter(
        (words[t], words[c])
        for t in range(len(words))
        for c in range(t - left[t], t + right[t] + 1)
        if c != t
    )


def trained_pairs(job):
    """The (output, table, input) of every pair that skip-gram sorts in an epoch."""
    trainer, found = SkipGramTrainer(Word2VecTables(job), 2), Counter()
    for index in range(trainer.rounds):
        trainer.run(0, index, index + 1, lambda _: None)
        found.update(sorted_pairs(job, trainer.runner.buckets))
    return found


def test_a_block_of_more_than_65536_words_keeps_its_pairs_apart():
    lines = [[0, word] for word in range(1, 70_000)]
    job, words = job_for(lines, SkipGram(dim=1, window=1, sample=0))
    assert np.diff(job.vocab.blocks.first).max() > 2**16
    found = {(words[a], words[b]): n for (a, _, b), n in trained_pairs(job).items()}
    assert found == {pair: 1 for a, b in lines for pair in ((a, b), (b, a))}


def test_the_pairs_of_one_sentence():
    sentence = Tokenizer()("She ate her dog's homework")
    job, words = job_for([sentence], SkipGram(window=2, reach="fixed"))
    assert sorted(f"{words[a]} {words[b]}" for a, _, b in trained_pairs(job).elements()) == sorted(
        [
            *("she ate", "she her"),
            *("ate she", "ate her", "ate dog's"),
            *("her she", "her ate", "her dog's", "her homework"),
            *("dog's ate", "dog's her", "dog's homework"),
            *("homework her", "homework dog's"),
        ]
    )


def test_structured_pairs_know_where_the_output_stands():
    job, words = job_for([["a", "b", "c"]], StructuredSkipGram(window=2))
    found = {(words[source], table, words[output]) for output, table, source in trained_pairs(job)}
    assert found == {
        *(("c", 0, "a"), ("b", 1, "a"), ("c", 1, "b")),
        *(("a", 2, "b"), ("b", 2, "c"), ("a", 3, "c")),
    }


def test_skipgram_sorts_every_pair_of_the_windows():
    job, _ = job_for(topics(), SkipGram(dim=4, sample=1e-3))
    assert len(job.vocab.blocks.first) > 2
    assert Counter((a, b) for a, _, b in trained_pairs(job).elements()) == pairs_of(job)


@given(st.lists(st.integers(1, 90), min_size=1, max_size=8), st.integers(1, 12))
def test_windows_stop_at_sentences_and_nowhere_else(lengths, window):
    sentences = [list(part) for part in np.split(np.arange(sum(lengths)), np.cumsum(lengths)[:-1])]
    job, words = job_for(sentences, SkipGram(window=window, reach="fixed", sample=0))
    expected = [(a, b) for s in sentences for a in s for b in s if 0 < abs(a - b) <= window]
    assert sorted((words[a], words[b]) for a, b in pairs_of(job).elements()) == expected


def test_windows_close_over_dropped_words_even_across_chunks():
    sentence = [word for k in range(400) for word in (k, *[-1] * 20)]
    job, words = job_for([sentence], SkipGram(window=1, reach="fixed", sample=2e-4))
    pairs = pairs_of(job)
    assert pairs == Counter({(b, a): count for (a, b), count in pairs.items()})
    assert sum(words[a] >= 0 and words[b] == words[a] + 1 for a, b in pairs) > 80


def test_each_reach_is_as_likely():
    job, _ = job_for([list(range(50)) * 1000], SkipGram(window=5, sample=0))
    reaches = np.bincount(list_windows(job).right)[1:]
    np.testing.assert_allclose(reaches, np.full(5, 10_000), rtol=0.04)


@pytest.mark.parametrize("sample", [1e-3, 1e-2])
def test_subsampling_follows_word2vecs_formula(sample):
    counts = {"the": 60_000, "of": 9000, "war": 900, "tariff": 100}
    tokens = np.random.default_rng(0).permutation(np.repeat(list(counts), list(counts.values())))
    job, words = job_for([tokens.tolist()], SkipGram(sample=sample))
    kept, left, right = list_windows(job)
    for word, seen in zip(words, np.bincount(kept[left + right > 0]), strict=True):
        share = counts[word] / 70_000
        chance = min(1, (np.sqrt(share / sample) + 1) * sample / share)
        assert abs(seen - chance * counts[word]) <= 4 * np.sqrt(
            counts[word] * chance * (1 - chance)
        )


def test_every_item_of_a_basket_meets_every_other():
    job, _ = job_for([list(range(33))], SkipGram(window="all", sample=0))
    assert pairs_of(job) == Counter((a, b) for a in range(33) for b in range(33) if a != b)


def test_a_huge_basket_costs_its_size_and_has_no_order():
    job, words = job_for([list(range(1000))], SkipGram(window="all", sample=0))
    first, second = pairs_of(job), pairs_of(job, 1)
    assert 60_000 < first.total() <= 64_000
    assert np.mean([abs(words[a] - words[b]) for a, b in first]) == pytest.approx(333, rel=0.1)
    assert len(first & second) < 0.1 * len(first)
