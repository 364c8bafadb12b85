"""One HTML file, which needs no other file and no network, for a model or for a comparison."""

import base64
import csv
import hashlib
import io
import os
from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from wordvane.analysis import evaluate
from wordvane.analysis.comparison import (
    Standings,
    Test,
    interval_text,
    list_tests,
    read_tests,
    score_text,
)
from wordvane.common.progress import say, wanted
from wordvane.errors import OutputError, SettingError, import_extra
from wordvane.models import Model
from wordvane.report.curves import draw_curves, facts_of, has_curve, sort_curves
from wordvane.report.figures import new_figure, render
from wordvane.report.map_data import MapData, MapOptions
from wordvane.report.maps import vectors_of
from wordvane.report.style import COLORS, INK, MUTED, RULE, legible
from wordvane.results.spreadsheet import SafeCells
from wordvane.system.files import PathLike, check_output, replacing
from wordvane.vectors import Vectors, load
from wordvane.vectors.keys import Key
from wordvane.version import __version__

USUAL_WORDS, USUAL_WORDS_COMPARED = 5000, 2000

_SCRIPTS = ("words.js", "paper.js", "map.js", "page.js")
_NAMES = {"dim": "dimensions", "lr": "learning rate", "negative": "noise words"}


def write_report(
    source: Model | Vectors | Standings | PathLike,
    path: PathLike,
    *,
    tests: Test | Iterable[Test] = (),
    title: str | None = None,
    word: Key | None = None,
    top_words: int | None = None,
    search_words: int | None = None,
    clusters: int | None = None,
    method: str = "tsne",
    seed: int = 1,
    threads: int | None = None,
    progress: bool | None = None,
) -> None:
    """Write a page with a zoomable map, neighbours, analogies, scores, losses and settings.

    The page holds the words that it searches, with their counts and vectors, but none of the text.

    Args:
        source: A model, vectors or a vector file; or what `compare` gave, for maps side by side.
        tests: Files or standard sets to score on, as for `evaluate`.
        word: Whose neighbours the page opens with. Default: one typical of a cluster.
        top_words: How many of the commonest words are mapped. Default: 5,000; 2,000 side by side.
        search_words: How many the search knows. Default: as many as make a page of about 7 MB.
        clusters: How many colours, up to 20. Default: 12, or fewer for a few words.
        method: "tsne" or "pca".
    """
    tests = list_tests(tests)
    check_page(path, [given for given in (source, *tests) if isinstance(given, str | os.PathLike)])
    compared = isinstance(source, Standings)
    if compared and tests:
        raise SettingError("A comparison has its scores already; give the tests to compare.")
    if top_words is None:
        top_words = min(USUAL_WORDS_COMPARED if compared else USUAL_WORDS, search_words or 10**9)
    options = MapOptions.of(top_words, search_words, clusters, method, seed, threads)
    questions = read_tests(tests)
    if isinstance(source, str | os.PathLike):
        title, source = title or Path(source).name, load(source)
    if isinstance(source, Standings):
        models: dict[str, Any] = {entry.name: entry.model for entry in source.entries}
        template, content = "comparison.html", _comparison(source)
    else:
        models = {(facts_of(source) or {}).get("name", "vectors"): source}
        template, content = "report.html", _report(source)
        vectors = vectors_of(source)
        content["scores"] = [evaluate(vectors, test, threads=threads) for test in questions]
    if wanted(progress):
        count = min(top_words, *(len(vectors_of(model)) for model in models.values()))
        say(f"Mapping {count:,} words{f' for each of {len(models)} models' * (len(models) > 1)}.")
    maps = MapData({name: vectors_of(model) for name, model in models.items()}, options, word)
    content |= {"title": legible(title, 200)} if title else {}
    content |= {"method": options.method, "curves": _curves(models)}
    page = _fill(template, maps, content)
    with replacing(path) as draft:
        draft.write_bytes(page.encode())


