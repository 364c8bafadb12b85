import json

import numpy as np
from gensim.test.utils import datapath

from wordvane import Vectors
from wordvane.vectors.formats import wv


def test_a_foreign_file(run):
    facts = json.loads(run("info", datapath("lee_fasttext.bin"), "--json").out)
    assert (facts["format"], facts["words"], facts["dim"]) == ("fasttext", 1762, 10)
    assert facts["subwords"] == "3 to 6 characters, in 1,000 buckets"


def test_a_model_is_described_and_checked_to_its_last_array(run, tmp_path):
    model = {"name": "cbow", "settings": {"window": 5}, "losses": [2.5, 1.25]}
    path, output = tmp_path / "m.wv", np.full(3, 0.123)
    wv.write(path, Vectors(["a"], [[1]], counts=[9]), model, {"output": output})
    lines = set(run("info", path).out.splitlines())
    assert {"model\tcbow", "settings.window\t5", "losses\t2.5 1.25", "tokens\t9"} <= lines
    damaged = tmp_path / "damaged.wv"
    damaged.write_bytes(path.read_bytes().replace(output.tobytes(), bytes(24)))
    assert "damaged" in run("info", damaged).err
