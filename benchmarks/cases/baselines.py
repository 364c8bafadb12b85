"""The baselines and their counts; and opening, embedding and predicting with a model."""

import shlex
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from harness import measure
from training import flags

import wordvane
from cases import Case, Code
from cases.inputs import SENTENCE, Inputs
from wordvane.models import MODELS

# LdaMulticore's workers are processes, which would each start as many BLAS threads again.
ONE_BLAS_THREAD = "import os; os.environ['OPENBLAS_NUM_THREADS'] = '1'\n"
PEERS = f"import sys; sys.path.insert(0, {str(Path(__file__).parents[1])!r})\n"
GENSIM = f"""{PEERS}from baselines_peers import bags_of_words
from gensim.models import LdaMulticore, LsiModel, TfidfModel, Word2Vec
from gensim.utils import SaveLoad
"""


def stanford_script(programs: Path, text: Path, folder: Path, threads: int, passes: int) -> str:
    """Stanford's programs, from text to `stanford.txt`; with no passes, only to the counts."""
    programs, text, folder = (shlex.quote(str(p.resolve())) for p in (programs, text, folder))
    counting = f"""set -e; cd {folder}
        {programs}/vocab_count -min-count 5 < {text} > vocab
        {programs}/cooccur -memory 4 -vocab-file vocab -window-size 10 < {text} > counts"""
    training = f"""
        {programs}/shuffle -memory 4 < counts > shuffled
        {programs}/glove -save-file stanford -threads {threads} -input-file shuffled \
            -x-max 10 -iter {passes} -vector-size 100 -vocab-file vocab"""
    return counting + training * bool(passes)


def stanford(inputs: Inputs, text: Path, passes: int) -> dict:
    if "glove" not in inputs.programs:
        return {}
    script = stanford_script(inputs.programs["glove"], text, inputs.work, inputs.threads, passes)
    return {"Stanford": ["sh", "-c", script]}


def corpus(text: Path) -> str:
    return f"wordvane.Corpus({str(text)!r}, tokenizer='whitespace', min_count=5)"


def ours(inputs: Inputs, model: str, text: Path, settings: dict) -> str:
    chosen = f"wordvane.{MODELS[model].__name__}(**{settings})"
    return f"model = wordvane.train({corpus(text)}, {chosen}, threads={inputs.threads})"


def gensim(inputs: Inputs, model: str, text: Path, dim: int) -> str:
    reading = f"words, bags = bags_of_words({str(text)!r})\ntfidf = TfidfModel(dictionary=words)\n"
    return {
        "lsa": f"{reading}model = LsiModel(tfidf[bags], {dim}, words); model.tfidf = tfidf",
        "lda": f"{reading}model = LdaMulticore(bags, {dim}, words, {inputs.threads}, eval_every=0)",
        "cbow": f"model = Word2Vec(corpus_file={str(text)!r}, epochs=1)",
    }[model]


def pytorch(inputs: Inputs, text: Path) -> Code:
    """It starts from token ids. A short text first has it import all that it needs."""

    def call(text: Path) -> str:
        def save(path: Path) -> None:
            read = wordvane.Corpus(text, tokenizer="whitespace", min_count=5)
            sample = {"sample": read.ids[:9], "cuts": [0, 9]}
            np.savez(path, text=read.ids, bounds=read.sentence_bounds, **sample)

        return f"peers.nnlm({str(inputs.made(f'{text.stem}.npz', save))!r}, {inputs.threads})\n"

    return Code(f"{PEERS}import baselines_peers as peers\n{call(inputs.wiki(3000))}", call(text))


def training(inputs: Inputs, model: str, name: str, text: Path, **settings: object) -> Case:
    out = inputs.work / "out.wv"
    warm = ours(inputs, model, inputs.wiki(10_000), settings | {"dim": 2})
    api = Code(f"import wordvane\n{warm}", ours(inputs, model, text, settings))
    given = settings | {"tokenizer": "whitespace", "min-count": 5, "threads": inputs.threads}
    peers: dict = stanford(inputs, text, 15) if model == "glove" else {}
    if model in ("lsa", "lda"):
        setup, save = ONE_BLAS_THREAD * (model == "lda") + GENSIM, f"model.save('{out}.gensim')"
        peers["gensim"] = Code(setup, gensim(inputs, model, text, settings["dim"]), save)
    if model == "nnlm" and find_spec("torch"):
        peers["PyTorch"] = pytorch(inputs, text)
    return Case(model, name, api, ["train", model, text, "-o", out, *flags("--", given)], peers)


