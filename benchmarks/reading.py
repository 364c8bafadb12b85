"""The memory that large corpora take to read. docs/benchmarks-reading.md has the results.

Each job runs in a process of its own. Its time is that of the call, after imports and after a
tiny job of the same kind has loaded the kernels; its memory is the process's peak.
"""

import json
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import harness
import reading_data as data
from cases.reading import EVENTS

# Each job does its set-up and gives the function to time.


def ours(path, threads, **options):
    import wordvane

    wordvane.Corpus.from_texts(["to load, the kernels"], phrases=True)
    return lambda: len(wordvane.Corpus(path, threads=threads, **options).words)


def gensim_vocab(path, threads):
    from gensim.models import Word2Vec

    def job():
        model = Word2Vec(workers=threads)
        model.build_vocab(corpus_file=path)
        return len(model.wv)

    return job


def token_lists(path):
    with open(path, encoding="utf-8") as lines:
        return [list(map(sys.intern, line.split())) for line in lines]


def scores_digest(scores):
    return f"{len(scores):,} phrases, scores sum to {sum(scores.values()):.9g}"


def our_phrases(path, threads):
    import wordvane

    wordvane.Corpus.from_texts(["to load, the kernels"], phrases=True)

    def job():
        corpus = wordvane.Corpus(path, threads=threads, phrases=True, connectors="english")
        return lambda: scores_digest({phrase.key: phrase.score for phrase in corpus.phrases})

    return job


def gensim_phrases(path, threads):
    from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases

    sentences = token_lists(path)

    def job():
        phrases = Phrases(sentences, connector_words=ENGLISH_CONNECTOR_WORDS).freeze()
        for sentence in sentences:
            phrases[sentence]
        return lambda: scores_digest(phrases.phrasegrams)

    return job


def our_events(path, threads):
    import pyarrow

    import wordvane

    wordvane.Corpus(pyarrow.table({"user": [1], "item": ["a"], "time": [1]}), **EVENTS)
    return lambda: len(wordvane.Corpus(path, threads=threads, **EVENTS).document_bounds) - 1


def pandas_events(path, threads):
    """Three times as fast as sorting by user and time together."""
    import numpy as np
    import pandas as pd

    def job():
        csv = path.endswith(".csv")
        frame = pd.read_csv(path, engine="pyarrow") if csv else pd.read_parquet(path)
        for name in ("user", "item"):
            frame[name] = pd.factorize(frame[name])[0].astype(np.int32)
        return len(frame.sort_values("time", kind="stable").groupby("user").indices)

    return job


def run(job, path, threads, repeats=1, **options):
    """The median run's seconds, megabytes and result."""
    runs = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder, "result.json")
            task = json.dumps([job.__name__, str(path), threads, options, str(out)])
            cost = harness.measure([sys.executable, __file__, "--job", task])
            seconds, result = json.loads(out.read_text())
            runs.append((seconds, cost.megabytes, result))
    return sorted(runs)[repeats // 2]


def run_here(name, path, threads, options, out):
    warnings.simplefilter("ignore")
    for file in Path(path).iterdir() if Path(path).is_dir() else [Path(path)]:
        with file.open("rb") as stream:  # so that neither side waits for the disk
            while stream.read(1 << 20):
                pass
    job = globals()[name](path, threads, **options)
    started = time.perf_counter()
    result = job()
    seconds = time.perf_counter() - started
    Path(out).write_text(json.dumps([seconds, result() if callable(result) else result]))


def compared(arguments, folder):
    text = partial(harness.unpack, arguments.data, folder=folder)
    cases = {
        "text": [(partial(text, "wiki17m.txt"), ours, gensim_vocab)],
        "phrases": [(partial(text, "wiki17m.txt"), our_phrases, gensim_phrases)],
        **{
            f"events-{kind}": [
                (partial(data.events, folder / f"events.{kind}"), our_events, pandas_events)
            ]
            for kind in ("csv", "parquet")
        },
    }
    for make, *jobs in cases[arguments.case]:
        path = make()
        first, second = (run(job, path, arguments.threads, arguments.repeats) for job in jobs)
        costs = [f"{seconds:.2f} s, {size:,.0f} MB" for seconds, size, _ in (first, second)]
        yield [path.name, *costs, f"{second[0] / first[0]:.1f}x", f"{first[2]} / {second[2]}"]


def scaled(arguments, folder):
    words = harness.unpack(arguments.data, "wiki17m.txt", folder).read_bytes()[:10_000_000].split()
    for make, size in data.SHAPES:
        paths = [make(folder / f"{make.__name__}-{n}", words, n) for n in (size // 10, size)]
        tenth, whole = (run(ours, path, arguments.threads, arguments.repeats) for path in paths)
        yield [make.__doc__, f"{tenth[0]:.2f} s", f"{whole[0]:.2f} s", f"{whole[1]:,.0f} MB"]


def main():
    parser = harness.parser(__doc__)
    cases = ["text", "phrases", "events-csv", "events-parquet", "scale"]
    parser.add_argument("case", choices=cases)
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder in which generated inputs are reused")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        if arguments.case == "scale":
            header = ["input", "a tenth of it", "all of it", "memory"]
            harness.print_table(header, scaled(arguments, folder))
        else:
            header = ["input", "wordvane", "peer", "ratio", "results"]
            harness.print_table(header, compared(arguments, folder))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--job"]:
        run_here(*json.loads(sys.argv[2]))
    else:
        main()
