"""wordvane train"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from cyclopts import App, Group, Parameter

from wordvane.cli.corpus_options import DEFAULTS, Cluster, CorpusOptions, Threads
from wordvane.cli.output import Json, print_json
from wordvane.common.arguments import DEFAULT_SEED
from wordvane.common.progress import say
from wordvane.models import MODELS, Settings
from wordvane.models.catalog import load_start
from wordvane.models.training.train import fit, make_run
from wordvane.vectors import check_destination, formats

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
            A model or any vector file to go on from.
        freeze
            Keep the vectors of --start exactly, and learn only those of new words.
        """
        inputs = [*reading.inputs(list(corpus), output), *([start] if start else [])]
        format = check_destination(output, inputs)
        checkpoint = output.with_name(f"{output.name}.checkpoint")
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
            start=start and load_start(start),
            freeze=freeze,
        )
        with run.backend.session():
            text = reading.read(list(corpus), threads=threads, cluster=cluster)
            formats.check_keys(text.words, format)
            model = fit(text, settings, run)
        if format == "wv":
            model.save(output)
        else:
            formats.save(output, model.vectors, tell_all=True)
        run.finish()
        say(f"Saved {len(model.vectors):,} vectors in {output}.")
        if json:
            print_json({"words": len(model.vectors), **model.facts()})

    flat = Parameter(name="*", group=Group("The model", sort_key=50))
    train.__annotations__["settings"] = Annotated[kind, flat]
    train.__doc__ = f"{kind.__doc__}\n{train.__doc__}"
    return train


for _order, (_name, _kind) in enumerate(MODELS.items()):
    command.command(_command_for(_kind), name=_name, sort_key=_order)
