"""Large corpora and vocabularies, beside gensim. docs/scale.md has the results.

Each job runs in a process of its own, whose peak memory includes the pages that it has mapped.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

import harness
import numpy as np
from reading_data import first_lines, once

DIM, BLOCK, LINE = 100, 10_000_000, 25
PEER_LINES = 160_000
SETTINGS = {"window": 5, "negative": 5, "sample": 1e-3, "epochs": 1}


def spelled(ids):
    """Word n is n in base 26, with three letters at least, then zeros and a space, in 8 bytes."""
    letters = np.zeros((len(ids), 8), np.uint8)
    for place in range(6):
        letters[:, place] = (97 + ids // 26**place % 26) * ((place < 3) | (ids >= 26**place))
    letters[:, 7] = 32
    return letters.view(np.uint64).ravel()


@once
def zipf(path, words, tokens, line=LINE, singletons=0):
    """Blocks of 10 M tokens. Each has every word, by Zipf's law, in an order of its own."""
    ranks, chance = np.arange(1, words + 1), np.random.default_rng(0)
    scale, new = BLOCK / 10, singletons * BLOCK // tokens
    for _ in range(30):
        counts = np.maximum(1, np.round(scale / ranks)).astype(int)
        scale *= (BLOCK - new) / counts.sum()
    counts[0] += BLOCK - new - counts.sum()
    common = spelled(ranks - 1).repeat(counts)
    with path.open("wb") as file:
        for block in range(tokens // BLOCK):
            bag = np.append(common, spelled(words + block * new + np.arange(new)))
            chance.shuffle(bag)
            letters = bag.view(np.uint8)
            letters[8 * line - 1 :: 8 * line] = 10
            file.write(letters[letters > 0])


# Each job gives its figures by name.


def read(path, threads, **options):
    import wordvane

    wordvane.Corpus.from_texts(["to load, the kernels"], phrases=True)
    started = time.perf_counter()
    corpus = wordvane.Corpus(path, threads=threads, **options)
    return corpus, {"reading": time.perf_counter() - started, "words": len(corpus.words)}


def reading(path, threads, **options):
    return read(path, threads, **options)[1]


def ours(path, threads, model, **changes):
    """As the command does it: with checkpoints, and saving the model."""
    import wordvane
    from wordvane.models import MODELS
    from wordvane.models.training.epochs import EpochLoop

    corpus, figures = read(path, threads, min_count=1)
    settings, untimed = (
        MODELS[model](dim=DIM, lr=0.025, **SETTINGS | changes),
        EpochLoop.run,
    )
    wordvane.train([list("to load the kernels")], MODELS[model](epochs=1, sample=0))

    def timed(*arguments):
        started = time.perf_counter()
        history = untimed(*arguments)
        figures[model] = len(corpus.ids) / (time.perf_counter() - started)
        return history

    EpochLoop.run = timed
    with tempfile.TemporaryDirectory() as folder:
        checkpoint = Path(folder, "checkpoint")
        trained = wordvane.train(corpus, settings, threads=threads, checkpoint=checkpoint)
        trained.save(Path(folder, "model.wv"))
    return figures


def gensim(path, threads):
    """With the whole vocabulary, on the first lines, less the time that a call takes to start."""
    from gensim.models import Word2Vec

    model, figures = Word2Vec(vector_size=DIM, min_count=1, workers=threads, **SETTINGS), {}
    model.build_vocab(corpus_file=path)
    with tempfile.TemporaryDirectory() as folder:
        one, many = (first_lines(Path(folder, str(n)), Path(path), n) for n in (1, PEER_LINES))

        def seconds(file, lines):
            started = time.perf_counter()
            model.train(corpus_file=str(file), total_words=lines * LINE, epochs=1)
            return time.perf_counter() - started

        setting_up = seconds(one, 1)
        for name, model.sg in (("skipgram", 1), ("cbow", 0)):
            figures[name] = PEER_LINES * LINE / (seconds(many, PEER_LINES) - setting_up)
    return figures


def run(job, path, threads, **options):
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "result.json")
        task = json.dumps([job.__name__, str(path), threads, options, str(out)])
        cost = harness.measure([sys.executable, __file__, "--job", task])
        return json.loads(out.read_text()) | cost._asdict()


def beyond_tables(figures):
    return f"{figures['megabytes'] - 2 * figures['words'] * DIM * 4 / 1e6:,.0f} MB"


def billion(folder, arguments):
    yield ["tokens", "reading", "words/s", "whole process", "peak beyond the tables"]
    for tokens in (BLOCK, arguments.tokens):
        path = zipf(folder / f"zipf-1000000-{tokens}.txt", 10**6, tokens)
        got = run(ours, path, arguments.threads, model=arguments.model, sample=1e-5)
        times = [
            f"{got['reading']:.1f} s",
            f"{got[arguments.model]:,.0f}",
            f"{got['seconds']:.0f} s",
        ]
        yield [f"{tokens:,}", *times, beyond_tables(got)]


def vocabulary(folder, arguments):
    yield ["words", "model", "words/s", "gensim's", "ratio", "peak beyond the tables", "gensim's"]
    for words in (10**6, 3 * 10**6):
        path = zipf(folder / f"zipf-{words}-{BLOCK}.txt", words, BLOCK)
        peer = run(gensim, path, arguments.threads) | {"words": words}
        for model in ("skipgram", "cbow"):
            got = run(ours, path, arguments.threads, model=model)
            rates = [
                f"{got[model]:,.0f}",
                f"{peer[model]:,.0f}",
                f"{got[model] / peer[model]:.1f}x",
            ]
            yield [f"{words:,}", model, *rates, beyond_tables(got), beyond_tables(peer)]


def shapes(folder, arguments):
    yield ["100 M tokens", "reading", "words kept", "peak"]
    for name, line, singletons, options in (
        ("in lines of two", 2, 0, {}),
        ("of which 40 M occur once", LINE, 40_000_000, {}),
        ("with phrases", LINE, 0, {"phrases": True}),
    ):
        path = zipf(folder / f"shape-{line}-{singletons}.txt", 10**5, 10**8, line, singletons)
        got = run(reading, path, arguments.threads, **options)
        yield [name, f"{got['reading']:.1f} s", f"{got['words']:,}", f"{got['megabytes']:,.0f} MB"]


def main():
    cases = {case.__name__: case for case in (billion, vocabulary, shapes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=cases)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--tokens", type=int, default=100 * BLOCK, help="for billion")
    parser.add_argument("--model", default="skipgram", help="for billion")
    parser.add_argument("--keep", type=Path, help="a folder in which generated inputs are reused")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        rows = cases[arguments.case](arguments.keep or Path(scratch), arguments)
        harness.print_table(next(rows), rows)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--job"]:
        name, path, threads, options, out = json.loads(sys.argv[2])
        Path(out).write_text(json.dumps(globals()[name](path, threads, **options)))
    else:
        main()
