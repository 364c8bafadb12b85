"""The scripts that a researcher would write for the cases of research.py, which sets their inputs.

They train in gensim's fastest mode, and map vectors from its own format.
"""

from cases import Code

TRAINING = """
import numpy as np
from gensim.models import Word2Vec
chance = np.random.default_rng(1)
def saved(lines):
    with open(scratch, "w") as file:
        file.writelines(lines)
    return scratch
"""
LOADED = """
import numpy as np
from gensim.models import KeyedVectors
vectors = KeyedVectors.load(path, mmap="r")
def unit(matrix):
    return matrix / np.linalg.norm(matrix, axis=-1, keepdims=True)
"""
DRAWING = """
from matplotlib.figure import Figure
def draw(points, names=(), colors=None):
    axes = Figure((8, 6.5), dpi=150, layout="constrained").subplots()
    axes.scatter(*points.T, c=colors)
    for name, point in zip(names, points):
        axes.annotate(name, point)
    return axes
"""
PCA = "from sklearn.decomposition import PCA\n"
# On a few points it is quicker with one thread.
TSNE = """
from openTSNE import TSNE
def tsne(units):
    return TSNE(n_jobs=threads if len(units) > 500 else 1).fit(units)
"""

STABILITY = Code(
    TRAINING,
    """
lines, found = open(text).readlines(), {word: [] for word in words}
for run in range(runs):
    sample = [lines[i] for i in chance.integers(len(lines), size=len(lines))]
    vectors = Word2Vec(corpus_file=saved(sample), **settings).wv
    for word in filter(vectors.__contains__, words):
        found[word].append(vectors.most_similar(word))
""",
)
# Retraining allows only a few shuffles, where ours takes 100, and it gives no p-values.
DRIFT = Code(
    TRAINING + "import copy\nfrom scipy.linalg import orthogonal_procrustes",
    """
first, second = (open(text).readlines() for text in texts)
own = [Word2Vec(corpus_file=text, **settings) for text in texts]
lines, distances = first + second, []
start = Word2Vec(corpus_file=saved(lines), **settings)
for split in range(1 + shuffles):
    units = []
    for part in (lines[: len(first)], lines[len(first) :]):
        model, size = copy.deepcopy(start), sum(line.count(" ") + 1 for line in part)
        model.train(corpus_file=saved(part), total_words=size, epochs=1)
        units.append(model.wv.get_normed_vectors())
    distances.append(1 - (units[0] @ orthogonal_procrustes(*units)[0] * units[1]).sum(axis=1))
    chance.shuffle(lines)
""",
)
TUNE = Code(
    TRAINING + "import optuna",
    """
def score(trial):
    rate, power = trial.suggest_float("lr", 0.01, 0.09), trial.suggest_float("power", -0.5, 1)
    model = Word2Vec(corpus_file=text, **settings | {"alpha": rate, "ns_exponent": power})
    return model.wv.evaluate_word_pairs(test)[1][0]
optuna.create_study(direction="maximize").optimize(score, trials)
""",
)
COMPARE = Code(
    TRAINING,
    """
for sg in (1, 0):
    Word2Vec(corpus_file=text, **settings | {"sg": sg}).wv.evaluate_word_pairs(test)
""",
)
WEAT = Code(
    LOADED + "from scipy.stats import permutation_test",
    """
x, y, a, b = (unit(vectors[words]) for words in lists)
x, y = ((side @ a.T).mean(axis=1) - (side @ b.T).mean(axis=1) for side in (x, y))
effect = (x.mean() - y.mean()) / np.concatenate([x, y]).std()
gap = lambda x, y, axis: x.sum(axis) - y.sum(axis)
permutation_test((x, y), gap, vectorized=True, n_resamples=200_000, alternative="greater")
""",
)
AXIS = Code(
    LOADED + "from scipy.special import stdtrit",
    """
steps = np.array([unit(vectors[b]) - unit(vectors[a]) for a, b in pairs])
words, total, n = open(listed).read().split(), steps.sum(axis=0), len(steps)
scores = unit(vectors[words]) @ unit(np.vstack([total, total - steps])).T
half = stdtrit(n - 1, 0.975) * np.sqrt((n - 1) * scores[:, 1:].var(axis=1))
ends = (scores[:, 0] + sign * half for sign in (0, -1, 1))
places = sorted(zip(*(column.tolist() for column in ends), words))
""",
    "print(*places, sep='\\n')",
)
ALIGN = Code(
    LOADED + "from scipy.linalg import orthogonal_procrustes\nother = KeyedVectors.load(reference)",
    """
shared = [word for word in vectors.index_to_key if word in other.key_to_index]
rows = [[side.key_to_index[word] for word in shared] for side in (vectors, other)]
turn = orthogonal_procrustes(unit(vectors.vectors[rows[0]]), unit(other.vectors[rows[1]]))[0]
turned = vectors.vectors @ turn
""",
)
# It tokenizes only the lines that hold the word's letters, and so cannot say how thickly it occurs.
CONTEXTS = Code(
    "import re",
    """
found = []
for number, line in enumerate(open(text, encoding="utf-8"), 1):
    if word in (line := line.lower()):
        tokens = re.findall(r"\\w+", line)
        places = (i for i, token in enumerate(tokens) if token == word)
        found += [(number, " ".join(tokens[max(i - 10, 0) : i + 11])) for i in places]
""",
    "print(*found[:: len(found) // 20 + 1], sep='\\n')",
)
EXAMPLES = Code(
    "import random\nfrom collections import Counter",
    """
lines = [line.split() for line in open(text)]
counts = Counter(word for line in lines for word in line)
pairs = [
    (word, line[j], j - i)
    for line in lines
    for i, word in enumerate(line)
    for j in range(max(i - 2, 0), min(i + 3, len(line)))
    if j != i
]
noise = random.choices(list(counts), [count**0.75 for count in counts.values()], k=5 * len(pairs))
found = [(*pair, noise[5 * i : 5 * i + 5]) for i, pair in enumerate(pairs)]
""",
    "print(*found, sep='\\n')",
)
MAPS = {
    method: Code(
        LOADED + DRAWING + imports,
        f"points = {fit}(unit(vectors.vectors[:count]))\n"
        "draw(points, vectors.index_to_key[:150]).figure.savefig(out)",
    )
    for method, imports, fit in [
        ("pca", PCA, "PCA(2).fit_transform"),
        ("tsne", TSNE, "tsne"),
    ]
}
DOCUMENTS = Code(
    LOADED + DRAWING + TSNE + "from sklearn.feature_extraction.text import TfidfVectorizer",
    """
weights = TfidfVectorizer(vocabulary=vectors.key_to_index).fit_transform(open(text))
draw(tsne(unit(weights @ vectors.vectors))).figure.savefig(out)
""",
)
ARROWS = Code(
    LOADED + DRAWING + PCA,
    """
words = [word for pair in pairs for word in pair]
axes = draw(points := PCA(2).fit_transform(unit(vectors[words])), words)
for tail, head in zip(points[::2], points[1::2]):
    axes.annotate("", head, tail, arrowprops={"arrowstyle": "-|>"})
axes.figure.savefig(out)
""",
)
LOSSES = Code(
    "from matplotlib.figure import Figure",
    """
axes = Figure((6, 3.6), dpi=150, layout="constrained").subplots()
axes.plot(range(1, len(losses) + 1), losses, "o-", label="skipgram")
axes.set(xlabel="epoch", ylabel="loss")
axes.legend()
axes.figure.savefig(out)
""",
)
# Only what such a page would hold.
REPORT = Code(
    LOADED + TSNE + "import base64, json\nfrom sklearn.cluster import KMeans",
    """
units = unit(vectors.vectors)
points, clusters = tsne(units[:count]), KMeans(12).fit_predict(units[:count])
packed = base64.b64encode(units.astype(np.float16).tobytes()).decode()
with open(out, "w") as file:
    json.dump([vectors.index_to_key, packed, np.array(points).tolist(), clusters.tolist()], file)
""",
)
