import numpy as np
import pytest

from wordvane import Vectors, load
from wordvane.errors import InputError


@pytest.fixture
def opened(tmp_path):
    def opened(content, **options):
        (tmp_path / "table").write_bytes(content.encode())
        return load(tmp_path / "table", **options)

    return opened


@pytest.mark.parametrize(
    "content",
    [
        '"V1" "V2"\n"é" 0.5 -1\n"007" 2 0.25\n',
        '"é" 0.5 -1\n"007" 2 0.25\n',
        "V1  V2\né  0.5  -1\n007  2  0.25\n",
        '"word" "V1" "V2"\n"1" "é" 0.5 -1\n"2" "007" 2 0.25\n',
        '"","V1","V2"\r\n"é",0.5,-1\r\n"007",2,0.25\r\n',
        '"";"V1";"V2"\n"é";0,5;-1\n"007";2;0,25\n',
        "words\tdim 1\tdim 2\né\t0.5\t-1\n007\t2\t0.25\n",
        "word\t0\t1\né\t0.5\t-1\n007\t2\t0.25\n",
        ",word,0,1\n0,é,0.5,-1\n1,007,2,0.25\n",
        "é, 0.5, -1\n007, 2, 0.25\n",
        '\ufeffMy vectors,,\n,,\nword,x,y,\n"é","0.5","-1",\n,,\n007,2,0.25,\n',
    ],
)
def test_tables_as_r_pandas_and_spreadsheets_write_them(opened, content):
    vectors = opened(content)
    assert vectors.words == ["é", "007"] and vectors.matrix.tolist() == [[0.5, -1], [2, 0.25]]
    assert opened(content, limit=1).words == ["é"]


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
def test_any_key_comes_back_from_pandas(tmp_path, separator):
    words = ["new york", "a,b;c", 'say "hi"', '"', "NA", "Web 2.0", "414.01", "a\\b"]
    vectors = Vectors(words, np.random.default_rng(0).normal(size=(8, 5)))
    vectors.to_pandas().to_csv(tmp_path / "v.csv", sep=separator)
    back = load(tmp_path / "v.csv")
    assert back.words == words and np.array_equal(back.matrix, vectors.matrix)


def test_a_comma_or_semicolon_that_is_a_key_makes_no_table(opened):
    assert opened(", 0.5\n; 0.25\nthe 1.5\n").words == [",", ";", "the"]


def test_a_row_that_counts_up_is_a_vector_unless_it_looks_like_names(opened):
    assert opened("word 0 1\nb 0.5 1\n").words == ["word", "b"]
    assert opened("a 0 1 2 3\nb 0.5 1 1 1\n").words == ["a", "b"]
    assert opened(",0,1\nb,7,1\n").words == ["b"]


def test_r_escapes_quotation_marks_and_plain_text_keeps_them(opened):
    assert opened('"V1" "V2"\n"a\\"b" 1 2\n').words == ['a"b']
    assert opened('"a" 1 2\nb 3 4\n').words == ['"a"', "b"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("word,x,y\na,1,2\nb,,3\nc,4,5\n", "line 3: expected a key and 2 numbers"),
        ("word,x,y\na,NA,NA\nb,1,3\nc,4,5\n", "line 2: 'NA' stands where"),
        ("a,NA,NA\nb,1,3\nc,4,5\n", "line 1: 'NA' stands where"),
        ("a,oops,0.5\nb,1,3\nc,4,5\n", "line 1: 'oops' stands where"),
        ("word,x,y\na,oops,2\nb,1,3\nc,4,5\n", "line 2: 'oops' stands where"),
        ("word,count,V1,V2\na,9,1,2\n", r"unlike the other dimensions \('count'\)"),
        ("0.5,1.5,2\n0.25,3.5,4\n", "numbers but no keys"),
        ("V1,V2,V3\n0.5,1.5,2\n0.25,3.5,4\n", "numbers but no keys"),
        (",0,1,2,3\n0.5,1.5,2,1,1\n0.25,3.5,4,1,1\n", "numbers but no keys"),
    ],
)
def test_a_table_at_fault_is_refused_with_the_cause(opened, content, message):
    with pytest.raises(InputError, match=message):
        opened(content)
