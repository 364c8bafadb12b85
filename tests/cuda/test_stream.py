from dataclasses import replace

import numpy as np
import pytest
from corpora import job_for

from wordvane import SkipGram
from wordvane.backends.cuda import stream
from wordvane.engine.examples.windows import list_windows


def numbered(lengths):
    """Sentences in which each word occurs once, and is its place in the text."""
    return [list(part) for part in np.split(np.arange(sum(lengths)), np.cumsum(lengths)[:-1])]


def read_epoch(job, device, epoch=0):
    """The words of the kept tokens, and their reaches to the left and to the right."""
    text = stream.Stream(job, device)
    rounds = [text.read(epoch, index) for index in range(text.rounds)]
    assert [r.begin for r in rounds] + [1] == [0] + [r.end for r in rounds]
    rows, left, right = np.concatenate([r.windows.cpu().numpy() for r in rounds]).T
    return np.argsort(job.vocab.blocks.row_of)[rows], left, right


def pairs(words, left, right):
    return sorted(
        (words[t], words[c])
        for t in range(len(words))
        for c in range(t - left[t], t + right[t] + 1)
        if c != t
    )


@pytest.mark.parametrize("size", [7, 100, 2**22])
def test_rounds_of_any_size_give_the_pairs_that_the_cpu_gives(size, device, monkeypatch):
    monkeypatch.setattr(stream, "ROUND", size)
    job, _ = job_for(numbered([1, 2, 90, 1, 1, 5, 40, 3] * 2), SkipGram(reach="fixed", sample=0))
    assert pairs(*read_epoch(job, device)) == pairs(*list_windows(job))


def test_a_mapped_text_of_one_line_is_sent_in_bounded_pieces(device, monkeypatch, tmp_path):
    monkeypatch.setattr(stream, "ROUND", 12_000)
    job, _ = job_for([np.arange(45_000) % 7], SkipGram(reach="fixed", sample=0, window=1))
    np.save(tmp_path / "ids.npy", job.ids)
    job = replace(job, ids=np.load(tmp_path / "ids.npy", mmap_mode="r"))
    words, left, _ = read_epoch(job, device)
    assert stream.Stream(job, device).most_tokens < 22_000
    assert np.array_equal(np.bincount(words), job.vocab.counts)
    assert np.sum(left == 0) == 5  # a cut at every 10,000 words


def test_places_past_32_bits_are_reached(device, tmp_path):
    job, _ = job_for([["a", "b"]], SkipGram(sample=0))
    ids = np.memmap(tmp_path / "sparse", np.int32, "w+", shape=5 * 2**30)
    ids[-1] = 1
    text = stream.Stream(replace(job, ids=ids, bounds=np.arange(0, len(ids) + 1, 2**12)), device)
    assert text.rounds == 1280 and text.most_tokens < 1.01 * stream.ROUND
    staging = np.empty(text.most_tokens, np.int32)
    bounds = text._gather(np.array([len(text._after) - 1]), staging)
    assert bounds.tolist() == [0, 4096, 8192, 12_288, 16_384]
    assert np.flatnonzero(staging[:16_384]).tolist() == [16_383]
    (tmp_path / "sparse").unlink()


def test_words_are_kept_and_reaches_drawn_by_their_chances(device):
    lines = np.random.default_rng(0).choice(3, (20, 1000), p=[0.85, 0.13, 0.02])
    job, _ = job_for(lines, SkipGram(sample=0.02, window=4))
    words, left, right = read_epoch(job, device)
    assert job.vocab.keep_probs[0] < job.vocab.keep_probs[1] < job.vocab.keep_probs[2] == 1
    np.testing.assert_allclose(np.bincount(words), job.vocab.traffic, rtol=0.06)
    assert np.mean(left == right) > 0.97  # all but those near a sentence's end
    np.testing.assert_allclose(np.bincount(np.maximum(left, right))[1:], len(words) / 4, rtol=0.1)


def test_each_epoch_has_its_own_order(device):
    job, _ = job_for(numbered([5] * 40), SkipGram(sample=0))
    first, again, second = (read_epoch(job, device, epoch)[0] for epoch in (0, 0, 1))
    assert np.array_equal(first, again) and not np.array_equal(first, second)


def test_baskets_are_shuffled_within_themselves(device):
    job, names = job_for(numbered([100, 100, 3]), SkipGram(window="all", sample=0))
    met = np.array(names)[np.array(pairs(*read_epoch(job, device)))]
    assert np.array_equal(met[:, 0] // 100, met[:, 1] // 100)
    assert np.mean(abs(met[:, 0] - met[:, 1]) > job.window) > 0.3
    assert np.sum(met[:, 0] >= 200) == 6
