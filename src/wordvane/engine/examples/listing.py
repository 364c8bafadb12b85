"""An epoch's examples laid out for a reader, by the code that makes them for training."""

from typing import NamedTuple

import numpy as np

from wordvane.engine.examples.blocks import make_alias
from wordvane.engine.examples.job import Job
from wordvane.engine.examples.windows import chunk_text, make_windows, read_all
from wordvane.engine.runtime.rng import derive_key, draw
from wordvane.engine.runtime.simd import aligned_copy, read_only
from wordvane.system.jit import kernel


class WindowPairs(NamedTuple):
    """Each window's center with each token in its reach, as places in `job.ids`."""

    center: np.ndarray
    context: np.ndarray
    offset: np.ndarray  # of the context from the center, after subsampling


def list_pairs(job: Job, epoch: int) -> WindowPairs:
    """In the order of the text."""
    text, places = chunk_text(job, len(job.ids)).for_epoch(job.seed, epoch), np.arange(len(job.ids))
    # Each token becomes a word of its own, kept as often as the true one, whose row is its place.
    words = aligned_copy(np.stack([text.words[job.ids, 0], places], axis=1), np.uint32)
    text = text._replace(ids=read_only(places.astype(job.ids.dtype)), words=words)
    windows = make_windows(len(text.sentence_at) * text.room())
    end = read_all(text, windows)
    place, left, right = (part[:end].astype(np.int64) for part in windows)
    order = np.argsort(place, kind="stable")
    sizes = (left + right)[order]
    t = order.repeat(sizes)
    offset = np.arange(len(t)) - (np.cumsum(sizes) - sizes).repeat(sizes) - left[t]
    offset += offset >= 0
    return WindowPairs(place[t], place[t + offset], offset)


def draw_noise(job: Job, epoch: int, examples: int) -> np.ndarray:
    """`job.negative` words for each example, from the whole noise distribution."""
    noise = np.empty((examples, job.negative), np.int64)
    alias = make_alias(job.vocab.noise_probs, np.array([0, len(job.vocab.noise_probs)]))
    _draw_all(alias, derive_key(job.seed, "listed noise", epoch), noise.reshape(-1))
    return noise


@kernel
def _draw_all(alias: np.ndarray, key: int, noise: np.ndarray) -> None:
    for i in range(len(noise)):
        noise[i] = draw(alias, 0, len(alias), key + i)
