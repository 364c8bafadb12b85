"""What the commands for findings share: the seed, and where a result goes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from wordvane.cli.corpus_options import CorpusOptions
from wordvane.cli.output import Json, TableFile, report
from wordvane.common.progress import say
from wordvane.errors import SettingError
from wordvane.results.result import Result
from wordvane.results.table_file import check_table
from wordvane.system.files import PathLike

Seed = Annotated[int, Parameter(help="The same seed gives the same result.")]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Outputs:
    output: TableFile = None
    figure: Path | None = None
    """Draw the result in this .png or .svg file."""
    json: Json = False

    def check(self, inputs: Iterable[PathLike | None]) -> None:
        """Refuse, before any long work, a file that cannot be written or is one of `inputs`."""
        paths = list(filter(None, inputs))
        if self.output:
            check_table(self.output, paths)
        if self.figure:
            from wordvane.report import check_figure

            check_figure(self.figure, paths)

    def check_corpus(self, reading: CorpusOptions, corpus: Sequence[str]) -> None:
        """The same for the files of a corpus, which must be named."""
        if not corpus:
            raise SettingError("Name a corpus: a file, a folder, or - for standard input.")
        for path in filter(None, [self.output, self.figure]):
            self.check(reading.inputs(list(corpus), path))

    def write(self, result: Result, plot: str) -> None:
        """`plot` names the function of `report.findings` that draws the result."""
        try:
            report(result, self.json, self.output)
        finally:  # a closed pipe must not cost the figure
            if self.figure:
                from wordvane.report import findings, save_figure

                save_figure(getattr(findings, plot)(result), self.figure)
                say(f"Saved the figure in {self.figure}.")


PRINTED = Outputs()
