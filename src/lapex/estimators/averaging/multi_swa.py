"""Multi-SWA (Wilson and Izmailov 2020): a deep ensemble of SWA solutions."""

from lapex.estimators.averaging.swa import SWA
from lapex.estimators.ensemble import Ensemble


class MultiSWA(SWA, Ensemble):
    """SWA's fit and prediction, over the ensemble's networks."""
