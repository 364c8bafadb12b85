"""wordvane neighbors"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from wordvane.cli.output import Json, TableFile, print_json, print_rows
from wordvane.common.arguments import whole_number
from wordvane.common.messages import counted, shown
from wordvane.common.progress import Progress, say, wanted
from wordvane.errors import SettingError
from wordvane.results.table_file import check_table
from wordvane.vectors import Vectors, load
from wordvane.vectors.formats.streams import reading
from wordvane.vectors.keys import Key
from wordvane.vectors.table import table_rows, write_neighbors
from wordvane.vectors.vectors import Neighbors

Found = tuple[Key, Neighbors]
Top = Annotated[int, Parameter(help="How many answers to give.")]
TopWords = Annotated[int | None, Parameter(help="Search only this many of the commonest words.")]
Among = Annotated[Path | None, Parameter(help="Search only the words in this file, one to a line.")]
Limit = Annotated[int | None, Parameter(help="Read only the first words of the vector file.")]


def command(
    vectors: Path,
    /,
    *words: str,
    top: Top = 10,
    top_words: TopWords = None,
    among: Among = None,
    min_count: int | None = None,
    counts: bool = False,
    limit: Limit = None,
    every: Annotated[bool, Parameter(name="--all")] = False,
    output: TableFile = None,
    approximate: bool = False,
    json: Json = False,
) -> None:
    """List the words nearest to a word, by cosine.

    Parameters
    ----------
    vectors
        A vector file in any format.
    words
        One word, or several for a table of word, rank, neighbor and score.
    min_count
        Leave out neighbours that the corpus had fewer times, whose vectors are the least sure.
    counts
        Also show how often the corpus had each neighbour.
    every
        List the neighbours of every word.
    approximate
        With --all, use an approximate index and report its recall (needs the ann extra).
    """
    if bool(words) == every:
        raise SettingError("Give one or more words, or else --all.")
    if approximate and (not every or top_words or among or min_count):
        raise SettingError(
            "--approximate needs --all, and cannot take --top-words, --among or --min-count."
        )
    if json and every:
        raise SettingError("--json cannot be used with --all, which gives a table.")
    if output:
        check_table(output, filter(None, [vectors, among]))
    candidates: list[Any] | None = search_options(top, top_words, among)
    loaded = load(vectors, limit)
    loaded.check_numbers()
    count_of = _counts(loaded) if counts or min_count is not None else {}
    if min_count is not None:
        candidates = _common_words(loaded, count_of, min_count, candidates)
    count_of = count_of if counts else {}
    if every:
        if zeros := len(loaded) - len(loaded.lookup.rows):
            say(f"Note: Left out {counted(zeros, 'word')} with a row of zeros, and so no vector.")
        index = loaded.approximate_index() if approximate else None
        if index:
            say(f"The index finds {index.recall:.1%} of the ten true neighbours of sampled words.")
        found = loaded.all_neighbors(top, top_words, among=candidates, indexer=index)
        with Progress("Searching", len(loaded), "words", bool(output) and wanted(None)) as bar:
            emit(_with_progress(found, bar), output, count_of)
        return
    answers = loaded.most_similar_many(words, top, top_words, among=candidates)
    named = [(key_for(loaded, word), answer) for word, answer in zip(words, answers, strict=True)]
    if output:
        emit(named, output, count_of)
    if len(words) == 1:
        print_answers(answers[0], json, count_of)
    elif json:
        print_json([{"query": q, **_record(w, s, count_of)} for q, _, w, s in table_rows(named)])
    else:
        emit(named, None, count_of)


def _counts(vectors: Vectors) -> dict[Key, int]:
    if vectors.counts is None:
        raise SettingError("This file has no counts; leave out --counts and --min-count.")
    return dict(zip(vectors.words, vectors.counts.tolist(), strict=True))


def _common_words(
    vectors: Vectors, counts: dict[Key, int], least: int, among: list[Any] | None
) -> list[Any]:
    """A listed word that has no vector stays, for the search to report."""
    least = whole_number("--min-count", least)
    if among is None:
        common = [word for word, count in counts.items() if count >= least]
    else:
        rows = {word: vectors.lookup.find_typed(word) for word in among}
        common = [
            w for w, row in rows.items() if row is None or counts[vectors.words[row]] >= least
        ]
    if not common:
        raise SettingError(f"No word to search occurs {least:,} times; lower --min-count.")
    return common


def _record(word: Key, score: float, counts: dict[Key, int] | None) -> dict[str, Any]:
    return {"word": word, "score": score} | ({"count": counts[word]} if counts else {})


def _cells(word: Key, score: float, counts: dict[Key, int] | None) -> tuple[Any, ...]:
    return word, f"{score:.4f}", *([counts[word]] if counts else [])


def _with_progress(found: Iterable[Found], bar: Progress) -> Iterator[Found]:
    for done, item in enumerate(found):
        if done % 1024 == 0:
            bar.update(done)
        yield item


def emit(found: Iterable[Found], output: Path | None, counts: dict[Key, int] | None = None) -> None:
    if output:
        write_neighbors(output, found, counts)
        say(f"Saved the table in {output}.")
    else:
        print_rows((q, rank, *_cells(w, s, counts)) for q, rank, w, s in table_rows(found))


def search_options(top: int, top_words: int | None, among: Path | None) -> list[str] | None:
    """Check the options before a large file is loaded, and read the words of --among."""
    whole_number("--top", top)
    if top_words is not None:
        whole_number("--top-words", top_words)
    if among is None:
        return None
    with reading(among) as source:
        return [line.strip() for line in source.lines() if line.strip()]


def key_for(vectors: Vectors, word: str) -> Key:
    """The key that answers for a typed word; says so if it is another, or built from n-grams."""
    vectors.check_numbers()
    if word in vectors:
        return vectors.words[vectors.get_index(word)]
    say(f"Note: {shown(word)} is not in the vocabulary; its vector is built from its n-grams.")
    return word


def print_answers(answers: Neighbors, json: bool, counts: dict[Key, int] | None = None) -> None:
    if json:
        print_json([_record(word, score, counts) for word, score in answers])
    else:
        print_rows(_cells(word, score, counts) for word, score in answers)
