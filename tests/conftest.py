import gc

import pytest
import replay
import torch

from lapex.pipeline.hardware import use_cpu

use_cpu(threads=1)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A worker gets whole files, so that their fixtures are made once. One gets the smoke run."""
    for item in items:
        group = "smoke" if "smoke" in item.fixturenames else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))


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
