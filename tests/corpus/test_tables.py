import csv
import io
import json
import random
import re
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from wordvane import Corpus
from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.files import open_one
from wordvane.corpus.sources.tables.formats import read_table
from wordvane.errors import InputError, SettingError, WordvaneWarning

HEADER = ["id", "year", "party", "text"]
ROWS = [
    ["007", "1790", "None", 'He said, "go; now"'],
    ["8", "1849", "Whig", "Two\nlines, déjà"],
    ["9", "", "whig", "Plain"],
    ["10", "1900", "Green Party", "The\tend"],
]
DOCUMENTS = [["he", "said", "go", "now"], ["two", "lines", "déjà"], ["plain"], ["the", "end"]]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def saved(rows=(HEADER, *ROWS), **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


WAYS = {
    "plain.csv": saved(),
    "semicolons.csv": saved(delimiter=";"),
    "hint.csv": "sep=;\r\n" + saved(delimiter=";"),
    "pipes.csv": saved(delimiter="|"),
    "tabs.tsv": saved(delimiter="\t"),
    "tabs.txt": saved(delimiter="\t"),
    "no-extension": saved(),
    "quoted.CSV": "\ufeff" + saved(quoting=csv.QUOTE_ALL),
    "mac.csv": saved(lineterminator="\r"),
    "title.csv": "Speeches, as exported\n\n" + saved(),
    "title.txt": "Speeches\nMade on Monday\n\n" + saved(delimiter=";"),
    "padded-title.csv": "Text,,,\nExported:,2024,,\n,,,\n" + saved(),
    "empty-rows.csv": saved([[], HEADER, ROWS[0], [], [""] * 4, *ROWS[1:], [""] * 4]),
    "case.csv": saved([[f" {name.upper()} " for name in HEADER], *ROWS]),
    "trailing.csv": saved([HEADER, *([*row, ""] for row in ROWS)]),
    "margin.csv": saved([["", *row, "", ""] for row in (HEADER, *ROWS)]),
    "joined.csv": saved([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "spaces.csv": saved(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "lines.jsonl": "\ufeff" + "\r\n\r\n".join(map(json.dumps, RECORDS)),
    "lines.txt": "\n".join(map(json.dumps, RECORDS)),
    "indented.jsonl": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "pasted.jsonl": "```json\n// speeches\n" + ",\n".join(map(json.dumps, RECORDS)) + ",\n```",
    "pasted.csv": f"```csv\n{saved()}```",
    "array.json": json.dumps(RECORDS, indent=2),
}


@pytest.mark.parametrize("name", WAYS)
@pytest.mark.parametrize("options", [{}, {"column": "Text"}])
def test_every_way_of_saving_a_table_gives_its_rows(write, spans, small_pieces, name, options):
    corpus = Corpus(write(name, WAYS[name]), **options)
    assert spans(corpus, "document") == DOCUMENTS
    assert corpus.column("ID") == ["007", "8", "9", "10"]


def test_parquet_and_frames(write, spans):
    frame = (
        pd.DataFrame(RECORDS).astype({"party": "category"}).assign(odd=[1, "a", None, np.ones(2)])
    )
    write("a.parquet", frame.drop(columns="odd").to_parquet())
    table = pa.Table.from_pylist(RECORDS)

    class OtherFrame:
        columns = HEADER
        __arrow_c_stream__ = table.__arrow_c_stream__

    for source in (frame, "a.parquet", table, OtherFrame()):
        assert spans(Corpus(source, where="party=whig"), "document") == DOCUMENTS[1:3]


def test_regular_and_irregular_pieces_join_up(write, spans, small_pieces):
    rows = [[n, f"a{n}\nb" if n % 17 == 0 else f"a{n} b"] for n in range(300)]
    corpus = Corpus(write("a.csv", saved([["n", "text"], *rows])), min_count=1)
    assert spans(corpus, "document") == [[f"a{n}", "b"] for n in range(300)]
    with pytest.raises(InputError, match="line 320 has 3 cells"):
        Corpus(write("a.csv", saved([["n", "text"], *rows, [1, "a", "b"]])))


def test_a_very_long_cell(write):
    name = write("a.csv", saved([["id", "text"], [1, "long, long\n" * 300_000], [2, "short"]]))
    assert Corpus(name, min_count=1).document_bounds.tolist() == [0, 600_000, 600_001]


@pytest.mark.parametrize(
    ("name", "content", "options", "documents"),
    [
        ("a.csv", "text\none, two\nthree, four\n", {}, "one two|three four"),
        ("a.csv", '"One, two three four"\nfive\n', {}, "one two three four|five"),
        ("a.csv", "text\na\ntext\nb\n", {}, "a|text|b"),
        ("a.csv", "id,word\n1,a\n2,text\n3,b\n", {"column": "word"}, "a|text|b"),
        ("a.csv", "one\ntwo\ntext\nthree\n", {}, "two|text|three"),
        ("a.csv", 'id,text\n1,"a\nb, c"\n2,"d\n3,000"\n', {}, "a b c|d 3,000"),
        ("a.tsv", 'id\ttext\n1\t"a\nb"\n2\t"c\td\ne"\n', {}, "a b|c d e"),
        ("a.tsv", 'label\ttext\nx\t"a\n\tb\n\tc"\n', {}, "a b c"),
        ("a.csv", 'id,text\n1,a 5" nail\n2,"b" c\n3,6" d\n', {}, "a 5 nail|b c|6 d"),
        ("a.jsonl", '{"text": ["It rains.", "It pours!"]}', {}, "it rains it pours"),
        ("a.jsonl", '{"text": [{"content": "Hi there"}]}', {}, "hi there"),
        ("a.jsonl", '{"text": ["New York"]}', {"tokenizer": "words"}, "new york"),
        ("a.tsv", 'id\ttext\n1\t"a b\n2\t"c" d\n3\te\n', {}, "a b|c d|e"),
        ("a.txt", "pos\ta b\nneg\tc\n", {"column": "2", "no_header": True}, "a b|c"),
        ("a.txt", "a\tb\nc\td\n", {"read_as": "text"}, "a b|c d"),
        ("a.txt", "Well, yes\nOh, no\nAh, so\n", {}, "well yes|oh no|ah so"),
        ("a.txt", "Body, Mind\nso\nyes, no\n", {}, "body mind|so|yes no"),
        ("a.txt", "\tone two\n\tthree\n", {}, "one two|three"),
        ("a.jsonl", '{"d": {"t": "a \\ud83d"}}\n{"D": {"t": 12}}', {"column": "d.t"}, "a|12"),
    ],
)
def test_odd_shapes(write, spans, name, content, options, documents):
    corpus = Corpus(write(name, content), **options)
    assert "|".join(map(" ".join, spans(corpus, "document"))) == documents


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "title,notes\na b,c d\n", {}, "columns 'title', 'notes'.*--column"),
        ("a.txt", "title,notes\na b,c d\n", {}, "columns 'title', 'notes'.*--column"),
        ("a.txt", "pos\tone two three four five\nneg\ta b c d e f\n", {}, "--no-header"),
        ("a.csv", "a;b\n1;2\n", {"column": "c"}, "no column 'c'; its columns are 'a', 'b'"),
        ("a.csv", "text,Text\na,b\n", {"column": "TEXT"}, "2 columns named"),
        ("a.csv", 'id,text\n1,"open\n2,b\n', {}, "line 2 is not closed"),
        ("a.csv", "id,text\n1,a\n2,b, c\n", {}, "line 3 has 3 cells"),
        ("a.csv", "id,text\n", {}, "no words"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b\n', {}, "line 2 is not valid JSON"),
        ("a.json", '[{"text": "a"},\n', {}, "ends inside its JSON array"),
        ("a.jsonl", '{"text": ["a"]}', {"keep_case": True}, "keep-case has no effect"),
        ("a.jsonl", '{"text": "a"}\n"b"\n', {}, "line 2 is not an object"),
        ("a.parquet", b"PAR1\x15\0\0 cut", {}, "not a whole Parquet file"),
    ],
)
def test_a_table_is_never_silently_misread(write, name, content, options, message):
    with pytest.raises((InputError, SettingError), match=message):
        Corpus(write(name, content), **options)


def test_only_blank_rows_are_skipped_and_the_others_keep_their_numbers(write, spans):
    corpus = Corpus(write("a.csv", "id,text\n1,a\n2,\n\n,\n4,...\n5,b\n"))
    assert spans(corpus, "document") == [["a"], [], [], ["b"]]
    assert corpus.column("id") == ["1", "2", "4", "5"]
    assert corpus.document_names() == ["a.csv:1", "a.csv:2", "a.csv:4", "a.csv:5"]


def test_a_frames_rows_are_named_by_its_index_or_else_from_zero():
    frame = pd.DataFrame(RECORDS, index=["w", 7, "y", "z"])
    assert Corpus(frame, where="party=whig").document_names() == ["7", "y"]
    assert Corpus(pa.Table.from_pylist(RECORDS), where="party=whig").document_names() == ["1", "2"]
    assert len(Corpus(frame, document="file").document_names()) == 1


def test_polars_frames_and_their_string_views(spans):
    polars = pytest.importorskip("polars")
    frame = polars.DataFrame(RECORDS, schema_overrides={"party": polars.Categorical})
    frame = frame.rename({"text": "body"}).with_columns(tokens=polars.col("party").cast(str))
    frame = frame.with_columns(polars.col("tokens").str.split(" "))
    corpus = Corpus(frame, where="party=whig and id>7")
    assert (spans(corpus, "document"), corpus.column("party")) == (DOCUMENTS[1:3], ["Whig", "whig"])
    assert spans(Corpus(frame, column="tokens", where="id=10")) == [["Green", "Party"]]
    assert spans(Corpus(frame, column="id", group_by="party", where="id=8")) == [["8"]]


@pytest.mark.parametrize("form", ["frame", "parquet", "jsonl"])
def test_a_column_of_token_lists_is_taken_as_it_is(write, spans, small_pieces, form):
    lists = [None] * 30 + [["C++", "New York", None, "NaN"], ["skip"], [], ["#tag", "😍", "C++"]]
    frame = pd.DataFrame({"tokens": lists, "year": range(34)})
    source = {
        "frame": lambda: frame,
        "parquet": lambda: write("a.parquet", frame.to_parquet()),
        "jsonl": lambda: write("a.jsonl", frame.to_json(orient="records", lines=True)),
    }[form]()
    corpus = Corpus(source, column="tokens", where="year!=31 and year>0")
    assert spans(corpus, "document")[28:] == [[], ["C++", "New York", "NaN"], [], lists[-1]]
    assert corpus.column("year")[28:] == ["29", "30", "32", "33"]
    assert corpus.tokenizer is None


def test_lists_in_json_describe_rows_too_and_may_be_missing(write, spans):
    records = '{"tokens": ["A b", 1], "tags": ["x", "y"]}\n{"tokens": ""}\n{"tokens": NaN}'
    corpus = Corpus(write("a.jsonl", records), column="tokens")
    assert spans(corpus, "document") == [["A b", "1"], [], []]
    assert corpus.column("tags") == ["x y", "", ""]


def test_token_lists_and_text_do_not_mix(write):
    write("d/a.jsonl", '{"text": ["a"]}'), write("d/b.jsonl", '{"text": "b"}')
    with pytest.raises(InputError, match="lists of tokens in some rows and text in others"):
        Corpus("d")
    assert Corpus("d", tokenizer="words").words == ["a", "b"]


@pytest.mark.parametrize("separator", "\t,")
def test_stray_quotation_marks_do_not_swallow_the_rows_between(write, small_pieces, separator):
    texts = ["plain words"] * 150
    texts[110], texts[140] = '"We will win', 'she said."'
    name = write("a.csv", "".join(f"{n}{separator}{text}\n" for n, text in enumerate(texts)))
    with pytest.warns(WordvaneWarning, match="quotation mark.*line 111"):
        corpus = Corpus(name, no_header=True, column="2")
    assert corpus.column("1") == list(map(str, range(150)))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b'id,text\n1,"open\n' + b"2,more\n" * 2000, "line 2 is not closed"),
        ("a.csv", b"id,text\n1," + b"more " * 2000, "line of over 1,000"),
        ("a.jsonl", b'{"text": "open\n' + b"more\n" * 2000, "line 1 .* record of over 1,000"),
    ],
    ids=["quoted", "line", "json"],
)
def test_an_endless_cell_is_refused_early(write, small_pieces, monkeypatch, name, content, message):
    for module in ("delimited", "formats"):
        monkeypatch.setattr(f"wordvane.corpus.sources.tables.{module}.MAX_ROW_CHARACTERS", 1000)
    with pytest.raises(InputError, match=message):
        Corpus(write(name, content + b"\xff"))  # which would be another error, if it were reached


