"""Loading, saving, searching and scoring vectors."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from vectors import make_vectors

import wordvane
from cases import Case, Code
from cases.inputs import Inputs

GENSIM = "from gensim.models import KeyedVectors\n"
# gensim has no call for many queries, so this is what its users write.
BATCHES = """
import numpy as np
units, found = v.get_normed_vectors(), []
for first in range(0, len(words), 256):
    rows = [v.key_to_index[word] for word in words[first : first + 256]]
    scores = units[rows] @ units.T
    for own, row, best in zip(rows, scores, np.argpartition(scores, -11)[:, -11:]):
        best = best[np.argsort(-row[best])].tolist()
        found.append([(v.index_to_key[i], row[i]) for i in best if i != own])
"""


class Size(NamedTuple):
    rows: int
    dim: int
    russian: bool = False

    def __str__(self) -> str:
        return f"{self.rows:,} × {self.dim:,}" + " Russian" * self.russian


TINY, SMALL, USUAL = Size(100, 25), Size(7000, 100), Size(70_000, 100)
NARROW, BROAD, WIDE = Size(70_000, 25), Size(70_000, 300), Size(7000, 1000)
RUSSIAN, MILLION = Size(30_000, 100, russian=True), Size(1_000_000, 100)


def trained(inputs: Inputs, russian: bool = False) -> Path:
    def train(path: Path) -> None:
        text = inputs.given("anna-karenina.ru.txt" if russian else "wiki17m.txt")
        corpus = wordvane.Corpus(text, min_count=1 if russian else 5)
        wordvane.train(corpus, wordvane.CBOW(dim=100, epochs=3)).vectors.save(path)

    return inputs.made("trained-russian.wv" if russian else "trained.wv", train)


def file(inputs: Inputs, size: Size, ending: str) -> str:
    """Vectors in the format that `ending` names. gensim writes its own, .kv, and the binary."""

    def write(path: Path) -> None:
        vectors = make_vectors(wordvane.load(trained(inputs, size.russian)), size.rows, size.dim)
        if ending == "kv":
            vectors.to_gensim().save(str(path), separately=["vectors"])
        elif ending == "bin":
            vectors.to_gensim().save_word2vec_format(str(path), binary=True)
        else:
            vectors.save(path, "glove" if ending == "glove" else None)

    return str(inputs.made(f"vectors-{'-'.join(map(str, size))}.{ending}", write))


def opened(inputs: Inputs, size: Size) -> tuple[str, str]:
    """Our code and gensim's that open a library's own file as `v`."""
    return (
        f"import wordvane\nv = wordvane.load({file(inputs, size, 'wv')!r})\n",
        f"{GENSIM}v = KeyedVectors.load({file(inputs, size, 'kv')!r}, mmap='r')\n",
    )


def loading(inputs: Inputs, feature: str, size: Size, ending: str, **options: bool) -> Case:
    path, tiny = file(inputs, size, ending), file(inputs, TINY, ending)
    ours = Code(f"import wordvane\nwordvane.load({tiny!r})", f"wordvane.load({path!r})")
    theirs = Code(GENSIM, f"KeyedVectors.load_word2vec_format({path!r}, **{options})")
    return Case(feature, str(size), ours, ["info", path], {"gensim": theirs})


def loading_fasttext(inputs: Inputs) -> Case:
    def write(path: Path) -> None:
        from gensim.models.fasttext import FastText, save_facebook_model

        model = FastText(bucket=500_000)
        model.build_vocab(corpus_file=str(inputs.wiki(2_000_000)))
        save_facebook_model(model, str(path))

    path = str(inputs.made("fasttext-model.bin", write))
    setup = "from gensim.models.fasttext import load_facebook_vectors"
    ours = Code("import wordvane.vectors", f"wordvane.load({path!r})")
    theirs = Code(setup, f"load_facebook_vectors({path!r})")
    return Case("load fastText", "500,000 buckets", ours, ["info", path], {"gensim": theirs})


def opening(inputs: Inputs, size: Size) -> Case:
    ours, theirs = opened(inputs, size)
    query, command = "v.most_similar('the')", ["neighbors", file(inputs, size, "wv"), "the"]
    api, peer = Code("import wordvane.vectors", ours + query), Code(GENSIM, theirs + query)
    return Case("open .wv and query once", str(size), api, command, {"gensim": peer})


def saving(inputs: Inputs, feature: str, size: Size, ending: str) -> Case:
    """The command is `convert`, from a .wv file."""
    (ours, theirs), out = opened(inputs, size), str(inputs.work / f"out.{ending}")
    warm = f"wordvane.load({file(inputs, TINY, 'wv')!r}).save({out!r})"
    call = f"v.save_word2vec_format({out!r}, binary={ending == 'bin'})"
    peer = Code(theirs, f"v.save({out!r})" if ending == "wv" else call)
    api, command = Code(ours + warm, f"v.save({out!r})"), ["convert", file(inputs, size, "wv"), out]
    return Case(feature, str(size), api, command, {"gensim": peer})


def asking(
    inputs: Inputs,
    feature: str,
    size: Size,
    call: str,
    their_call: str = "",
    *command: object,
    warm: int = 1,
) -> Case:
    """`command` leaves out the vector file. We have answered `warm` queries before."""
    ours, theirs = opened(inputs, size)
    whole = [command[0], file(inputs, size, "wv"), *command[1:]] if command else None
    peers = {"gensim": Code(theirs + "v.fill_norms()", their_call or call)}
    ours += f"[v.most_similar('the') for _ in range({warm})]"
    return Case(feature, str(size), Code(ours, call), whole, peers)


def searching(inputs: Inputs, size: Size, count: int) -> Case:
    (ours, theirs), every = opened(inputs, size), count == size.rows
    chosen = f"[:: {size.rows // count}][:{count}]"
    ours += f"words = v.words{chosen}\nv.most_similar_many(words[:300])"
    table = ["neighbors", file(inputs, size, "wv"), "--all", "-o", inputs.work / "out.csv"]
    writing = f"""
