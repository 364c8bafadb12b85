"""wordvane vocab"""

from wordvane.cli.corpus_options import DEFAULTS, Cluster, CorpusOptions, Threads, read_aloud
from wordvane.cli.output import Json, print_json, print_rows


def command(
    *corpus: str,
    reading: CorpusOptions = DEFAULTS,
    threads: Threads = None,
    cluster: Cluster = None,
    json: Json = False,
) -> None:
    """List a corpus's words and their counts, commonest first.

    Parameters
    ----------
    corpus
        Files, folders, globs, archives, tables or addresses; - is standard input.
    """
    result = read_aloud(reading, corpus, threads, cluster)
    rows = zip(result.words, result.counts.tolist(), strict=True)
    if json:
        print_json([{"word": word, "count": count} for word, count in rows])
    else:
        print_rows(rows)
