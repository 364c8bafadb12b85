"""The `wordvane` command. Each subcommand parses, calls the library and prints."""

import io
import sys
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout

from cyclopts import App, CycloptsError, Parameter

from wordvane.common.progress import say
from wordvane.errors import WordvaneError, WordvaneWarning
from wordvane.system.signals import clean_termination
from wordvane.system.stdout import CheckedOutput
from wordvane.version import __version__

# Each is `command` in the file of that name, imported only when it runs.
COMMANDS = {
    "train": "Learn vectors from a corpus.",
    "vocab": "List a corpus's words and their counts, commonest first.",
    "phrases": "List the phrases of a corpus, such as 'bank of england'.",
    "encode": "Save a tokenized corpus that later commands open at once.",
    "neighbors": "List the words nearest to a word.",
    "analogy": "Solve 'man is to king as woman is to what?'",
    "recommend": "Recommend items for a basket or a session.",
    "evaluate": "Score vectors on analogies or on word pairs rated by people.",
    "convert": "Write a vector file in another format.",
    "info": "Describe a vector file or a saved model.",
    "examples": "List the pairs and noise words that a model trains on.",
    "embed": "Write a vector for each document.",
    "classify": "Score a classifier beside a tf-idf baseline, or label documents with a saved one.",
    "cluster": "Group documents or words by K-means.",
    "topics": "Describe an LDA model's topics, or choose how many to have.",
    "concepts": "Grow a dictionary from seed words, and score documents by it.",
    "plot": "Draw a map, loss curves or analogy arrows as PNG or SVG.",
    "report": "Write one HTML page in which to explore vectors.",
    "compare": "Train several models on one corpus, and compare their times and scores.",
    "stability": "Find which neighbours of a word survive resampling the documents.",
    "drift": "Rank words by their change of meaning between corpora.",
    "regress": "Test whether a word's use differs between groups, given controls.",
    "trajectory": "Follow words through periods, with intervals.",
    "bias": "Measure associations between sets of words (WEAT), or along an axis.",
    "contexts": "Show the passages in which a word occurs.",
    "tune": "Search for the settings that score best on your own test.",
}


def build_app() -> App:
    app = App(
        name="wordvane",
        help="Learn word vectors from your own text, and put them to work.",
        version=__version__,
        default_parameter=Parameter(negative=()),
        result_action="return_none",
    )
    for order, (name, summary) in enumerate(COMMANDS.items()):
        app.command(f"wordvane.cli.{name}:command", name=name, help=summary, sort_key=order)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command; a mistake of the user's exits with one sentence and no traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    output = CheckedOutput(sys.stdout)  # held, since a `print` on another thread only borrows it
    try:
        with clean_termination(), redirect_stdout(output), warnings.catch_warnings():
            warnings.simplefilter("always", WordvaneWarning)
            warnings.showwarning = lambda message, *_, **__: say(f"Note: {message}")
            build_app()(arguments, exit_on_error=False, print_error=False)
            output.flush()
    except (WordvaneError, CycloptsError) as error:
        say(f"Error: {' '.join(str(error).splitlines())}")
        sys.exit(1 if isinstance(error, WordvaneError) else 2)
    except MemoryError:
        say("Error: This job needs more memory than is free.")
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # as in `wordvane vocab book.txt | head`
        sys.exit(141)