def counts(inputs: Inputs, name: str, text: Path) -> Case:
    def count(path: Path) -> str:
        return f"wordvane.cooccurrences({corpus(path)}, threads={inputs.threads})"

    api = Code(f"import wordvane\n{count(inputs.wiki(10_000))}", count(text))
    return Case("co-occurrence counts", name, api, None, stanford(inputs, text, 0))


def saved(inputs: Inputs, model: str, words: int, **settings: object) -> tuple[str, str]:
    """Lines that open a model of so many words: ours, and gensim's."""

    def make(name: str, setup: str, code: str) -> str:
        def save(path: Path) -> None:
            measure(Code(setup, code, f"model.save({str(path)!r})").whole())

        return repr(str(inputs.made(f"{model}-{words}.{name}", save)))

    text = inputs.wiki(words)
    own = make("wv", "import wordvane", ours(inputs, model, text, settings))
    theirs = make("gensim", ONE_BLAS_THREAD + GENSIM, gensim(inputs, model, text, 100))
    kind = {"lsa": "LsiModel", "lda": "LdaMulticore", "cbow": "Word2Vec"}[model]
    return f"model = wordvane.load_model({own})", f"model = {kind}.load({theirs}, mmap='r')"


def using(feature: str, name: str, opening: tuple[str, str], own: str, theirs: str) -> Case:
    api = Code(f"import wordvane\n{opening[0]}\n{own}", own)
    return Case(feature, name, api, None, {"gensim": Code(f"{GENSIM}{opening[1]}", theirs)})


def embedding(inputs: Inputs, model: str, **settings: object) -> Iterator[Case]:
    opening = saved(inputs, model, 1_000_000, dim=100, **settings)
    yield using(f"load_model, {model}", "1 M words", opening, *opening)
    lines = f"open({str(inputs.given('wiki17m.txt'))!r}).read(12_000_000).splitlines()"
    bags = "[model.id2word.doc2bow(text.split()) for text in texts]"
    theirs = f"list(model[model.tfidf[{bags}]])" if model == "lsa" else f"model.inference({bags})"
    for name, texts in {
        "one sentence": repr([SENTENCE]),
        "100 documents": f"{lines}[:100]",
        "1,000 documents": f"{lines}[:1000]",
        "10,000 short texts": f"[t[i:i+100] for t in {lines}[:200] for i in range(0, 5000, 100)]",
    }.items():
        ready = tuple(f"{line}\ntexts = {texts}" for line in opening)
        yield using(f"embed, {model}", name, ready, "model.embed(texts)", theirs)


def cases(inputs: Inputs) -> Iterator[Case]:
    sizes = {"100,000 words": inputs.wiki(100_000), "1 M words": inputs.wiki(1_000_000)}
    short = inputs.lines("lines-of-20.txt", lambda: lines_of(sizes["1 M words"], 20))
    yield training(inputs, "glove", "100,000 words", sizes["100,000 words"], epochs=15)
    yield training(inputs, "glove", "1 M words", sizes["1 M words"], epochs=15)._replace(peers={})
    for name, text in (sizes | {"4 M words": inputs.wiki(4_000_000)}).items():
        yield counts(inputs, name, text)
    for name, text in sizes.items():
        yield training(inputs, "ppmi-svd", name, text)
        yield training(inputs, "nnlm", name, text, epochs=1)
    for name, text in (sizes | {"lines of 20 words": short}).items():
        yield training(inputs, "lsa", name, text, dim=100, weighting="tf-idf")
        yield training(inputs, "lda", name, text, dim=20)
    yield training(inputs, "lda", "1 M words, 10 sweeps", sizes["1 M words"], dim=20, epochs=10)
    yield from embedding(inputs, "lsa", weighting="tf-idf")
    yield from embedding(inputs, "lda", epochs=20)
    for name, words in {"100,000 words": 100_000, "4 M words": 4_000_000}.items():
        opening, context = saved(inputs, "cbow", words, epochs=1), ["the", "war", "of", "king"]
        yield using("load_model, cbow", name, opening, *opening)
        calls = f"model.predict({context})", f"model.predict_output_word({context})"
        yield using("predict", name, opening, *calls)


def lines_of(text: Path, length: int) -> Iterator[list[str]]:
    words = text.read_text().split()
    return (words[i : i + length] for i in range(0, len(words), length))
