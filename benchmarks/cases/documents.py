"""Documents' vectors, classifying and clustering by them, and scoring recommendations."""

import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import wordvane
from cases import Case, Code
from cases.inputs import Inputs
from cases.vectors import GENSIM, USUAL, file, opened

OURS = "from wordvane.analysis.documents import *\n"
LOOP = """
import numpy as np
lists = (simple_preprocess(text, min_len=1) or [""] for text in texts)
rows = np.array([v.get_mean_vector(words, pre_normalize=False) for words in lists])
"""
# A product with a sparse matrix of counts is several times as fast as gensim's loop.
SKLEARN = """
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize
"""
COUNTS = """
counter = CountVectorizer(vocabulary=v.key_to_index, token_pattern=r"\\w+", dtype=np.float32)
counts = counter.transform(texts)
"""
WEIGHTED = {
    "mean": "rows = normalize(counts, 'l1') @ v.vectors\n",
    "tf-idf": "rows = TfidfTransformer(norm='l1').fit_transform(counts) @ v.vectors\n",
    "sif": """
weights = 1e-3 / (1e-3 + np.ravel(counts.sum(axis=0)) / counts.sum())
rows = normalize(counts.multiply(weights).tocsr(), "l1") @ v.vectors
common = np.linalg.eigh(rows.T @ rows)[1][:, -1]
rows -= np.outer(rows @ common, common)
""",
}
FOLDS = """
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
model = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, max_iter=1000))
cross_val_predict(model, normalize(rows), labels)
cross_val_predict(make_pipeline(TfidfTransformer(sublinear_tf=True), LinearSVC()), counts, labels)
"""
KMEANS = "from sklearn.cluster import KMeans\n"
SAVE = """
result = KeyedVectors(rows.shape[1])
result.add_vectors(list(map(str, range(len(rows)))), rows)
result.save_word2vec_format({!r}, binary=True)
"""
NEXT_ITEM = """
baskets = [line.split() for line in open({!r})]
asked = [basket[-2:] for basket in baskets if len(basket) > 1 and basket[-2] in v]
near = {{item: dict(v.most_similar(item)) for item in {{item for item, _ in asked}}}}
sum(last in near[item] for item, last in asked)
"""


class Texts(NamedTuple):
    name: str
    path: Path
    """A file with a document on each line, or a folder for each class."""

    def code(self) -> str:
        """Reads `texts`, and for folders `labels`."""
        if self.path.is_file():
            return f"texts = open({str(self.path)!r}, encoding='utf-8').read().splitlines()\n"
        return f"""
import pathlib
files = sorted(pathlib.Path({str(self.path)!r}).glob("*/*.txt"))
texts, labels = [f.read_text("utf-8") for f in files], [f.parent.name for f in files]
"""


def articles(inputs: Inputs, step: int) -> Texts:
    """Every `step`-th BBC article, as UTF-8."""

    def unpack(folder: Path) -> None:
        with tarfile.open(inputs.data / "bbc.tar.xz") as archive:
            for member in [m for m in archive if m.name.endswith(".txt")][::step]:
                path = folder.joinpath(*Path(member.name).parts[-2:])
                path.parent.mkdir(parents=True, exist_ok=True)
                text = archive.extractfile(member).read().decode(errors="replace")
                path.write_text(text, "utf-8")

    folder = inputs.made(f"articles-{step}", unpack)
    return Texts(f"{len(list(folder.glob('*/*'))):,} articles", folder)


def ours(inputs: Inputs, texts: Texts, call: str, warm: str = "") -> Code:
    """The call is first made on enough articles to load its kernels, those for threads too."""
    first = articles(inputs, 10).code() + f"texts *= 2\nlabels *= 2\n{warm or call}\n"
    return Code(opened(inputs, USUAL)[0] + OURS + first + texts.code(), call)


