"""wordvane train"""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from cyclopts import App, Group, Parameter

from wordvane.backends import CudaBackend, RayBackend
from wordvane.cli import train_classifier
from wordvane.cli.corpus_options import DEFAULTS, Cluster, CorpusOptions, Threads
from wordvane.cli.output import Json, print_json
from wordvane.common.arguments import DEFAULT_SEED
from wordvane.common.progress import say
from wordvane.errors import OutputError
from wordvane.models import MODELS, Model, Settings
from wordvane.models.catalog import load_start
from wordvane.models.training.train import fit, make_run
from wordvane.models.training.warm_start import settings_for, tokenizer_to_read
from wordvane.vectors import Vectors, check_destination, formats

command = App(name="train", help="Learn vectors from a corpus.")


def _command_for(kind: type[Settings]) -> Callable[..., None]:
    def train(
        *corpus: str,
        output: Annotated[Path, Parameter(name=["--output", "-o"])],
        settings: Settings = kind(),  # noqa: B008 - it is frozen
        reading: CorpusOptions = DEFAULTS,
        seed: int = DEFAULT_SEED,
        threads: Threads = None,
        device: str = "cpu",
        cluster: Cluster = None,
        held_out: bool = False,
        resume: bool = False,
        start: Path | None = None,
        start_weight: float = 1,
        freeze: bool = False,
        json: Json = False,
    ) -> None:
        """
        Parameters
        ----------
        corpus
            Files, folders, globs, archives, tables or addresses; - is standard input.
        output
            Ending in .wv (the whole model), .bin (word2vec binary), or .txt or .vec (text).
        seed
            The same seed gives the same bits.
        device
            cpu, or cuda for an NVIDIA GPU.
        held_out
            Keep a fixed sample of the text out of training, and report its cross-entropy.
        resume
            Go on from OUTPUT.checkpoint, which a long run keeps until it ends.
        start
            A model or any vector file to go on from. It gives the tokenizer and every setting
            that is not typed.
        start_weight
            What an occurrence in the text of --start counts for, against one in the new text.
        freeze
            Keep the vectors of --start exactly, and learn only those of new words.
        """
        inputs = [*reading.inputs(list(corpus), output), *([start] if start else [])]
        format = check_destination(output, inputs)
        checkpoint = output.with_name(f"{output.name}.checkpoint")
        old = load_start(start) if start else None
        settings = settings_for(old, settings, freeze)
        run = make_run(
            settings,
            seed=seed,
            threads=threads,
            device=device,
            cluster=cluster,
            progress=True,
            held_out=held_out,
            callback=None,
            checkpoint=checkpoint if resume or "checkpoint" in kind.takes else None,
            resume=resume,
            start=old,
            start_weight=start_weight,
            freeze=freeze,
        )
        if run.start_vectors is not None:
            formats.check_keys(run.start_vectors.words, format)
            reading = _reading_like(run.start_vectors, reading, list(corpus))
        with run.backend.session():
            text = reading.read(list(corpus), threads=threads, cluster=cluster)
            formats.check_keys(text.words, format)
            model = fit(text, settings, run)
        _save(model, output, format)
        run.finish()
        say(f"Saved {len(model.vectors):,} vectors in {output}.")
        if json:
            print_json({"words": len(model.vectors), **model.facts()})

    flat = Parameter(name="*", group=Group("The model", sort_key=50))
    train.__annotations__["settings"] = Annotated[kind, flat]
    for name in _unusable(kind):  # still parsed, so that the error can say why
        train.__annotations__[name] = Annotated[train.__annotations__[name], Parameter(show=False)]
    train.__doc__ = f"{kind.__doc__}\n{train.__doc__}"
    return train


def _unusable(kind: type[Settings]) -> list[str]:
    usable = {
        "device": CudaBackend.trains(kind.name),
        "cluster": RayBackend.trains(kind.name),
        "held_out": "held_out" in kind.takes,
        "resume": "checkpoint" in kind.takes,
        **dict.fromkeys(("start", "start_weight", "freeze"), "start" in kind.takes),
    }
    return [name for name in usable if not usable[name]]


def _reading_like(start: Vectors, reading: CorpusOptions, sources: list[str]) -> CorpusOptions:
    """With the tokenizer of `start`, unless the options ask for another or for none."""
    told = reading.given().keys() & {"tokenizer", "keep_case", "language", "group_by"}
    if told or reading.read_as not in (None, "text", "table"):
        return reading
    return replace(reading, tokenizer=tokenizer_to_read(sources, start))  # type: ignore[arg-type]


def _save(model: Model, output: Path, format: str) -> None:
    """If the output cannot be written, the model goes to the temporary folder."""
    try:
        if format == "wv":
            model.save(output)
        else:
            formats.save(output, model.vectors, tell_all=True)
    except OutputError as error:
        try:
            spare = Path(tempfile.mkdtemp(prefix="wordvane-"), "model.wv")
            model.save(spare)
        except (OSError, OutputError):
            raise error from None
        raise OutputError(f"{error} The whole model is saved as {spare}.") from error


for _order, (_name, _kind) in enumerate(MODELS.items()):
    command.command(_command_for(_kind), name=_name, sort_key=_order)
command.command(train_classifier.command, name="classifier", sort_key=len(MODELS))
