import pytest
import torch

from lapex.jobs.hardware import use_cpu

use_cpu(threads=1)


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)