def by_sklearn(inputs: Inputs, texts: Texts, method: str, then: str = "", finish: str = "") -> Code:
    imports = "".join(f"{line}\n" for line in then.splitlines() if line.startswith("from "))
    setup = opened(inputs, USUAL)[1] + SKLEARN + imports + texts.code()
    return Code(setup, COUNTS + WEIGHTED[method] + then, finish)


def by_gensim(inputs: Inputs, texts: Texts, finish: str = "") -> Code:
    setup = opened(inputs, USUAL)[1] + "from gensim.utils import simple_preprocess\n"
    return Code(setup + texts.code(), LOOP, finish)


def embedding(inputs: Inputs, texts: Texts, method: str = "mean", loop: bool = False) -> Case:
    """With `loop`, the texts are so few that gensim's loop could be the faster peer."""
    out = inputs.work / "out.bin"
    finish = SAVE.format(str(out))
    peers = {"scikit-learn": by_sklearn(inputs, texts, method, finish=finish)}
    if loop:
        peers["gensim"] = by_gensim(inputs, texts, finish)
    api = ours(inputs, texts, f"MeanVectors(v, {method!r}).fit_transform(texts)")
    command = ["embed", file(inputs, USUAL, "wv"), texts.path, "--method", method, "-o", out]
    return Case(f"embed, {method}", texts.name, api, command, peers)


def singly(inputs: Inputs, texts: Texts) -> Case:
    call = "[means.transform([text]) for text in texts]"
    api = ours(inputs, texts, call, "means = MeanVectors(v).fit(texts)\nmeans.transform(texts[:1])")
    peers = {"gensim": by_gensim(inputs, texts)}
    return Case("embed, a call for each", texts.name, api, None, peers)


def paragraphs(inputs: Inputs, texts: Texts, infer: bool = False) -> Case:
    """From token lists, with the same settings on both sides."""
    same = {"epochs": 10, "negative": 5, "sample": 1e-3, "min_count": 5}
    split = texts.code() + "lists = [text.lower().split() for text in texts]\n"
    fit = f"model = ParagraphVectors(100, threads={inputs.threads}, **{same}).fit(lists)\n"
    tagged = "[TaggedDocument(words, [i]) for i, words in enumerate(lists)]"
    train = f"model = Doc2Vec({tagged}, dm=0, workers={inputs.threads}, **{same})\n"
    setup = "from gensim.models.doc2vec import Doc2Vec, TaggedDocument\n" + split
    api, peer = Code(OURS + split + fit, fit), Code(setup, train)
    if infer:
        api = Code(api.setup + "model.transform(lists[:9])", "model.transform(lists)")
        peer = Code(setup + train, "[model.infer_vector(words) for words in lists]")
    feature = f"paragraph vectors, {'inference' if infer else 'training'}"
    return Case(feature, texts.name, api, None, {"gensim": peer})


def bags(inputs: Inputs, texts: Texts) -> Case:
    api = ours(inputs, texts, "BagOfWords('tf-idf').fit_transform(texts)")
    setup = "from sklearn.feature_extraction.text import TfidfVectorizer\n" + texts.code()
    peer = Code(setup, "TfidfVectorizer(sublinear_tf=True).fit_transform(texts)")
    return Case("bag of words", texts.name, api, None, {"scikit-learn": peer})


def classifying(inputs: Inputs, texts: Texts) -> Case:
    api = ours(inputs, texts, "classify(v, texts, labels, method='mean')")
    command = ["classify", file(inputs, USUAL, "wv"), texts.path, "--method", "mean"]
    peers = {"scikit-learn": by_sklearn(inputs, texts, "mean", FOLDS)}
    return Case("classify, with baseline", texts.name, api, command, peers)


