"""What the commands for findings share: the choice of a model, and the figure."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter

from wordvane.cli.corpus_options import CorpusOptions
from wordvane.common.progress import say
from wordvane.errors import SettingError
from wordvane.system.files import PathLike

Figure = Annotated[Path | None, Parameter(help="Draw the result in this .png or .svg file.")]
Seed = Annotated[int, Parameter(help="The same seed gives the same result.")]


@Parameter(name="*", group=Group("The model", sort_key=50))
@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    model: str | None = None
    """Any model of 'wordvane train', with any of its settings, as in cbow:window=10,subwords."""
    dim: int | None = None
    """Numbers in each vector."""
    window: int | None = None
    """How many words on each side are context."""
    negative: int | None = None
    """Noise words for each example."""
    sample: float | None = None
    """Thin out words commoner than this share."""
    epochs: int | None = None
    """Passes over the corpus."""
    lr: float | None = None
    """The learning rate."""

    def names(self, default: str) -> list[str]:
        """Each model's name, with the settings that were given."""
        from wordvane.models.naming import split_names

        given = {name: value for name, value in asdict(self).items() if value is not None}
        models = split_names([given.pop("model", default)])
        rest = ",".join(f"{name}={value}" for name, value in given.items())
        return [f"{model}{',' if ':' in model else ':'}{rest}".rstrip(",:") for model in models]

    def settings(self) -> Any:
        from wordvane.models.naming import settings_of

        if len(names := self.names("skipgram")) != 1:
            raise SettingError("--model takes one model here, such as cbow:window=10.")
        return settings_of(names[0])


NO_CHOICE = ModelOptions()


def sources(corpus: tuple[str, ...]) -> list[str]:
    if not corpus:
        raise SettingError("Name a corpus: a file, a folder, or - for standard input.")
    return list(corpus)


def drawer(
    path: Path | None,
    plot: str,
    inputs: Iterable[PathLike],
    corpus: tuple[CorpusOptions, list[str]] | None = None,
) -> Callable[..., None]:
    """Check the figure's path now; give a function that draws it by `plot` of `report.findings`."""
    if path is None:
        return lambda *_: None
    from wordvane.report import check_figure, findings, save_figure

    check_figure(path, [*inputs, *(corpus[0].inputs(corpus[1]) if corpus else ())])

    def draw(*result: Any) -> None:
        save_figure(getattr(findings, plot)(*result), path)
        say(f"Saved the figure in {path}.")

    return draw


def between(interval: Iterable[float] | None, style: str) -> str:
    return "-" if interval is None else " to ".join(format(end, style) for end in interval)
