"""wordvane evaluate --next-item, and --baskets"""

from pathlib import Path
from typing import Any

from wordvane.analysis.next_item import evaluate_baskets, evaluate_next_item, rereading_options
from wordvane.cli.output import print_json, report
from wordvane.corpus import Corpus
from wordvane.errors import SettingError
from wordvane.models import load_model


def report_hit_rate(
    path: Path,
    sources: list[str],
    baskets: bool,
    chosen: dict[str, Any],
    json: bool,
    output: Path | None,
) -> None:
    """`chosen` holds those of --top, --history and --later that were given."""
    unused, test = ("history", "--baskets") if baskets else ("later", "--next-item")
    if unused in chosen:
        raise SettingError(f"--{unused} has no effect with {test}; leave it out.")
    if not sources:
        raise SettingError("Name the corpus that the model was trained on.")
    model = load_model(path)
    options = rereading_options(model.corpus, held_out=not baskets)
    if "later" in chosen:
        every_item: dict[str, Any] = {"min_count": 1, "max_words": None, "hold_out_last": False}
        reading = options | every_item | {"where": chosen["later"]}
        chosen["later"] = Corpus(sources, **reading)
    if baskets:
        result = evaluate_baskets(model, Corpus(sources, **options), **chosen)
    else:
        result = evaluate_next_item(model, sources, **chosen, **options)
    if not json:
        report(result, json, output)
        return
    if output:
        result.save(output)
    print_json([result.to_dict()])  # a list, as for the other tests