def check_page(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any long work, a page that cannot be written."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise OutputError(f"Cannot write a page as {path}; end it in .html.")
    check_output(path, inputs)
    import_extra("jinja2", "plot")


def _report(source: Model | Vectors) -> dict[str, Any]:
    vectors, facts = vectors_of(source), facts_of(source)
    summary = f"{len(vectors):,} words in {vectors.dim:,} dimensions"
    if facts:
        summary += f", learned by {legible(facts['name'])}"
        summary += "" if vectors.counts is None else f" from {int(vectors.counts.sum()):,} tokens"
    return {"title": "Word vectors", "summary": f"{summary}.", "settings": _settings(source)}


def _comparison(standings: Standings) -> dict[str, Any]:
    entries = standings.entries
    each = [_settings(entry.model) | {"threads": str(entry.threads)} for entry in entries]
    names = dict.fromkeys(name for settings in each for name in settings)
    return {
        "title": "Models compared",
        "summary": f"{len(entries)} model{'s' * (len(entries) > 1)}, trained on the same text. "
        "Times are of training alone, and each is of one run.",
        "entries": entries,
        "notes": standings.notes(),
        "settings": {name: [settings.get(name, "") for settings in each] for name in names},
    }


def _settings(source: Model | Vectors) -> dict[str, str]:
    vectors, facts = vectors_of(source), facts_of(source) or {}
    rows = {
        "model": facts.get("name"),
        "words": len(vectors),
        "dim": vectors.dim,
        **facts.get("settings", {}),
        "seed": str(facts["seed"]) if facts else None,
        **facts.get("corpus", {}),
        "tokenizer": vectors.tokenizer and vectors.tokenizer.describe(),
    }
    return {
        _NAMES.get(name) or legible(name).replace("_", " "): _cell(value)
        for name, value in rows.items()
        if value is not None and value is not False
    }


def _cell(value: object) -> str:
    if isinstance(value, list):
        return f"{len(value):,} listed"
    if isinstance(value, int | float):
        return "yes" if value is True else f"{value:,}"
    return legible(value, 200)


def _curves(models: Mapping[str, Model | Vectors]) -> list[dict[str, str]]:
    """A picture for each panel, so that a narrow window can stack them."""
    drawn = {name: model for name, model in models.items() if has_curve(facts_of(model))}
    pictures = []
    for (quantity, *_), curves in sort_curves(drawn).items():
        figure, axes = new_figure(size=(4.6, 2.6))
        draw_curves(axes, curves, quantity)
        ends = [f"{legible(c.name)} from {c.losses[0]:.4g} to {c.losses[-1]:.4g}" for c in curves]
        address = _address("image/svg+xml", render(figure, "svg"))
        pictures.append({"address": address, "description": f"The {quantity}: {'; '.join(ends)}."})
    return pictures


def _table(maps: MapData) -> str:
    """The map as a CSV file, in which no word is a formula."""
    text, cells = io.StringIO(), SafeCells()
    writer = csv.writer(text)
    writer.writerow(["word", "cluster", "x", "y"])
    rows = zip(maps.words, maps.labels.tolist(), maps.views[0].points.tolist(), strict=False)
    writer.writerows((cells[word], label, f"{x:.5f}", f"{y:.5f}") for word, label, (x, y) in rows)
    return _address("text/csv", text.getvalue().encode("utf-8-sig", "backslashreplace"))


def _address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _fill(template: str, maps: MapData, content: dict[str, Any]) -> str:
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    templates.filters |= {
        "legible": legible,
        "number": "{:,}".format,
        "share": lambda value: f"{min(max(value, 0), 1):.1%}",
        "score_text": score_text,
        "interval_text": interval_text,
    }
    sources = [(files(__package__) / "assets" / name).read_text("utf-8") for name in _SCRIPTS]
    script = "\n".join(['"use strict";', *sources])
    return templates.get_template(template).render(
        **content,
        script=script,
        script_hash=f"sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}",
        data=maps.data(),
        views=maps.views,
        clusters=maps.clusters,
        mapped=maps.mapped,
        mapped_words=maps.describe(maps.mapped),
        searched_words=maps.describe(len(maps.words)),
        table=_table(maps),
        version=__version__,
        colors=COLORS,
        ink=INK,
        muted=MUTED,
        rule=RULE,
    )
