"""How well document vectors classify and cluster the BBC articles. ratios.py has the times."""

import tarfile
import tempfile
from pathlib import Path

from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from harness import parser, print_table
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler

import wordvane
from wordvane.analysis.documents import ParagraphVectors
from wordvane.text import Tokenizer


def methods(folder, threads):
    reading = {"encoding_errors": "replace", "threads": threads}
    corpus = wordvane.Corpus(folder, **reading)
    model = wordvane.train(corpus, wordvane.SkipGram(), seed=1, threads=threads)
    for method in ("mean", "tf-idf", "sif", "paragraph"):
        scores = wordvane.classify(model, folder, method=method, **reading)
        clusters = wordvane.cluster(model, folder, method=method, **reading)
        shares = scores.accuracy, scores.baseline.accuracy, clusters.purity
        yield method, *map("{:.1%}".format, shares), f"{clusters.nmi:.3f}"


def accuracy(matrix, labels, lists):
    """By one classifier for both sides, on folds that keep duplicates together."""
    model = make_pipeline(Normalizer(), StandardScaler(), LogisticRegression(C=0.1, max_iter=1000))
    groups = list(map(" ".join, lists))
    return f"{cross_val_score(model, matrix, labels, groups=groups, cv=GroupKFold(5)).mean():.1%}"


def paragraphs(folder, threads, words, epochs):
    files = sorted(folder.glob("*/*.txt"))
    labels = [file.parent.name for file in files]
    lists = [Tokenizer()(file.read_text("utf-8", "replace"))[:words] for file in files]
    lines = folder.with_name("lines.txt")
    lines.write_text("".join(f"{' '.join(text)}\n" for text in lists), "utf-8")
    same = {"epochs": epochs, "negative": 5, "sample": 1e-3, "min_count": 5}
    theirs = {"dm": 0, "vector_size": 100, "alpha": 0.025, "workers": threads, **same}
    ours = ParagraphVectors(100, lr=0.025, threads=threads, **same).fit(lists)
    peer = Doc2Vec([TaggedDocument(text, [i]) for i, text in enumerate(lists)], **theirs)
    found = {
        "trained: wordvane": ours.document_vectors_,
        "gensim, lists": peer.dv.vectors,
        "gensim, corpus_file": Doc2Vec(corpus_file=str(lines), **theirs).dv.vectors,
        "inferred: wordvane": ours.transform(lists),
        "gensim": [peer.infer_vector(text) for text in lists],
    }
    return ((name, accuracy(matrix, labels, lists)) for name, matrix in found.items())


if __name__ == "__main__":
    options = parser(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        with tarfile.open(options.data / "bbc.tar.xz") as archive:
            archive.extractall(scratch, filter="data")
        given = Path(scratch, "bbc"), options.threads
        print_table(["method", "accuracy", "baseline", "purity", "NMI"], methods(*given))
        for words, epochs in ((None, 10), (30, 50)):
            print()
            title = f"{epochs} epochs, {words or 'all'} words"
            print_table([title, "accuracy"], paragraphs(*given, words, epochs))
