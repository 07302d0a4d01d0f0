"""Each method reads exactly the family-specific settings that its registry entry declares.

Only declared settings are stored with a run. So an undeclared one would leave a stale result when
it changes, and one that is declared but never read would rerun jobs for nothing.
"""

import pytest
import torch

from lapex.estimators.scaled import ScaledEstimator
from lapex.estimators.settings import EstimatorSettings
from lapex.support.loops import Loops
from lapex.support.registry import METHODS
from lapex.support.runtime import Runtime

FAMILY_SPECIFIC = {name for entry in METHODS.values() for name in entry.reads}
TINY = {"hidden": (3,), "epochs": 4, "members": 2, "samples": 4, "chains": 2, "snapshots": 2}
TINY |= {"iterations": 4, "leapfrog_steps": 1, "evidence_steps": 1}
UNDECLARED = {"hmc": {"mixup"}}
"""HMC's starting points come from the shared training, which reads `mixup`. The value is always 0:
`check_options` refuses any other, and `for_method` resets it before a job gets its settings."""


@pytest.mark.parametrize("method", METHODS)
def test_a_method_reads_the_settings_that_it_declares(method, monkeypatch):
    read = set()

    def recording(settings, name):
        read.add(name)
        return object.__getattribute__(settings, name)

    monkeypatch.setattr(EstimatorSettings, "__getattribute__", recording)
    x = torch.randn(12, 2)
    targets = {"regression": x.sin(), "classification": torch.eye(2).repeat(6, 1)}
    for task in METHODS[method].tasks:
        for folds in (None, 2):
            settings = EstimatorSettings(task=task, validation_folds=folds, **TINY)
            model = ScaledEstimator(method, 2, 2, settings, Runtime(0))
            model.fit(x, targets[task], Loops())
            model.fit_warning(x, targets[task])
            model.predict(x)
    assert read & FAMILY_SPECIFIC == {*METHODS[method].reads, *UNDECLARED.get(method, ())}
