"""What the commands for findings share: the seed, and where a result goes."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any

from cyclopts import Parameter

from wordvane.cli.corpus_options import CorpusOptions
from wordvane.cli.output import Json, TableFile, report
from wordvane.common.progress import say
from wordvane.errors import SettingError
from wordvane.results.result import Result
from wordvane.results.table_file import check_table
from wordvane.system.files import PathLike
from wordvane.vectors import load

Seed = Annotated[int, Parameter(help="The same seed gives the same result.")]
Groups = Annotated[
    list[str] | None,
    Parameter(
        consume_multiple=False,
        help="Which values or ranges of that column, between commas: 1800..1899,1990..",
    ),
]
Columns = Annotated[list[str] | None, Parameter(consume_multiple=False)]
SampleBy = Annotated[
    str | None, Parameter(help="A column, such as the author, whose documents count as one unit.")
]
VectorFile = Annotated[
    Path | None, Parameter(help="Pretrained vectors, in place of a model of the corpus.")
]


@dataclass(frozen=True, kw_only=True)
class Reading(CorpusOptions):
    def refuse(self, names: Collection[str], when: str) -> None:
        """Here --date-format serves --groups too, so the analysis says whether it has an effect."""
        super().refuse(set(names) - {"date_format"}, when)


READING = Reading()


def between_commas(values: list[str] | None) -> list[str]:
    """Of an option that may also be given more than once."""
    return [name.strip() for some in values or () for name in some.split(",") if name.strip()]


def shared_model(vectors: Path | None, model: str | None, options: Any) -> dict[str, Any]:
    """The arguments that say where the occurrences' vectors come from."""
    from wordvane.cli.model_options import given
    from wordvane.models.naming import settings_of

    chosen = given(options)
    settings = settings_of(model or "skipgram", **chosen) if model or chosen else None
    return {"vectors": vectors and load(vectors), "settings": settings}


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

    def write(self, result: Result, plot: str, module: str = "findings") -> None:
        """`plot` names the function of a `module` of `report` that draws the result."""
        try:
            report(result, self.json, self.output)
        finally:  # a closed pipe must not cost the figure
            if self.figure:
                from wordvane.report import save_figure

                draw = resolve_name(f"wordvane.report.{module}:{plot}")
                save_figure(draw(result), self.figure)
                say(f"Saved the figure in {self.figure}.")


PRINTED = Outputs()
