import gc

import pytest
import replay
import torch

from lapex.pipeline.hardware import use_cpu

use_cpu(threads=1)


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


@pytest.fixture
def recorded_graphs(monkeypatch):
    """The collector is off, so a graph that only it would free stays alive and is noticed."""
    replay.install(monkeypatch)
    gc.disable()
    yield replay.RecordedGraph
    gc.enable()
