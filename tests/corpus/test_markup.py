import gzip
import shutil

import pytest
from sizes import everything

from wordvane import Corpus
from wordvane.errors import InputError, SettingError, WordvaneWarning

HTML = """<!DOCTYPE html>
<html><head><title>Tab</title><style>p { color: red }</style></head><body>
<script>if (a < b) write("<p>code")</script><!-- <p>remark -->
<h1>Caf&eacute; <i>no</i>tes</h1><p>One long
   sentence<p>Two<br>lines<table><tr><td>left<td>right</table>
"""
XML = """<?xml version="1.0"?>
<notes xmlns:x="urn:x"><note id="1"><x:title>Caf&eacute;</x:title><body>Un<i>kind</i>
<name>Ann</name><name>Lee</name> &amp; <![CDATA[more]]></body></note></notes>
"""
TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
<titleStmt><title>{title}</title><author><forename>Ann</forename><surname>Lee</surname>
<idno>17</idno></author></titleStmt><publicationStmt><date when="2021-04-09"/></publicationStmt>
<sourceDesc><bibl type="printSource"><date>1973</date></bibl>
<bibl type="firstEdition"><date>May {year}</date></bibl></sourceDesc></fileDesc></teiHeader>
<text><front><p>Preface</p></front><body><head>{title}</head>
<p>The <hi>mi</hi>ll<note>editor</note> was
<choice><sic>teh</sic> <corr>the</corr></choice><pb/>tall
  <lb break="no"/>est</p><lg><l>a verse</l><l>another</l></lg></body></text></TEI>
"""
SRT = """\ufeff1
00:00:00,000 --> 00:00:02,120
<i>I never</i> thought
{\\an8}so.

2
00:00:03,500 --> 00:00:05,040
1984
3
00:00:06,000 --> 00:00:07,000
NOTE this
"""
VTT = """WEBVTT - a film
Kind: captions

NOTE made
by hand

STYLE
::cue { color: red }

first cue
00:01.000 --> 00:04.000 align:start
<v Ann>Salt &amp; <00:02.000><c.loud>pepper</c>
"""
CONLLU = (
    "# text = Vamos al mar\n"
    + "".join(
        f"{number}\t{form}\tlemma\tX\t_\t_\t0\troot\t_\t_\n"
        for number, form in [(1, "Vamos"), ("2-3", "al"), (2, "a"), (3, "el"), (3.1, "no")]
    )
    + "\n1\tmar\tlemma\tX\t_\t_\t0\troot\t_\t_\n"
)
ARTICLES = """<doc id="7" url="https://example.org/?curid=7&x" title="The "Mill" &amp; Co">
Mill

