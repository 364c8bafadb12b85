"""From text, tables and lists to token ids; phrases; encoded corpora."""

import gzip
from collections.abc import Iterator
from pathlib import Path

import reading_data

from cases import Case, Code
from cases.inputs import Inputs

EVENTS = {"column": "item", "group_by": "user", "order_by": "time"}
# Counting is all that the peers do; wordvane also keeps every token's id.
COUNTER = "from collections import Counter\nfrom itertools import chain"
COUNT = "found = [p for p in Counter(chain.from_iterable({})).most_common() if p[1] >= {}]"
WORDS = r"""
import re
find = re.compile(r"\w+(?:['’-]\w+)*").findall
"""
PRINT = "print('\\n'.join(f'{word}\\t{count}' for word, count in found))"
GENSIM = "from gensim.models import Word2Vec\nfrom gensim.utils import simple_preprocess"
GENSIM_PRINT = "print('\\n'.join(model.wv.index_to_key))"
GENSIM_PHRASES = """
sentences = [line.split() for line in open({path!r})]
phrases = Phrases(sentences, connector_words=ENGLISH_CONNECTOR_WORDS).freeze()
joined = [phrases[sentence] for sentence in sentences]
"""
# Three times as fast as sorting by user and time together.
PANDAS_EVENTS = """
frame = {read}
for name in ("user", "item"):
    frame[name] = pd.factorize(frame[name])[0].astype("int32")
found = frame.sort_values("time", kind="stable").groupby("user").indices
"""


def ours(inputs: Inputs, source: str, options: dict, setup: str = "") -> Code:
    """The setup reads the source once, which loads every kernel that it needs."""
    call = f"corpus = wordvane.Corpus({source}, threads={inputs.threads}, **{options})"
    return Code(f"import wordvane\n{setup}\n{call}", call)


def of_file(inputs: Inputs, names: tuple[str, str], path: Path, peers: dict, **options) -> Case:
    command = ["phrases" if options.get("phrases") else "vocab", path, "--threads", inputs.threads]
    for name, value in options.items():
        command += [] if value is True else [f"--{name.replace('_', '-')}", value]
    return Case(*names, ours(inputs, repr(str(path)), options), command, peers)


def counters(lines: str, *, raw: bool = False, min_count: int = 5, setup: str = "") -> dict:
    """gensim, and the few lines of Python that a user would write in its place."""
    split = f"(find(line.lower()) for line in {lines})" if raw else f"map(str.split, {lines})"
    tokens = f"map(simple_preprocess, {lines})" if raw else split
    build = f"model = Word2Vec(vector_size=1, min_count={min_count})\nmodel.build_vocab({tokens})"
    return {
        "gensim": Code(f"{GENSIM}\n{setup}", build, GENSIM_PRINT),
        "Counter": Code(f"{COUNTER}{WORDS * raw}\n{setup}", COUNT.format(split, min_count), PRINT),
    }


