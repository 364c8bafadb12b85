"""One HTML file, which needs no other file and no network, for a model or for a comparison."""

import base64
import csv
import hashlib
import io
import os
from collections.abc import Iterable, Mapping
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
from wordvane.analysis.documents.methods import Method
from wordvane.analysis.documents.reading import read_documents, refuse
from wordvane.common.arguments import whole_number
from wordvane.common.messages import counted
from wordvane.common.progress import say, wanted
from wordvane.errors import OutputError, SettingError, import_extra
from wordvane.models import Model
from wordvane.report.curves import draw_curves, facts_of, has_curve, sort_curves
from wordvane.report.document_data import document_data
from wordvane.report.figures import new_figure, render
from wordvane.report.map_data import MapData, MapOptions
from wordvane.report.maps import vectors_of
from wordvane.report.provenance import Setting, settings_of
from wordvane.report.style import COLORS, INK, MUTED, RULE, legible
from wordvane.results.spreadsheet import SafeCells
from wordvane.system.files import PathLike, check_output, replacing
from wordvane.vectors import Vectors, load
from wordvane.vectors.keys import Key
from wordvane.version import __version__

USUAL_WORDS, USUAL_WORDS_COMPARED = 5000, 2000

_THREADS = Setting("threads", "Cores used. They change the time, and nothing else.")


def write_report(
    source: Model | Vectors | Standings | PathLike,
    path: PathLike,
    *,
    documents: Any = None,
    tests: Test | Iterable[Test] = (),
    title: str | None = None,
    word: Key | None = None,
    top_words: int | None = None,
    search_words: int | None = None,
    clusters: int | None = None,
    method: str = "tsne",
    groups: Any = None,
    names: Any = None,
    embedding: str | None = None,
    opening_words: int | None = None,
    show_filters: bool = False,
    seed: int = 1,
    threads: int | None = None,
    progress: bool | None = None,
    **reading: Any,
) -> None:
    """Write a page with a zoomable map, neighbours, analogies, scores, losses and settings.

    The page holds the words that it searches, with their counts and vectors, but no path.

    Args:
        source: A model, vectors or a vector file; or what `compare` gave, for maps side by side.
        documents: As for `classify`. Adds a map of them, with their names and telling words.
        tests: Files or standard sets to score on, as for `evaluate`.
        word: Whose neighbours the page opens with. Default: one typical of a cluster.
        top_words: How many of the commonest words are mapped. Default: 5,000; 2,000 side by side.
        search_words: How many the search knows. Default: as many as make a page of about 8 MB.
        clusters: How many colours, up to 20. Default: 12, or fewer for a few words.
        method: "tsne" or "pca".
        groups: What documents can be coloured by, besides clusters: a column's name, a list with
            an entry for each, or a dict of those by title. Default: the labels, if there are any.
        names: As in `plot_documents`, and so is `embedding`.
        opening_words: Include so many words from the start of each document. Default: none.
        show_filters: Show the model's `where`, `metadata` and `name_pattern` options.
        reading: Those of `Corpus`, for documents in paths and tables.
    """
    tests = list_tests(tests)
    check_page(path, [given for given in (source, *tests) if isinstance(given, str | os.PathLike)])
    compared = isinstance(source, Standings)
    if compared and tests:
        raise SettingError("A comparison has its scores already; give the tests to compare.")
    if compared and documents is not None:
        raise SettingError("A comparison has no map of documents; write one model's page for that.")
    if documents is None:
        unused = {"label": groups, "names": names, "embedding": embedding, **reading}
        refuse(unused | {"opening_words": opening_words}, "without documents")
    opening = 0 if opening_words is None else whole_number("opening_words", opening_words, 0, 1000)
    if top_words is None:
        top_words = min(USUAL_WORDS_COMPARED if compared else USUAL_WORDS, search_words or 10**9)
    options = MapOptions.of(top_words, search_words, clusters, method, seed, threads)
    questions = read_tests(tests)
    if isinstance(source, str | os.PathLike):
        title, source = title or Path(source).name, load(source)
    if isinstance(source, Standings):
        models: dict[str, Any] = {entry.name: entry.model for entry in source.entries}
        template, content = "comparison.html", _comparison(source, show_filters)
    else:
        vectors, facts = vectors_of(source), facts_of(source) or {}
        models, template = {facts.get("name", "vectors"): source}, "report.html"
        content = {"title": "Word vectors", "vectors": vectors, "facts": facts}
        content["settings"] = settings_of(source, show_filters)
        content["scores"] = [evaluate(vectors, test, threads=threads) for test in questions]
    content["documents"] = None
    if documents is not None:
        embedder = Method.of(source, embedding, seed, threads, progress, default="tf-idf")
        texts = read_documents(
            documents, embedder.vectors, threads, names=names, progress=progress, **reading
        )
        check_output(path, texts.corpus.paths if texts.corpus else ())
        if wanted(progress):
            say(f"Mapping {counted(len(texts), 'document')}.")
        content["documents"] = document_data(texts, embedder, groups, opening, options)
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


def _comparison(standings: Standings, show_filters: bool) -> dict[str, Any]:
    entries = standings.entries
    each = [settings_of(e.model, show_filters) | {_THREADS: str(e.threads)} for e in entries]
    rows = list(dict.fromkeys(setting for settings in each for setting in settings))
    names = [row.name for row in rows]
    rows.sort(key=lambda row: names.index(row.name))  # one name may mean another thing elsewhere
    return {
        "title": "Models compared",
        "entries": entries,
        "failed": standings.failed,
        "settings": {row: [settings.get(row, "") for settings in each] for row in rows},
    }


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
        "counted": counted,
    }
    script = templates.get_template("script.js").render()
    return templates.get_template(template).render(
        **content,
        script=script,
        script_hash=f"sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}",
        data=maps.data() | {"documents": content["documents"]},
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
