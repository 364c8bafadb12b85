"""Columns for files, from their names and from data frames."""

import pandas as pd
import pyarrow as pa
import pytest

from wordvane import Corpus
from wordvane.analysis.documents.labels import find_labels
from wordvane.analysis.documents.reading import from_texts
from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.tables.metadata import Metadata
from wordvane.errors import InputError, SettingError

NOVELS = ["d/Austen_Emma_1815.txt", "d/Eliot_Adam_Bede_1859.txt.gz"]
PATTERN = "{author}_{title}_{year}"


def described(files, **given):
    """The columns of the files that are admitted, and the notes."""
    options, report = Options(**given), Report()
    listed = files[:1]
    columns = Metadata(options, report, listed)
    listed += files[1:]  # as an archive's files are, once it is opened
    for file in files:
        columns.admits(file)
    table, rows = columns.finish()
    report.close()
    return table.take(rows).to_pydict(), report.notes


@pytest.mark.parametrize(
    ("pattern", "file", "cells"),
    [
        (PATTERN, NOVELS[1], ["Eliot", "Adam_Bede", "1859"]),
        ("{year}-{name*}.txt", "1837-Van-Buren.TXT", ["1837", "Van-Buren"]),
        (
            "{genre}/{Author} ({year})",
            "a/poems/T. S. Eliot (1922)",
            ["poems", "T. S. Eliot", "1922"],
        ),
        ("{genre}\\{n}", "poems/1.5.txt", ["poems", "1.5"]),
        ("{date}_{a}-{b}", "2024-01-02_x-y_z.txt", ["2024-01-02", "x", "y_z"]),
    ],
)
def test_a_pattern_gives_columns(pattern, file, cells):
    columns, notes = described([file], name_pattern=pattern)
    assert ([cell for [cell] in columns.values()], notes) == (cells, [])


def test_a_name_that_does_not_match_is_kept_and_counted():
    columns, [note] = described([*NOVELS, "d/notes.txt"], name_pattern=PATTERN)
    assert columns["year"] == ["1815", "1859", ""]
    assert "does not match 1 file (d/notes.txt)" in note


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("{author}-{title}", "does not match 2 files"),
        *((bad, "needs fields") for bad in ("x", "{a}{b}", "{a}_{A}", "{a}_{b", "{a*}_{b*}")),
    ],
)
def test_a_pattern_that_cannot_work(pattern, message):
    with pytest.raises((InputError, SettingError), match=message):
        described(NOVELS, name_pattern=pattern)


@pytest.mark.parametrize("form", ["pandas", "index", "arrow", "polars"])
def test_a_frame_and_a_pattern_together(form):
    cells = {"file": ["Eliot_Adam_Bede_1859", "Austen_Emma_1815"], "pages": [600, 400]}
    frame = {
        "pandas": lambda: pd.DataFrame(cells),
        "index": lambda: pd.DataFrame({"pages": cells["pages"]}, index=cells["file"]),
        "arrow": lambda: pa.table(cells),
        "polars": lambda: pytest.importorskip("polars").DataFrame(cells),
    }[form]()
    columns, notes = described(
        NOVELS, metadata=frame, name_pattern=PATTERN, where="year>1800 and pages>500"
    )
    assert (columns["author"], columns["pages"], notes) == (["Eliot"], ["600"], [])


def test_a_column_cannot_come_from_both():
    with pytest.raises(SettingError, match="give the column 'year'"):
        described(NOVELS, metadata=pa.table({"file": NOVELS, "Year": [1, 2]}), name_pattern=PATTERN)


def test_a_corpus_takes_both(write, run):
    write("d/Austen_Emma_1815.txt", "handsome"), write("d/Eliot_Adam_Bede_1859.txt", "ink")
    frame = pd.DataFrame({"pages": [400, 600]}, ["Austen_Emma_1815", "Eliot_Adam_Bede_1859"])
    corpus = Corpus("d", metadata=frame, name_pattern=PATTERN, where="year>1850")
    assert (corpus.column("title"), corpus.column("pages")) == (["Adam_Bede"], ["600"])
    assert corpus.words == ["ink"]
    result = run("vocab", "d", "--name-pattern", PATTERN, "--where", "author=austen")
    assert "handsome" in result.out
    assert "ink" not in result.out


def test_a_frames_index_is_not_taken_for_folders():
    corpus = Corpus(pd.DataFrame({"text": ["a", "b"]}, ["x/1", "y/2"]))
    assert find_labels(from_texts(corpus, corpus.tokenizer), None, needed=False) is None
