"""Next-item hit rate on a table of baskets, beside gensim trained on the same sequences."""

import argparse
import time
from itertools import pairwise
from statistics import mean

import harness
from gensim.models import Word2Vec

import wordvane
from wordvane.analysis.next_item import evaluate_next_item

SETTINGS = {"window": 10, "negative": 5, "sample": 1e-3, "epochs": 5}


def ours(corpus, seed, threads):
    model = wordvane.SkipGram(dim=64, lr=0.025, **SETTINGS)
    return wordvane.train(corpus, model, seed=seed, threads=threads, progress=False).vectors


def gensim(corpus, seed, threads):
    words = [corpus.words[i] for i in corpus.ids.tolist()]
    baskets = [list(map(str, words[a:b])) for a, b in pairwise(corpus.sentence_bounds)]
    model = Word2Vec(
        baskets, vector_size=64, sg=1, min_count=1, seed=seed, workers=threads, **SETTINGS
    )
    matrix = model.wv[list(map(str, corpus.words))]
    return wordvane.Vectors(corpus.words, matrix, counts=corpus.counts)


def rows(corpus, arguments):
    for train in (ours, gensim):
        seconds, last, three = [], [], []
        for seed in range(1, arguments.seeds + 1):
            started = time.perf_counter()
            vectors = train(corpus, seed, arguments.threads)
            seconds.append(time.perf_counter() - started)
            last.append(evaluate_next_item(vectors, corpus))
            three.append(evaluate_next_item(vectors, corpus, history=3))
        scores = [f"{mean(result.score for result in some):.2%}" for some in (last, three)]
        yield [train.__name__, f"{mean(seconds):.1f} s", *scores]
    yield ["popularity", "", f"{last[0].popularity:.2%}", f"{three[0].popularity:.2%}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--column", default="product_id")
    parser.add_argument("--group-by", default="basket_id")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    corpus = wordvane.Corpus(
        arguments.table, column=arguments.column, group_by=arguments.group_by, hold_out_last=True
    )
    print(*corpus.summary(), sep="\n")
    header = ["", "training", "hit rate at 10", "from the last three items"]
    harness.print_table(header, rows(corpus, arguments))
