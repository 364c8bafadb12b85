"""Reassigning documents to the groups at random, with the units whole and within strata."""

import numpy as np

from wordvane.errors import InputError
from wordvane.system.memory import check_memory


def shuffled(
    group: np.ndarray,
    unit: np.ndarray,
    stratum: np.ndarray,
    count: int,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """From each document's numbers: its block, and for each block a row of 1 + `count` groups.

    A block is a unit's documents in one group, and its first label is that real group. Units that
    lie in one group trade labels within the stratum that has most of their documents. A unit in
    several groups, such as an author before and after a date, trades among its own blocks.
    """
    keys = unit * (group.max() + 1) + group
    _, firsts, block = np.unique(keys, return_index=True, return_inverse=True)
    real, units = group[firsts].astype(np.int8), unit[firsts]
    spread = np.bincount(units)[units] > 1
    pools = np.where(spread, -1 - units, _commonest(stratum, block))
    if np.unique(np.column_stack([pools, real]), axis=0).shape[0] == len(np.unique(pools)):
        raise InputError(
            "No stratum of the controls has two of the groups, so nothing can be permuted; "
            "leave a control out, or make it coarser."
        )
    check_memory(len(real) * count, f"{count:,} permutations", "ask for fewer")
    order = np.argsort(pools, kind="stable")
    labels = np.empty((len(real), 1 + count), np.int8)
    labels[:, 0] = real
    for split in range(1, 1 + count):
        mixed = random.permutation(len(real))
        labels[order, split] = real[mixed[np.argsort(pools[mixed], kind="stable")]]
    return block, labels


def _commonest(values: np.ndarray, block: np.ndarray) -> np.ndarray:
    """Each block's most frequent value."""
    span = values.max() + 1
    pairs, counts = np.unique(block * span + values, return_counts=True)
    blocks, choices = np.divmod(pairs, span)
    order = np.lexsort((-counts, blocks))
    return choices[order][np.unique(blocks[order], return_index=True)[1]]
