import json

import pytest


def test_a_table_of_contexts(run):
    result = run(
        "examples", "cbow", "--text", "The dog barked!", "--window", 1, "--loss", "softmax"
    )
    assert result.out.splitlines() == [
        "context     target  positions",
        "dog         the     +1",
        "the barked  dog     -1 +1",
        "dog         barked  -1",
    ]


def test_a_file_gives_what_its_text_gives(run, tmp_path):
    (tmp_path / "a.txt").write_text("The dog barked")
    options = "--keep-case", "--negative", 2, "--json"
    found = json.loads(run("examples", "skip-gram", tmp_path / "a.txt", *options).out)
    assert found == json.loads(
        run("examples", "skipgram", "--text", "The dog barked", *options).out
    )
    assert (found[1]["inputs"], found[1]["target"], len(found[1]["noise"])) == (
        ["The"],
        "barked",
        2,
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cbow"], "Give --text"),
        (["word2vec", "--text", "a b"], "There is no model 'word2vec'"),
        (["lsa", "--text", "a b"], "not for lsa"),
        (["cbow", "--text", "dog"], "nothing to learn from"),
        (["cbow", "--text", "a b", "--loss", "softmax", "--negative", 2], "no effect"),
    ],
)
def test_a_mistake_gets_one_sentence(run, arguments, message):
    result = run("examples", *arguments)
    assert (result.code, result.err.count("\n")) == (1, 1) and message in result.err
