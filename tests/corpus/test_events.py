import numpy as np
import pandas as pd
import pytest

from wordvane import Corpus
from wordvane.errors import InputError, WordvaneWarning

EVENTS = {"column": "item", "group_by": "user", "order_by": "time"}


def table(times):
    return "User;Item;Time\n" + "".join(f"u;{'abcd'[i]};{time}\n" for i, time in enumerate(times))


@pytest.mark.parametrize("form", ["frame", "csv", "parquet", "jsonl"])
@pytest.mark.parametrize("on_disk", [False, True])
def test_grouping_equals_a_stable_sort_by_pandas(
    write, spans, small_pieces, monkeypatch, form, on_disk
):
    if on_disk:
        monkeypatch.setattr("wordvane.system.mapped.IN_MEMORY", 64)
        monkeypatch.setattr("wordvane.corpus.sources.tables.grouping._BUCKET_EVENTS", 100)
        monkeypatch.setattr("wordvane.corpus.sources.tables.grouping._BUCKET_GROUPS", 16)
    rng = np.random.default_rng(0)
    columns = {"user": rng.zipf(1.5, 1500), "time": rng.integers(-50, 50, 1500)}
    frame = pd.DataFrame(columns).assign(item=[f"i{n}" for n in rng.integers(0, 99, 1500)])
    source = {
        "frame": lambda: frame,
        "csv": lambda: write("a.csv", frame.to_csv()),
        "parquet": lambda: write("a.parquet", frame.to_parquet()),
        "jsonl": lambda: write("a.jsonl", frame.to_json(orient="records", lines=True)),
    }[form]()
    corpus = Corpus(source, **EVENTS)
    expected = frame.sort_values("time", kind="stable").groupby("user")["item"].agg(list)
    assert dict(zip(corpus.document_names(), spans(corpus), strict=True)) == {
        str(user): items for user, items in expected.items()
    }


def test_keys_survive_and_the_tables_order_is_the_default(write, spans):
    name = write("a.csv", "user,item\n01,00123\n1,x\n01,AB-1\n01, Blue Mug \n01,NA\n1,\n,\n")
    with pytest.warns(WordvaneWarning, match="1 row with an empty item"):
        corpus = Corpus(name, column="item", group_by="user")
    assert spans(corpus) == [["00123", "AB-1", "Blue Mug", "NA"], ["x"]]
    assert corpus.tokenizer is None


@pytest.mark.parametrize("null", ["NULL", "\\N", "n/a", "NaN", " null "])
def test_a_databases_null_is_no_group_and_no_item(write, spans, null):
    name = write("a.csv", f"user,item\nUS,NA\n{null},a\nUS,{null}\nNA,None\nUS,b\n{null},{null}\n")
    with pytest.warns(WordvaneWarning, match="3 rows with an empty item"):
        corpus = Corpus(name, column="item", group_by="user")
    assert (spans(corpus), corpus.document_names()) == ([["NA", "b"], ["None"]], ["US", "NA"])
    assert "3 rows with an empty item" in " ".join(corpus.summary())


def test_na_as_the_largest_group_is_kept_and_named(write, spans):
    name = write("a.csv", "user,item\nNA,a\nu,b\nNA,c\n")
    with pytest.warns(WordvaneWarning, match="--where 'user!=NA'"):
        assert spans(Corpus(name, column="item", group_by="user")) == [["a", "c"], ["b"]]
    assert spans(Corpus(name, column="item", group_by="user", where="user!=NA")) == [["b"]]


def test_more_groups_than_a_bucket_holds():
    users = np.tile(np.arange(70_000), 2)
    corpus = Corpus(pd.DataFrame({"user": users, "item": users % 7, "time": 0}), **EVENTS)
    assert np.array_equal(np.array(corpus.words)[corpus.ids], np.sort(users) % 7)


@pytest.mark.parametrize("twin", ["café au", "Cafe\u0301 au", "Café\xa0au", "Café  au", "Café au."])
def test_keys_that_look_alike_are_kept_apart_and_named(write, spans, twin):
    name = write("a.csv", f"user,item\na,Café au\na,tea\na,{twin}\n")
    with pytest.warns(WordvaneWarning, match="keys of 'item', such as 'Café au' and"):
        assert spans(Corpus(name, column="item", group_by="user")) == [["Café au", "tea", twin]]


def test_groups_that_look_alike_are_named_too(write, spans):
    name = write("a.csv", "user,item\nab1,x\nAB1,y\n")
    with pytest.warns(WordvaneWarning, match="keys of 'user', such as 'ab1' and 'AB1'"):
        assert spans(Corpus(name, column="item", group_by="user")) == [["x"], ["y"]]


