import json
from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath

from wordvane import Vectors, WordvaneWarning, compare_scores, evaluate
from wordvane.analysis.evaluation import answers
from wordvane.analysis.evaluation.questions import Analogies, Pairs, read_questions
from wordvane.errors import SettingError
from wordvane.text import Tokenizer

QUESTIONS = datapath("questions-words.txt")


def planted(noise, seed=0):
    """Vectors in which the two words of each pair differ by their section's offset, and noise."""
    random, found = np.random.default_rng(0), {}
    questions = read_questions(QUESTIONS)
    offsets = {name: random.standard_normal(16) for name in dict.fromkeys(questions.sections)}
    for (a, b, *_), section in zip(questions.words, questions.sections, strict=True):
        if b.lower() not in found:
            found[b.lower()] = (
                found.setdefault(a.lower(), random.normal(size=16)) + offsets[section]
            )
    words = random.permutation(list(found)).tolist()
    words += [word.title() for word in words[:100]]  # the same words again, as in a cased model
    matrix = np.array([found[word.lower()] for word in words])
    return Vectors(words, matrix + np.random.default_rng(seed).normal(0, noise, matrix.shape))


@pytest.fixture(scope="module")
def vectors():
    return planted(0.4)


@pytest.mark.parametrize("top_words", [400, 30_000])
def test_analogies_equal_gensims_section_by_section(vectors, top_words, monkeypatch):
    monkeypatch.setattr(answers, "_ROWS_AT_ONCE", 300)
    monkeypatch.setattr(answers, "_WORDS_AT_ONCE", 200)
    score = evaluate(vectors, QUESTIONS, top_words=top_words)
    accuracy, sections = vectors.to_gensim().evaluate_word_analogies(QUESTIONS, top_words)
    expected = [(s["section"], len(s["correct"]), len(s["incorrect"])) for s in sections[:-1]]
    assert [(s.name, s.correct, s.answered - s.correct) for s in score.sections[:14]] == expected
    assert 0.2 < score.interval[0] < score.score == pytest.approx(accuracy)
    assert score.coverage == score.answered / 19_544
    totals = [(part.name, part.total) for part in score.sections[14:]]
    assert totals == [("semantic", 8869), ("syntactic", 10_675)]
    assert score.sections[14].correct == sum(part.correct for part in score.sections[:5])


@pytest.mark.parametrize("method", ["3cosadd", "3cosmul"])
def test_a_score_counts_the_first_answers_of_analogy(vectors, method, tmp_path):
    lines = Path(QUESTIONS).read_text().lower().splitlines()[1::60]
    asked = [line.split() for line in lines if all(word in vectors for word in line.split())]
    (tmp_path / "q.txt").write_text("\n".join(map(" ".join, asked)))
    right = sum(vectors.analogy(a, b, c, method=method)[0][0] == d for a, b, c, d in asked)
    score = evaluate(vectors, tmp_path / "q.txt", method=method, case_sensitive=True)
    assert (score.correct, score.answered, score.sections) == (right, len(asked), ())


def test_similarity_equals_gensims():
    path = datapath("wordsim353.tsv")
    words = sorted({word.lower() for pair in read_questions(path).words for word in pair})[:300]
    vectors = Vectors(words, np.random.default_rng(0).standard_normal((300, 8)))
    _, spearman, unknown = vectors.to_gensim().evaluate_word_pairs(path)
    score = evaluate(vectors, path)
    assert (score.score, score.coverage) == pytest.approx((spearman[0], 1 - unknown / 100))
    assert score.interval[0] < score.score < score.interval[1]
    with pytest.raises(SettingError, match="3CosMul"):
        evaluate(vectors, path, method="3cosmul")


def test_test_words_go_through_the_tokenizer(tmp_path):
    vectors = Vectors(["dog's", "new_york", 7], np.eye(3), tokenizer=Tokenizer())
    (tmp_path / "p.csv").write_text("Dog’s,New York,1\n7,dog's,2\n", encoding="utf-8")
    with pytest.warns(WordvaneWarning, match="used \"dog's\" for 'Dog’s'\\.$"):
        assert evaluate(vectors, tmp_path / "p.csv").coverage == 1