import csv
csv.writer(open({str(inputs.work / "out.csv")!r}, "w")).writerows(
    (word, rank, *pair) for word, near in zip(words, found) for rank, pair in enumerate(near, 1)
)"""
    peer = Code(f"{theirs}words = v.index_to_key{chosen}", BATCHES, writing * every)
    feature = "every word's neighbours" if every else f"{count:,} queries"
    api = Code(ours, "v.most_similar_many(words)")
    return Case(feature, str(size), api, table if every else None, {"NumPy batches": peer})


def cases(inputs: Inputs) -> Iterator[Case]:
    for size in (TINY, SMALL, USUAL, WIDE, RUSSIAN):
        yield loading(inputs, "load text", size, "txt")
    yield loading(inputs, "load GloVe text", NARROW, "glove", no_header=True)
    yield loading(inputs, "load gzipped text", SMALL, "txt.gz")
    for size in (TINY, USUAL, WIDE, MILLION):
        yield loading(inputs, "load binary", size, "bin", binary=True)
    yield loading_fasttext(inputs)
    for size in (TINY, USUAL, MILLION):
        yield opening(inputs, size)
    for size in (TINY, SMALL, USUAL):
        yield saving(inputs, "save text", size, "txt")
    yield saving(inputs, "save binary", USUAL, "bin")
    yield saving(inputs, "save .wv", USUAL, "wv")

    for size in (TINY, SMALL, USUAL, NARROW, BROAD, MILLION):
        yield asking(inputs, "one query", size, "v.most_similar('the')", warm=100)
    yield asking(inputs, "one word's vector", USUAL, "[v['king'] for _ in range(1000)]")._replace(
        input="1,000 calls"
    )
    yield asking(inputs, "similarity", USUAL, "v.similarity('king', 'queen')")
    words, terms = ("man", "king", "woman"), "(['king', 'woman'], ['man'])"
    yield asking(
        inputs, "analogy", USUAL, f"v.analogy{words}", f"v.most_similar{terms}", "analogy", *words
    )
    yield asking(inputs, "analogy, 3CosMul", USUAL, f"v.most_similar_cosmul{terms}")
    for size, count in ((USUAL, 1000), (USUAL, 10_000), (NARROW, 1000), (WIDE, WIDE.rows)):
        yield searching(inputs, size, count)
    for size in (Size(2000, 100), Size(20_000, 100)):
        setup = opened(inputs, size)[0] + "import usearch.index"
        call = "v.most_similar_many(v.words[:1000], indexer=v.approximate_index())"
        yield Case("approximate index, 1,000 queries", str(size), Code(setup, call), None, {})

    for feature, size, name, method, top in (
        ("evaluate analogies", SMALL, "questions-words.txt", "evaluate_word_analogies", 30_000),
        ("evaluate analogies", USUAL, "questions-words.txt", "evaluate_word_analogies", 30_000),
        ("evaluate 353 pairs", USUAL, "wordsim353.tsv", "evaluate_word_pairs", USUAL.rows),
        ("evaluate 999 pairs", MILLION, "simlex999.txt", "evaluate_word_pairs", MILLION.rows),
    ):
        test = str(inputs.data / "eval" / name)
        calls = f"wordvane.evaluate(v, {test!r})", f"v.{method}({test!r}, restrict_vocab={top})"
        yield asking(inputs, feature, size, *calls, "evaluate", test)
