"""Auto beside our skip-gram, gensim's and fastText's, each at its defaults and 100 dimensions."""

import json
import sys
import tempfile
from itertools import islice
from pathlib import Path

import numpy as np
from harness import WORDVANE, compile_source, measure, parser, print_table, unpack

import wordvane
from wordvane.analysis import Score

CORPORA = ("wiki17m.txt", "wiki2m.txt", "wiki-raw.txt", "novels.de.txt")
TOOLS = ("auto", "skipgram", "gensim", "fasttext")
SIMILARITY = ("wordsim353.tsv", "men3000.txt", "mturk771.txt", "simlex999.txt")
GERMAN = ("questions-opposites.de.txt", "questions-syntactic.de.txt")


def tokenized(name: str, folder: Path) -> Path:
    """Every tool gets the same words. wiki2m.txt is the first 2,000 lines of wiki17m.txt."""
    path = unpack(chosen.data, "wiki17m.txt" if name == "wiki2m.txt" else name, folder)
    with path.open(encoding="utf-8") as file:
        lines = list(islice(file, 2000 if name == "wiki2m.txt" else None))
    corpus, out = wordvane.Corpus.from_texts(lines, min_count=1), folder / "words.txt"
    sentences = np.split(np.array(corpus.words, object)[corpus.ids], corpus.sentence_bounds[1:-1])
    out.write_text("".join(" ".join(words) + "\n" for words in sentences), "utf-8")
    return out


def command(tool: str, corpus: Path, out: Path, seed: int) -> list:
    threads = chosen.threads
    if tool == "gensim":
        settings = json.dumps({"sg": 1, "seed": seed, "workers": threads})
        return [sys.executable, Path(__file__).with_name("peer_gensim.py"), corpus, out, settings]
    if tool == "fasttext":
        where = ["-input", corpus, "-output", out.with_suffix("")]
        return [chosen.fasttext, "skipgram", *where, "-thread", threads, "-seed", seed]
    options = ["--seed", seed, "--threads", threads, "--min-count", 5]
    return [*WORDVANE, "train", tool, corpus, "-o", out, *options]


def neighbors(vectors: wordvane.Vectors, words: list) -> list[set]:
    return [{word for word, _ in found} for found in vectors.most_similar_many(words, 10)]


def look_alikes(vectors: wordvane.Vectors) -> float:
    """The share of common words' neighbours that have four letters in a row in common with them."""
    words = vectors.words[:5000:5]
    return np.mean(
        [
            any(word[i : i + 4] in other for i in range(len(word) - 3))
            for word, found in zip(words, neighbors(vectors, words), strict=True)
            for other in found
        ]
    )


def overlap(one: wordvane.Vectors, other: wordvane.Vectors) -> float:
    both = zip(*(neighbors(vectors, one.words[::10]) for vectors in (one, other)), strict=True)
    return np.mean([len(ours & theirs) / 10 for ours, theirs in both])


def scores(vectors: wordvane.Vectors, german: bool) -> dict[str, float]:
    def score(test: str) -> Score:
        return wordvane.evaluate(vectors, chosen.data / "eval" / test)

    if german:
        return {test: score(test).score for test in GERMAN} | {"look-alikes": look_alikes(vectors)}
    semantic, syntactic = (part.score for part in score("questions-words.txt").sections[-2:])
    meaning = {"semantic": semantic} | {test: score(test).score for test in SIMILARITY}
    form = {"syntactic": syntactic, "rw.txt": score("rw.txt").score}
    means = {"meaning": np.mean([*meaning.values()]), "form": np.mean([*form.values()])}
    return meaning | form | means | {"look-alikes": look_alikes(vectors)}


def row(tool: str, corpus: Path, german: bool) -> dict[str, str]:
    out, seconds, models = corpus.with_name("out.bin"), [], []
    for seed in range(1, 1 + (chosen.seeds if tool in TOOLS[:2] else 1)):
        seconds.append(measure(command(tool, corpus, out, seed)).seconds)
        models.append(wordvane.load(out.with_suffix(".vec") if tool == "fasttext" else out))
    found = [scores(vectors, german) for vectors in models]
    means = {name: f"{100 * np.mean([each[name] for each in found]):.1f}" for name in found[0]}
    shared = f"{100 * overlap(*models[:2]):.0f}" if len(models) > 1 else ""
    return {"tool": tool, **means, "two seeds' overlap": shared, "s": f"{np.median(seconds):.1f}"}


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--corpora", nargs="+", choices=CORPORA, default=CORPORA)
    options.add_argument("--tools", nargs="+", choices=TOOLS, default=TOOLS)
    options.add_argument("--seeds", type=int, default=3, help="of wordvane's; a peer gets one")
    options.add_argument("--fasttext", type=Path, help="the path of its program")
    chosen = options.parse_args()
    compile_source()
    tools = [tool for tool in chosen.tools if tool != "fasttext" or chosen.fasttext]
    for name in chosen.corpora:
        with tempfile.TemporaryDirectory() as folder:
            text = tokenized(name, Path(folder))
            rows = [row(tool, text, name.endswith(".de.txt")) for tool in tools]
        print(f"\n{name}\n")
        print_table(list(rows[0]), [list(each.values()) for each in rows])