def labelling(inputs: Inputs, texts: Texts) -> Case:
    """The peer's classifier is a product with coefficients, which costs it nothing to load."""

    def train(path: Path) -> None:
        found = wordvane.classify(
            file(inputs, USUAL, "wv"), articles(inputs, 10).path, method="mean"
        )
        found.classifier.save(path)

    path = str(inputs.made("classifier.wv", train))
    warm = f"model = load_classifier({path!r})\nmodel.predict(texts)"
    peer = by_sklearn(inputs, texts, "mean", "(normalize(rows) @ np.ones((100, 5))).argmax(1)")
    api, command = ours(inputs, texts, "model.predict(texts)", warm), ["classify", path, texts.path]
    return Case("apply a classifier", texts.name, api, command, {"scikit-learn": peer})


def clustering(inputs: Inputs, texts: Texts) -> Case:
    api = ours(inputs, texts, "cluster(v, texts, 5)")
    command = ["cluster", file(inputs, USUAL, "wv"), texts.path, "-k", 5]
    peer = by_sklearn(inputs, texts, "tf-idf", KMEANS + "KMeans(5, n_init=10).fit(normalize(rows))")
    return Case("cluster documents", texts.name, api, command, {"scikit-learn": peer})


def clustering_words(inputs: Inputs, words: int) -> Case:
    setup, theirs = opened(inputs, USUAL)
    call = f"wordvane.cluster(v, k=20, top_words={words})"
    api = Code(setup + "wordvane.cluster(v, top_words=50)", call)
    peer = Code(theirs + KMEANS, f"KMeans(20, n_init=10).fit(v.get_normed_vectors()[:{words}])")
    command = ["cluster", file(inputs, USUAL, "wv"), "-k", 20, "--top-words", words]
    return Case("cluster words", f"{words:,} words", api, command, {"scikit-learn": peer})


def recommending(inputs: Inputs, count: int) -> Case:
    def first() -> Iterator[list[str]]:
        return map(str.split, inputs.baskets.read_text().splitlines()[:count])

    baskets = str(inputs.lines(f"baskets-{count}.txt", first))
    reading = {"tokenizer": "whitespace", "unit": "line", "hold_out_last": True, "min_count": 5}

    def train(path: Path) -> None:
        model = wordvane.train(wordvane.Corpus(baskets, **reading), wordvane.CBOW(epochs=2))
        model.vectors.to_gensim().save(f"{path}.kv")
        model.save(path)

    model = str(inputs.made(f"baskets-{count}.wv", train))
    call = f"evaluate_next_item(v, {baskets!r}, **{reading})"
    setup = "import wordvane\nfrom wordvane.analysis.next_item import evaluate_next_item\n"
    api = Code(f"{setup}v = wordvane.load({model!r})\n{call}", call)
    peer = Code(f"{GENSIM}v = KeyedVectors.load({model + '.kv'!r})", NEXT_ITEM.format(baskets))
    command = ["evaluate", model, baskets, "--next-item"]
    return Case("score the next item", f"{count:,} baskets", api, command, {"gensim": peer})


def cases(inputs: Inputs) -> Iterator[Case]:
    few, all_articles = articles(inputs, 10), articles(inputs, 1)
    sentences = inputs.lines("sentences.txt", lambda: [inputs.sentence.read_text().split()] * 1000)
    for texts in (Texts("one sentence", inputs.sentence), few):
        yield embedding(inputs, texts, loop=True)
    for method in WEIGHTED:
        yield embedding(inputs, all_articles, method)
    yield embedding(inputs, Texts("raw text", inputs.given("wiki-raw.txt")))
    yield embedding(inputs, Texts("short lines", inputs.short_lines))
    yield singly(inputs, Texts("1,000 sentences", sentences))
    yield singly(inputs, few)
    yield bags(inputs, all_articles)
    yield bags(inputs, Texts("Russian novel", inputs.given("anna-karenina.ru.txt")))
    yield paragraphs(inputs, few, infer=True)
    yield labelling(inputs, all_articles)
    for case in (paragraphs, classifying, clustering):
        yield from (case(inputs, texts) for texts in (few, all_articles))
    yield from (clustering_words(inputs, words) for words in (3000, 30_000))
    yield from (recommending(inputs, count) for count in (10_000, 100_000))
