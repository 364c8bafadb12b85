import json
from itertools import combinations
from statistics import mean, pstdev

import numpy as np
import pytest
from scipy import stats

from wordvane import Vectors, WordvaneError, WordvaneWarning, project, weat
from wordvane.analysis.research.association import _random_splits
from wordvane.analysis.research.lists import read_pairs, read_words
from wordvane.text import Tokenizer

WORDS = [f"w{i}" for i in range(40)]
VECTORS = Vectors(WORDS, np.random.default_rng(0).normal(size=(40, 6)), tokenizer=Tokenizer())
A, B = WORDS[30:34], WORDS[34:39]


def cosine(u, v):
    u, v = np.array(u, float), np.array(v, float)
    return float(u @ v / (u @ u * (v @ v)) ** 0.5)


@pytest.mark.parametrize(("size", "total"), [(5, 10), (3, 9), (7, 9), (1, 2)])
def test_weat_equals_the_papers_formulas_by_brute_force(size, total):
    targets = WORDS[:total]
    s = {
        w: mean(cosine(VECTORS[w], VECTORS[a]) for a in A)
        - mean(cosine(VECTORS[w], VECTORS[b]) for b in B)
        for w in targets
    }

    def test(side, summary):
        return summary(s[w] for w in side) - summary(s[w] for w in targets if w not in side)

    x, sides = tuple(targets[:size]), list(combinations(targets, size))
    result = weat(VECTORS, x, targets[size:], A, B)
    assert result.statistic == pytest.approx(test(x, sum))
    assert result.effect_size == pytest.approx(test(x, mean) / pstdev(s.values()))
    assert result.p_value == mean(test(side, sum) >= test(x, sum) for side in sides)
    as_far = mean(abs(test(side, mean)) >= abs(test(x, mean)) for side in sides)
    assert result.two_sided_p_value == as_far
    assert (result.exact, result.permutations) == (True, len(sides))


def test_random_splits_are_all_equally_likely():
    sums = _random_splits(2.0 ** np.arange(7), 3, 35_000, np.random.default_rng(0))
    sides, counts = np.unique(np.concatenate(list(sums)), return_counts=True)
    assert sides.tolist() == [side for side in range(2**7) if side.bit_count() == 3]
    assert stats.chisquare(counts).pvalue > 0.01


def test_random_splits_come_near_the_exact_p_value_and_never_give_zero():
    sets = WORDS[:9], WORDS[9:18], A, B
    exact, drawn = weat(VECTORS, *sets), weat(VECTORS, *sets, permutations=20_000)
    assert exact.exact and not drawn.exact
    assert drawn.p_value == pytest.approx(exact.p_value, abs=0.012)
    leans = exact.leans["x"] | exact.leans["y"]
    ranked = sorted(leans, key=leans.get)
    assert weat(VECTORS, ranked[9:], ranked[:9], A, B, permutations=99).p_value == 0.01


def test_missing_words_are_named_and_a_word_counts_once():
    clean = weat(VECTORS, WORDS[:3], WORDS[3:6], A, B)
    with pytest.warns(WordvaneWarning, match="of X.*'nope'"):
        result = weat(VECTORS, [*WORDS[:3], "W0", "nope"], WORDS[3:6], A, B)
    assert result.missing == {"x": ["nope"], "y": [], "a": [], "b": []}
    assert (result.effect_size, result.p_value) == (clean.effect_size, clean.p_value)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: weat(VECTORS, ["w1", "w2"], ["W2"], A, B), "both hold 'w2'"),
        (lambda: weat(VECTORS, ["no"], ["w2"], A, B), "None of the words of X"),
        (lambda: project(VECTORS, [("w1", "w2"), ("w2", "w1")]), "cancel out"),
        (lambda: project(VECTORS, ("w1", "w2")), "pairs must be"),
        (lambda: project(VECTORS, [("w1", "no")]), "none for 'no'"),
        (lambda: read_pairs("he:she,man"), "'man' is not a pair"),
        (lambda: read_words("flowers.txt"), "does not exist"),
    ],
)
def test_mistakes_are_explained(call, message):
    with pytest.raises(WordvaneError, match=message):
        call()


