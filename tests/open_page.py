"""Reading a page that is open in the browser."""

import pytest

from wordvane.report import legible

# Back or Forward by so many entries, as the browser's buttons do.
TRAVEL = """(steps) => new Promise((done) => {
  addEventListener("popstate", () => done(), { once: true });
  history.go(steps);
})"""


def listed(page, name):
    words, scores = (page.locator(f"{name} {tag}").all_text_contents() for tag in ("bdi", "small"))
    return list(zip(words, map(float, scores), strict=True))


def as_shown(answers):
    return [(legible(word), pytest.approx(cosine, abs=6e-4)) for word, cosine in answers]


def settled(page, expression, explorer="words.models[0]"):
    """A value of a map, once it has been drawn again."""
    wait = "for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame);"
    return page.evaluate(
        f"async () => {{ {wait} const {{ map }} = {explorer}; return {expression} }}"
    )
