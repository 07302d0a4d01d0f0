"""Multi-SWAG (Wilson and Izmailov 2020): a mixture of the SWAG Gaussians of separate trainings."""

from lapex.estimators.averaging.swag import SWAG
from lapex.estimators.ensemble import Ensemble


class MultiSWAG(SWAG, Ensemble):
    """SWAG's fit and prediction, over the ensemble's networks."""