def test_awkward_cells_come_back_as_they_were_written(write, small_pieces):
    rng, limit = random.Random(0), csv.field_size_limit()
    for delimiter in ",;\t|":
        cells = ["".join(rng.choices(['"', "\n", "é", " ", *",;\t|"], k=6)) for _ in range(200)]
        rows = [["text", "cell"], *(["1", f"<{cell}>"] for cell in cells)]
        corpus = Corpus(write("a.csv", saved(rows, delimiter=delimiter)))
        assert corpus.column("cell") == [row[1] for row in rows[1:]]
    assert csv.field_size_limit() == limit


@pytest.mark.parametrize(
    ("content", "options", "line", "doubtful"),
    [
        (WAYS["joined.csv"], {}, "Skipped 1 row equal to the header", False),
        (WAYS["title.csv"], {}, "Skipped 1 line above the table.*'Speeches, as exported'", False),
        (saved(), {}, "The text is in the column 'text'", False),
        ("a b\n1,c\n2,d\n", {"no_header": True, "column": "2"}, "Skipped 1 line.*'a b'", True),
        ("a,b\nid,text\n1,c\n", {}, "Skipped 1 line.*'a,b'", True),
        ("id,speech\n1,a b c d e\n", {}, "Took the column 'speech'", True),
    ],
)
def test_a_guess_is_in_the_summary_and_warns_if_in_doubt(write, content, options, line, doubtful):
    with pytest.warns(WordvaneWarning, match=line) if doubtful else nullcontext():
        corpus = Corpus(write("a.csv", content), **options)
    assert re.search(line, "\n".join(corpus.summary()))


