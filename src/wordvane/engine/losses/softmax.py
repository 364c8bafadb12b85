"""Softmax with weights and a bias: -log(exp(s_target) / (exp(s_target) + Σ exp(s_candidate))).

The candidates are every other word, which is exact, or `negative` words drawn from the noise
distribution q. Then each score loses log(negative · q). A draw of the target counts like any other:
leaving it out would bias the chances of common words.
"""

import math
from typing import NamedTuple

import numpy as np

from wordvane.engine.blocks import make_alias
from wordvane.engine.chance import draw, mix
from wordvane.engine.job import Job
from wordvane.engine.losses.listed import ListedMaker
from wordvane.engine.simd import Pointer, row


class Softmax(NamedTuple):
    drawn: int  # 0 for all words
    alias: np.ndarray
    correction: np.ndarray  # by word row

    def select(self, targets: Pointer, count: int, key: int, rows: Pointer, less: Pointer) -> int:
        words = len(self.correction)
        listed, shared = count + (self.drawn or words), mix(key)
        for i in range(count):
            rows[i] = targets[i]
        for i in range(count, listed):
            rows[i] = draw(self.alias, 0, words, shared + i - count) if self.drawn else i - count
        for i in range(listed):
            less[i] = row(self.correction, rows[i])[0]
        return listed

    def weigh(
        self,
        count: int,
        listed: int,
        rows: Pointer,
        scores: Pointer,
        spare: Pointer,
        measured: bool,
    ) -> float:
        top, loss, candidates, shares = np.float32(-np.inf), 0.0, np.float32(0), np.float32(0)
        for i in range(listed):
            scores[i] -= spare[i]
            top = max(top, scores[i])
        for i in range(listed):
            scores[i] = math.exp(max(scores[i] - top, np.float32(-60)))
        for i in range(count, listed):
            candidates += scores[i]
        for i in range(count):
            own = scores[i] if self.drawn else np.float32(0)  # all words include the target
            share = np.float32(1) / (own + candidates)
            if measured:
                loss -= math.log(np.float64(scores[i] * share))
            scores[i], shares = np.float32(1) - own * share, shares + share
        for i in range(count, listed):
            scores[i] *= -shares
        return loss


class SoftmaxMaker(ListedMaker):
    def __init__(self, job: Job) -> None:
        words, drawn = len(job.counts), job.negative if job.loss == "sampled-softmax" else 0
        noise = job.blocks.by_row(job.noise)
        correction = np.log(np.maximum(drawn * noise, 1e-30)) if drawn else np.zeros(words)
        rule = Softmax(
            drawn, make_alias(noise, np.array([0, words])), correction.astype(np.float32)
        )
        super().__init__(job, rule, drawn or words)
        # The bias starts at the best guess without a context.
        shares = job.blocks.by_row(np.maximum(job.traffic, 0.5) / job.traffic.sum())
        self.extras["bias"][:] = np.log(shares).repeat(job.tables)
