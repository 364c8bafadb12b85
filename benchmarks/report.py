"""A report's memory and size, how soon it answers, how true its map is, and `compare`'s table.

The page is opened in the chromium on PATH, through Playwright.
"""

import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from harness import WORDVANE, measure, parser, print_table, unpack
from openTSNE import TSNE
from playwright.sync_api import sync_playwright
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

import wordvane
from wordvane.report import flatten

QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
# From a keystroke to the list laid out, and then one frame of the whole map, down to its pixels.
PROBE = """() => {
  const timed = (work) => { const began = performance.now(); work(); return performance.now() - began; };
  const searches = data.words.filter((_, row) => row % 100 === 0).slice(0, 50).map((word) => timed(() => {
    wordBox.value = word;
    wordBox.dispatchEvent(new Event("input", { bubbles: true }));
    document.body.offsetHeight;
  }));
  const { map } = models[0];
  map.mark(null);
  const frame = () => { map.draw(); map.canvas.getContext("2d").getImageData(0, 0, 1, 1); };
  const [{ loadEventEnd }] = performance.getEntriesByType("navigation");
  return [data.words.length, loadEventEnd, searches, Array.from({ length: 11 }, () => timed(frame))];
}"""  # noqa: E501


def in_browser(page: Path) -> list[str]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        tab = browser.new_page(viewport={"width": 1400, "height": 850})
        tab.goto(page.as_uri())
        words, opening, searches, frames = tab.evaluate(PROBE)
    search = f"{statistics.median(searches):.0f} ms ({max(searches):.0f})"
    return [f"{words:,}", f"{opening / 1000:.2f} s", search, f"{statistics.median(frames):.0f} ms"]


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
    options.add_argument("--compare", type=Path, help="also compare five models on this corpus")
    given = options.parse_args()
    threads = ["--threads", str(given.threads)]
    tests = [
        "--test",
        *(given.data / "eval" / n for n in ("questions-words.txt", "wordsim353.tsv")),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        model, page = given.model or Path(scratch, "model.wv"), Path(scratch, "page.html")
        if not given.model:
            corpus = unpack(given.data, "wiki17m.txt", Path(scratch))
            measure([*WORDVANE, "train", "skipgram", corpus, "-o", model, *threads])

        def row(words: int) -> list[str]:
            command = ["report", model, "-o", page, "--top-words", words, *tests, *threads]
            megabytes = measure([*WORDVANE, *command]).megabytes
            sizes = f"{megabytes:.0f} MB", f"{page.stat().st_size / 1e6:.1f} MB"
            return [f"{words:,}", *sizes, *in_browser(page)]

        header = ["mapped", "memory", "page", "searched", "opens", "search (worst)", "frame"]
        print_table(header, map(row, given.words))
        print(neighbors_kept(model, given.threads))
    if given.compare:
        models = ["--models", "skipgram,cbow,glove,ppmi-svd,lsa"]
        subprocess.run([*WORDVANE, "compare", given.compare, *models, *tests, *threads], check=True)


if __name__ == "__main__":
    main()
