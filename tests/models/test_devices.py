"""Refusals, with stand-ins for PyTorch and Triton. tests/cuda has the kernels' tests."""

import sys
from types import SimpleNamespace as Fake

import pytest

from wordvane import CBOW, GloVe, SkipGram, train
from wordvane.errors import InputError, SettingError
from wordvane.models.catalog import MODELS


@pytest.fixture
def machine(monkeypatch):
    """One with a working GPU."""
    cuda = Fake(
        is_available=lambda: True,
        get_device_capability=lambda: (9, 0),
        get_device_name=lambda: "Card",
        mem_get_info=lambda: (1, 1),
        current_device=lambda: 0,
    )
    torch = Fake(__version__="2.11", version=Fake(cuda="13.0"), cuda=cuda, device=lambda *a: a)
    driver, knobs = Fake(get_current_target=lambda: 90), Fake(interpret=False)
    triton = Fake(knobs=Fake(runtime=knobs), runtime=Fake(driver=Fake(active=driver)))
    monkeypatch.setitem(sys.modules, "torch", torch)
    monkeypatch.setitem(sys.modules, "triton", triton)
    return Fake(cuda=cuda, version=torch.version, driver=driver, knobs=knobs)


def refused(cause, settings=None, **more):
    with pytest.raises(SettingError, match=cause):
        train("no such file", settings, **{"device": "cuda"} | more)


@pytest.mark.parametrize("settings", [SkipGram(window="all"), CBOW(context="sum"), GloVe()])
def test_what_has_kernels_goes_on_to_read_its_corpus(settings, machine):
    with pytest.raises(InputError, match="no such file"):
        train("no such file", settings, device="cuda")


@pytest.mark.parametrize("device", ["gpu", "mps", "", None, 0])
def test_an_unknown_device_is_refused(device):
    refused("must be 'cpu' or 'cuda'", device=device)


def test_a_numbered_gpu_is_told_how_to_choose():
    refused("CUDA_VISIBLE_DEVICES", device="cuda:1")


@pytest.mark.parametrize("name", sorted(MODELS.keys() - {"auto", "skipgram", "cbow", "glove"}))
def test_a_model_without_a_kernel_is_refused(name, machine):
    refused(f"no GPU kernel for {name};", MODELS[name]())


def test_an_option_without_a_kernel_is_refused(machine):
    refused("no GPU kernel for cbow with the hierarchical loss", CBOW(loss="hierarchical"))
    refused("no GPU kernel for skipgram with the softmax loss", SkipGram(loss="softmax"))
    refused("no GPU kernel for skipgram with subwords", SkipGram(subwords=True))
    refused("cluster", cluster="local")


@pytest.mark.parametrize("missing", ["torch", "triton"])
def test_a_missing_extra_is_named(missing, machine, monkeypatch):
    monkeypatch.setitem(sys.modules, missing, None)
    refused(f"needs {missing}: install wordvane with its 'cuda' extra")


def no_compiler():
    raise RuntimeError("Failed to find C compiler.\nMore")


@pytest.mark.parametrize(
    ("part", "name", "value", "cause"),
    [
        ("knobs", "interpret", True, "TRITON_INTERPRET"),
        ("version", "cuda", None, "2.11 was built without CUDA"),
        ("cuda", "is_available", lambda: False, "No NVIDIA GPU"),
        ("cuda", "get_device_capability", lambda: (7, 5), "Card has compute capability 7.5"),
        ("driver", "get_current_target", no_compiler, r"\(Failed to find C compiler\)"),
    ],
)
def test_a_machine_that_cannot_run_the_kernels_is_told_why(part, name, value, cause, machine):
    setattr(getattr(machine, part), name, value)
    refused(cause)


def test_the_command_says_so_in_one_line_and_writes_nothing(machine, run, tmp_path):
    machine.cuda.is_available = lambda: False
    (tmp_path / "in.txt").write_text("a b c")
    done = run("train", "glove", tmp_path / "in.txt", "-o", tmp_path / "a.wv", "--device", "cuda")
    assert done.code and "No NVIDIA GPU" in done.err and len(done.err.splitlines()) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["in.txt"]
