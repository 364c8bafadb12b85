"""The corpus, brought to the GPU a round at a time, where it is subsampled and given windows."""

from typing import NamedTuple

import numpy as np
import torch
import triton
import triton.language as tl

from wordvane.backends.cuda.fixed_point import OPTIONS, Tensor
from wordvane.engine.examples.job import Job
from wordvane.engine.examples.windows import ChunkedText, chunk_text
from wordvane.engine.runtime.rng import derive_key
from wordvane.system.mapped import located, picked, release

ROUND = 2**22  # tokens, about
BYTES_FOR_A_TOKEN = 192  # on the GPU at most, while a round's windows are made
_PASSAGES_IN_A_ROUND = 256
_LONGEST_SENTENCE = 10_000  # a longer one may be cut, at multiples of this
_TOKENS = tl.constexpr(1024)  # for one program


class Round(NamedTuple):
    windows: torch.Tensor  # by kept token: its row, and its reach to the left and to the right
    begin: float  # how far through its epoch, from 0 to 1
    end: float


class Stream:
    """Cuts the corpus into passages of whole sentences, which each epoch shuffles into rounds."""

    def __init__(self, job: Job, device: torch.device) -> None:
        self._job, self._device, tokens = job, device, len(job.ids)
        self.text, self.rounds = chunk_text(job, tokens), -(-tokens // ROUND)
        marks = np.arange(0, tokens, -(-tokens // (self.rounds * _PASSAGES_IN_A_ROUND)))
        into = marks - picked(job.bounds, located(job.bounds, [marks]))
        self._edges = np.append(np.unique(marks - into % _LONGEST_SENTENCE), tokens)
        # The bounds that lie strictly inside passage p are those from _after[p] up to _before[p].
        self._after = located(job.bounds, [self._edges[:-1]]) + 1
        self._before = located(job.bounds, [self._edges[1:] - 1]) + 1
        self.most_tokens = -(-tokens // self.rounds) + int(np.diff(self._edges).max())
        self._shuffled: tuple[int, np.ndarray, np.ndarray] | None = None
        self._ready: tuple[torch.Tensor, torch.Tensor] | None = None

    def read(self, epoch: int, index: int) -> Round:
        """It waits for the GPU, but only after it has gathered the tokens."""
        job, (order, before) = self._job, self._shuffle(epoch)
        tokens = len(job.ids)
        cuts = [tokens * index // self.rounds, tokens * (index + 1) // self.rounds]
        first, end = np.searchsorted(before, cuts).tolist()
        if self._ready is None:
            pinned = self._device.type == "cuda"
            words = self.text.words.astype(np.int64)
            staging = torch.empty(
                self.most_tokens, dtype=torch.int32, device="cpu", pin_memory=pinned
            )
            self._ready = staging, torch.from_numpy(words).to(self._device)
        staging, table = self._ready
        bounds = self._gather(order[first:end], staging.numpy())
        # Both copies block, so the next round may use the staging memory at once.
        ids = staging[: int(bounds[-1])].to(self._device)
        key = derive_key(job.seed, "windows", epoch, index)
        windows = _make_windows(
            self.text, ids, torch.from_numpy(bounds).to(self._device), table, key
        )
        return Round(windows, float(before[first] / tokens), float(before[end] / tokens))

    def _shuffle(self, epoch: int) -> tuple[np.ndarray, np.ndarray]:
        """The order of an epoch's passages, and the number of tokens before each."""
        if not self._shuffled or self._shuffled[0] != epoch:
            random = np.random.default_rng(derive_key(self._job.seed, "passages", epoch))
            order = random.permutation(len(self._after))
            self._shuffled = epoch, order, np.append(0, np.cumsum(np.diff(self._edges)[order]))
        return self._shuffled[1:]

    def _gather(self, passages: np.ndarray, into: np.ndarray) -> np.ndarray:
        """Copy passages end to end, and give the bounds of their sentences there."""
        found, at = [], 0
        for p in passages.tolist():
            begin, end = self._edges[p : p + 2].tolist()
            ids, inner = (
                self.text.ids[begin:end],
                self.text.bounds[self._after[p] : self._before[p]],
            )
            into[at : at + end - begin] = ids
            found += [[at], inner - (begin - at)]
            release(ids, inner)
            at += end - begin
        return np.concatenate([*found, [at]], dtype=np.int64)


def _make_windows(
    text: ChunkedText, ids: torch.Tensor, bounds: torch.Tensor, words: torch.Tensor, key: int
) -> torch.Tensor:
    rows, reaches, sort_keys = (torch.empty_like(ids) for _ in range(3))
    if len(ids):
        draw_tokens[(triton.cdiv(len(ids), _TOKENS.value),)](
            ids,
            words,
            rows,
            reaches,
            sort_keys,
            len(ids),
            text.narrowest,
            text.window,
            key,
            **OPTIONS,
        )
    kept = torch.nonzero(reaches).ravel()
    bounds = torch.searchsorted(kept, bounds)
    at = torch.arange(len(kept), device=ids.device)
    next_sentence = torch.searchsorted(bounds, at, right=True)
    if text.baskets:
        kept = kept[torch.argsort(next_sentence * 2**32 + sort_keys[kept], stable=True)]
    reach = reaches[kept]
    left = torch.minimum(reach, (at - bounds[next_sentence - 1]).int())
    right = torch.minimum(reach, (bounds[next_sentence] - 1 - at).int())
    return torch.stack([rows[kept], left, right], dim=1)


@triton.jit(do_not_specialize=["tokens", "narrowest", "widest", "key"])
def draw_tokens(
    ids: Tensor,
    words: Tensor,
    rows: Tensor,
    reaches: Tensor,
    sort_keys: Tensor,
    tokens: Tensor,
    narrowest: Tensor,
    widest: Tensor,
    key: Tensor,
) -> None:
    """Give each token its row, its reach (0 if it is dropped) and a random key to shuffle baskets.

    `words` has each word's keep probability times 2^32, and its row.
    """
    at = tl.program_id(0) * _TOKENS + tl.arange(0, _TOKENS)
    inside = at < tokens
    word = words + 2 * tl.load(ids + at, inside, 0).to(tl.int64)
    for_keeping, for_reach, sort_key, _ = tl.randint4x(key, at)
    kept = for_keeping.to(tl.uint32).to(tl.int64) <= tl.load(word)
    reach = narrowest + (for_reach.to(tl.uint32).to(tl.int64) * (widest - narrowest + 1) >> 32)
    tl.store(rows + at, tl.load(word + 1).to(tl.int32), inside)
    tl.store(reaches + at, tl.where(kept, reach, 0).to(tl.int32), inside)
    tl.store(sort_keys + at, sort_key.to(tl.int32), inside)
