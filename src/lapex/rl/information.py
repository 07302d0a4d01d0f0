"""The information that a model expects to gain from a step, for the planning explorer.

A step's information is log(1 + v / v̄). Here v is the epistemic variance of its prediction, and v̄
is the mean of that over the buffer. The logarithm keeps one wild prediction from deciding a plan.
States and actions are columns here, as they are inside the network.
"""

import torch
from torch import Tensor
from torch.nn import functional

from lapex.estimators.laplace.estimator import LastLayer
from lapex.estimators.laplace.jacobians import inputs_with_bias
from lapex.estimators.laplace.online import OnlineCovariance
from lapex.rl.dynamics import Dynamics


class Information:
    """The information measure for any method. Variances change only when the model is refitted."""

    saved: tuple[str, ...] = ("mean_variance",)

    def __init__(self, model: Dynamics) -> None:
        self.model = model
        self.mean_variance = torch.ones((), device=model.runtime.device)

    def start(self, states: Tensor, actions: Tensor) -> None:
        """Compute v̄ from some of the buffer's states and actions. Call this after each fit."""
        variances = self.follow(states, actions[None])[0]
        self.mean_variance = variances.mean().clamp(min=torch.finfo(variances.dtype).tiny)

    def along(self, states: Tensor, sequences: Tensor) -> tuple[Tensor, list[Tensor]]:
        """Each step's information (horizon, n) on the model's mean paths, and the states reached.

        The paths start from `states` (state size, n), with `sequences` (horizon, action size, n).
        The list has the states after every step if the model learns terminations, and else only
        those after the last.
        """
        variances, path = self.follow(states, sequences)
        return torch.log1p(variances / self.mean_variance), path

    def _needed(self, path: list[Tensor]) -> list[Tensor]:
        return path if self.model.termination else path[-1:]

    def follow(self, states: Tensor, sequences: Tensor) -> tuple[Tensor, list[Tensor]]:
        """Like `along`, but return epistemic variances in place of information."""
        rows, variances, path = states.T, [], []
        for actions in sequences:
            predictive = self.model.predict(rows, actions.T)
            variances.append(predictive.epistemic.mean(1))
            rows = self.model.advance(rows, predictive.mean)
            path.append(rows.T)
        return torch.stack(variances), self._needed(path)

    def observe(self, state: Tensor, action: Tensor) -> None:
        """Account for a real step that is about to be taken. The base class ignores it."""


class OnlineInformation(Information):
    """The measure for linearised last-layer Laplace, which is updated after each real step."""

    saved = (*Information.saved, "covariance")

    def __init__(self, model: Dynamics, estimator: LastLayer) -> None:
        super().__init__(model)
        self.estimator = estimator
        self.covariance = OnlineCovariance(torch.empty(0))

    def start(self, states: Tensor, actions: Tensor) -> None:
        vectors, variances = self.estimator.factors
        blocks = max(len(vectors), len(self.estimator.noise))
        self.covariance = OnlineCovariance(variances[:blocks].sqrt()[..., None] * vectors.mT)
        super().start(states, actions)

    def follow(self, states: Tensor, sequences: Tensor) -> tuple[Tensor, list[Tensor]]:
        """Roll out in standardised units, and compute all the variances in one matrix product."""
        network, scaled, size = self.estimator.network, self.model.scaled, len(states)
        centre, scale = scaled.inputs.centre[:, None], scaled.inputs.scale[:, None]
        *hidden, (weight, bias) = ((layer.weight[0], layer.bias[0]) for layer in network.layers)
        ratio = (scaled.targets.scale[:, None] / scale[:size]).float()
        weight, bias = weight[:size] * ratio, bias[:size] * ratio
        bias += scaled.targets.centre[:, None] / scale[:size]

        states, features, path = ((states - centre[:size]) / scale[:size]).float(), [], []
        for actions in ((sequences - centre[size:]) / scale[size:]).float():
            values = torch.cat([states, actions])
            for hidden_weight, hidden_bias in hidden:
                values = network.activation.apply(torch.addmm(hidden_bias, hidden_weight, values))
            features.append(values)
            states = torch.addmm(bias, weight, values).add_(states)
            path.append(states)
        with_bias = functional.pad(torch.cat(features, 1), (0, 0, 0, 1), value=1.0)
        variances = self.covariance.variance(with_bias).mean(0).view(len(sequences), -1)
        return variances, [
            torch.addcmul(centre[:size], s, scale[:size]) for s in self._needed(path)
        ]

    def observe(self, state: Tensor, action: Tensor) -> None:
        estimator = self.estimator
        trace = estimator.network.trace(
            self.model.scaled.standardise(torch.cat([state, action]))[None]
        )
        noise = estimator.settings.temperature * estimator.noise.float().square()
        if estimator.likelihood.weights_rows:
            noise = noise * estimator.heads.moments(trace.output)[1][0, 0]
        self.covariance.observe(inputs_with_bias(trace, -1), noise)


def information_of(model: Dynamics) -> Information:
    """Use `OnlineInformation` if the model's posterior allows it, and else `Information`."""
    estimator = model.scaled.estimator
    settings = estimator.settings
    is_plain = (settings.curvature, settings.backend, settings.test_noise) == ("full", "lapex", 0)
    if type(estimator) is LastLayer and is_plain:
        return OnlineInformation(model, estimator)
    return Information(model)
