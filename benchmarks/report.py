"""A report's memory, size and speed, how true its map and suggestions are, and `compare`'s table.

The page is opened in the chromium on PATH, through Playwright.
"""

import random
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np
from harness import WORDVANE, measure, parser, print_table, unpack
from openTSNE import TSNE
from playwright.sync_api import Page, sync_playwright
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

import wordvane
from wordvane.report import flatten

QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
TIMED = "(work) => { const t = performance.now(); work(); return performance.now() - t; }"
# From a keystroke to the list laid out.
SEARCHES = f"""() => data.words.filter((_, row) => row % 100 === 0).slice(0, 50).map((word) => (
  ({TIMED})(() => {{
    words.wordBox.value = word;
    words.wordBox.dispatchEvent(new Event("input", {{ bubbles: true }}));
    document.body.offsetHeight;
  }})))"""
# Frames of a zoom from the whole map to 16 times, each down to its pixels.
FRAMES = f"""() => Array.from({{ length: 60 }}, (_, frame) => ({TIMED})(() => {{
  const {{ map }} = documents || words.models[0];
  map.camera.view = map.camera.bounded({{ x: frame / 300, y: 0, zoom: 2 ** (frame / 15) }});
  map.draw();
  map.canvas.getContext("2d").getImageData(0, 0, 1, 1);
}}))"""
RANKS = """(slips) => slips.map(([typed, meant]) => words.vocabulary.find(typed) === undefined
  ? words.vocabulary.suggestions(typed, 4).indexOf(words.vocabulary.find(meant)) : null)"""


@contextmanager
def opened(page: Path) -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        tab = browser.new_page(viewport={"width": 1400, "height": 850})
        tab.goto(page.as_uri())
        yield tab


def in_browser(page: Path) -> list[str]:
    with opened(page) as tab:
        words = tab.evaluate("data.words.length")
        opening = tab.evaluate("performance.getEntriesByType('navigation')[0].loadEventEnd")
        times = [tab.evaluate(probe) for probe in (FRAMES, SEARCHES)]
    frame, search = (f"{statistics.median(ms):.0f} ms ({max(ms):.0f})" for ms in times)
    return [f"{words:,}", f"{opening / 1000:.2f} s", search, frame]


def slips_mended(page: Path, count: int = 1000) -> Iterator[str]:
    """How often the page suggests the word that was meant, for slips that make no other word."""
    rng = random.Random(1)
    slips = {
        "Two letters swapped": lambda word, i: word[:i] + word[i + 1] + word[i] + word[i + 2 :],
        "A letter left out": lambda word, i: word[:i] + word[i + 1 :],
    }
    with opened(page) as tab:
        words = [word for word in tab.evaluate("data.words") if len(word) > 3 and word.isalpha()]
        for name, slip in slips.items():
            typos = [(slip(w, rng.randrange(len(w) - 1)), w) for w in rng.sample(words, count)]
            ranks = np.array([rank for rank in tab.evaluate(RANKS, typos) if rank is not None])
            first, offered = (ranks == 0).mean(), (ranks >= 0).mean()
            yield f"{name}, {len(ranks):,} slips: {first:.1%} first, {offered:.1%} among the four."


def write_passages(corpus: Path, path: Path, count: int, size: int = 100) -> None:
    """The corpus's first words, as so many lines."""
    with corpus.open(encoding="utf-8") as lines:
        words = (word for line in lines for word in line.split())
        path.write_text("\n".join(" ".join(islice(words, size)) for _ in range(count)), "utf-8")


def neighbors_kept(model: Path, threads: int, words: int = 5000) -> str:
    """The share of a word's ten nearest that are among its ten nearest on the map."""

    def nearest(points: np.ndarray) -> np.ndarray:
        return NearestNeighbors(n_neighbors=10).fit(points).kneighbors(return_distance=False)

    units = normalize(wordvane.load(model).matrix[:words])
    maps = flatten(units, threads=threads).points, TSNE(n_jobs=threads, random_state=1).fit(units)
    true = nearest(units)[:, None]
    ours, theirs = ((nearest(points)[..., None] == true).any(axis=2).mean() for points in maps)
    return f"Neighbours kept among {words:,} words: {ours:.1%}, and by openTSNE {theirs:.1%}."


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--model", type=Path, help="default: a skip-gram trained on wiki17m.txt")
    options.add_argument("--words", type=int, nargs="*", default=[1000, 5000, 20000])
    options.add_argument("--documents", type=int, nargs="*", default=[20000])
    options.add_argument("--compare", type=Path, help="also compare five models on this corpus")
    given = options.parse_args()
    threads = ["--threads", str(given.threads)]
    tests = [
        "--test",
        *(given.data / "eval" / n for n in ("questions-words.txt", "wordsim353.tsv")),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        model, page = given.model or Path(scratch, "model.wv"), Path(scratch, "page.html")
        corpus, passages = unpack(given.data, "wiki17m.txt", Path(scratch)), Path(scratch, "p.txt")
        if not given.model:
            measure([*WORDVANE, "train", "skipgram", corpus, "-o", model, *threads])

        def row(words: int, documents: int = 0) -> list[str]:
            command = ["report", model, "-o", page, "--top-words", words, *tests, *threads]
            if documents:
                write_passages(corpus, passages, documents)
                command[2:2] = [passages, "--document", "line"]
            megabytes = measure([*WORDVANE, *command]).megabytes
            sizes = f"{megabytes:.0f} MB", f"{page.stat().st_size / 1e6:.1f} MB"
            return [f"{words:,}", f"{documents:,}", *sizes, *in_browser(page)]

        header = ["words", "documents", "memory", "page", "searched", "opens", "search", "frame"]
        print_table(header, [*map(row, given.words), *(row(5000, n) for n in given.documents)])
        print(*slips_mended(page), neighbors_kept(model, given.threads), sep="\n")
    if given.compare:
        models = ["--models", "skipgram,cbow,glove,ppmi-svd,lsa"]
        subprocess.run([*WORDVANE, "compare", given.compare, *models, *tests, *threads], check=True)


if __name__ == "__main__":
    main()
