import pytest

from wordvane.analysis.evaluation.questions import read_questions
from wordvane.errors import InputError


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "set").write_bytes(text.encode(encoding))
        return read_questions(tmp_path / "set")[1:]

    return read


@pytest.mark.parametrize(
    "text",
    [
        "cat\tdog\t7.5\ncar\t007\t2\n",
        "cat dog 7.5\n\n  car   007\t2",
        "\ufeffWord 1,Word 2,Human (mean)\r\ncat,dog,7.5\r\ncar,007,2\r\n,,\r\n",
        "My ratings;;\n;;\nword1;word2;SCORE\ncat;dog;7,5\ncar;007;2\n",
        '# a comment, with, commas\n"cat", "dog", "7,5"\n"car", "007", "2"\n',
        ",word1,word2,similarity\n0,cat,dog,7.5\n1,car,007,2\n",
        "word1\tword2\tPOS\tSimLex999\tconc(w1)\ncat\tdog\tN\t7.5\t1\ncar\t007\tN\t2\t3\n",
        "word1 word2 SimLex999 SimAssoc333 SD(SimLex)\ncat dog 7.5 1 0.8\ncar 007 2 0 0.4\n",
        "score,word1,word2\n7.5,cat,dog\n2,car,007\n",
        "cat,,dog,7.5\ncar,,007,2\n",
        "Word 1,Word 2,Human (mean),1,2\ncat,dog,7.5,7,8\ncar,007,2,1,3\n",
        ",,,\n,cat,dog,7.5,\n,car,007,2,\n",
    ],
)
def test_pairs_as_people_save_them(read, text):
    assert read(text) == ([("cat", "dog"), ("car", "007")], [7.5, 2])


def test_pairs_of_item_numbers_hashtags_and_phrases(read):
    assert read("12 34 1\n12 56 2\n") == ([("12", "34"), ("12", "56")], [1, 2])
    assert read("#a,new york,1\n") == ([("#a", "new york")], [1])


@pytest.mark.parametrize(
    "text",
    [
        ": family\nman king woman queen\n: gram1-x\n1 2 3 4\n",
        "My set\r\n:family\r\nman\tking\twoman\tqueen\r\n\r\n: gram1-x\r\n1\t2\t3\t4",
        ": family,,,\nman,king,woman,queen\n: gram1-x,,,\n1,2,3,4\n",
    ],
)
def test_analogies_as_people_save_them(read, text):
    words = [("man", "king", "woman", "queen"), ("1", "2", "3", "4")]
    assert read(text) == (words, ["family", "gram1-x"])


def test_analogies_under_a_header_with_no_sections(read):
    assert read("id,D,C,B,A\n1,z,y,x,w\n") == ([("w", "x", "y", "z")], [""])
    assert read("a;b;c;d\nx;new york;y;z\n") == ([("x", "new york", "y", "z")], [""])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "neither"),
        (": s\nw x y z\nw x y\n", "line 3: an analogy needs four words"),
        ("cat,dog,1\ncar,bus,\ncow,pig,2\n", "line 2: expected two words and a rating"),
        ("cat,dog,\ncar,bus,1\ncow,pig,2\n", "line 1: expected two words and a rating"),
        ("cat,dog,n/a\ncar,bus,1\ncow,pig,2\n", "line 1: expected two words and a rating"),
        ("cat,dog,1\ncar,bus,2,5\ncow,pig,2\n", "line 2: expected two words and a rating"),
        ("cat,dog,about 1\ncar,bus,2\ncow,pig,2\n", "line 1: expected two words and a rating"),
        ('"cat\nfood",dog,1\ncar,bus,2\n', "line 1: a quotation mark"),
        ("cat dog 1 2\ncar bus 3 4\n", "several columns"),
        ("cat;dog;1,250\ncar;bus;3.5\n", "commas and ratings with points"),
    ],
)
def test_an_unclear_file_is_refused_with_the_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_another_encoding_is_refused_with_the_line(read):
    with pytest.raises(InputError, match="line 2: this is not UTF-8"):
        read("a b 1\ncafé tea 2\n", "cp1252")
