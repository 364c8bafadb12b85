import json


def test_phrases_are_listed_with_score_and_count(run, tmp_path):
    text = tmp_path / "a.txt"
    text.write_text("".join(f"w{n} Bank of England v{n}\n" for n in range(4)))
    options = ["--connectors", "english", "--phrase-threshold", 1, "--min-count", 2]
    # (4 - 2) / (4 * 4) * (10 words + 9 candidates)
    assert run("phrases", text, *options).out == "bank_of_england\t2.375\t4\n"
    listed = json.loads(run("phrases", text, *options, "--json").out)
    assert listed == [{"phrase": "bank_of_england", "score": 2.375, "count": 4}]
