"""Reading back the pairs that skip-gram has sorted."""

import numpy as np
from numba import njit

from wordvane.engine.examples.pairs import Slice, bucket_size, copy_pairs


@njit
def _take_all(buckets, bucket, into):
    return copy_pairs(buckets, bucket, 0, bucket_size(buckets, bucket), into)


def sorted_pairs(job, buckets):
    """The (output word, table, input word) of each pair, which must be in the right bucket."""
    into = Slice(np.zeros((buckets.pairs.size, 2), np.uint32), np.zeros(0))
    word_of, block_of = np.argsort(job.vocab.blocks.row_of), job.vocab.blocks.block_of.astype(int)
    for bucket in range(buckets.starts.shape[1] - 1):
        source, output = into.pairs[: _take_all(buckets, bucket, into)].T
        output, table = divmod(output, job.tables)
        cell = block_of[output] * buckets.blocks + block_of[source]
        assert (cell * job.tables + table == bucket).all()
        yield from zip(word_of[output], table.tolist(), word_of[source], strict=True)
