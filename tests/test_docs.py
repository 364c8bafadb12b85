"""Run the examples of every page, in order, in an empty folder."""

import contextlib
import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(<!-- not run -->\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def examples(page):
    for not_run, language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python" and not not_run:
            yield code
        elif language == "sh" and not not_run:
            lines = code.replace("\\\n", " ").splitlines()
            yield from (
                shlex.split(x, comments=True)[1:] for x in lines if x.startswith("wordvane ")
            )


@pytest.mark.filterwarnings("ignore::wordvane.errors.WordvaneWarning")
@pytest.mark.parametrize("page", [p for p in PAGES if any(examples(p))], ids=lambda p: p.name)
def test_examples_run(page, run, tmp_path):
    names = {}
    with contextlib.chdir(tmp_path):
        for example in examples(page):
            if isinstance(example, str):
                exec(compile(example, page.name, "exec"), names)
            else:
                done = run(*example)
                assert not done.code, f"{example}: {done.err}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!\w+:)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
