"""Skip-gram, CBOW and their extensions, from a text file to vectors."""

from collections.abc import Iterator
from pathlib import Path

from training import HIERARCHICAL, SUBWORDS, USUAL, flags, gensim_settings, program_command

from cases import Case, Code
from cases.inputs import Inputs
from wordvane.models import MODELS

# gensim's skip-gram is slow enough that two epochs show the ratio. Fewer count against wordvane.
EPOCHS = {"skipgram": 2, "cbow": 5, "structured-skipgram": 1, "cwindow": 2}
SETTINGS = [("dim", 25), ("dim", 300), ("dim", 1000), ("window", 2), ("window", 15)]
SETTINGS += [("negative", 1), ("negative", 25)]
RAW = """
from gensim.utils import simple_preprocess
with open({text!r}, encoding="utf-8") as lines, open({tokens!r}, "w", encoding="utf-8") as file:
    file.writelines(" ".join(simple_preprocess(line, min_len=1)) + "\\n" for line in lines)
"""


def case(
    inputs: Inputs,
    model: str,
    name: str,
    text: Path,
    *,
    feature: str = "",
    min_count: int = 5,
    raw: bool = False,
    **changes: object,
) -> Case:
    """With `raw`, gensim has to tokenize too; otherwise the words lie between spaces."""
    settings = USUAL | {"epochs": EPOCHS[model]} | changes
    out, threads = inputs.work / "out.bin", inputs.threads
    fields = {k.replace("-", "_"): v for k, v in settings.items() if v is not None}
    reading = {"min_count": min_count} | ({} if raw else {"tokenizer": "whitespace"})

    def ours(path: Path, reading: dict) -> str:
        corpus = f"wordvane.Corpus({str(path)!r}, **{reading})"
        chosen = f"wordvane.{MODELS[model].__name__}(**{fields})"
        return f"wordvane.train({corpus}, {chosen}, threads={threads})"

    warm = inputs.lines("warm.txt", lambda: [inputs.sentence.read_text().split()] * 500)
    api = Code(f"import wordvane\n{ours(warm, reading)}", ours(text, reading))
    given = settings | {k.replace("_", "-"): v for k, v in reading.items()} | {"threads": threads}
    command = ["train", model, text, "-o", out, *flags("--", given)]

    peers: dict = {}
    tokens = str(inputs.work / "tokens.txt" if raw else text)
    theirs = gensim_settings(model, settings, 1, threads) | {"min_count": min_count}
    loss = settings.get("loss", "")
    if model in ("skipgram", "cbow") and "softmax" not in loss:
        kind = "FastText" if settings.get("subwords") else "Word2Vec"
        peers["gensim"] = Code(
            f"from gensim.models import {kind}",
            RAW.format(text=str(text), tokens=tokens) * raw
            + f"model = {kind}(corpus_file={tokens!r}, **{theirs})",
            f"model.wv.save_word2vec_format({str(out)!r}, binary=True)",
        )
    tool = None
    if model not in ("skipgram", "cbow"):
        tool = "wang2vec"
    elif settings.get("subwords") or loss == "softmax":
        tool = "fasttext"
    elif model == "skipgram" and not loss and not raw and min_count == 5:
        tool = "pword2vec"
    if tool in inputs.programs:
        program = inputs.programs[tool]
        peers[tool] = program_command(tool, program, model, settings, text, out, 1, threads)
    return Case(feature or model, name, api, command, peers)


def cases(inputs: Inputs) -> Iterator[Case]:
    small, large = inputs.wiki(100_000), inputs.wiki(2_000_000)
    russian, raw = inputs.given("anna-karenina.ru.txt"), inputs.given("wiki-raw.txt")
    for model in ("cbow", "skipgram"):
        yield case(inputs, model, "one sentence", inputs.sentence, min_count=1, epochs=5, sample=0)
        yield case(inputs, model, "100,000 words", small, epochs=5)
        yield case(inputs, model, "2 M words", large)
        yield case(inputs, model, "raw text", raw, raw=True)
        yield case(inputs, model, "Russian novel", russian, raw=True, epochs=5)
        yield case(inputs, model, "short lines", inputs.short_lines)
        yield case(inputs, model, "baskets", inputs.baskets)
        yield case(inputs, model, "graph walks", inputs.walks)
        yield case(inputs, model, "a million words", inputs.million_words, min_count=1, epochs=1)
        for name, value in SETTINGS:
            yield case(inputs, model, f"{name} {value}", large, **{name: value})
        for loss, changes in [("hierarchical", HIERARCHICAL), ("subwords", SUBWORDS)]:
            feature = f"{model}, {loss}"
            yield case(inputs, model, "100,000 words", small, feature=feature, **changes, epochs=5)
            yield case(inputs, model, "2 M words", large, feature=feature, **changes)
        exact = {"feature": f"{model}, softmax", "loss": "softmax", "negative": None}
        yield case(inputs, model, "30,000 words", inputs.wiki(30_000), **exact)
        sampled = {"feature": f"{model}, sampled softmax", "loss": "sampled-softmax"}
        for name, text in {"100,000 words": small, "2 M words": large}.items():
            yield case(inputs, model, name, text, **sampled, negative=20)
    for model in ("structured-skipgram", "cwindow"):
        yield case(inputs, model, "100,000 words", small, epochs=5)
        yield case(inputs, model, "2 M words", large)