@pytest.mark.parametrize("words", [("Maße", "Masse"), ("ılık", "ilik"), ("İl", "ıl")])
def test_words_that_differ_in_more_than_case_are_kept_apart(words):
    vectors = Vectors([*words, "x"], [[1, 0], [0, 1], [1, 0.1]])
    pairs = Pairs("p", [(words[0], "X"), (words[1], "X"), words], [3, 2, 1])
    assert evaluate(vectors, pairs).score == 1


@pytest.mark.parametrize("case_sensitive", [False, True])
def test_a_key_that_is_not_nfc_is_found(case_sensitive):
    vectors, pairs = Vectors(["e\u0301", "x"], np.eye(2)), Pairs("p", [("é", "x")], [1])
    assert evaluate(vectors, pairs, case_sensitive=case_sensitive).coverage == 1


def test_a_row_of_zeros_is_neither_asked_nor_an_answer():
    matrix = [[0, 0, 0], [1, 0, 0], [1, 0, 1], [0, 1, 0], [1, 0, -1]]
    vectors = Vectors(["zero", "a", "b", "c", "d"], matrix)
    score = evaluate(vectors, Analogies("q", [tuple("abcd"), ("a", "b", "zero", "d")], ["", ""]))
    assert (score.score, score.coverage) == (1, 0.5)
    pairs = Pairs("p", [("a", "b"), ("a", "c"), ("b", "zero")], [2, 1, 3])
    assert (evaluate(vectors, pairs).score, evaluate(vectors, pairs).answered) == (1, 2)
    assert evaluate(vectors, pairs, top_words=1).answered == 0


def test_a_score_reads_as_a_table_a_line_and_json(vectors):
    score = evaluate(vectors, QUESTIONS, threads=1)
    frame = score.to_pandas()
    assert frame["section"].tolist()[1:] == [section.name for section in score.sections]
    assert frame.loc[0, ["score", "low", "high"]].tolist() == [score.score, *score.interval]
    assert repr(score).startswith(f"<Score: questions-words.txt, score {score.score:.1%} (95%")
    assert "<td>family</td>" in score._repr_html_() and len(str(score).splitlines()) == 18
    facts = json.loads(json.dumps(score.to_dict()))
    assert facts["settings"] == {"top_words": 30_000, "case_sensitive": False, "method": "3cosadd"}
    assert facts["sections"][0]["correct"] == score.sections[0].correct
    assert compare_scores(vectors, vectors, QUESTIONS).to_pandas()["difference"].eq(0).all()


@pytest.mark.parametrize("name", ["questions-words.txt", "simlex999.txt"])
def test_nothing_to_answer_is_no_score(name):
    vectors = Vectors(["x"], [[1.0]])
    score = evaluate(vectors, datapath(name))
    assert (score.score, score.interval, score.coverage) == (None, None, 0)
    assert compare_scores(vectors, vectors, datapath(name)).difference is None


def test_models_are_compared_on_the_questions_that_both_can_answer(vectors):
    worse = planted(0.8, seed=1)
    small = Vectors(worse.words[:600], worse.matrix[:600])
    result, alone = compare_scores(vectors, small, QUESTIONS), evaluate(small, QUESTIONS)
    assert (result.answered, result.second) == (alone.answered, alone.score)
    assert result.difference == pytest.approx(result.first - result.second)
    assert 0 < result.interval[0] < result.difference < result.interval[1]
    low, high = compare_scores(vectors, vectors, QUESTIONS).interval
    assert -0.001 < low <= 0 <= high < 0.001


def test_a_paired_interval_for_rho_sees_what_separate_intervals_cannot(vectors, tmp_path):
    random = np.random.default_rng(0)
    pairs = random.choice(vectors.words[:500], (300, 2)).tolist()
    rows = [f"{a} {b} {vectors.similarity(a, b) + random.normal(0, 0.2)}\n" for a, b in pairs]
    (path := tmp_path / "pairs.txt").write_text("".join(rows))
    worse = Vectors(vectors.words, vectors.matrix + random.normal(0, 0.3, vectors.matrix.shape))
    result = compare_scores(vectors, worse, path)
    assert evaluate(worse, path).interval[1] > evaluate(vectors, path).interval[0]
    assert 0 < result.interval[0] < result.difference < result.interval[1]