def texts(inputs: Inputs) -> Iterator[Case]:
    def case(name: str, path: Path, lines: str = "", *, raw: bool = False, least: int = 5) -> Case:
        lines = lines or f"open({str(path)!r}, encoding='utf-8')"
        peers = counters(lines, raw=raw, min_count=least, setup="import gzip, pathlib")
        return of_file(inputs, ("vocabulary", name), path, peers, min_count=least)

    def folder(path: Path) -> None:
        reading_data.small_files(path, large.read_bytes().split(), 10_000)

    large = inputs.wiki(2_000_000)
    yield case("one sentence", inputs.sentence, least=1)
    yield case("100,000 words", inputs.wiki(100_000))
    yield case("2 M words", large)
    yield case("17 M words", inputs.given("wiki17m.txt"))
    yield case("raw text", inputs.given("wiki-raw.txt"), raw=True)
    yield case("Russian novel", inputs.given("anna-karenina.ru.txt"), raw=True)
    yield case("short lines", inputs.short_lines)
    yield case("baskets", inputs.baskets)
    yield case("graph walks", inputs.walks)
    yield case("a million words", inputs.million_words, least=1)
    path = inputs.made("small-files", folder)
    each = f"map(pathlib.Path.read_text, sorted(pathlib.Path({str(path)!r}).iterdir()))"
    yield case("10,000 files", path, each)
    path = inputs.made("wiki.txt.gz", lambda to: to.write_bytes(gzip.compress(large.read_bytes())))
    yield case("gzip", path, f"gzip.open({str(path)!r}, 'rt')")

    setup = f"lists = [line.split() for line in open({str(large)!r})]"
    peers = {
        "gensim": Code(f"{GENSIM}\n{setup}", "Word2Vec(vector_size=1).build_vocab(lists)"),
        "Counter": Code(f"{COUNTER}\n{setup}", COUNT.format("lists", 5)),
    }
    yield Case("vocabulary", "token lists", ours(inputs, "lists", {}, setup), None, peers)


def tables(inputs: Inputs) -> Iterator[Case]:
    def write(path: Path) -> None:
        import pandas as pd

        text = inputs.given("wiki-raw.txt").read_text("utf-8").splitlines()
        frame = pd.DataFrame({"year": 1800 + pd.RangeIndex(len(text)) % 200, "text": text})
        match path.suffix:
            case ".csv":
                frame.to_csv(path, index=False)
            case ".jsonl":
                frame.to_json(path, orient="records", lines=True)
            case _:
                frame.to_parquet(path)

    readers = {
        "CSV": ("csv", "pd.read_csv({!r}, engine='pyarrow')"),
        "Parquet": ("parquet", "pd.read_parquet({!r})"),
        "JSON Lines": ("jsonl", "pd.read_json({!r}, lines=True)"),
    }
    for name, (suffix, read) in readers.items():
        path = inputs.made(f"paragraphs.{suffix}", write)
        lines = f"{read.format(str(path))}.text.dropna()"
        peer = counters(lines, raw=True, setup="import pandas as pd")["Counter"]
        yield of_file(inputs, ("vocabulary", name), path, {"pandas, Counter": peer})
    for name, count in [("CSV", 500_000), ("CSV", 5_000_000), ("Parquet", 5_000_000)]:
        suffix, read = readers[name]
        path = inputs.work / f"events-{count}.{suffix}"
        reading_data.events(path, count, count // 25, count // 250)
        peer = Code("import pandas as pd", PANDAS_EVENTS.format(read=read.format(str(path))))
        names = "event log", f"{count:,} rows of {name}"
        yield of_file(inputs, names, path, {"pandas": peer}, **EVENTS)


def phrases(inputs: Inputs) -> Iterator[Case]:
    setup = "from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases"
    for words in (100_000, 1_000_000):
        path = inputs.wiki(words)
        peer = Code(setup, GENSIM_PHRASES.format(path=str(path)), "print(phrases.phrasegrams)")
        names = "phrases", f"{words:,} words"
        yield of_file(inputs, names, path, {"gensim": peer}, phrases=True, connectors="english")


def encoded(inputs: Inputs) -> Iterator[Case]:
    sizes = {"2 M words": inputs.wiki(2_000_000), "17 M words": inputs.given("wiki17m.txt")}
    for name, text in sizes.items():
        out = str(inputs.work / f"{text.stem}.wvc")
        read = ours(inputs, repr(str(text)), {})
        saving = Code(read.setup, f"{read.timed}\ncorpus.save({out!r})")
        yield Case("encode", name, saving, ["encode", text, "-o", out], {})
        opening = ours(inputs, repr(out), {}, "\n".join(saving))
        yield Case("open an encoded corpus", name, opening, ["vocab", out], {})


def cases(inputs: Inputs) -> Iterator[Case]:
    for some in (texts, tables, phrases, encoded):
        yield from some(inputs)
