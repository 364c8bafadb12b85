"""The options of every command that reads a corpus."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Group, Parameter

from wordvane.common.progress import say
from wordvane.corpus.options import Options
from wordvane.errors import SettingError, WordvaneWarning

if TYPE_CHECKING:
    from wordvane.corpus import Corpus


Threads = Annotated[int | None, Parameter(help="Default: all cores. No result depends on it.")]
Cluster = Annotated[str | None, Parameter(help="A Ray cluster's address, or local to start one.")]


@Parameter(name="*", group=Group("Reading the corpus", sort_key=100))
@dataclass(frozen=True, kw_only=True)
class CorpusOptions(Options):
    # In Python these also take lists and functions; the command line has only strings.
    vocabulary: str | None = None
    tokenizer: str | None = None
    stop_words: str | None = None
    metadata: str | None = None
    connectors: str | None = None

    def read(
        self,
        sources: list[str],
        *,
        threads: int | None = None,
        cluster: str | None = None,
        progress: bool = True,
    ) -> "Corpus":
        """Read the corpus. With `progress` the caller prints its summary, in place of warnings."""
        from wordvane.corpus import Corpus

        if not sources:
            raise SettingError("Name a corpus: a file, a folder, or - for standard input.")
        with warnings.catch_warnings():
            if progress:
                warnings.simplefilter("ignore", WordvaneWarning)
            return Corpus(
                sources, threads=threads, cluster=cluster, progress=progress, **self.given()
            )

    def inputs(self, sources: list[str], output: Path | None = None) -> list[Path]:
        """The local files that `read` would use, so that none is taken as an output.

        Naming the `output` spares a look into all the others.
        """
        from wordvane.corpus.sources.reading import files_to_read

        return files_to_read(sources, self, output)


DEFAULTS = CorpusOptions()


def read_aloud(
    options: CorpusOptions,
    sources: tuple[str, ...],
    threads: int | None,
    cluster: str | None = None,
) -> "Corpus":
    """Read a corpus and print its summary on standard error."""
    corpus = options.read(list(sources), threads=threads, cluster=cluster)
    for line in corpus.summary():
        say(line)
    return corpus
