"""wordvane recommend"""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from wordvane.cli.corpus_options import DEFAULTS, CorpusOptions
from wordvane.cli.neighbors import Top
from wordvane.cli.output import Json, TableFile, print_json, print_rows
from wordvane.common.arguments import whole_number
from wordvane.common.messages import some
from wordvane.common.progress import say
from wordvane.errors import InputError, SettingError
from wordvane.models import Model, load_model
from wordvane.models.recommending import Recommending
from wordvane.results.table_file import check_table, write_table
from wordvane.vectors.keys import Key


def command(
    model: Path,
    /,
    *items: str,
    baskets: str | None = None,
    top: Top = 10,
    exclude: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    names: Path | None = None,
    name_column: str | None = None,
    reading: CorpusOptions = DEFAULTS,
    output: TableFile = None,
    json: Json = False,
) -> None:
    """Recommend items for a basket or a session, by what the model predicts.

    Parameters
    ----------
    model
        The .wv file of a recommender or of a word2vec model.
    items
        The items of one basket, or of one session from the oldest on.
    baskets
        Recommend for each basket in this file, which has the columns that the model was trained on
        unless you give reading options.
    exclude
        Never recommend these items.
    names
        A table of items and their names.
    name_column
        Its column of names. Default: the one with the most letters.
    """
    if bool(items) == bool(baskets):
        raise SettingError("Give one or more items, or else --baskets FILE.")
    if items:
        reading.refuse(reading.given(), "without --baskets")
    if name_column and not names:
        raise SettingError("--name-column has no effect without --names; leave it out.")
    whole_number("--top", top)
    if output:
        read = reading.inputs([baskets], output) if baskets else []
        check_table(output, filter(None, [model, names, *read]))
    loaded = load_model(model)
    if not isinstance(loaded, Recommending):
        raise InputError(f"A {loaded.settings.name} model predicts no items; train a recommender.")
    labels, given = _read_baskets(baskets, reading, loaded) if baskets else ([], [items])
    typed = dict.fromkeys(item for basket in [*given, exclude or []] for item in basket)
    if unknown := [item for item in typed if item not in loaded.vectors]:
        say(f"Note: Skipped items that the model does not know: {some(unknown)}.")

    found = loaded.recommend_many(given, top, exclude or ())
    table: dict[str, list[Any]] = {}
    if baskets:
        table["basket"] = [label for label, best in zip(labels, found, strict=True) for _ in best]
        table["rank"] = [rank for best in found for rank in range(1, len(best) + 1)]
    table["item"] = [item for best in found for item, _ in best]
    table["score"] = [score for best in found for _, score in best]
    if names:
        from wordvane.cli.item_names import read_names

        named = read_names(names, loaded.vectors.words, name_column)
        table["name"] = [named.get(str(item), "") for item in table["item"]]
    if output:
        write_table(output, table)
        say(f"Saved the table in {output}.")
    if json:
        print_json(
            [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]
        )
    elif not (output and baskets):
        table["score"] = [f"{score:.4g}" for score in table["score"]]
        print_rows(zip(*table.values(), strict=True))


def _read_baskets(
    source: str, reading: CorpusOptions, model: Model
) -> tuple[list[str], list[Sequence[Key]]]:
    """Each basket's name and its items."""
    from wordvane.corpus import Corpus

    options = reading.given()
    if not options.keys() & {"read_as", "group_by"}:
        layout = ["read_as", "column", "group_by", "no_header"]
        if getattr(model.settings, "events", None) != "baskets":
            layout += ["order_by", "date_format"] if "order_by" in model.corpus else []
        options = {name: model.corpus[name] for name in layout if name in model.corpus} | options
    if model.vectors.tokenizer:
        options.setdefault("tokenizer", model.vectors.tokenizer)
    options.setdefault("min_count", 1)
    corpus = Corpus(source, **options)
    items = [corpus.words[i] for i in corpus.ids.tolist()]
    return corpus.document_names(), [items[a:b] for a, b in pairwise(corpus.document_bounds)]
