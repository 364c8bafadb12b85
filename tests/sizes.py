"""Making small corpora take the paths of huge ones, and comparing corpora."""

import pickle
import warnings

import numpy as np

from wordvane import Corpus


def as_if_huge(patch):
    """Every array is in a file, and keys are numbered in many segments and merged in groups."""
    for name, size in {
        "system.mapped.IN_MEMORY": 16,
        "system.mapped.SLICE": 97,
        "corpus.sources.files.HEAD_BYTES": 300,
        "corpus.sources.decoding.READ_BYTES": 500,
        "corpus.sources.prose.PIECE_BYTES": 1000,
        "corpus.encoding.chunks._WORTH_A_THREAD": 1000,
        "corpus.sources.token_lists._WORTH_A_KERNEL": 20,
        "corpus.encoding.segments.MOST_KEYS": 100,
        "corpus.encoding.segments._KEYS_AT_ONCE": 300,
        "corpus.encoding.phrases._MOST_CANDIDATES": 400,
        "corpus.sources.cluster._LEAST_BYTES": 1500,
        "corpus.sources.cluster._OPENING_BYTES": 10,
    }.items():
        patch.setattr(f"wordvane.{name}", size)


def map_by_pickle(task, shared, items, *, threads, cluster):
    """In place of a cluster."""
    for item in items:
        task_there, *arguments = pickle.loads(pickle.dumps((task, shared, item)))
        yield pickle.loads(pickle.dumps(task_there(*arguments, threads or 2)))


def everything(source, **options):
    """All that a user can learn of a corpus, but for where it is kept."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        corpus = source if isinstance(source, Corpus) else Corpus(source, **options)
    arrays = ("ids", "counts", "sentence_bounds", "document_bounds", "held_out")
    table = corpus.origins.table
    return {
        **{name: np.asarray(getattr(corpus, name)).tolist() for name in arrays},
        **{name: getattr(corpus, name) for name in ("words", "phrases", "paths")},
        "tokenizer": corpus.tokenizer and corpus.tokenizer.to_dict(),
        "summary": [line for line in corpus.summary() if "temporary" not in line],
        "settings": corpus.settings(),
        "names": corpus.document_names(),
        "columns": [corpus.column(name) for name in table.column_names] if table else None,
    }


def lines(count=300, seed=0):
    """Common words, phrases and blank lines, among many words that occur once or twice."""
    chance = np.random.default_rng(seed)
    pool = [f"w{n}" for n in range(60)] + ["of", "The", "Éa,"] * 5 + ["a--b", "***"]
    pool += ["new york", "new york times", "bank of england"] * 3

    def word():
        return chance.choice(pool) if chance.random() < 0.7 else f"r{chance.integers(1500)}"

    return [" ".join(word() for _ in range(chance.integers(12))) for _ in range(count)]
