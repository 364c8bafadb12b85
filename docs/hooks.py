"""For MkDocs: fill in the commands' reference, and show docstrings' examples as code."""

import re
from typing import Any

import griffe
from cyclopts.docs.markdown import generate_markdown_docs

from wordvane.cli import COMMANDS, build_app

_READING = re.compile(r"^\*\*Reading the corpus\*\*:\n\n(.*?\n)\n", re.MULTILINE | re.DOTALL)
_EXAMPLE = re.compile(r"^>>> .*(\n.+)*", re.MULTILINE)


class FenceExamples(griffe.Extension):
    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.docstring:
            obj.docstring.value = _EXAMPLE.sub(r"```pycon\n\g<0>\n```", obj.docstring.value)


def on_page_markdown(markdown: str, **_: Any) -> str:
    if "<!-- commands -->" not in markdown:
        return markdown
    app = build_app()
    for name in COMMANDS:  # or the generator would list a --no-json that train does not have
        app[name].default_parameter = app.default_parameter
    commands = generate_markdown_docs(app, heading_level=2, generate_toc=False, no_root_title=True)
    # Most commands take the same two dozen reading options, which stand once.
    panels = [panel[0] for panel in _READING.finditer(commands)]
    usual = max(panels, key=panels.count)
    commands = commands.replace(usual, "It also takes the [reading options](#reading-options).\n\n")
    markdown = markdown.replace("<!-- reading options -->", usual.partition("\n\n")[2])
    return markdown.replace("<!-- commands -->", commands)
