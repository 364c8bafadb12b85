"""Stability, drift, bias, passages, tuning, comparisons, examples, figures and the report."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from training import USUAL, flags, gensim_settings

import wordvane
from cases import Case, Code
from cases import research_peers as peers
from cases.inputs import Inputs

# gensim's skip-gram allows only few epochs and runs, which counts against wordvane.
SETTINGS, RUNS = USUAL | {"epochs": 2}, 3
PAIRS = "he:she his:her man:woman king:queen father:mother son:daughter boy:girl brother:sister"


def peer(name: str, script: Code, **values: object) -> dict[str, Code]:
    plain = {key: str(v) if isinstance(v, Path) else v for key, v in values.items()}
    given = "".join(f"{key} = {value!r}\n" for key, value in plain.items())
    return {name: script._replace(setup=given + script.setup)}


def ours(call: str, tiny: object = None, real: object = None, setup: str = "") -> Code:
    """In `call`, `given` is `tiny` during the setup, and then `real`."""
    tiny, real = (str(v) if isinstance(v, Path) else v for v in (tiny, real))
    start = "import wordvane\nfrom wordvane import report"
    return Code(f"{start}\n{setup}\ngiven = {tiny!r}\n{call}\ngiven = {real!r}", call)


def trained(inputs: Inputs) -> Path:
    def make(path: Path) -> None:
        wordvane.train(inputs.wiki(2_000_000), wordvane.SkipGram(epochs=5)).save(path)

    return inputs.made("research.wv", make)


def for_gensim(inputs: Inputs, vectors: Path) -> Path:
    def make(path: Path) -> None:
        wordvane.load(vectors).to_gensim().save(str(path), sep_limit=0)

    return inputs.made(f"{vectors.stem}.kv", make)


def halves(inputs: Inputs, words: int) -> list[str]:
    lines = [line.split() for line in inputs.wiki(words).read_text().splitlines()]
    parts = lines[: len(lines) // 2], lines[len(lines) // 2 :]
    return [str(inputs.lines(f"wiki-{words}-{i}.txt", parts[i].copy)) for i in (0, 1)]


def retraining(inputs: Inputs, words: int) -> Iterator[Case]:
    threads, tiny, text = inputs.threads, inputs.wiki(30_000), inputs.wiki(words)
    test, size = str(inputs.data / "eval" / "wordsim353.tsv"), f"{words:,} words"
    theirs = {"text": text, "test": test, "scratch": inputs.work / "tokens.txt"}
    theirs["settings"] = gensim_settings("skipgram", SETTINGS, 1, threads)
    options = flags("--", SETTINGS | {"threads": threads})
    how = f"settings=wordvane.SkipGram(**{SETTINGS}), threads={threads}"

    for count in (1, 500) if words < 10**6 else (1,):
        asked = wordvane.Corpus(text).words[:count]
        yield Case(
            f"stability, {RUNS} runs" + f", of {count} words" * (count > 1),
            size,
            ours(
                f"wordvane.stability(*given, runs={RUNS}, {how})",
                (str(tiny), "the"),
                (str(text), asked),
            ),
            ["stability", text, *asked, "--runs", RUNS, *options],
            peer("gensim", peers.STABILITY, words=asked, runs=RUNS, **theirs),
        )
    both = halves(inputs, words)
    yield Case(
        "drift",
        size,
        ours(f"wordvane.drift(*given, {how})", halves(inputs, 30_000), both),
        ["drift", *both, *options],
        peer("gensim and SciPy", peers.DRIFT, texts=both, shuffles=RUNS, **theirs),
    )
    named = ",".join(f"{name}={value}" for name, value in SETTINGS.items())
    model = "skipgram:" + named.replace(f",lr={SETTINGS['lr']}", "")
    search = f"{test!r}, models={model!r}, trials={RUNS}, threads={threads}"
    yield Case(
        f"tune, {RUNS} trials",
        size,
        ours(f"wordvane.tune(given, {search})", inputs.wiki(100_000), text),
        ["tune", text, "--test", test, "--model", model, "--trials", RUNS, "--threads", threads],
        peer("gensim and Optuna", peers.TUNE, trials=RUNS, **theirs),
    )
    models = [f"{kind}:{named}" for kind in ("skipgram", "cbow")]
    yield Case(
        "compare, two models",
        size,
        ours(f"wordvane.compare(given, {models}, {test!r}, threads={threads})", tiny, text),
        ["compare", text, "--test", test, "--models", *models, "--threads", threads],
        peer("gensim", peers.COMPARE, **theirs),
    )


def passages(inputs: Inputs) -> Iterator[Case]:
    texts = {f"{words:,} words": inputs.wiki(words) for words in (100_000, 1_000_000, 10_000_000)}
    for size, text in texts.items():
        yield Case(
            "contexts",
            size,
            ours(
                f"wordvane.contexts(given, 'war', threads={inputs.threads})", inputs.sentence, text
            ),
            ["contexts", text, "war", "--threads", inputs.threads],
            peer("a regular expression", peers.CONTEXTS, text=text, word="war"),
        )
    texts = {f"{words:,} words": inputs.wiki(words) for words in (3000, 30_000)}
    for size, text in ({"one sentence": inputs.sentence} | texts).items():
        call = "wordvane.examples(wordvane.Corpus(given, min_count=1), 'skipgram:window=2')"
        yield Case(
            "examples",
            size,
            ours(call, inputs.sentence, text),
            ["examples", "skipgram", text, "--window", 2, "--min-count", 1],
            peer("plain Python", peers.EXAMPLES, text=text),
        )


def bias(inputs: Inputs) -> Iterator[Case]:
    path = trained(inputs)
    words, pairs = wordvane.load(path).words, [pair.split(":") for pair in PAIRS.split()]
    opened, theirs = f"vectors = wordvane.load({str(path)!r})", for_gensim(inputs, path)
    for size, splits in [(8, "all 12,870"), (25, "200,000")]:
        lists = [words[100 + first :: 4][:size] for first in range(4)]
        named = dict(zip("xyab", map(",".join, lists), strict=True))
        yield Case(
            "WEAT",
            f"{size} words a set, {splits} splits",
            ours("wordvane.weat(vectors, *given)", [some[:2] for some in lists], lists, opened),
            ["bias", path, *flags("-", named)],
            peer("gensim and SciPy", peers.WEAT, path=theirs, lists=lists),
        )
    for size in (1, 2000, 20_000):
        listed = inputs.lines(f"words-{size}.txt", partial(zip, words[100 : 100 + size]))
        call = f"wordvane.project(vectors, {pairs}, open(given).read().split())"
        yield Case(
            "axis of eight pairs",
            "one word" if size == 1 else f"{size:,} words",
            ours(call, inputs.work / "words-1.txt", listed, opened),
            ["bias", path, listed, "--axis", PAIRS.replace(" ", ",")],
            peer("gensim and SciPy", peers.AXIS, path=theirs, pairs=pairs, listed=listed),
        )


def aligning(inputs: Inputs) -> Iterator[Case]:
    def make(size: int, seed: int, path: Path) -> None:
        chance = np.random.default_rng(seed)
        words = [f"w{number}" for number in chance.permutation(size + size // 10)[:size]]
        wordvane.Vectors(words, chance.standard_normal((size, 100), np.float32)).save(path)

    for size in (20_000, 200_000):
        both = [inputs.made(f"align-{size}-{i}.wv", partial(make, size, i)) for i in (0, 1)]
        opened = f"both = list(map(wordvane.load, {list(map(str, both))}))"
        one, other = (for_gensim(inputs, path) for path in both)
        yield Case(
            "align",
            f"{size:,} words",
            ours("wordvane.align(*both)", setup=opened),
            None,
            peer("gensim and SciPy", peers.ALIGN, path=one, reference=other),
        )


def pictures(inputs: Inputs) -> Iterator[Case]:
    path, out, threads = trained(inputs), inputs.work / "out.png", inputs.threads
    opened = f"vectors = wordvane.load({str(path)!r})"
    theirs = {"path": for_gensim(inputs, path), "out": out, "threads": threads}

    def drawn(figure: str, tiny: object = None, real: object = None) -> Code:
        return ours(f"report.save_figure(report.{figure}, {str(out)!r})", tiny, real, opened)

    for method, count in [("tsne", 200), ("tsne", 2000), ("pca", 2000)]:
        how = {"top-words": count, "method": method, "threads": threads}
        figure = f"plot_map(vectors, top_words=given, method={method!r}, threads={threads})"
        library = "openTSNE" if method == "tsne" else "scikit-learn"
        yield Case(
            f"plot words, {'t-SNE' if method == 'tsne' else 'PCA'}",
            f"{count:,} words",
            drawn(figure, 10, count),
            ["plot", "words", path, "-o", out, *flags("--", how)],
            peer(f"{library} and Matplotlib", peers.MAPS[method], count=count, **theirs),
        )
    for count in (100, 1000):
        text = inputs.wiki(1000 * count)
        yield Case(
            "plot documents",
            f"{count:,} of 1,000 words",
            drawn(f"plot_documents(vectors, given, threads={threads})", inputs.wiki(10_000), text),
            ["plot", "documents", path, text, "-o", out, "--threads", threads],
            peer("openTSNE and Matplotlib", peers.DOCUMENTS, text=text, **theirs),
        )
    pairs = [pair.split(":") for pair in PAIRS.split()]
    yield Case(
        "plot analogies",
        "eight pairs",
        drawn(f"plot_analogies(vectors, {pairs})"),
        ["plot", "analogies", path, *PAIRS.split(), "-o", out],
        peer("scikit-learn and Matplotlib", peers.ARROWS, pairs=pairs, **theirs),
    )
    yield Case(
        "plot losses",
        "five epochs",
        drawn("plot_losses(vectors)"),
        ["plot", "losses", path, "-o", out],
        peer("Matplotlib", peers.LOSSES, losses=wordvane.load_model(path).losses, out=out),
    )
    page = theirs["out"] = inputs.work / "out.html"
    for count in (500, 5000):
        call = f"wordvane.write_report(vectors, {str(page)!r}, top_words=given, threads={threads})"
        yield Case(
            "report",
            f"{count:,} words mapped",
            ours(call, 30, count, opened),
            ["report", path, "-o", page, "--top-words", count, "--threads", threads],
            peer("openTSNE and scikit-learn", peers.REPORT, count=count, **theirs),
        )


def cases(inputs: Inputs) -> Iterator[Case]:
    for words in (100_000, 1_000_000):
        yield from retraining(inputs, words)
    for part in (passages, bias, aligning, pictures):
        yield from part(inputs)
