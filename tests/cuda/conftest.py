"""These tests run on the GPU if there is one, and otherwise in Triton's interpreter."""

import os

import pytest
import torch

from wordvane.backends.cuda import gpu

INTERPRETED = not torch.cuda.is_available()
if INTERPRETED:
    os.environ["TRITON_INTERPRET"] = "1"  # read when Triton and the kernels are first imported


def pytest_report_header():
    return f"kernels: {'interpreted' if INTERPRETED else torch.cuda.get_device_name()}"


@pytest.fixture(autouse=True)
def device(monkeypatch):
    """wordvane itself refuses the interpreter, so it is told that the CPU is its GPU."""
    if INTERPRETED:
        monkeypatch.setattr(gpu, "find_gpu", lambda: torch.device("cpu"))
        monkeypatch.setattr(gpu, "free_bytes", lambda device: 2**31)
    return gpu.find_gpu()


@pytest.fixture
def batches(monkeypatch):
    """Sets the least number of batches, of which the usual would take the interpreter hours."""
    from wordvane.backends.cuda import glove, word2vec

    def batches(count):
        monkeypatch.setattr(word2vec, "LEAST_BATCHES", count)
        monkeypatch.setattr(glove, "LEAST_BATCHES", count)

    return batches
