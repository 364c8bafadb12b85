"""wordvane evaluate --links"""

from pathlib import Path

from wordvane.analysis.links import evaluate_links, reread_graph
from wordvane.cli.output import report
from wordvane.errors import SettingError
from wordvane.models import load_model


def report_links(path: Path, graph: list[str], json: bool, output: Path | None) -> None:
    if not graph:
        raise SettingError("Name the graph that the model was trained on.")
    model = load_model(path)
    report(evaluate_links(model.vectors, reread_graph(graph, model.corpus)), json, output)
