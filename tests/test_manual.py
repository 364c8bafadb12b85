import re
from pathlib import Path

import wordvane

ROOT = Path(__file__).parent.parent


def test_the_reference_has_every_public_name():
    listed = re.findall(r"^::: wordvane\.(\w+)$", (ROOT / "docs/api.md").read_text("utf-8"), re.M)
    assert sorted(listed) == sorted(wordvane.__all__)