def test_columns_survive_a_move_to_disk(write, small_pieces, monkeypatch):
    monkeypatch.setattr("wordvane.system.mapped.IN_MEMORY", 64)
    name = write("a.csv", saved([["n", "text"], *([n, "word"] for n in range(300))]))
    Corpus(name).save("a.wvc")
    assert Corpus(name).column("n") == Corpus("a.wvc").column("n") == list(map(str, range(300)))


def test_long_rows_of_parquet_come_in_small_batches(write):
    name = write("a.parquet", pd.DataFrame({"text": ["word " * 20_000] * 200}).to_parquet())
    with open_one(name) as source:
        sizes = [batch.nbytes for batch in read_table(source, "parquet", Options(), Report(), [])]
    assert max(sizes) < 5e6 < 20e6 < sum(sizes)


def test_a_folder_is_its_tables_or_its_texts(write, spans):
    write("d/1.csv", "text,a\none,x\n"), write("d/2.csv", "b;TEXT\ny;two\n"), write("d/n.txt", "hi")
    write("d/vectors.txt", "king 0.1 0.2\n" * 50)
    with pytest.warns(WordvaneWarning, match=r"not tables.*n\.txt"):
        corpus = Corpus("d")
    assert (spans(corpus), corpus.column("b")) == ([["one"], ["two"]], ["", "y"])
    write("d/n.txt", "hi " * 50)
    with pytest.warns(WordvaneWarning, match=r"Left out tables.*1\.csv"):
        assert Corpus("d").words == ["hi"]


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ("year<1850", "007 8"),
        ("Year >= 1849 and party != WHIG", "10"),
        ("id=007 or party = Green Party and year>0", "007 10"),
        ("'party'==\"None\"", "007"),
        ("year=''", "9"),
        ("id<9.5", "007 8 9"),
    ],
)
def test_where(write, where, ids):
    assert Corpus(write("a.csv", saved()), where=where).column("id") == ids.split()


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("__import__('os').getcwd()", "not a condition"),
        ("1800<year<1850", "not a condition"),
        ("", "not a condition"),
        ("party=Whig or Tory", "not a condition"),
        ("party=Tory", "No row passes.*None, Whig"),
        ("party<5", "'Whig', which is not a number"),
        ("year<1850-01-01", "give a number"),
        ("century=19", "no column 'century'"),
    ],
)
def test_where_that_cannot_be_answered(write, where, message):
    with pytest.raises((InputError, SettingError), match=message):
        Corpus(write("a.csv", saved()), where=where)


