"""Names stay where the manual has shown them, and modules import each other one way."""

import re
from graphlib import TopologicalSorter
from pathlib import Path
from pkgutil import resolve_name

import grimp
import pytest

import wordvane.distributed

ROOT = Path(__file__).parent.parent
# From the manual of 0.1.0. Users' programs import these, so the list only grows.
RELEASED = {
    "wordvane": (
        "Corpus train load_model Model cooccurrences examples SkipGram CBOW StructuredSkipGram "
        "CWindow GloVe PPMISVD LSA LDA NNLM load Vectors evaluate compare_scores compare classify "
        "load_classifier cluster stability drift align weat project contexts tune write_report "
        "WordvaneError WordvaneWarning"
    ),
    "wordvane.analysis": "Score Comparison",
    "wordvane.analysis.comparison": "Standings",
    "wordvane.analysis.documents": (
        "embed Classification Classifier Clustering MeanVectors ParagraphVectors BagOfWords OneHot"
    ),
    "wordvane.analysis.next_item": "evaluate_next_item NextItemScore",
    "wordvane.analysis.research.association": "Weat",
    "wordvane.analysis.research.axis": "Projection",
    "wordvane.analysis.research.bootstrap": "Stability",
    "wordvane.analysis.research.change": "Drift",
    "wordvane.analysis.research.passages": "Contexts",
    "wordvane.analysis.research.tuning": "Tuning",
    "wordvane.corpus.options": "Options",
    "wordvane.errors": "SettingError InputError OutputError TrainingError UnknownWordError",
    "wordvane.models.examples": "Example",
    "wordvane.models.nnlm.model": "NNLMModel",
    "wordvane.models.topics.model": "LSAModel LDAModel",
    "wordvane.models.word2vec.model": "Word2VecModel",
    "wordvane.report": (
        "plot_map plot_points plot_losses plot_analogies plot_documents flatten save_figure"
    ),
    "wordvane.text": "Tokenizer",
    "wordvane.vectors.approximate": "ApproximateIndex",
}


@pytest.mark.parametrize("module", RELEASED)
def test_released_names_are_where_they_were(module):
    for name in RELEASED[module].split():
        assert callable(resolve_name(f"{module}:{name}"))


def test_the_released_names_of_the_ray_extra_are_still_listed():
    assert {"connection", "disconnect"} <= set(wordvane.distributed.__all__)


def test_every_name_in_the_reference_imports():
    names = re.findall(r"^::: (\S+)$", (ROOT / "docs/api.md").read_text("utf-8"), re.MULTILINE)
    assert names and all(callable(resolve_name(name)) for name in names)


@pytest.mark.parametrize("page", ["CONTRIBUTING.md", "docs/architecture.md"])
def test_the_files_that_contributors_are_sent_to_exist(page):
    named = re.findall(r"`([\w/]+\.py)`", (ROOT / page).read_text("utf-8"))
    files = [path.as_posix() for top in ("src", "tests") for path in (ROOT / top).rglob("*.py")]
    assert named
    assert [name for name in named if not any(file.endswith(f"/{name}") for file in files)] == []


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions, and those for type checkers, count too."""
    graph = grimp.build_graph("wordvane", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)  # or CycleError