1 &lt; 2 & more
</doc>
<doc id="9" url="https://example.org/?curid=9" title="Sea">
Sea
</doc>
"""
FILES = {
    "html": ("a.html", HTML, "café notes|one long sentence|two|lines|left right"),
    "xml": ("a.xml", XML, "café|unkind ann lee more"),
    "tei": (
        "a.xml",
        TEI.format(title="Mill", year=1850),
        "mill|the mill was the tallest|a verse|another",
    ),
    "subtitles": ("a.srt", SRT, "i never thought so|1984|note this"),
    "subtitles vtt": ("a.vtt", VTT, "salt pepper"),
    "conllu": ("a.conllu", CONLLU, "vamos a el|mar"),
    "wikiextractor": ("wiki_00", ARTICLES, "mill|1 2 more|sea"),
}


@pytest.fixture
def sentences(spans):
    def sentences(source, **options):
        return "|".join(map(" ".join, spans(Corpus(source, min_count=1, **options))))

    return sentences


@pytest.mark.parametrize("kind", FILES)
def test_only_the_text_is_read_however_the_file_comes(write, sentences, small_pieces, kind):
    name, content, expected = FILES[kind]
    write(f"d/{name}", content)
    sources = [
        "d",
        shutil.make_archive("packed", "zip", "d"),
        write(f"{name}.gz", gzip.compress(content.replace("\n", "\r\n").encode())),
        write("renamed.txt", content),
    ]
    assert [sentences(source) for source in sources] == [expected] * len(sources)
    assert sentences(write("a.csv", content), read_as=kind.split()[0]) == expected


@pytest.mark.parametrize("kind", FILES)
def test_no_seam_between_pieces_changes_the_text(write, sentences, monkeypatch, kind):
    name, content, expected = FILES[kind]
    monkeypatch.setattr("wordvane.corpus.sources.files.HEAD_BYTES", 5)
    monkeypatch.setattr("wordvane.corpus.sources.markup.elements._CHARACTERS_PER_PARSER", 0)
    for size in (1, 2, 7, 30):
        monkeypatch.setattr("wordvane.corpus.sources.decoding.READ_BYTES", size)
        assert sentences(write(name, content), read_as=kind.split()[0]) == expected


def test_read_as_text_keeps_the_tags_and_the_summary_tells_what_was_chosen(write):
    assert "color" in Corpus(write("a.html", HTML), read_as="text").words
    assert "Read as HTML: a.html." in Corpus("a.html").summary()


def test_cues_and_sentences_are_named_by_their_lines(write):
    assert Corpus(write("a.srt", SRT)).document_names() == ["a.srt:2", "a.srt:7", "a.srt:10"]
    assert Corpus(write("a.conllu", CONLLU)).document_names() == ["a.conllu:1", "a.conllu:8"]


def test_a_teis_header_describes_it(write):
    write("d/1.xml", TEI.format(title="Mill", year=1850)), write("d/2.txt", "plain")
    write("d/3.xml", TEI.format(title="Sea", year=1890))
    corpus = Corpus("d")
    assert corpus.column("author") == ["Ann Lee", "", "Ann Lee"]
    assert corpus.column("date") == corpus.column("year") == ["1850", "", "1890"]
    later = Corpus("d/*.xml", where="year>1860")
    assert (later.column("title"), "sea" in later.words) == (["Sea"], True)
    assert later.document_names() == corpus.document_names()[2:]
    later.save("a.wvc")
    assert Corpus("a.wvc").column("title") == ["Sea"]
    with pytest.raises(InputError, match="No document passes"):
        Corpus("d/*.xml", where="year>1900")
    with pytest.raises(SettingError, match=r"--where has no effect on d.2\.txt"):
        Corpus("d", where="year>1860")


def test_a_table_of_metadata_adds_to_the_headers_and_outranks_them(write):
    for number, title in enumerate(["Mill", "Sea"]):
        write(f"d/{number}.xml", TEI.format(title=title, year=1850))
    table = write("about.csv", "file,year,genre\n0.xml,1700,tale\n1.xml,1701,saga\n")
    corpus = Corpus("d", metadata=table, where="genre=saga")
    assert (corpus.column("year"), corpus.column("title")) == (["1701"], ["Sea"])


@pytest.mark.parametrize(
    ("source", "date"),
    [("<p>Born digital</p>", "2021-04-09"), ("<bibl>An undated print</bibl>", "")],
)
def test_the_digital_editions_date_counts_only_without_a_source(write, source, date):
    start, rest = TEI.split("<sourceDesc>")
    content = f"{start}<sourceDesc>{source}{rest[rest.index('</sourceDesc>') :]}"
    assert Corpus(write("a.xml", content)).column("date")[0] == date


def test_each_text_of_a_tei_corpus_is_a_document(write):
    texts = [TEI.format(title=title, year=1850) for title in ("Mill", "Sea")]
    header = "<teiHeader><title>All</title></teiHeader>"
    corpus = Corpus(write("a.xml", f"<teiCorpus>{header}{''.join(texts)}</teiCorpus>"))
    assert corpus.column("title") == ["Mill", "Sea"]
    assert "all" not in corpus.words


def test_each_article_is_a_document(write, spans, monkeypatch):
    monkeypatch.setattr("wordvane.corpus.sources.markup.headers._BATCH_ROWS", 1)
    corpus = Corpus(write("wiki_00", ARTICLES))
    assert spans(corpus, "document") == [["mill", "1", "2", "more"], ["sea"]]
    assert corpus.column("title") == ['The "Mill" & Co', "Sea"]
    assert Corpus("wiki_00", where="id=9").document_names() == ["wiki_00:2"]
    assert Corpus("wiki_00", document="file").document_names() == ["wiki_00"]


def test_entities_are_neither_expanded_nor_fetched(write, tmp_path):
    address = (tmp_path / write("secret.txt", "secret")).as_uri()
    dtd = f'<!DOCTYPE a SYSTEM "{address}" [<!ENTITY x SYSTEM "{address}"><!ENTITY y "ha ha">]>'
    with pytest.warns(WordvaneWarning, match="2 XML entity references"):
        assert Corpus(write("a.xml", f"{dtd}<a>one &x; &y;</a>")).words == ["one"]


def test_xml_declares_its_encoding_but_the_option_wins(write):
    content = '<?xml version="1.0" encoding="ISO-8859-1"?><a>déjà</a>'
    assert Corpus(write("a.xml", content, "latin-1")).words == ["déjà"]
    assert Corpus(write("b.xml", content), encoding="utf-8").words == ["déjà"]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.xml", "<a>\n<b>cut</a>", {}, r"a\.xml is not well-formed.*line 2.*--read-as html"),
        ("a.xml", "<a>cut", {}, "not well-formed"),
        ("a.xml", XML, {"read_as": "tei"}, "no TEI <text>"),
        ("a.conllu", CONLLU + "\nplain words\n", {}, "line 10 is not CoNLL-U"),
    ],
)
def test_broken_markup_is_refused(write, name, content, options, message):
    with pytest.raises(InputError, match=message):
        Corpus(write(name, content), **options)


def test_untidy_html_loses_no_text(write, sentences):
    page = "<head><title>t</title><main>" + "<font>" * 5000 + "<p>deep</main></html>after"
    assert sentences(write("a.html", page)) == "deep|after"


def test_a_page_with_no_text_is_not_blank(write):
    """So it is a document wherever a file of mere punctuation is."""
    write("d/a.html", "<p>words"), write("d/b.html", "<html><img src=a>"), write("d/c.txt", "...")
    names = "".join(everything("d")["names"])
    assert ("b.html" in names) == ("c.txt" in names)
    assert everything("d", tokenizer="whitespace")["words"] == ["...", "words"]


def test_a_saved_pages_scripts_are_left_out(write):
    write("d/a.html", "<p>words"), write("d/a_files/app.js", "var code")
    assert Corpus("d").words == ["words"]
    assert everything(shutil.make_archive("packed", "zip", "d"))["words"] == ["words"]
