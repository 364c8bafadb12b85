import json

import numpy as np
import pyarrow
import pytest
from corpora import topics
from scipy.linalg import orthogonal_procrustes
from scipy.stats import false_discovery_control, ortho_group

from wordvane import PPMISVD, SkipGram, Vectors, WordvaneError, WordvaneWarning, align, drift
from wordvane.analysis.research.groups import of_column
from wordvane.analysis.research.permutations import shuffled
from wordvane.analysis.research.retraining import RunOptions
from wordvane.analysis.research.significance import p_values

SMALL = SkipGram(dim=16, epochs=5)
QUICK = ["--dim", 16, "--epochs", 5, "--shuffles", 4, "--threads", 1]
FIRST, SECOND, THIRD = (topics(words=20, lines=800, seed=seed) for seed in range(3))
SWAPS = {"a1": "b1", "b1": "a1", "c2": "d2", "d2": "c2"}
SWAPPED = [[SWAPS.get(word, word) for word in line] for line in SECOND]


@pytest.mark.parametrize("settings", [SMALL, PPMISVD(dim=8)])
def test_swapped_words_head_the_list_with_their_neighbours_on_each_side(settings):
    result = drift(FIRST, SWAPPED, names=["then", "now"], settings=settings, threads=1)
    assert {one.word for one in result.words[:4]} == set(SWAPS)
    assert set(SWAPS) <= {one.word for one in result.changed}
    assert settings != SMALL or len(result.changed) <= 6
    topic = {
        name: {word[0] for word, _ in near} for name, near in result.neighbors("a1", 3).items()
    }
    assert topic == {"then": {"a"}, "now": {"b"}}
    assert result["a1"].counts["now"] == sum(line.count("b1") for line in SECOND)
    for word in ("e0", "a1"):
        then, now = (vectors[word] for vectors in result.vectors.values())
        cosine = then @ now / np.linalg.norm(then) / np.linalg.norm(now)
        assert result[word].distance == pytest.approx(1 - cosine, abs=1e-5)
        assert (cosine > 0.8) == (word == "e0")


def test_named_words_are_corrected_among_themselves_and_changed_ones_are_always_listed():
    whole = drift(FIRST, SWAPPED, settings=SMALL, top=1)
    assert set(SWAPS) <= {row["word"] for row in whole.to_dict()} == set(whole.columns()["word"])
    named = drift(FIRST, SWAPPED, settings=SMALL, words=["a1", "e0"])
    assert [one.word for one in named.words] == ["a1", "e0"]
    assert named["a1"].q_value == pytest.approx(2 * whole["a1"].p_value)
    assert named["a1"].q_value < whole["a1"].q_value


def test_a_habit_of_one_author_is_no_change_if_authors_are_shuffled_whole():
    lines = [*map(" ".join, FIRST + THIRD[:400] + SWAPPED[400:])]
    authors = [name for name in "ABCD" for _ in range(400)]
    table = pyarrow.table({"text": lines, "side": ["x"] * 800 + ["y"] * 800, "author": authors})
    with pytest.warns(WordvaneWarning, match="give --sample-by author"):
        assert drift(table, by="side", settings=SMALL).changed
    assert not drift(table, by="side", sample_by="author", settings=SMALL).changed


def test_a_difference_that_a_control_explains_is_no_change():
    sides = [*"xxxxxxy" * 115][:800] + [*"yyyyyyx" * 115][:800]
    eras = ["old"] * 800 + ["new"] * 800
    table = pyarrow.table({"text": [*map(" ".join, FIRST + SWAPPED)], "side": sides, "era": eras})
    assert drift(table, by="side", settings=SMALL).changed
    assert not drift(table, by="side", controls="era", settings=SMALL).changed
    with pytest.raises(WordvaneError, match="nothing can be permuted"):
        drift(table, by="side", controls="side")