def test_integer_keys_stay_integers_even_beside_a_missing_one(spans):
    times = pd.to_datetime(["2024-02-01", "2024-01-02", "2024-01-01"]).tz_localize("UTC")
    with pytest.warns(WordvaneWarning):
        corpus = Corpus(pd.DataFrame({"user": 1, "item": [5, 6, None], "time": times}), **EVENTS)
    assert spans(corpus) == [[6, 5]]


@pytest.mark.parametrize(
    "times",
    [
        ["100", "9", "10"],
        ["1e2", "9.25", "9.5"],
        ["10", "9,25", "9,5"],
        ["1,131.5", "0.5", "999"],
        ["1.131,5", "0,5", "999"],
        ["1\xa0131,5", "0,5", "999"],
        ["1700000000000000003", "1700000000000000001", "1700000000000000002"],
        ["2024-02-01", "2023-12-31 23:59:59.5", "2024-01-02T00:00"],
        ["2024-01-01T12:00:00Z", "2024-01-01T13:00:00+05:00", "2024-01-01T06:00:00-05:00"],
        ["2024-01-01 12:00:00 UTC", "2024-01-01 13:00 +0500", "2024-01-01 6:00 -05:00"],
        ["1600-10-01", "1599-12-31", "1600-02-01"],
        ["2024/10/1", "2023/12/31", "2024/2/1"],
        ["01/02/2024", "31/12/2023", "02/01/2024"],
        ["2/1/2024", "12/31/2023", "1/2/2024"],
        ["01.02.2024 00:00", "13.01.2024 9:05", "13.01.2024 10:00"],
        ["1/13/2024 1:00 PM", "1/13/2024 12:30 AM", "1/13/2024 12:30 pm"],
        ["1 Feb 2024", "31-Dec-23", "Tuesday, January 2nd, 2024"],
        ["10:00", "8:59:59", "9:00"],
    ],
)
def test_order_is_numeric_or_by_date(write, spans, times):
    assert spans(Corpus(write("a.csv", table(times)), **EVENTS)) == [["b", "c", "a"]]


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["01/02/2024", "02/01/2024"], "01/02/2024.*--date-format"),
        (["13/02/2024", "02/13/2024"], "write dates one way"),
        (["2024-02-30"], "not a number or a date"),
        (["5", "soon"], "'soon'"),
        (["1,234", "999"], "decimal or thousands"),
        (["1.234", "999"], "decimal or thousands"),
        (["2024-01-01 10:00Z", "2024-01-01 11:00"], "time zone"),
    ],
)
def test_an_ambiguous_order_is_an_error(write, times, message):
    with pytest.raises(InputError, match=message):
        Corpus(write("a.csv", table(times)), **EVENTS)


@pytest.mark.parametrize(
    ("date_format", "order"), [("%d/%m/%Y", "ba"), ("%m/%d/%Y", "ab"), ("%d/%m/%Y %H:%M", "ba")]
)
def test_date_format_settles_it(write, spans, date_format, order):
    name = write("a.csv", table(["01/02/2024 10:00", "02/01/2024 10:00"]))
    assert spans(Corpus(name, date_format=date_format, **EVENTS)) == [list(order)]


def test_where_takes_dates_and_numbers_together(write, spans):
    rows = "u,a,01/03/2024,9\nu,b,02/02/2024,9\nu,c,03/01/2024,9\nu,d,04/04/2024,10\n"
    options = {"where": "time>=2024-02-01 and price<10", "date_format": "%d/%m/%Y"}
    corpus = Corpus(write("a.csv", "user,item,time,price\n" + rows), **options, **EVENTS)
    assert spans(corpus) == [["b", "a"]]


def test_a_late_date_or_fraction_counts_for_the_whole_file(write, spans, small_pieces):
    for early, late, last in (("02/01/2024", "01/02/2024", "13/01/2024"), ("1", "3", "2.5")):
        rows = f"u,a,{late}\n" + f"u,b,{early}\n" * 200 + f"u,c,{last}\n"
        corpus = Corpus(write("a.csv", "user,item,time\n" + rows), **EVENTS)
        assert spans(corpus) == [["b"] * 200 + ["c", "a"]]


def test_a_held_out_item_is_in_neither_ids_nor_counts(spans):
    corpus = Corpus([["a", "b", "a"], ["b"], ["b", "new"]], hold_out_last=True)
    assert spans(corpus) == [["a", "b"], ["b"], ["b"]]
    assert (corpus.words, corpus.counts.tolist()) == (["b", "a"], [3, 1])
    assert corpus.held_out.tolist() == [1, -2, -1]
