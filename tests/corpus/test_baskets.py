import pytest
from sizes import as_if_huge, everything, lines

from wordvane import Corpus
from wordvane.errors import InputError, SettingError, WordvaneWarning

BASKETS = [["whole milk", "rolls/buns"], ["162", "234", "267"], ["Tea"], ["a", "b", "c", "d"]] * 2
TEXT = "".join(",".join(basket) + "\n" for basket in BASKETS)


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", ",,\r\n").rstrip(),
        TEXT.replace(",", ", ").replace("Tea", '"Tea"'),
        "sep=;\n" + TEXT.replace(",", ";"),
        TEXT.replace(",", "\t"),
    ],
    ids=range(5),
)
def test_items_are_kept_as_written(write, spans, small_pieces, content):
    corpus = Corpus(write("a.csv", content), read_as="baskets")
    assert (spans(corpus), corpus.tokenizer) == (BASKETS, None)


def test_each_line_that_is_not_blank_is_a_document_named_by_its_place(write, spans):
    write("d/1.csv", 'a,"b, c"\n\n,,\n"open,d\ne,f\n'), write("d/2.csv", "g,h")
    corpus = Corpus("d", read_as="baskets")
    assert spans(corpus, "document") == [["a", "b, c"], [], ["open,d"], ["e", "f"], ["g", "h"]]
    names = [name[2:] for name in corpus.document_names()]
    assert names == ["1.csv:1", "1.csv:3", "1.csv:4", "1.csv:5", "2.csv:1"]


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_without_the_option_the_message_names_it(write, name):
    with pytest.raises(InputError, match="--read-as baskets"):
        Corpus(write(name, TEXT))
    assert "milk" in Corpus(name, read_as="text").words


def test_items_between_spaces_get_advice(write):
    with pytest.warns(WordvaneWarning, match="--tokenizer whitespace"):
        Corpus(write("a.txt", "1 2 3\n4 5\n"), read_as="baskets")


@pytest.mark.parametrize("option", [{"keep_case": True}, {"column": "a"}, {"where": "a=1"}])
def test_options_for_text_and_tables_are_refused(write, option):
    with pytest.raises(SettingError, match="has no effect"):
        Corpus(write("a.csv", TEXT), read_as="baskets", **option)


def test_many_baskets_are_read_as_few_are(write, monkeypatch):
    name = write("a.csv", "\n".join(lines()).replace(" ", ","))
    expected = everything(name, read_as="baskets", hold_out_last=True)
    as_if_huge(monkeypatch)
    assert everything(name, read_as="baskets", hold_out_last=True) == expected
