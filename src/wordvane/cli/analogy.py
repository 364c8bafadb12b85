"""wordvane analogy"""

from pathlib import Path

from wordvane.cli.neighbors import (
    Among,
    Limit,
    Top,
    TopWords,
    emit,
    key_for,
    print_answers,
    search_options,
)
from wordvane.cli.output import Json, TableFile
from wordvane.common.progress import say
from wordvane.results.table_file import check_table
from wordvane.vectors import load
from wordvane.vectors.arguments import multiplies
from wordvane.vectors.equation import format_equation, parse_equation


def command(
    vectors: Path,
    /,
    *words: str,
    top: Top = 10,
    method: str = "3cosadd",
    top_words: TopWords = None,
    among: Among = None,
    limit: Limit = None,
    output: TableFile = None,
    json: Json = False,
) -> None:
    """Solve 'man is to king as woman is to what?'

    Parameters
    ----------
    vectors
        A vector file in any format.
    words
        Three words (man king woman), or a sum ('king - man + woman').
    method
        3cosadd adds the vectors; 3cosmul multiplies their similarities.
    """
    multiply, candidates = multiplies(method), search_options(top, top_words, among)
    if output:
        check_table(output, filter(None, [vectors, among]))
    loaded = load(vectors, limit)
    loaded.check_numbers()
    terms = parse_equation(words, loaded.words)
    positive, negative = ([word for its, word in terms if its == sign] for sign in "+-")
    solve = loaded.most_similar_cosmul if multiply else loaded.most_similar
    answers = solve(positive, negative, top, top_words, among=candidates)
    equation = format_equation([(sign, key_for(loaded, word)) for sign, word in terms])
    say(f"{equation} = {answers[0][0] if answers else '?'}")
    if output:
        emit([(equation, answers)], output)
    print_answers(answers, json)