def test_shuffles_keep_units_whole_and_within_their_strata():
    group = np.array([0, 0, 1, 1, 0, 1, 0, 1])
    unit = np.array([0, 0, 1, 1, 2, 3, 4, 4])
    stratum = np.array([0, 0, 0, 0, 1, 1, 0, 1])
    block, labels = shuffled(group, unit, stratum, 200, np.random.default_rng(0))
    splits = labels[block].T.tolist()
    assert splits[0] == group.tolist()
    either = (0, 1)
    allowed = {
        (a, a, 1 - a, 1 - a, b, 1 - b, c, 1 - c) for a in either for b in either for c in either
    }
    assert set(map(tuple, splits)) == allowed


def test_words_that_only_became_rare_have_not_changed():
    random, rare = np.random.default_rng(0), {f"{topic}{i}" for topic in "abcd" for i in (0, 1, 2)}
    thinned = [[w for w in line if w not in rare or random.random() < 0.12] for line in SECOND]
    result = drift(FIRST, thinned, settings=SMALL, threads=1)
    assert result.changed == []
    assert np.median([one.p_value for one in result.words if one.word in rare]) > 0.15


def test_a_word_that_a_shuffle_puts_all_in_one_group_spoils_no_test():
    rare = [[f"r{i}", "a0", "a3"] * (5 + i) for i in range(20)]
    result = drift(FIRST + rare, SWAPPED + rare, settings=SMALL)
    assert set(SWAPS) <= {one.word for one in result.changed}


def test_three_groups_give_the_same_on_any_threads():
    one, other = (
        drift(FIRST, THIRD, SWAPPED, settings=SMALL, shuffles=3, threads=n) for n in (1, 8)
    )
    assert one.words == other.words
    assert {change.word for change in one.words[:4]} == set(SWAPS)


def test_false_discoveries_are_controlled_despite_heavy_tails_and_unlucky_splits():
    random, counts = np.random.default_rng(0), np.geomspace(5, 5000, 1000)
    any_false, shares, powers, small = [], [], [], []
    for _ in range(40):
        noise = random.standard_t(6, (101, 1000)) * random.uniform(0.05, 0.15, 1000)
        logs = (
            noise
            - np.log(counts) / 2
            + random.normal(0, 0.2, 1000)
            + random.normal(0, 0.1, (101, 1))
        )
        p = p_values(np.exp(logs))
        any_false.append((false_discovery_control(p) <= 0.05).any())
        small.append(np.mean(p <= 0.01))
        logs[0, ::20] += 1
        called = false_discovery_control(p_values(np.exp(logs))) <= 0.05
        shares.append(1 - called[::20].sum() / called.sum())
        powers.append(called[::20].mean())
    assert np.mean(any_false) <= 0.1 and np.mean(shares) <= 0.055 and np.mean(powers) > 0.9
    assert np.mean(small) <= 0.012


YEARS = [1800 + i % 100 for i in range(800)] + [2000] * 800
PARTIES = ["Whig", " whig", "Tory", ""] * 400
TABLE = pyarrow.table({"text": [*map(" ".join, FIRST + SWAPPED)], "Year": YEARS, "party": PARTIES})


def sizes(by, groups=None):
    found = of_column([TABLE], by, groups, RunOptions(1, None, False), {"column": "text"})
    return {name: len(documents) for name, documents in found.documents.items()}


