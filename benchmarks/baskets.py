"""Recommendations on a shop's invoices, and the cost of training on a million items."""

import tarfile
import tempfile
import time
from pathlib import Path

import harness
import numpy as np
import pandas as pd

import wordvane
from wordvane.analysis.next_item import evaluate_baskets, evaluate_next_item
from wordvane.models.items.settings import Recommender

EVENTS = {"column": "StockCode", "group_by": "InvoiceNo", "order_by": "InvoiceDate"}


def invoices(data):
    """Without cancellations and codes that are not products."""
    with tarfile.open(data / "retail.tar.xz") as archive:
        days = {
            m.name: pd.read_csv(archive.extractfile(m), dtype=str) for m in archive if m.isfile()
        }
    rows = pd.concat(days[name] for name in sorted(days))
    return rows[~rows.InvoiceNo.str.startswith("C") & rows.StockCode.str.match(r"\d{5}")]


def timed(rows, threads, **options):
    started = time.perf_counter()
    corpus = wordvane.Corpus(rows, threads=threads, **EVENTS, **options)
    model = wordvane.train(corpus, Recommender(), threads=threads)
    print(f"\nRead and trained in {time.perf_counter() - started:.1f} s: {model.settings}")
    return model, corpus


def retail(arguments):
    rows = invoices(arguments.data)
    model, corpus = timed(rows[rows.InvoiceDate < "2011-11"], arguments.threads)
    later = rows[(rows.InvoiceDate >= "2011-11") & rows.StockCode.isin(corpus.words)]
    print(evaluate_baskets(model, corpus, wordvane.Corpus(later, min_count=1, **EVENTS)))
    print(evaluate_next_item(*timed(rows, arguments.threads, hold_out_last=True)))


def million(arguments):
    """5 M baskets of ten, each from one of 20,000 shelves of 50 items."""
    random = np.random.default_rng(0)
    baskets = np.arange(5_000_000, dtype=np.int32).repeat(10)
    items = baskets % 20_000 * 50 + random.integers(50, size=len(baskets), dtype=np.int32)
    with tempfile.TemporaryDirectory() as folder:
        table, output = Path(folder, "events.parquet"), Path(folder, "items.wv")
        pd.DataFrame({"basket": baskets, "item": items}).to_parquet(table)
        options = ["--column", "item", "--group-by", "basket", "--threads", arguments.threads]
        print(
            harness.measure(
                [*harness.WORDVANE, "train", "recommender", table, *options, "-o", output]
            )
        )
        asked = random.integers(1_000_000, size=200).tolist()
        found = wordvane.load_model(output).recommend_many(asked)
    same = [
        item // 50 == key // 50 for item, best in zip(asked, found, strict=True) for key, _ in best
    ]
    print(f"{np.mean(same):.1%} of recommendations are from the item's own shelf.")


if __name__ == "__main__":
    parser = harness.parser(__doc__)
    parser.add_argument("case", choices=["retail", "million"])
    arguments = parser.parse_args()
    {"retail": retail, "million": million}[arguments.case](arguments)
