import csv
import io
import json

import pandas as pd
import pyarrow as pa
import pytest

from wordvane import Corpus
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
    frame = pd.DataFrame(RECORDS).astype({"party": "category"}).assign(odd=[1, "a", None, 2.5])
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
        ("a.csv", "id,speech\n1,a b c d e\n", {}, "a b c d e"),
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
        ("a.jsonl", '{"text": "a"}\n"b"\n', {}, "line 2 is not an object"),
        ("a.parquet", b"PAR1\x15\0\0 cut", {}, "not a whole Parquet file"),
    ],
)
def test_a_table_is_never_silently_misread(write, name, content, options, message):
    with pytest.raises(InputError, match=message):
        Corpus(write(name, content), **options)


def test_empty_cells_are_reported(write):
    with pytest.warns(WordvaneWarning, match="1 row with no words"):
        corpus = Corpus(write("a.csv", "id,text\n1,a\n2,\n3,b\n"))
    assert corpus.column("id") == ["1", "3"]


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
