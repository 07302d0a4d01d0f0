"""A backend for laplace-torch that forms only the chosen columns of the Jacobian."""

from typing import Any

import torch
from laplace.curvature import CurvlinopsGGN, GGNInterface
from torch import Tensor

from lapex.estimators.laplace.modules.exactness import exact_on
from lapex.estimators.laplace.modules.jacobians import choose, jacobian


class FastGGN(CurvlinopsGGN):
    """Pass it as `laplace.Laplace(..., backend=lapex.FastGGN)`.

    Kronecker factors, the last layer's Jacobian and `enable_backprop=True` are left to the
    library's default backend.
    """

    def jacobians(self, x: Any, enable_backprop: bool = False) -> tuple[Tensor, Tensor]:
        if enable_backprop:
            return super().jacobians(x, enable_backprop)
        indices: Tensor | None = self.subnetwork_indices
        if indices is None:
            indices = torch.arange(sum(parameter.numel() for parameter in self.params))
        frozen = [parameter for parameter in self.params if not parameter.requires_grad]
        try:
            for parameter in frozen:  # the network may have been frozen since the fit
                parameter.requires_grad_()
            with exact_on(self.params[0].device, self.model):
                return jacobian(self.model, x, choose(self.params, indices))
        finally:
            for parameter in frozen:
                parameter.requires_grad_(False)

    def full(self, x: Any, y: Tensor, **kwargs: Any) -> tuple[Tensor, Tensor]:
        """Build the matrix from Jacobians. The parent class takes one pass for each weight."""
        return GGNInterface.full(self, x, y, **kwargs)
