import json

import numpy as np
import pyarrow
import pytest
from corpora import topics
from scipy.linalg import orthogonal_procrustes
from scipy.stats import false_discovery_control, ortho_group

from wordvane import PPMISVD, SkipGram, Vectors, WordvaneError, WordvaneWarning, align, drift
from wordvane.analysis.research.groups import of_column
from wordvane.analysis.research.retraining import RunOptions
from wordvane.analysis.research.significance import significance

SMALL = SkipGram(dim=16, epochs=5)
QUICK = ["--dim", 16, "--epochs", 5, "--shuffles", 4, "--threads", 1]
FIRST, SECOND, THIRD = (topics(words=20, lines=800, seed=seed) for seed in range(3))
SWAPS = {"a1": "b1", "b1": "a1", "c2": "d2", "d2": "c2"}
SWAPPED = [[SWAPS.get(word, word) for word in line] for line in SECOND]


@pytest.mark.parametrize(
    "options",
    [{"settings": SMALL}, {"settings": SMALL, "independent": True}, {"settings": PPMISVD(dim=8)}],
)
def test_swapped_words_head_the_list_with_their_neighbours_on_each_side(options):
    result = drift(FIRST, SWAPPED, names=["then", "now"], shuffles=6, threads=1, **options)
    assert {one.word for one in result.words[:4]} == set(SWAPS)
    if len(options) == 1 and options["settings"] == SMALL:
        assert set(SWAPS) <= {one.word for one in result.changed} and len(result.changed) <= 6
    topic = {
        name: {word[0] for word, _ in near} for name, near in result.neighbors("a1", 3).items()
    }
    assert topic == {"then": {"a"}, "now": {"b"}}
    assert result["a1"].counts["now"] == sum(line.count("b1") for line in SECOND)
    then, now = (vectors["e0"] for vectors in result.vectors.values())
    assert then @ now > 0.9 * np.linalg.norm(then) * np.linalg.norm(now)


def test_words_that_only_became_rare_have_not_changed():
    random, rare = np.random.default_rng(0), {f"{topic}{i}" for topic in "abcd" for i in (0, 1, 2)}
    thinned = [[w for w in line if w not in rare or random.random() < 0.12] for line in SECOND]
    result = drift(FIRST, thinned, settings=SMALL, independent=True, shuffles=8, threads=1)
    assert result.changed == []
    assert np.median([one.p_value for one in result.words if one.word in rare]) > 0.15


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
        noise = random.standard_t(6, (21, 1000)) * random.uniform(0.05, 0.15, 1000)
        logs = (
            noise
            - np.log(counts) / 2
            + random.normal(0, 0.2, 1000)
            + random.normal(0, 0.1, (21, 1))
        )
        verdicts = significance(np.exp(logs), counts)
        np.testing.assert_allclose(verdicts.q, false_discovery_control(verdicts.p))
        any_false.append((verdicts.q <= 0.05).any())
        small.append(np.mean(verdicts.p <= 0.01))
        logs[0, ::20] += 1
        called = significance(np.exp(logs), counts).q <= 0.05
        shares.append(1 - called[::20].sum() / called.sum())
        powers.append(called[::20].mean())
    assert np.mean(any_false) <= 0.1 and np.mean(shares) <= 0.055 and np.mean(powers) > 0.9
    assert np.mean(small) == pytest.approx(0.01, abs=0.002)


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
    assert sizes("party", ["tory", "WHIG"]) == {"tory": 400, "WHIG": 800}
    with pytest.warns(WordvaneWarning, match="400 documents with no party"):
        assert sizes("party") == {"Tory": 400, "Whig": 800}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sizes("year"), "101 groups"),
        (lambda: sizes("year", ["..1850", "1850.."]), "1850 is in two groups"),
        (lambda: sizes("party", ["Whig", "Green"]), "No document has party Green"),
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
    done = run(*common, "--words", "E0,nope")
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
