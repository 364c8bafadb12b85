import json
import pickle
import struct
from pathlib import Path

import numpy as np
import pytest

from wordvane import WordvaneError, load_classifier

FOLDER = Path(__file__).with_name("fasttext")
RECORDED = json.loads((FOLDER / "answers.json").read_text("utf-8"))
NAMES = ["softmax.bin", "ova.bin", "hs.ftz"]


@pytest.mark.parametrize("name", NAMES)
def test_the_answers_are_fasttexts(name):
    classifier = pickle.loads(pickle.dumps(load_classifier(FOLDER / name)))
    keys = [f"__label__{label}" for label in classifier.classes]
    expected = np.array([[answer.get(key, 0) for key in keys] for answer in RECORDED[name]])
    assert np.allclose(classifier.predict_proba(RECORDED["texts"]), expected, rtol=0, atol=1e-5)
    assert classifier.predict(RECORDED["texts"][:2]) == ["tea", "ink"]


@pytest.mark.parametrize("name", NAMES)
def test_a_cut_or_lying_file_gets_one_sentence(name, tmp_path):
    whole = (FOLDER / name).read_bytes()
    sizes = (8, 32, 40, 64, 68, 72, 84)  # dim, loss, buckets and the dictionary's
    lies = [whole[:at] + struct.pack("<i", 2**31 - 1) + whole[at + 4 :] for at in sizes]
    cuts = [whole[:end] for end in range(100, len(whole), 499)]
    for number, content in enumerate([*cuts, whole + b"\0", *lies]):
        (path := tmp_path / f"{number}.bin").write_bytes(content)
        if name.endswith(".ftz") and content == lies[2]:
            continue  # a pruned model's size does not depend on its number of buckets
        with pytest.raises(WordvaneError, match="cut short or damaged"):
            load_classifier(path)


def test_the_command_labels_with_one(run, tmp_path):
    (tmp_path / "new.txt").write_text("ink1 ink2\ntea1 tea3\n", "utf-8")
    rows = run("classify", FOLDER / "hs.ftz", tmp_path / "new.txt").out.splitlines()
    assert [row.split("\t")[1] for row in rows] == ["ink", "tea"]
