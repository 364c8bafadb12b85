"""Document vectors beside gensim, and the BBC articles from folder to result.

python benchmarks/documents.py --data DIR [bbc] [means] [processes] [paragraphs] [short]
"""

import json
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

import numpy as np
from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from gensim.utils import simple_preprocess
from harness import WORDVANE, measure, parser, print_table, unpack
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler

import wordvane
from wordvane.analysis.documents import MeanVectors, ParagraphVectors
from wordvane.text import Tokenizer

READING = ["--encoding-errors", "replace"]
GENSIM_EMBED = """
import sys, pathlib
from gensim.models import KeyedVectors
from gensim.utils import simple_preprocess
words = KeyedVectors.load_word2vec_format(sys.argv[1], binary=True)
source = pathlib.Path(sys.argv[2])
files = (file.read_text("utf-8", "replace") for file in sorted(source.glob("*/*.txt")))
texts = files if source.is_dir() else source.open(encoding="utf-8")
rows = [words.get_mean_vector(simple_preprocess(text), pre_normalize=False) for text in texts]
documents = KeyedVectors(words.vector_size)
documents.add_vectors(list(map(str, range(len(rows)))), rows)
documents.save_word2vec_format(sys.argv[3], binary=True)
"""


def timed(work, runs=1):
    """The least time of some runs, and the result."""
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return min(times), result


def articles(folder):
    files = sorted((folder / "bbc").glob("*/*.txt"))
    return [file.read_text("utf-8", "replace") for file in files], [f.parent.name for f in files]


def command(threads, *arguments):
    line = [*WORDVANE, *map(str, arguments), *READING, "--threads", str(threads), "--json"]
    seconds, done = timed(lambda: subprocess.run(line, capture_output=True, check=True))
    return seconds, json.loads(done.stdout)


def train(folder, threads):
    return command(threads, "train", "skipgram", folder / "bbc", "-o", folder / "bbc.wv")[0]


def bbc(folder, options):
    rows = [("train skipgram", f"{train(folder, options.threads):.1f}", "")]
    given = folder / "bbc.wv", folder / "bbc"
    for method in ("mean", "tf-idf", "sif", "paragraph"):
        seconds, found = command(options.threads, "classify", *given, "--method", method)
        scores = f"{found['accuracy']:.1%}; tf-idf baseline {found['baseline']['accuracy']:.1%}"
        rows.append((f"classify, {method}", f"{seconds:.1f}", scores))
        seconds, found = command(options.threads, "cluster", *given, "--method", method)
        scores = f"purity {found['purity']:.1%}, NMI {found['nmi']:.3f}"
        rows.append((f"cluster, {method}", f"{seconds:.1f}", scores))
    print_table(["command", "seconds", "scores"], rows)


def bbc_vectors(folder, options):
    if not (folder / "bbc.wv").exists():
        train(folder, options.threads)
    return wordvane.load(folder / "bbc.wv")


def means(folder, options):
    vectors, texts = bbc_vectors(folder, options), articles(folder)[0]
    peer, ours = vectors.to_gensim(), MeanVectors(vectors, threads=options.threads)
    wiki = unpack(options.data, "wiki-raw.txt", folder).read_text("utf-8").splitlines()
    wiki = [line for line in wiki if " the " in line]

    def loop(texts, split=simple_preprocess):
        return [peer.get_mean_vector(split(text), pre_normalize=False) for text in texts]

    assert np.allclose(loop(texts[:99], vectors.tokenizer), ours.transform(texts[:99]), atol=1e-5)
    jobs = {
        "BBC articles": (texts, ours.transform),
        f"{len(wiki):,} paragraphs of Wikipedia": (wiki, ours.transform),
        "500 articles, a call for each": (
            texts[:500],
            lambda ts: [ours.transform([t]) for t in ts],
        ),
    }
    times = {
        name: (timed(lambda: work(some), 3)[0], timed(lambda: loop(some))[0])  # noqa: B023
        for name, (some, work) in jobs.items()
    }
    print_ratios(times)


def processes(folder, options):
    bbc_vectors(folder, options).save(words := folder / "bbc.bin")
    times = {}
    for source in (folder / "bbc", unpack(options.data, "wiki17m.txt", folder)):
        ours = [*WORDVANE, "embed", words, source, "-o", folder / "ours.bin", *READING]
        theirs = [sys.executable, "-c", GENSIM_EMBED, words, source, folder / "theirs.bin"]
        times[source.name] = (
            measure([*ours, "--threads", options.threads]).seconds,
            measure(theirs).seconds,
        )
    print_ratios(times)


def print_ratios(times):
    rows = ((name, f"{a:.3f}", f"{b:.2f}", f"{b / a:.1f}x") for name, (a, b) in times.items())
    print_table(["texts", "wordvane, s", "gensim, s", "ratio"], rows)


def accuracy(matrix, labels, lists):
    """By one classifier for both sides, on folds that keep duplicates together."""
    model = make_pipeline(Normalizer(), StandardScaler(), LogisticRegression(C=0.1, max_iter=1000))
    groups = list(map(" ".join, lists))
    return f"{cross_val_score(model, matrix, labels, groups=groups, cv=GroupKFold(5)).mean():.1%}"


def paragraphs(folder, options, words=None, epochs=10):
    texts, labels = articles(folder)
    lists = [Tokenizer()(text)[:words] for text in texts]
    (folder / "lines.txt").write_text("".join(f"{' '.join(text)}\n" for text in lists), "utf-8")
    tagged = [TaggedDocument(text, [i]) for i, text in enumerate(lists)]
    same = {"epochs": epochs, "negative": 5, "sample": 1e-3, "min_count": 5}
    theirs = {"dm": 0, "vector_size": 100, "alpha": 0.025, "workers": options.threads, **same}
    ours = ParagraphVectors(100, lr=0.025, threads=options.threads, **same)
    ours.fit_transform(lists[:50])  # loads the kernels

    training, inferring = timed(lambda: ours.fit(lists), 3), timed(lambda: ours.transform(lists), 3)
    from_file = timed(lambda: Doc2Vec(corpus_file=str(folder / "lines.txt"), **theirs))
    from_lists = timed(lambda: Doc2Vec(tagged, **theirs))
    inferred = timed(lambda: [from_lists[1].infer_vector(text) for text in lists])
    rows = [
        ("training: wordvane", training[0], ours.document_vectors_),
        ("gensim, corpus_file", from_file[0], from_file[1].dv.vectors),
        ("gensim, lists", from_lists[0], from_lists[1].dv.vectors),
        ("inference: wordvane", *inferring),
        ("gensim, infer_vector", *inferred),
    ]
    cells = ((name, f"{s:.3f}", accuracy(matrix, labels, lists)) for name, s, matrix in rows)
    print_table([f"{epochs} epochs, {words or 'all'} words", "seconds", "accuracy"], cells)


def short(folder, options):
    paragraphs(folder, options, words=30, epochs=50)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (bbc, means, processes, paragraphs, short)}
    arguments = parser(__doc__)
    arguments.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; default: all")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        with tarfile.open(options.data / "bbc.tar.xz") as archive:
            archive.extractall(scratch, filter="data")
        for name in options.parts or parts:
            parts[name](Path(scratch), options)
            print()
