"""wordvane phrases"""

from dataclasses import replace

from wordvane.cli.corpus_options import DEFAULTS, Cluster, CorpusOptions, Threads, read_aloud
from wordvane.cli.output import Json, print_json, print_rows


def command(
    *corpus: str,
    reading: CorpusOptions = DEFAULTS,
    threads: Threads = None,
    cluster: Cluster = None,
    json: Json = False,
) -> None:
    """List the phrases that --phrases would join, with their scores and counts, best first.

    Parameters
    ----------
    corpus
        Files, folders, globs, archives, tables or addresses; - is standard input.
    """
    reading.refuse(("max_words", "vocabulary"), "on which phrases are found")
    if reading.phrase_min_count is not None:
        reading.refuse(("min_count",), "beside --phrase-min-count")
    # Here phrases are all that is counted, so --min-count is theirs.
    least = reading.phrase_min_count or reading.min_count
    reading = replace(reading, phrases=True, phrase_min_count=least, min_count=None)
    found = read_aloud(reading, corpus, threads, cluster).phrases
    if json:
        print_json([{"phrase": key, "score": score, "count": n} for key, score, n in found])
    else:
        print_rows((key, f"{score:.3f}", count) for key, score, count in found)
