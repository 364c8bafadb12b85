"""The options of every command that reads a corpus."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from cyclopts import Group, Parameter

from wordvane.corpus.options import Options

if TYPE_CHECKING:
    from wordvane.corpus import Corpus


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
        self, sources: list[str], *, threads: int | None = None, progress: bool = True
    ) -> "Corpus":
        from wordvane.corpus import Corpus

        return Corpus(sources, threads=threads, progress=progress, **self.given())

    def inputs(self, sources: list[str]) -> list[Path]:
        """The local files that `read` would use, so that none is taken as an output."""
        from wordvane.corpus.reading import files_to_read

        return files_to_read(sources, self)