@pytest.mark.parametrize("form", ["{}.txt", "{}", "texts/{}.TXT", "C:\\data\\{}.txt", "0{}"])
def test_metadata_is_joined_by_name(write, spans, form):
    for name in ("1", "2", "3"):
        write(f"texts/{name}.txt", f"word{name}")
    rows = [["Year", "Source"], *([1800 + n, form.format(n)] for n in (2, 1, 4))]
    table = write("texts/about.csv", saved(rows, delimiter=";"))
    with pytest.warns(WordvaneWarning) as caught:
        assert Corpus("texts", metadata=table).column("year") == ["1801", "1802", ""]
        assert spans(Corpus("texts", metadata=table, where="year>1801")) == [["word2"]]
    assert "3.txt" in str(caught[0].message)
    assert form.format(4) in str(caught[1].message)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("file,year\n1.txt,1800\n", "matches both"),
        ("file,year\na/1.txt,1800\na/1.txt,1900\n", "2 different rows"),
        ("file,year\nother.txt,1800\n", "No column"),
        ("", "No column"),
    ],
)
def test_metadata_that_is_ambiguous(write, table, message):
    write("d/a/1.txt", "a"), write("d/b/1.txt", "b")
    with pytest.raises(InputError, match=message):
        Corpus("d", metadata=write("m.csv", table))
