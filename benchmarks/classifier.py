"""The default classifier beside a tf-idf SVM and fastText, on four labelled data sets."""

import csv
import re
import tarfile
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from harness import parser, print_table
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

import wordvane

THRESHOLD = 0.25  # the peers', for several labels
FASTTEXT = {
    "banking77": {"epoch": 50, "lr": 1.0, "wordNgrams": 2, "minn": 3, "maxn": 5},
    "languages": {"epoch": 50, "lr": 1.0, "minn": 2, "maxn": 4, "dim": 32},
    "goemotions": {"epoch": 10, "lr": 0.2, "loss": "ova"},
    "bbc": {"epoch": 50, "lr": 1.0, "dim": 32},
}


def splits(folder, task):
    """Pairs of a training part and a test part, each a list of (text, labels)."""
    if task == "bbc":
        files = sorted(folder.glob("bbc/*/*.txt"))
        rows = [(file.read_text("utf-8", "replace"), [file.parent.name]) for file in files]
        texts, labels = zip(*rows, strict=True)
        folds = StratifiedGroupKFold(5, shuffle=True, random_state=0)
        for fold in folds.split(texts, np.ravel(labels), groups=texts):
            yield [[rows[i] for i in part] for part in fold]
    else:
        yield [read(next(folder.glob(f"labelled/{task}.{part}.*"))) for part in ("train", "test")]


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            return [(text, [label]) for text, label in list(csv.reader(file))[1:]]
        return [(cells[0], cells[1].split(",")) for cells in (line.split("\t") for line in file)]


def ours(task, texts, labels, new, options):
    several = task == "goemotions"
    labels = labels if several else [one for (one,) in labels]
    found = wordvane.train_classifier(texts, labels, threads=options.threads).predict(new)
    return [label or [] if several else [label] for label in found]


def tf_idf(task, texts, labels, new, options):
    """Words, and a linear SVM. For several labels, logistic regression has probabilities to cut."""
    words, classes = TfidfVectorizer(sublinear_tf=True), MultiLabelBinarizer().fit(labels)
    seen, unseen = words.fit_transform(texts), words.transform(new)
    if task != "goemotions":
        return LinearSVC().fit(seen, np.ravel(labels)).predict(unseen)[:, None]
    model = OneVsRestClassifier(LogisticRegression(C=3, solver="liblinear"))
    found = model.fit(seen, classes.transform(labels)).predict_proba(unseen)
    return classes.inverse_transform(found >= THRESHOLD)


def fast_text(task, texts, labels, new, options, tuned=False):
    import fasttext

    def spaced(text):
        return " ".join(re.sub(r"([.!?,'/()\"])", r" \1 ", text.lower()).split())

    marks = [" ".join(f"__label__{one}" for one in each) for each in labels]
    lines = [f"{mark} {spaced(text)}\n" for mark, text in zip(marks, texts, strict=True)]
    np.random.default_rng(0).shuffle(lines)
    settings, held = FASTTEXT[task], len(lines) // 10 if tuned else 0
    with tempfile.TemporaryDirectory() as folder:
        train, valid = Path(folder, "train"), Path(folder, "valid")
        train.write_text("".join(lines[held:]), "utf-8")
        valid.write_text("".join(lines[:held]), "utf-8")
        if tuned:
            settings = {"loss": settings.get("loss", "softmax")}
            settings |= {"autotuneValidationFile": str(valid), "autotuneDuration": options.autotune}
        model = fasttext.train_supervised(str(train), thread=options.threads, verbose=0, **settings)
    cut = {"k": -1, "threshold": THRESHOLD} if task == "goemotions" else {}
    found = model.predict(list(map(spaced, new)), **cut)[0]
    return [[one.removeprefix("__label__") for one in each] for each in found]


def autotuned(*arguments):
    return fast_text(*arguments, tuned=True)


def cell(side, task, folder, options):
    truth, found, started = [], [], time.perf_counter()
    for train, test in splits(folder, task):
        truth += [labels for _, labels in test]
        found += list(side(task, *zip(*train, strict=True), [text for text, _ in test], options))
    seconds, classes = time.perf_counter() - started, MultiLabelBinarizer().fit(truth)
    truth, found = classes.transform(truth), classes.transform(found)
    if task != "goemotions":
        return f"{100 * (truth == found).all(axis=1).mean():.2f} ({seconds:.0f} s)"
    micro, macro = (100 * f1_score(truth, found, average=kind) for kind in ("micro", "macro"))
    return f"{micro:.1f}, {macro:.1f} ({seconds:.0f} s)"


if __name__ == "__main__":
    sides = {side.__name__: side for side in (ours, tf_idf, fast_text, autotuned)}
    arguments = parser(__doc__)
    arguments.add_argument("--tasks", nargs="+", choices=FASTTEXT, default=[*FASTTEXT])
    arguments.add_argument("--sides", nargs="+", choices=sides, default=[*sides][:3])
    arguments.add_argument("--autotune", type=int, default=300, help="seconds for each training")
    options = arguments.parse_args()
    warnings.simplefilter("ignore", wordvane.WordvaneWarning)
    with tempfile.TemporaryDirectory() as name:
        for archive in ("labelled.tar.xz", "bbc.tar.xz"):
            with tarfile.open(options.data / archive) as packed:
                packed.extractall(name, filter="data")
        rows = (
            [task, *(cell(sides[side], task, Path(name), options) for side in options.sides)]
            for task in options.tasks
        )
        print_table(["", *options.sides], rows)
