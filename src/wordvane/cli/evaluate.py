"""wordvane evaluate"""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from wordvane.analysis.evaluation import Comparison, Score, ScoreTable, compare_scores, evaluate
from wordvane.analysis.evaluation.corpus_pairs import corpus_pairs, count_baseline
from wordvane.analysis.evaluation.questions import Analogies, Pairs, read_questions
from wordvane.cli.neighbors import Limit
from wordvane.cli.output import Json, TableFile, report
from wordvane.common.arguments import whole_number
from wordvane.errors import SettingError
from wordvane.results.table_file import check_table
from wordvane.vectors import Vectors, load
from wordvane.vectors.arguments import multiplies


def command(
    vectors: Path,
    /,
    *tests: str,
    corpus: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    top_words: int | None = None,
    method: str = "3cosadd",
    case_sensitive: bool = False,
    against: Path | None = None,
    limit: Limit = None,
    links: bool = False,
    next_item: bool = False,
    baskets: bool = False,
    later: str | None = None,
    top: int | None = None,
    history: int | None = None,
    output: TableFile = None,
    json: Json = False,
) -> None:
    """Score vectors on analogies or on word pairs rated by people.

    Parameters
    ----------
    vectors
        A vector file in any format.
    tests
        Files of analogies or of rated pairs, or the names of standard sets, which are downloaded
        once: questions-words, questions-phrases, wordsim353, simlex999, men3000.
    corpus
        With no test file: make a test from this text, such as the one that was trained on, and
        score the vectors beside plain counts, or beside --against.
    top_words
        Use only this many of the commonest words (by default 30,000 for analogies, all for pairs).
    method
        Solve analogies by 3cosadd or 3cosmul.
    case_sensitive
        Take words that differ in letter case as different words.
    against
        Compare with these other vectors, on the questions that both can answer.
    links
        Score a graph's held-out edges instead. VECTORS is a model trained with --hold-out-edges,
        and TESTS is its graph.
    next_item
        Give the hit rate on each sequence's last item instead. VECTORS is a model trained with
        --hold-out-last, and TESTS is its corpus.
    baskets
        Give the hit rate on an item hidden at random in a basket instead. VECTORS is a model, and
        TESTS is its corpus. Without --later, it is trained again without the hidden items.
    later
        With --baskets: test on the rows that pass this in place of the model's --where.
    top
        With --next-item or --baskets: how many items are recommended. Default: 10.
    history
        With --next-item: from how many of the items before it. Default: 1.
    """
    if output:
        check_table(output, filter(None, [vectors, against, *tests, *(corpus or ())]))
    given = {"top": top, "history": history, "later": later}
    chosen = {name: value for name, value in given.items() if value is not None}
    if links:
        from wordvane.cli.evaluate_links import report_links

        others = top_words or case_sensitive or against or limit or corpus or next_item or chosen
        if others or baskets or multiplies(method):
            raise SettingError("--links takes only --output and --json.")
        report_links(vectors, list(tests), json, output)
        return
    if next_item or baskets:
        from wordvane.cli.evaluate_items import report_hit_rate

        if top_words or case_sensitive or against or limit or corpus or multiplies(method):
            raise SettingError("--next-item and --baskets take no option of the tests of words.")
        if next_item and baskets:
            raise SettingError("Give --next-item or --baskets, not both.")
        report_hit_rate(vectors, list(tests), baskets, chosen, json, output)
        return
    if chosen:
        raise SettingError(f"--{min(chosen)} has no effect without --next-item or --baskets.")
    if bool(tests) == bool(corpus):
        raise SettingError(
            "Name a test (a file, or a standard set such as questions-words), or else give "
            "--corpus with a text to make one from."
        )
    if top_words is not None:
        whole_number("--top-words", top_words)
    sets = [read_questions(test) for test in tests]
    solving = multiplies(method) and any(isinstance(test, Analogies) for test in sets)
    first, second = load(vectors, limit), load(against, limit) if against else None
    names = [vectors.name, against.name] if against else []
    if corpus:
        pairs, baseline = _from_corpus(corpus, first)
        sets, second, names = [pairs], second or baseline, names or [vectors.name, "plain counts"]
    results: list[Score | Comparison] = []
    for test in sets:
        options: dict[str, Any] = {"top_words": top_words, "case_sensitive": case_sensitive}
        if isinstance(test, Analogies) or not solving:
            options["method"] = method
        if second:
            results.append(compare_scores(first, second, test, **options))
        else:
            results.append(evaluate(first, test, **options))
    report(ScoreTable(results, names), json, output)


def _from_corpus(sources: list[str], vectors: Vectors) -> tuple[Pairs, Vectors]:
    from wordvane.corpus import Corpus
    from wordvane.models.training.warm_start import tokenizer_to_read

    corpus = Corpus(sources, tokenizer=tokenizer_to_read(sources, vectors))
    pairs = corpus_pairs(corpus)
    return pairs, count_baseline(corpus, pairs)
