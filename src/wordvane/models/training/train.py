"""The one way in to training."""

from collections.abc import Callable
from typing import Any

from wordvane.backends import choose_backend
from wordvane.common.arguments import DEFAULT_SEED, checked_seed, real_number
from wordvane.common.progress import say, wanted
from wordvane.errors import SettingError
from wordvane.models.catalog import fit_function
from wordvane.models.gensim_names import with_hints
from wordvane.models.model import Model
from wordvane.models.settings import Settings
from wordvane.models.training.checkpoint import CheckpointFiles
from wordvane.models.training.run import Run
from wordvane.models.training.warm_start import settings_for, tokenizer_to_read
from wordvane.system.files import PathLike, check_output
from wordvane.system.threads import thread_count
from wordvane.vectors import Vectors


@with_hints
def train(
    corpus: Any,
    settings: Settings | None = None,
    *,
    seed: int = DEFAULT_SEED,
    threads: int | None = None,
    device: str = "cpu",
    cluster: str | None = None,
    progress: bool | None = None,
    held_out: bool = False,
    callback: Callable[[Model], object] | None = None,
    checkpoint: PathLike | None = None,
    resume: bool = False,
    start: Model | Vectors | None = None,
    start_weight: float = 1,
    freeze: bool = False,
) -> Model:
    """Learn vectors from a path, a list of paths, an iterable of token lists, or a `Corpus`.

    Args:
        settings: The model. Default: `Auto()`, or that of `start`.
        seed: The same seed gives the same bits, on any number of threads.
        threads: Default: every core that the process may use. On a cluster, for each machine.
        device: "cpu", or "cuda" for an NVIDIA GPU.
        cluster: The address of a Ray cluster to train on, or "local" to start one.
        progress: Show it on standard error. Default: at a terminal or in a notebook.
        held_out: Keep a fixed sample of the text out of training, for `model.held_out_losses`.
        callback: Gets the model as it is after each epoch, and stops the run by returning False.
        checkpoint: A file in which a long run keeps its state; it is removed at the end.
        resume: Go on from that file, and refuse one from another corpus or other settings.
        start: A model or vectors to go on from. They are left as they are, and give the tokenizer
            and every setting that is not named.
        start_weight: What an occurrence in the old text counts for, against one in the new.
        freeze: Keep the vectors of `start` exactly, and learn only those of new words.

    >>> from wordvane import CBOW
    >>> model = train([["the", "dog", "barked"]], CBOW(dim=8, epochs=3))
    >>> model.vectors.matrix.shape, len(model.losses)
    ((3, 8), 3)
    """
    from wordvane.corpus import Corpus

    settings = settings_for(start, settings, freeze)
    run = make_run(
        settings,
        seed=seed,
        threads=threads,
        device=device,
        cluster=cluster,
        progress=progress,
        held_out=held_out,
        callback=callback,
        checkpoint=checkpoint,
        resume=resume,
        start=start,
        start_weight=start_weight,
        freeze=freeze,
    )
    with run.backend.session():
        if not isinstance(corpus, Corpus):
            tokenizer = tokenizer_to_read(corpus, run.start_vectors)
            corpus = Corpus(
                corpus, tokenizer=tokenizer, threads=threads, cluster=cluster, progress=run.progress
            )
        model = fit(corpus, settings, run)
    run.finish()
    return model


def fit(corpus: Any, settings: Settings, run: Run) -> Model:
    for line in corpus.summary() if run.progress else ():
        run.say(line)
    return fit_function(settings)(corpus, settings, run)


def _ignore(message: str) -> None:
    pass


def make_run(
    settings: Settings,
    *,
    seed: int,
    threads: int | None,
    device: str,
    progress: bool | None,
    checkpoint: PathLike | None,
    start_weight: float = 1,
    **more: Any,
) -> Run:
    """Check all that can be checked before the corpus is read."""
    if not isinstance(settings, Settings):
        raise SettingError(
            f"settings must be such as wordvane.SkipGram(dim=100), not {settings!r}."
        )
    run = Run(
        seed=checked_seed(seed),
        threads=thread_count(threads),
        backend=choose_backend(
            device, more["cluster"], threads, say if wanted(progress) else _ignore
        ),
        device=device,
        progress=wanted(progress),
        checkpoint=None if checkpoint is None else CheckpointFiles(checkpoint),
        start_weight=real_number("start_weight", start_weight, 0, 1e6),
        **more,
    )
    if run.resume and "checkpoint" not in settings.takes:
        raise SettingError(f"{settings.name} keeps no checkpoint, so it cannot resume.")
    for name in ("held_out", "callback", "checkpoint", "start"):
        if getattr(run, name) not in (None, False) and name not in settings.takes:
            raise SettingError(f"{settings.name} cannot use {name}; leave it out.")
    if run.callback is not None and not callable(run.callback):
        raise SettingError(f"callback must be a function, not {run.callback!r}.")
    if run.resume and run.checkpoint is None:
        raise SettingError("There is no checkpoint to resume from; name its file.")
    if run.checkpoint:
        check_output(run.checkpoint.path)
    if run.start_vectors is None:
        if run.freeze:
            raise SettingError("There is nothing to freeze; give a model or vectors as start.")
        if run.start_weight != 1:
            raise SettingError("start_weight has no effect without start; leave it out.")
    elif run.freeze and run.start_weight != 1:
        raise SettingError("start_weight has no effect on frozen vectors; leave it out.")
    elif (dim := run.start_vectors.dim) != settings.dim:
        raise SettingError(f"The vectors to start from have {dim} numbers each; set dim to {dim}.")
    run.backend.check(settings.name, getattr(settings, "loss", None), settings.extension)
    return run