def test_groups_are_values_or_ranges_of_a_column():
    assert sizes("year", ["..1809", "1850-1899", 2000]) == {
        "..1809": 80,
        "1850-1899": 400,
        "2000": 800,
    }
    assert sizes("year/50") == {"1800..1849": 400, "1850..1899": 400, "2000..2049": 800}
    assert sizes("party", ["tory", "WHIG"]) == {"tory": 400, "WHIG": 800}
    with pytest.warns(WordvaneWarning, match="400 documents with no party"):
        assert sizes("party") == {"Tory": 400, "Whig": 800}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sizes("year"), "101 groups"),
        (lambda: sizes("year", ["..1850", "1850.."]), "1850 is in two groups"),
        (lambda: sizes("party", ["Whig", "Green"]), "No document has party Green"),
        (lambda: sizes("party/10"), "needs numbers"),
        (lambda: drift(TABLE, by="year/200", sample_by="year/100"), "1 value of year/100"),
        (lambda: drift(FIRST, SECOND, words="nope"), "'nope' was not tested"),
        (lambda: drift(FIRST), "two to 100 corpora"),
        (lambda: drift(FIRST, SECOND[:4]), "corpus 2 has 4 documents"),
        (lambda: drift(FIRST, SECOND, min_count=10**6), "Only 0 words"),
        (lambda: drift(FIRST, SECOND, fdr=5), "between 0 and 1"),
        (lambda: drift(FIRST, SECOND, phrases=True), "--phrases"),
    ],
)
def test_mistakes_are_explained(call, message):
    with pytest.raises(WordvaneError, match=message):
        call()


def test_align_equals_scipy_and_undoes_a_rotation():
    random, words = np.random.default_rng(0), [f"w{i}" for i in range(30)]
    matrix = random.normal(size=(30, 5))
    reference = Vectors(words, matrix)
    moved = matrix @ ortho_group.rvs(5, random_state=1)
    moved[:3] = random.normal(size=(3, 5))
    vectors = Vectors([*words[::-1], "extra"], np.vstack([moved[::-1], np.ones(5)]))
    assert align(vectors, reference, words[3:])[words[3:]] == pytest.approx(matrix[3:], abs=1e-5)
    turn, _ = orthogonal_procrustes(
        *(m / np.linalg.norm(m, axis=1)[:, None] for m in (moved, matrix))
    )
    assert align(vectors, reference).matrix == pytest.approx(vectors.matrix @ turn, abs=1e-5)
    with pytest.raises(WordvaneError, match="needs 5 words"):
        align(vectors, reference, words[:4])


def test_rows_of_zeros_are_no_anchors():
    first = Vectors(list("abcd"), [[1, 0], [0, 1], [0, 0], [1, 1]])
    second = Vectors(list("abce"), [[0, 1], [0, 0], [1, 0], [1, 1]])
    with pytest.raises(WordvaneError, match=r"needs 2 words .* there are 1"):
        align(first, second)


def test_the_command_on_two_plain_files(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in (("a.txt", FIRST), ("b.txt", SWAPPED)):
        (tmp_path / name).write_text("\n".join(map(" ".join, text)))
    common = ["drift", "a.txt", "b.txt", *QUICK]
    printed = json.loads(run(*common, "--top", 4, "--json", "--figure", "d.svg").out)
    assert {row["word"] for row in printed} == set(SWAPS)
    assert list(printed[0]["neighbors"]) == ["a.txt", "b.txt"]
    assert ">a1<" in (tmp_path / "d.svg").read_text("utf-8")
    done = run(*common, "--words", "E0,nope", "--figure", "e.svg")
    assert "orange changed" in (tmp_path / "e.svg").read_text("utf-8")
    assert [line.split("\t")[0] for line in done.out.splitlines()] == ["word", "e0"]
    assert "'nope' was not tested" in done.err


def test_ranges_of_dates_take_the_date_format(run, tmp_path):
    days = ["01/01/1900", "02/01/1900", "01/02/1900"] * 200
    rows = (f"{' '.join(line)},{day}\n" for line, day in zip(FIRST, days, strict=False))
    (table := tmp_path / "t.csv").write_text("text,day\n" + "".join(rows))
    common = ["drift", table, "--by", "day", "--date-format", "%d/%m/%Y", *QUICK]
    done = run(*common, "--groups", "..02/01/1900,03/01/1900..")
    assert "..02/01/1900 (400 documents), 03/01/1900.. (200 documents)" in done.err
    assert "--date-format has no effect" in run(*common).err
