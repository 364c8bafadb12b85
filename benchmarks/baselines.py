"""GloVe, LSA, PPMI-SVD, LDA and NNLM, from text to a saved model, each beside its peer."""

import sys
import tempfile
from itertools import islice
from pathlib import Path

import numpy as np
from cases.baselines import stanford_script
from harness import WORDVANE, measure, parser, print_table, unpack
from scipy.sparse.linalg import svds

import wordvane
from wordvane.models.texts import encode
from wordvane.models.topics.bags import bags, weigh
from wordvane.models.topics.inference import Bags, Mixer
from wordvane.models.training.data import TrainingData

JOBS = ("glove", "lsa", "ppmi-svd", "lda", "nnlm")
SETS = ("questions-words.txt", "wordsim353.tsv", "simlex999.txt")
PEERS = Path(__file__).with_name("baselines_peers.py")
HELD_OUT_DOCUMENTS = 200


class Race:
    """Each job yields rows of a program, its cost and its quality."""

    def __init__(self, options, folder):
        self.options, self.folder, self.saved = options, folder, folder / "ours.wv"
        self.text = unpack(options.data, "wiki17m.txt", folder)
        if options.lines:
            with self.text.open() as whole:
                self.text = folder / "part.txt"
                self.text.write_text("".join(islice(whole, options.lines)))

    def ours(self, name, *settings):
        """The cost and the model. A first run on a few lines compiles the kernels."""
        with self.text.open() as whole:
            (self.folder / "few.txt").write_text("".join(islice(whole, 20)))
        flags = ["-o", self.saved, "--threads", self.options.threads, *settings]
        measure([*WORDVANE, "train", name, self.folder / "few.txt", *flags])
        return measure([*WORDVANE, "train", name, self.text, *flags]), wordvane.load_model(
            self.saved
        )

    def peer(self, name, python=sys.executable, text=None, more=()):
        """The cost and the arrays that it saved."""
        result = self.folder / "peer.npz"
        arguments = [text or self.text, result, self.options.threads, *more]
        cost = measure([python, PEERS, name, *arguments])
        with np.load(result) as arrays:
            return cost, dict(arrays)

    def scores(self, vectors):
        found = [wordvane.evaluate(vectors, self.options.data / "eval" / s).score for s in SETS]
        return "analogies {:.1%}, WordSim-353 {:.3f}, SimLex-999 {:.3f}".format(*found)

    def glove(self):
        passes, threads = self.options.passes, self.options.threads
        cost, model = self.ours("glove", "--window", 10, "--x-max", 10, "--epochs", passes)
        yield "wordvane", cost, self.scores(model.vectors)
        if self.options.stanford:
            script = stanford_script(self.options.stanford, self.text, self.folder, threads, passes)
            cost = measure(["sh", "-c", script])
            yield "Stanford", cost, self.scores(wordvane.load(self.folder / "stanford.txt"))

    def lsa(self):
        cost, model = self.ours("lsa", "--weighting", "tf-idf")
        corpus = wordvane.Corpus(self.text)
        matrix = bags(corpus.ids, corpus.document_bounds, len(corpus.words))
        weigh(matrix, model.arrays["word_weights"], "tf-idf")
        exact = np.sort(svds(matrix, 100, return_singular_vectors=False))[::-1]

        def error(values):
            return f"singular values within {abs(values / exact - 1).max():.0e} of SciPy's"

        yield "wordvane", cost, f"{error(model.singular_values)}; {self.scores(model.vectors)}"
        cost, theirs = self.peer("lsa")
        yield "gensim", cost, error(theirs["values"])

    def ppmi_svd(self):
        cost, model = self.ours("ppmi-svd")
        yield "wordvane", cost, self.scores(model.vectors)

    def lda(self):
        whole, lines = self.text, self.text.read_text().splitlines(keepends=True)
        step = max(2, len(lines) // HELD_OUT_DOCUMENTS)
        held_out = [line.split() for line in lines[::step]]
        del lines[::step]
        self.text = self.folder / "training.txt"
        self.text.write_text("".join(lines))
        for dim in self.options.topics:
            cost, model = self.ours("lda", "--dim", dim)
            # Common words are in no topic, and are predicted by their shares of the text.
            common = model.is_common * model.vectors.counts / model.vectors.counts.sum()
            topics = (1 - common.sum()) * model.topics + common
            yield f"wordvane, {dim} topics", cost, completion(model.vectors, topics, held_out)
            for program in self.options.lda_peers:
                cost, theirs = self.peer(f"lda_{program.replace('-', '_')}", more=[dim])
                order = np.argsort(encode(model.vectors, [theirs["words"]])[0])
                yield program, cost, completion(model.vectors, theirs["topics"][:, order], held_out)
        self.text = whole

    def nnlm(self):
        cost, model = self.ours("nnlm", "--epochs", 1, "--held-out")
        text, sample = TrainingData.of(wordvane.Corpus(self.text)).split()
        text, sample = (part.with_words(model.vectors.words) for part in (text, sample))
        unigram = len(text.ids) / np.exp(np.log(text.counts[sample.ids]).mean())
        own = np.exp(model.held_out_losses[-1])
        yield "wordvane", cost, f"perplexity {own:.0f} (unigram {unigram:.0f})"
        if self.options.torch:
            ids = self.folder / "ids.npz"
            np.savez(ids, text=text.ids, bounds=text.bounds, sample=sample.ids, cuts=sample.bounds)
            cost, theirs = self.peer("nnlm", self.options.torch, ids)
            yield "PyTorch", cost, f"perplexity {theirs['perplexity']:.0f}"


def completion(vectors, topics, documents):
    """The perplexity of each document's odd words, with its mixture found from the even ones."""
    seen, asked = (encode(vectors, [words[half::2] for words in documents]) for half in (0, 1))
    cells = bags(*seen, len(vectors))
    shares, _ = Mixer(topics.T, 0.1).mix(Bags(cells.indptr, cells.indices, cells.data), 1e-5, 1)
    chances = np.einsum("tk,kt->t", shares.repeat(np.diff(asked[1]), axis=0), topics[:, asked[0]])
    return f"perplexity {np.exp(-np.log(chances).mean()):.0f}"


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    arguments.add_argument("--lines", type=int, help="use only the first lines, of 1,000 words")
    arguments.add_argument("--passes", type=int, default=15, help="of GloVe")
    arguments.add_argument("--topics", type=int, nargs="+", default=[20, 100], help="of LDA")
    arguments.add_argument(
        "--lda-peers", nargs="*", choices=["gensim", "scikit-learn"], default=["gensim"]
    )
    arguments.add_argument("--stanford", type=Path, help="the folder of Stanford's four programs")
    arguments.add_argument("--torch", type=Path, help="a Python that has PyTorch and NumPy")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        race = Race(options, Path(folder))
        rows = (
            (job, program, f"{cost.seconds:.1f}", f"{cost.megabytes:,.0f}", quality)
            for job in options.jobs
            for program, cost, quality in getattr(race, job.replace("-", "_"))()
        )
        print_table(("job", "program", "seconds", "MB", "quality"), rows)


if __name__ == "__main__":
    main()
