"""Vectors too large for ratios.py, beside gensim, with its results compared and peak memory."""

import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from gensim.models import KeyedVectors
from harness import WORDVANE, measure, parser, print_table
from threadpoolctl import threadpool_limits

import wordvane

JOBS = ("write-text", "load-text", "load-binary", "open", "query", "neighbors", "analogies")
GENSIM_QUERY = (
    "import sys; from gensim.models import KeyedVectors;"
    "print(KeyedVectors.load(sys.argv[1], mmap='r').most_similar('king'))"
)


def make_vectors(trained, rows, dim):
    """Trained vectors, brought to size by a random rotation and by noisy copies of their rows."""
    random = np.random.default_rng(0)
    base = np.asarray(trained.matrix)
    if dim != trained.dim:
        rotation = np.linalg.qr(random.standard_normal((max(dim, trained.dim), trained.dim)))[0]
        base = base @ rotation[:dim].T.astype(np.float32)
    matrix = np.resize(base, (rows, dim))
    for first in range(len(base), rows, 10_000):
        block = matrix[first : first + 10_000]
        block += base.std() * random.standard_normal(block.shape, np.float32)
    words = trained.words[:rows] + [f"word{row}" for row in range(len(base), rows)]
    return wordvane.Vectors(words, matrix)


def first_rows(vectors, rows):
    return wordvane.Vectors(vectors.words[:rows], vectors.matrix[:rows])


class Race:
    """Each job gives our seconds, gensim's, and a remark; both sides' results are compared."""

    def __init__(self, vectors, folder, options):
        self.vectors, self.folder, self.options = vectors, folder, options
        self.part = first_rows(vectors, options.gensim_rows)

    def timed(self, ours, theirs):
        """The median seconds and the last result of each side, run in turn."""
        seconds, results = ([], []), [None, None]
        for _ in range(self.options.repeats):
            for side, work in enumerate((ours, theirs)):
                results[side] = None
                started = time.perf_counter()
                results[side] = work()
                seconds[side].append(time.perf_counter() - started)
        return *map(median, seconds), *results

    def scaled(self, seconds, done, total, unit):
        remark = f"gensim timed on {done:,} {unit}" if done < total else ""
        return seconds * total / done, remark

    def write_text(self):
        ours, theirs, *_ = self.timed(
            partial(self.vectors.save, self.folder / "ours.txt"),
            partial(self.part.to_gensim().save_word2vec_format, str(self.folder / "part.txt")),
        )
        return ours, *self.scaled(theirs, len(self.part), len(self.vectors), "rows")

    def load_text(self):
        path = self.folder / "ours.txt"
        if not path.exists():
            self.vectors.save(path)
        ours, theirs, loaded, peer = self.timed(
            partial(wordvane.load, path),
            partial(KeyedVectors.load_word2vec_format, str(path), limit=len(self.part)),
        )
        assert np.array_equal(loaded.matrix, self.vectors.matrix)
        assert np.array_equal(peer.vectors, self.part.matrix)
        return ours, *self.scaled(theirs, len(self.part), len(self.vectors), "rows")

    def load_binary(self):
        path = self.folder / "theirs.bin"
        self.vectors.to_gensim().save_word2vec_format(str(path), binary=True)
        ours, theirs, loaded, peer = self.timed(
            partial(wordvane.load, path),
            partial(KeyedVectors.load_word2vec_format, str(path), binary=True),
        )
        assert loaded.words == peer.index_to_key and np.array_equal(loaded.matrix, peer.vectors)
        return ours, theirs, ""

    def open(self):
        self.vectors.save(self.folder / "ours.wv")
        self.vectors.to_gensim().save(str(self.folder / "theirs.kv"), separately=["vectors"])
        commands = (
            [*WORDVANE, "neighbors", self.folder / "ours.wv", "king"],
            [sys.executable, "-c", GENSIM_QUERY, self.folder / "theirs.kv"],
        )
        runs = [list(map(measure, commands)) for _ in range(max(self.options.repeats, 3))]
        (ours, our_peak), (theirs, their_peak) = np.median(runs, axis=0)
        sizes = f"{our_peak:,.0f} MB against {their_peak:,.0f} MB"
        return ours, theirs, f"{sizes}; the matrix is {self.vectors.matrix.nbytes / 1e6:,.0f} MB"

    def query(self):
        """Single queries, once enough have been asked for the narrow scan to have begun."""
        rows = np.random.default_rng(1).choice(len(self.vectors), 300, replace=False)
        words, peer = [self.vectors.words[row] for row in rows], self.vectors.to_gensim()
        peer.fill_norms()
        started = time.perf_counter()
        for word in words[200:]:
            self.vectors.most_similar(word)
        first = time.perf_counter() - started
        ours, theirs, found, _ = self.timed(
            lambda: [self.vectors.most_similar(word) for word in words[:200]],
            lambda: [peer.most_similar(word) for word in words[:200]],
        )
        assert found == self.vectors.most_similar_many(words[:200])
        return ours, theirs, f"200 queries; our first 100 took {first:.2f} s"

    def neighbors(self):
        rows = np.random.default_rng(1).choice(len(self.vectors), 10_000, replace=False)
        words = [self.vectors.words[row] for row in rows]
        asked, peer = words[: self.options.gensim_queries], self.vectors.to_gensim()
        peer.fill_norms()
        ours, theirs, found, expected = self.timed(
            partial(self.vectors.most_similar_many, words),
            lambda: [peer.most_similar(word) for word in asked],
        )
        cosines = (
            [[s for _, s in one] for one in side[: len(asked)]] for side in (found, expected)
        )
        assert np.allclose(*cosines, rtol=0, atol=1e-5)
        return ours, *self.scaled(theirs, len(asked), len(words), "queries")

    def analogies(self):
        path, peer = self.options.data / "eval/questions-words.txt", self.vectors.to_gensim()
        peer.fill_norms()
        ours, theirs, score, (_, sections) = self.timed(
            partial(wordvane.evaluate, self.vectors, path),
            partial(peer.evaluate_word_analogies, str(path), restrict_vocab=30_000),
        )
        expected = [(len(s["correct"]), len(s["correct"] + s["incorrect"])) for s in sections]
        assert [(s.correct, s.answered) for s in (*score.sections[:-2], score)] == expected
        return ours, theirs, f"{score.correct:,} of {score.answered:,}, equal in every section"


def main():
    arguments = parser(__doc__)
    arguments.add_argument("vectors", type=Path, help="lower-case English vectors to start from")
    arguments.add_argument("--rows", type=int, default=1_000_000)
    arguments.add_argument("--dim", type=int, default=300)
    arguments.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    arguments.add_argument("--repeats", type=int, default=1)
    arguments.add_argument("--gensim-rows", type=int, default=50_000, help="for its text files")
    arguments.add_argument("--gensim-queries", type=int, default=500)
    options = arguments.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.threads])
    vectors = make_vectors(wordvane.load(options.vectors), options.rows, options.dim)

    def rows(race):
        for job in options.jobs:
            ours, theirs, remark = getattr(race, job.replace("-", "_"))()
            yield job, f"{ours:.3f}", f"{theirs:.3f}", f"{theirs / ours:.1f}x", remark

    with tempfile.TemporaryDirectory() as folder, threadpool_limits(options.threads):
        header = [f"{options.rows:,} x {options.dim}", "wordvane (s)", "gensim (s)", "ratio", ""]
        print_table(header, rows(Race(vectors, Path(folder), options)))


if __name__ == "__main__":
    main()