def test_places_and_their_jackknife_intervals():
    pairs = list(zip(A, B, strict=False))
    steps = [
        VECTORS[b] / VECTORS.norms[int(b[1:])] - VECTORS[a] / VECTORS.norms[int(a[1:])]
        for a, b in pairs
    ]
    result = project(VECTORS, pairs, ["w0"])
    score = cosine(VECTORS["w0"], sum(steps))
    pseudo = [4 * score - 3 * cosine(VECTORS["w0"], sum(steps) - step) for step in steps]
    assert result.words[0].score == pytest.approx(score, abs=1e-6)
    interval = np.clip(stats.t.interval(0.95, 3, score, stats.sem(pseudo)), -1, 1)
    assert result.words[0].interval == pytest.approx(interval, abs=1e-5)
    agreement = mean(cosine(*two) for two in combinations(steps, 2))
    assert result.agreement == pytest.approx(agreement, abs=1e-6)

    every = project(VECTORS, pairs, [*WORDS[:30], *WORDS[38:]]).words
    assert project(VECTORS, pairs, top=3).words == every[:3] + every[-3:]


@pytest.mark.parametrize(
    "text",
    [
        "he,she\nman,woman",
        "\ufeffhe; she;\r\n;;\r\nman;woman",
        "# mine\nhe she\nman  woman",
        '"he","she"\nman:woman',
    ],
)
def test_lists_as_people_save_them(text, tmp_path):
    (path := tmp_path / "pairs.csv").write_bytes(text.encode())
    assert read_pairs(str(path)) == [("he", "she"), ("man", "woman")]


@pytest.mark.filterwarnings("ignore:Took")
@pytest.mark.parametrize(
    "text",
    ["he\n\nshe\n", "he, she", "he\t12\nshe\t7", "Word;n\nhe;1\nshe;2", "word,set\nhe,m\nshe,f"],
)
def test_headings_and_counts_are_not_words(text, tmp_path):
    (path := tmp_path / "words.txt").write_text(text)
    assert read_words(str(path)) == ["he", "she"]


@pytest.mark.parametrize("text", ["rose,flower\nlily,flower", "Flowers\nrose,lily", "1,2\n3,4"])
def test_a_second_column_or_a_title_is_never_taken_for_words(text, tmp_path):
    (path := tmp_path / "words.csv").write_text(text)
    with pytest.raises(WordvaneError, match="several columns"):
        read_words(str(path))


def test_a_title_of_two_words_is_not_a_pair(tmp_path):
    (path := tmp_path / "pairs.csv").write_text("Gender pairs\nhe,she\n")
    with pytest.raises(WordvaneError, match="start a title"):
        read_pairs(str(path))


def test_the_command(run, tmp_path):
    VECTORS.save(path := tmp_path / "v.wv")
    (x := tmp_path / "x.txt").write_text("w0\nw1\nw2\nnope\n")
    sets = ["-x", x, "-y", "w3,w4,w5", "-a", ",".join(A), "-b", ",".join(B)]
    printed = json.loads(run("bias", path, *sets, "--json", "--figure", tmp_path / "w.svg").out)
    assert printed["effect_size"] == weat(VECTORS, WORDS[:3], WORDS[3:6], A, B).effect_size
    assert "missing from x\tnope" in run("bias", path, *sets).out
    done = run("bias", path, "w1", "w2", "--axis", "w30:w34", "--figure", tmp_path / "p.svg")
    assert len(done.out.splitlines()) == 3
    assert all(">w2<" in (tmp_path / name).read_text("utf-8") for name in ("w.svg", "p.svg"))
    assert "either" in run("bias", path, *sets, "--axis", "w30:w34").err
