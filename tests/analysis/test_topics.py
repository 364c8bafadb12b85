import json
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from corpora import topics as planted
from scipy import stats

from wordvane import LDA, LSA, Corpus, choose_topics, topics, train
from wordvane.analysis.prevalence import Grouping
from wordvane.analysis.topics import quality
from wordvane.errors import InputError, SettingError, WordvaneWarning
from wordvane.models.texts import encode
from wordvane.report import plot_topics, save_figure

LINES = planted(count=3, words=20, lines=90, length=20)
FRAME = pd.DataFrame(
    {"text": list(map(" ".join, LINES)), "theme": [*"abc"] * 30, "year": [9, 10] * 45},
    index=range(100, 190),
)


@pytest.fixture(scope="module")
def model():
    return train(Corpus(FRAME), LDA(dim=3, epochs=20))


def test_a_topics_words_documents_and_groups_are_of_one_theme(model):
    for topic in topics(model, FRAME, by="theme").topics:
        theme = topic.frequent[0][0]
        assert {word[0] for word in topic.frequent + topic.exclusive} == {theme}
        assert [FRAME.theme[name] for name, _ in topic.documents] == [theme] * 3
        assert [one.group for one in topic.prevalence if one.mean > 0.9] == [theme]
        assert topic.share == pytest.approx(1 / 3, abs=0.01) and topic.npmi > 0.5


def test_years_are_in_the_order_of_numbers_with_a_row_for_each_topic_and_group(model):
    table = topics(model, FRAME, by="year").to_pandas()
    assert table.group.tolist() == [9, 10] * 3 and set(table.documents) == {45}


def test_documents_with_no_known_word_or_no_group_are_named_and_left_out(model):
    with pytest.warns(WordvaneWarning) as notes:
        found = topics(model, [LINES[0], ["zebra"], LINES[1]], by=["x", "x", None])
    assert len(notes) == 2
    assert [(one.group, one.documents) for one in found.topics[0].prevalence] == [("x", 1)]
    json.dumps(found.to_dict(), allow_nan=False)


def test_an_interval_is_students_and_an_authors_copies_do_not_narrow_it():
    scores = np.random.default_rng(0).uniform(5, 6, 8)
    expected = stats.t.interval(0.95, 7, scores.mean(), stats.sem(scores))
    for copies in (1, 5):
        grouping = Grouping(["all"], np.zeros(8 * copies, int), np.arange(8).repeat(copies))
        assert grouping.means(scores.repeat(copies))[0].interval == pytest.approx(expected)


def test_sample_by_reaches_the_intervals(model):
    plain, by_theme = (topics(model, FRAME, by="year", sample_by=s) for s in (None, "theme"))
    widths = [np.diff(found.topics[0].prevalence[0].interval) for found in (plain, by_theme)]
    assert widths[1] > 2 * widths[0]


def test_coherence_and_likelihood_are_those_of_their_definitions(model):
    texts = [a[:12] + b[:8] for a, b in pairwise(LINES)]
    encoded, sets = encode(model.vectors, texts), list(map(set, texts))

    def npmi(a, b):
        p, q, both = (np.mean([some <= text for text in sets]) for some in ({a}, {b}, {a, b}))
        return np.log(both / p / q) / -np.log(both) if both else -1

    tops = [[word for word, _ in model.top_words(k)] for k in range(3)]
    expected = [np.mean([npmi(*pair) for pair in combinations(top, 2)]) for top in tops]
    np.testing.assert_allclose(quality.coherence(model, *encoded), expected)
    probs = model.embed([text[::2] for text in texts]) @ model.topics
    rows = model.vectors.lookup.rows
    logs = [np.log(probs[d, rows[word]]) for d, text in enumerate(texts) for word in text[1::2]]
    assert quality.log_likelihood(model, *encoded, 1) == pytest.approx(np.mean(logs))


def test_both_scores_choose_the_planted_number_of_topics():
    found = choose_topics(LINES, [12, 1, 3], LDA(epochs=20))
    assert found.dims == [1, 3, 12]
    assert np.argmax(found.npmi) == np.argmax(found.log_likelihood) == 1


def test_mistakes_get_one_sentence(model):
    with pytest.raises(InputError, match="Only an LDA model"):
        topics(train(LINES, LSA(dim=3)))
    with pytest.raises(SettingError, match="--by has no effect without documents"):
        topics(model, by="year")
    with pytest.raises(SettingError, match="--sample-by has no effect"):
        topics(model, FRAME, sample_by="year")
    with pytest.raises(SettingError, match="without dim"):
        choose_topics(LINES, settings=LDA(dim=3))
    with pytest.raises(SettingError, match="two or more"):
        choose_topics(LINES, [3, 3])
    with pytest.raises(InputError, match="5 or more"):
        choose_topics(LINES[:4])


def test_a_figure_names_each_topic(model, tmp_path):
    save_figure(plot_topics(topics(model)), tmp_path / "t.svg")
    assert f"2: {model.top_words(2)[0][0]}" in (tmp_path / "t.svg").read_text("utf-8")


def test_the_command_describes_and_chooses(model, run, tmp_path):
    model.save(saved := tmp_path / "m.wv")
    FRAME.to_csv(table := tmp_path / "texts.csv", index=False)
    assert run("topics", saved).out == f"{topics(model)}\n"
    files = ["-o", tmp_path / "out.csv", "--figure", tmp_path / "t.svg"]
    done = run("topics", saved, table, "--by", "theme", "--json", *files)
    assert len(json.loads(done.out)["topics"]) == 3 and len(pd.read_csv(files[1])) == 9
    assert "confidence intervals" in files[3].read_text("utf-8")
    assert "highest with 3 topics" in run("topics", table, "--choose", "1,3", *files).out
    assert "Held-out" in files[3].read_text("utf-8")
    assert "leave out" in run("topics", saved, table, "--choose", "1,3").err
    assert run("topics", saved, table, "-o", table).code == 1
