"""The memory that large corpora take to read. docs/benchmarks-reading.md has the results.

Each job runs in a process of its own. Its time is that of the call, after imports and after a
tiny job of the same kind has loaded the kernels; its memory is the process's peak.
"""

import json
import sys
import tempfile
import time
import warnings
from collections import Counter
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


def soup_loop(path, threads, read_as):
    """The usual way: BeautifulSoup on lxml, gensim's tokenizer, and a count of the words."""
    from bs4 import BeautifulSoup
    from gensim.utils import simple_preprocess

    def job():
        counts = Counter()
        for file in sorted(Path(path).iterdir()):
            soup = BeautifulSoup(file.read_bytes(), "lxml" if read_as == "html" else "xml")
            for paragraph in soup.find_all("p"):
                counts.update(simple_preprocess(paragraph.get_text()))
        return sum(count >= 5 for count in counts.values())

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
    words = first_words(arguments, folder)
    for make, size in data.SHAPES:
        paths = [make(folder / f"{make.__name__}-{n}", words, n) for n in (size // 10, size)]
        tenth, whole = (run(ours, path, arguments.threads, arguments.repeats) for path in paths)
        yield [make.__doc__, f"{tenth[0]:.2f} s", f"{whole[0]:.2f} s", f"{whole[1]:,.0f} MB"]


def first_words(arguments, folder):
    with harness.unpack(arguments.data, "wiki17m.txt", folder).open("rb") as file:
        return file.read(10_000_000).split()[:-1]


def markup(arguments, folder):
    """Folders of 100 files, each of 15,000 words."""
    words = first_words(arguments, folder)
    for kind in ("html", "xml", "tei"):
        (files := folder / f"{kind}-files").mkdir(exist_ok=True)
        for n in range(100):
            data.marked_up(files / str(n), kind, words[n * 15_000 : (n + 1) * 15_000], 15_000)
        settings = files, arguments.threads, arguments.repeats
        first, second = (run(job, *settings, read_as=kind) for job in (ours, soup_loop))
        costs = [f"{seconds:.2f} s, {size:,.0f} MB" for seconds, size, _ in (first, second)]
        yield [kind, *costs, f"{second[0] / first[0]:.1f}x", f"{first[2]} / {second[2]}"]


def kinds(arguments, folder):
    """One file of each kind, and one ten times as long with the same vocabulary."""
    words = first_words(arguments, folder)
    for kind in data.KINDS:
        row = [kind]
        for count in (arguments.words // 10, arguments.words):
            path = data.marked_up(folder / f"{kind}-{count}", kind, words, count)
            seconds, size, _ = run(ours, path, arguments.threads, read_as=kind)
            row.append(
                f"{path.stat().st_size / 1e6:,.0f} MB read in {seconds:.1f} s, {size:,.0f} MB"
            )
            if not arguments.keep:
                path.unlink()
        yield row


def main():
    parser = harness.parser(__doc__)
    cases = ["text", "phrases", "events-csv", "events-parquet", "scale", "markup", "kinds"]
    parser.add_argument("case", choices=cases)
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--words", type=int, default=20_000_000, help="in the largest of kinds")
    parser.add_argument("--keep", type=Path, help="a folder in which generated inputs are reused")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        if arguments.case == "scale":
            header = ["input", "a tenth of it", "all of it", "memory"]
            harness.print_table(header, scaled(arguments, folder))
        elif arguments.case == "kinds":
            harness.print_table(["kind", "a tenth of it", "all of it"], kinds(arguments, folder))
        else:
            rows = markup if arguments.case == "markup" else compared
            header = ["input", "wordvane", "peer", "ratio", "results"]
            harness.print_table(header, rows(arguments, folder))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--job"]:
        run_here(*json.loads(sys.argv[2]))
    else:
        main()
