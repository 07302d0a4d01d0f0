import numpy as np
import pytest
import torch

import lapex
from lapex.estimators.scaled import ScaledEstimator


@pytest.mark.parametrize(("width", "expected"), [(8, 1), (256, 2)])
def test_only_a_small_fit_takes_one_thread_and_the_setting_comes_back(width, expected, monkeypatch):
    def note_and_stop(*arguments):
        raise RuntimeError(f"threads: {torch.get_num_threads()}")

    monkeypatch.setattr(ScaledEstimator, "fit", note_and_stop)
    before, x = torch.get_num_threads(), np.linspace(0, 1, 30)
    torch.set_num_threads(2)
    try:
        with pytest.raises(RuntimeError, match=f"threads: {expected}"):
            lapex.fit("map", x, np.sin(x), hidden=(width,), as_is=True)
        assert torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(before)
