"""Run in this folder with fastText 0.9.2, to make these models and record their answers."""

import json
import random
from pathlib import Path

TEXTS = ["tea1 tea2 thé3", "ink4", "goal1 未知 tea5 ink2", "qqq", "__label__tea ink1\xa0ink2 ink3"]

if __name__ == "__main__":
    import fasttext

    pick, answers = random.Random(0), {}
    labels = pick.choices(["tea", "thé", "ink", "goal", "中"], [5, 4, 3, 2, 1], k=300)
    lines = [f"__label__{x} " + " ".join(f"{x}{pick.randrange(6)}" for _ in "abcd") for x in labels]
    Path("train.txt").write_text("\n".join(lines), "utf-8")
    for name in ("softmax.bin", "ova.bin", "hs.ftz"):
        sizes = {"dim": 3, "bucket": 300, "minn": 2, "maxn": 3, "wordNgrams": 3}
        model = fasttext.train_supervised("train.txt", loss=name[:-4], lr=1, thread=1, **sizes)
        if name.endswith(".ftz"):
            model.quantize(cutoff=260, qnorm=True, dsub=2)
        model.save_model(name)
        found = zip(*model.predict(TEXTS, k=-1), strict=True)
        answers[name] = [dict(zip(keys, map(float, row), strict=True)) for keys, row in found]
    Path("train.txt").unlink()
    Path("answers.json").write_text(json.dumps({"texts": TEXTS, **answers}) + "\n")
