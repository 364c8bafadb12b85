"""Every experiment, on a tiny text."""

import random
import re
import shutil
import sys
from itertools import permutations
from pathlib import Path

import newsroom
import pytest

import wordvane

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT))

from experiments import NAMES, architectures, cost, recipes, showing  # noqa: E402
from experiments.__main__ import main  # noqa: E402
from experiments.lab import Lab  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore::wordvane.errors.WordvaneWarning")


@pytest.fixture
def data(tmp_path):
    themes = [words.split() for words in architectures.THEMES.values()]
    themes += [newsroom.WORDS[start : start + 20] for start in (2, 22, 42)]
    draw, folder = random.Random(0), tmp_path / "data"
    (folder / "eval").mkdir(parents=True)
    lines = (" ".join(draw.choices(draw.choice(themes), k=12)) for _ in range(240))
    (folder / "wiki17m.txt").write_text("\n".join(lines))
    with (folder / "eval/questions-words.txt").open("w") as file:
        for section, theme in ((": nations", 0), (": gram1-work", 2)):
            pairs = [f"{a} {b}" for a, b in zip(*themes[theme : theme + 2], strict=True)]
            print(section, *map(" ".join, permutations(pairs, 2)), sep="\n", file=file)
    rated = (f"{a} {b} {i}\n" for i, (a, b) in enumerate(zip(*themes[:2], strict=True)))
    (folder / "eval/men3000.txt").write_text("".join(rated))
    articles = newsroom.write_folders(tmp_path / "bbc", *newsroom.articles(each=6))
    shutil.make_archive(folder / "bbc", "xztar", articles)
    return folder


def test_every_experiment_gives_what_the_manual_shows(data, tmp_path, capsys, monkeypatch):
    options = ["--data", str(data), "--output", str(tmp_path / "out"), "--threads", "1"]
    main(["all", *options])
    first, manual = capsys.readouterr().out, (ROOT / "docs/experiments.md").read_text("utf-8")
    sections = dict(zip(NAMES, first.split("## ")[1:], strict=True))
    assert all(re.search(r"\d\.\d\W* \(.+ to .+\)", section) for section in sections.values())
    drawn = {path.name for path in (tmp_path / "out").glob("*.png")}
    assert drawn == set(re.findall(r"images/(experiment-\w+\.png)", manual))

    for name in ("train", "evaluate", "compare_scores"):  # a second time, all is in the cache
        monkeypatch.setattr(wordvane, name, None)
    main(["noise", *options])
    assert capsys.readouterr().out == "## " + sections["noise"]


def test_another_text_or_seed_is_another_run(data, tmp_path):
    (other := tmp_path / "other.txt").write_text("one two three four\n" * 30)
    recipe = recipes.Recipe(wordvane.CBOW(dim=4, epochs=2), watch=1)
    cases = [(None, 1), (None, 2), (other, 1)]
    runs = [Lab(data, tmp_path, corpus, seed, 1).train(recipe) for corpus, seed in cases]
    assert [run.tokens for run in runs] == [2880, 2880, 120]
    assert runs[0].losses != runs[1].losses
    assert (runs[0].history()[-1].vectors.matrix == runs[0].vectors.matrix).all()


def test_missing_data_is_named_before_any_training(data, tmp_path):
    (data / "eval/men3000.txt").unlink()
    with pytest.raises(SystemExit, match=r"has no eval/men3000\.txt"):
        main(["order", "--data", str(data), "--output", str(tmp_path / "out")])
    assert not (tmp_path / "out").exists()


def test_only_a_difference_beyond_its_interval_is_bold():
    assert showing.cell({"difference": 0.02, "interval": (0.01, 0.03)}) == "**+2.0** (+1.0 to +3.0)"
    assert showing.cell({"difference": 0.02, "interval": (-0.01, 0.05)}) == "+2.0 (-1.0 to +5.0)"


def test_work_follows_the_papers_formulas():
    tree = {"dim": 10, "window": 4, "loss": "hierarchical"}
    models = wordvane.NNLM(hidden=3, **tree), wordvane.CBOW(**tree), wordvane.SkipGram(**tree)
    assert [cost.work_for_a_word(model, 2**5) for model in models] == [175, 130, 240]
