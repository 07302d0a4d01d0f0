"""Hamiltonian Monte Carlo (Neal 2011) on all the rows, by Pyro's kernel and its adaptation.

θ′ = ∂H/∂r and r′ = −∂H/∂θ, for H = U(θ)/T + ½ rᵀM⁻¹r, with a Metropolis test after each path.
The chains start from separate MAP fits. Those lie far from the bulk of the posterior, so cheap
Langevin steps move them towards it first. Pyro treats all chains as one system with the summed
energy, so one batched gradient serves them all. They share the step size and the Metropolis test.
"""

from typing import Any

import pyro.infer
import torch
from torch import Tensor

from lapex.estimators.sampling.mixing import diagnose
from lapex.estimators.sampling.sgld import SGLD
from lapex.metrics.mixing import convergence_warning
from lapex.networks.energy import Energy

PROBES, LANGEVIN_TRAININGS = 64, 3


class _Potential(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, weights: Tensor, energy: Energy, temperature: float) -> Tensor:
        value, gradient = energy.exactly(weights)
        context.gradient = gradient / temperature
        return (value.sum() / temperature).nan_to_num(torch.inf).to(weights.dtype)

    @staticmethod
    def backward(context: Any, scale: Tensor) -> tuple[Tensor, None, None]:
        return scale * context.gradient, None, None


class _Kernel(pyro.infer.HMC):
    """Fixes the number of leapfrog steps. Pyro fixes the path length, whose cost is unbounded."""

    leapfrog_steps = 1

    @property
    def num_steps(self) -> int:
        """Vary the count around `leapfrog_steps`, since a fixed count could cause periodicity."""
        return max(1, round(self.leapfrog_steps * (0.5 + float(torch.rand(())))))


class HMC(SGLD):
    saved = (*SGLD.saved, "chain_diagnostics")
    chain_diagnostics: dict[str, float] | None = None

    def mixing_quantities(self, output: Tensor) -> Tensor:
        """Return the means, or else centred logits, as probabilities can round to 0 or 1."""
        if self.settings.classifies:
            return output - output.mean(2, keepdim=True)
        return self.heads.moments(output)[0]

    def _fit_warning(self, x: Tensor, y: Tensor) -> str | None:
        reason = convergence_warning(self.chain_diagnostics or {})
        return reason and f"hasn't mixed: {reason}. Raise `leapfrog_steps` and `iterations`."

    def find(self, energy: Energy, steps: int) -> Tensor:
        settings, runtime = self.settings, self.runtime
        iterations = settings.iterations_for(energy.rows)
        kernel = _Kernel(
            potential_fn=lambda z: _Potential.apply(z["θ"], energy, settings.temperature),
            step_size=1e-3,
        )
        kernel.leapfrog_steps = settings.leapfrog_steps
        start = super().find(energy, LANGEVIN_TRAININGS * steps)[-settings.chains :]
        kernel.initial_params = point = {"θ": start}

        # Many weights give the same function, so judge mixing on predictions in and near the data.
        probes = energy.x[runtime.integers(energy.rows, PROBES)]
        far = probes[::2]
        far += energy.x.std(0, correction=0) * runtime.normal(*far.shape, dtype=self.dtype)
        count = min(iterations, settings.samples_each(settings.chains))
        kept = {iterations - 1 - index * iterations // count for index in range(count)}
        draws, traces = [], []
        seed = int(runtime.integers(2**62))
        devices = [runtime.device] if runtime.device.type == "cuda" else []
        with torch.random.fork_rng(devices), torch.enable_grad():  # Pyro draws on the global stream
            torch.default_generator.manual_seed(seed)  # `torch.manual_seed` would seed every GPU
            for device in devices:
                with torch.cuda.device(device):
                    torch.cuda.manual_seed(seed)
            kernel.setup(iterations)
            for iteration in range(-iterations, iterations):  # the warm-up is as long as the run
                point = kernel.sample(point)
                weights = point["θ"].detach()
                if iteration >= 0:
                    traces.append(self.mixing_quantities(self.outputs_at(probes, weights)))
                if iteration in kept:
                    draws.append(weights.clone())
        self.chain_diagnostics = diagnose(torch.stack(traces, 1).flatten(2))
        self.chain_diagnostics["acceptance"] = float(kernel.diagnostics()["acceptance rate"])
        return torch.cat(draws)
