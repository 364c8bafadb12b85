"""Vectors apart from their training. Each layer builds on those above it.

quantized, product_codes    matrices in fewer bytes
keys, spellings, subwords   finding a word's row, or building its vector from n-grams
scan, search, approximate   nearest neighbours, over bare matrices
keyed, origin               keys with their matrix, and the file that it is mapped from
formats/                    reading and writing that
queries, vectors            `Vectors`, with most_similar and the other queries
equation, table             what the commands parse and write
"""

from wordvane.vectors.formats import check_destination, left_behind
from wordvane.vectors.vectors import Vectors, load, load_whole

__all__ = ["Vectors", "check_destination", "left_behind", "load", "load_whole"]
